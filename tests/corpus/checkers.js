// Runs the checkers that come with the corpus.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { SHARED } from "./shared.js";

// One of them needs NumPy. This also passes over a version manager's Python, which may take twice as long as Debian's.
export const PYTHON = execFileSync("scripts/find-python", { encoding: "utf8" }).trim();

/** What a checker prints about a file of frames, whatever its verdict. */
export function runChecker(name, file) {
  return new Promise((done) =>
    execFile(PYTHON, ["-B", `${SHARED}/tools/${name}`, file], (_, stdout, stderr) => done(stdout + stderr)),
  );
}

/** `leastFrames` keeps a performance that hardly began from passing. */
export async function assertNoMotionFaults(file, leastFrames = 100) {
  const report = await runChecker("motion-check", file);
  assert.ok(Number(/^0 faults in (\d+) frames/.exec(report)?.[1]) >= leastFrames, report);
}
