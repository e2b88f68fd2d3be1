// No example makes a motion that no body makes, whatever the body's build.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { describe, it } from "node:test";
import { configFile, gestus, scratchFile } from "../support/server.js";
import { SHARED } from "./shared.js";

const BUILDS = {
  reference: {},
  child: { height: 1.2, head: 1.25, arms: 0.95, legs: 0.9 },
  broad: { height: 2.1, shoulders: 1.2, girth: 1.2 },
};

const motionCheck = (file) =>
  new Promise((done) => execFile("python3", [`${SHARED}/tools/motion-check`, file], (_, stdout) => done(stdout)));

describe("motion-check", { concurrency: 2 }, () => {
  for (const example of readdirSync("config/examples").filter((name) => name.endsWith(".xml"))) {
    for (const [name, build] of Object.entries(BUILDS)) {
      it(`${example} on the ${name} build`, async () => {
        const out = scratchFile("frames.jsonl");
        const args = [`config/examples/${example}`, "--strict", "--out", out, "--config", configFile({ build })];
        const { status, stderr } = await gestus(["render", ...args]);
        assert.equal(status, 0, stderr);
        assert.match(await motionCheck(out), /^0 faults in \d{3,} frames/);
      });
    }
  }
});
