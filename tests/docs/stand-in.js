// Stands for `gestus`, `build/gestus` and `make` in the docs' commands. It runs the real ones, but on free ports, and it
// stops a server once that has played a line, as the reader would with Ctrl-C.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const { GESTUS, DOCS_ROOT, DOCS_PATH, DOCS_URL, GESTUS_TOKEN } = process.env;
const [name, ...args] = process.argv.slice(2);
const env = { ...process.env, PATH: DOCS_PATH };

async function run(program, words) {
  const [status] = await once(spawn(program, words, { env, stdio: "inherit" }), "close");
  process.exitCode = status ?? 1;
}

async function serve(program, words) {
  const child = spawn(program, words, { env, stdio: ["ignore", "pipe", "inherit"], detached: true });
  const closed = once(child, "close");
  let url;
  for await (const line of createInterface(child.stdout)) if ((url = /^https?:\S+$/.exec(line)?.[0])) break;
  assert.ok(url, "the server printed no URL");
  try {
    const headers = GESTUS_TOKEN ? { Authorization: `Bearer ${GESTUS_TOKEN}` } : {};
    const answer = await fetch(`${url}/say?wait=1`, { method: "POST", headers, body: "Hi." });
    assert.match(await answer.text(), /"reason":"done"/);
  } finally {
    process.kill(-child.pid, "SIGTERM");
    child.stdout.resume();
    await closed;
  }
}

if (name === "make") {
  const command = ["make", ...args].join(" ");
  const isInCi = readFileSync(`${DOCS_ROOT}/.ci/run`, "utf8").split("\n").includes(command);
  if (command === "make run") await serve("make", ["-C", DOCS_ROOT, "run", "ARGS=--port 0"]);
  else assert.ok(isInCi, `.ci/run does not call "${command}"; mark its block with the test that runs it`);
} else if (args[0] === "serve") {
  assert.ok(!args.includes("--host"), "this test listens on loopback alone; mark the block with the test that runs it");
  await serve(GESTUS, [...args, "--port", "0"]);
} else {
  const needsServer = ["send", "say"].includes(args[0]) && !args.includes("--url") && !args.includes("--dry-run");
  await run(GESTUS, needsServer ? [...args, "--url", DOCS_URL] : args);
}
