// Starts a Gestus server for the example alone. An application would more often connect to one that is running.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** Gives its URL. It stops when this process does, and this process stops if it does. */
export async function startGestus(config: object): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "gestus-example-"));
  const file = join(folder, "config.json");
  writeFileSync(file, JSON.stringify({ version: 1, ...config }));
  const child = spawn(process.env.GESTUS ?? "gestus", ["serve", "--port", "0", "--config", file], {
    env: { ...process.env, GESTUS_TOKEN: "", OPENAI_API_KEY: "" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  process.on("exit", () => {
    child.kill();
    rmSync(folder, { recursive: true, force: true });
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill());
  child.on("error", (error) => fail(`Gestus could not be started (${error.message}); GESTUS names the program.`));
  child.on("exit", (status) => (status === 0 ? process.exit(0) : fail("Gestus has stopped.")));
  const [url] = await once(createInterface({ input: child.stdout }), "line");
  return url;
}

export function fail(message: string): never {
  console.error(message);
  process.exit(1);
}
