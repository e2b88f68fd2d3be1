// Runs the program under test, which $GESTUS names.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const GESTUS = resolve(process.env.GESTUS ?? "build/gestus");

// Tests hear Flite, whatever voices the user has. The Makefile does the same for those that do not come through here.
process.env.GESTUS_VOICES = "";

const SANITIZER_REPORT = /Sanitizer|runtime error:/;
const running = new Set();
let scratchFolder;

process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
  if (scratchFolder) rmSync(scratchFolder, { recursive: true, force: true });
});

/** The path of a file in a fresh folder that is removed at exit. It is written if `content` is given. */
export function scratchFile(name, content) {
  scratchFolder ??= mkdtempSync(join(tmpdir(), "gestus-test-"));
  const path = join(mkdtempSync(join(scratchFolder, "f")), name);
  if (content !== undefined) writeFileSync(path, content);
  return path;
}

export function configFile(config) {
  return scratchFile("config.json", JSON.stringify({ version: 1, ...config }));
}

function launch(args, env, program = GESTUS) {
  const child = spawn(program, args, { env: { ...process.env, GESTUS_TOKEN: "", ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  child.stdin.on("error", () => undefined); // It need not read its input.
  running.add(child);
  const exited = new Promise((done, fail) => {
    child.on("error", fail);
    child.on("close", (status, signal) => {
      running.delete(child);
      done(status ?? signal);
    });
  });
  return { child, output, exited };
}

/** Runs one command to its end, and gives `{status, stdout, stderr}`. It fails on a sanitizer's report. */
export async function gestus(args, { input = "", env } = {}) {
  const { child, output, exited } = launch(args, env);
  child.stdin.end(input);
  const status = await exited;
  assert.doesNotMatch(output.stderr, SANITIZER_REPORT);
  return { status, ...output };
}

/**
 * Starts `gestus serve` on a free port. `url` has no trailing slash. `stop` fails on a sanitizer's report, or unless
 * the server exits with `status`; calling it again does nothing more.
 */
export async function startServer({ args = [], config, env, program, onLaunch } = {}) {
  const configArgs = config ? ["--config", configFile(config)] : [];
  const { child, output, exited } = launch(["serve", "--port", "0", ...configArgs, ...args], env, program);
  onLaunch?.(child);
  const url = await new Promise((done, fail) => {
    child.stdout.on("data", () => output.stdout.includes("\n") && done(output.stdout.trim()));
    exited.then((status) => fail(new Error(`the server exited with ${status}:\n${output.stderr}`)), fail);
  });

  let stopped;
  async function stop({ signal = "SIGTERM", status = 0 } = {}) {
    child.kill(signal);
    const deadline = setTimeout(() => child.kill("SIGKILL"), 60_000);
    const actual = await exited;
    clearTimeout(deadline);
    assert.doesNotMatch(output.stderr, SANITIZER_REPORT);
    assert.equal(actual, status, `the server exited with ${actual}:\n${output.stderr}`);
  }
  return { url, pid: child.pid, output, stop: (options) => (stopped ??= stop(options)) };
}
