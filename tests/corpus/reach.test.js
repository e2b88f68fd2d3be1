// Reaching on the corpus's avatars and on three builds, with motion-check's verdict.
import { describe, it } from "node:test";
import { BUILDS, ERRANDS, assertErrand, assertGives } from "../support/reaches.js";
import { configFile, scratchFile } from "../support/server.js";
import { assertNoMotionFaults } from "./checkers.js";
import { sources } from "./shared.js";

const FIGURES = [
  ...Object.entries(BUILDS).map(([name, build]) => [`the ${name} build`, ["--config", configFile({ build })]]),
  ...sources("avatars").map(({ file, location }) => [file, ["--avatar", location]]),
];

/** A ring on long legs has arms too short for the floor, or for one who sits; it is told so. */
const isHumanShaped = (name) => name !== "coolloops-vrm1.vrm";

const assertMovesWell = ({ stdout }) => assertNoMotionFaults(scratchFile("frames.jsonl", stdout));

describe("reaching", { concurrency: 2, timeout: 600_000 }, () => {
  for (const [name, flags] of FIGURES) {
    for (const [what, errand] of Object.entries(ERRANDS))
      if (isHumanShaped(name) || !what.includes("floor"))
        it(`${name} picks up and puts down ${what}`, async () => assertMovesWell(await assertErrand(errand, flags)));
    if (isHumanShaped(name)) it(`${name} gives a cup`, async () => assertMovesWell(await assertGives(flags, true)));
  }
});
