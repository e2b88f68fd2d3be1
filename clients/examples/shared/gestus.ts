// Starts a Gestus server for the example alone. An application would more often connect to one that is running.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

const GESTUS = process.env.GESTUS?.includes("/") ? resolve(process.env.GESTUS) : (process.env.GESTUS ?? "gestus");

const notStarted = (error: Error) => fail(`Gestus could not be started (${error.message}); GESTUS names the program.`);

/** Ends this process, with the line of the mistake, unless the file is a good config. */
export function checkConfig(file: string): void {
  const { status, error, stdout, stderr } = spawnSync(GESTUS, ["check", "--", file], { encoding: "utf8" });
  if (error) notStarted(error);
  if (status !== 0) fail(`${stdout}${stderr}`.trim());
}

/**
 * Gives its URL. The files that the config names are found from `folder`. It stops when this process does, and this
 * process stops if it does.
 */
export async function startGestus(config: object, folder?: string): Promise<string> {
  const child = spawn(GESTUS, ["serve", "--port", "0", "--config", "-"], {
    cwd: folder,
    // Only a config of the user's own can name a voice that needs the key.
    env: { ...process.env, GESTUS_TOKEN: "", ...(folder === undefined && { OPENAI_API_KEY: "" }) },
    stdio: ["pipe", "pipe", "inherit"],
  });
  child.stdin.on("error", () => undefined).end(JSON.stringify({ version: 1, ...config }));
  process.on("exit", () => child.kill());
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill());
  child.on("error", notStarted);
  child.on("exit", (status) => (status === 0 ? process.exit(0) : fail("Gestus has stopped.")));
  const [url] = await once(createInterface({ input: child.stdout }), "line");
  return url;
}

export function fail(message: string): never {
  console.error(message);
  process.exit(1);
}
