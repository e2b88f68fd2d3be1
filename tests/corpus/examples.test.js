// No example makes a motion that no body makes, whatever the body's build.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { describe, it } from "node:test";
import { BUILDS } from "../support/reaches.js";
import { configFile, gestus, scratchFile } from "../support/server.js";
import { assertNoMotionFaults } from "./checkers.js";

describe("motion-check", { concurrency: 2 }, () => {
  for (const example of readdirSync("config/examples").filter((name) => name.endsWith(".xml"))) {
    for (const [name, build] of Object.entries(BUILDS)) {
      it(`${example} on the ${name} build`, async () => {
        const out = scratchFile("frames.jsonl");
        const files = [example.replace(/xml$/, "json"), example].map((name) => `config/examples/${name}`);
        const args = [...files.filter(existsSync), "--strict", "--out", out, "--config", configFile({ build })];
        const { status, stderr } = await gestus(["render", ...args]);
        assert.equal(status, 0, stderr);
        await assertNoMotionFaults(out);
      });
    }
  }
});
