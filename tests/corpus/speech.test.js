// Lip sync on labelled recordings of real speakers, given their audio with its text, or alone.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { it } from "node:test";
import { GESTUS } from "../support/server.js";
import { PYTHON } from "./checkers.js";
import { SHARED } from "./shared.js";

function lipsyncCheck(t, ...flags) {
  const args = [`${SHARED}/tools/lipsync-check`, "--gestus", GESTUS, ...flags, `${SHARED}/corpus/speech`];
  const { status, stdout, stderr } = spawnSync(PYTHON, ["-B", ...args], { encoding: "utf8" });
  t.diagnostic(stdout.trim());
  assert.equal(status, 0, stdout + stderr);
  return (title) => Number(stdout.match(new RegExp(`${title} ([\\d.]+)%`))[1]);
}

it("meets lipsync-check's goals with text", (t) => {
  lipsyncCheck(t);
});

it("closes, parts, opens and rests the lips with audio alone", (t) => {
  const share = lipsyncCheck(t, "--no-text");
  assert.ok(share("closed on p/b/m") >= 85);
  assert.ok(share("apart on tongue sounds") >= 85);
  assert.ok(share("open on open vowels") >= 90);
  assert.ok(share("at rest in silence") >= 95);
});
