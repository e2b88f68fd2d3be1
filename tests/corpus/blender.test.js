// Other authors' avatars, baked, as Blender's own glTF importer plays them.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { it } from "node:test";
import { promisify } from "node:util";
import { unpackGlb } from "../support/avatars.js";
import { bakeBesideEngine, distanceFromFrame, morphsOf, SHOW, validatorErrors } from "../support/baked.js";
import { scratchFile } from "../support/server.js";
import { SHARED, sources } from "./shared.js";

const FPS = 30;
const LINE = Object.fromEntries(
  ["flac", "txt"].map((kind) => [`line.${kind}`, fs.readFileSync(`${SHARED}/corpus/speech/bdl_a0064.${kind}`)]),
);

async function inBlender(job) {
  const report = scratchFile("report.json");
  const order = scratchFile("job.json", JSON.stringify({ ...job, fps: FPS, report }));
  const flags = ["--background", "--factory-startup", "-noaudio", "--python-exit-code", "1"];
  // Debian's Blender takes its Python from the first on PATH.
  const env = { ...process.env, PATH: `/usr/bin:${process.env.PATH}` };
  await promisify(execFile)("blender", [...flags, "--python", "tests/corpus/blender.py", "--", order], { env });
  return JSON.parse(fs.readFileSync(report));
}

for (const { location } of sources("avatars")) {
  it(`plays ${path.basename(location)} in Blender as the engine does`, { timeout: 300_000 }, async (t) => {
    const files = { ...LINE, "show.xml": SHOW };
    const { baked, avatar, joints, framesOf } = await bakeBesideEngine(files, location, ["--fps", `${FPS}`]);
    const name = `${path.parse(location).name}.glb`;
    assert.deepEqual(await validatorErrors(baked.read(name)), []);
    const [wanted, frames] = [{}, {}];
    for (const clip of ["show", "line", "idle", "listening"]) {
      assert.deepEqual(await validatorErrors(baked.read(`${clip}.glb`)), []);
      wanted[clip] = await framesOf(clip);
      frames[clip] = [...wanted[clip].keys()].filter((frame) => frame % 3 === 0);
    }
    const { document } = unpackGlb(fs.readFileSync(location));
    const bones = Object.fromEntries(["leftHand", "rightHand"].map((joint) => [joint, avatar.bones[joint].name]));
    const { samples, images } = await inBlender({ file: path.join(baked.out, name), bones, frames });
    assert.equal(images > 0, document.images !== undefined);

    const worst = { hand: 0, morph: 0, widest: 0 };
    for (const [clip, numbers] of Object.entries(frames)) {
      for (const [i, number] of numbers.entries()) {
        const [{ placed, morphs }, frame] = [samples[clip][i], wanted[clip][number]];
        worst.hand = Math.max(worst.hand, distanceFromFrame(placed, avatar, joints, frame));
        for (const [mesh, weights] of morphsOf(document, avatar, frame).entries()) {
          const found = weights.map((_, k) => morphs[document.meshes[mesh].name][k]);
          worst.morph = Math.max(worst.morph, ...found.map((weight, k) => Math.abs(weight - weights[k])));
          worst.widest = Math.max(worst.widest, ...found);
        }
      }
    }
    t.diagnostic(`hands within ${(1000 * worst.hand).toFixed(2)} mm, morphs within ${worst.morph.toFixed(4)}`);
    assert.ok(worst.hand < 0.01 && worst.morph < 0.01, JSON.stringify(worst));
    assert.equal(worst.widest > 0.3, avatar.mouth !== "none");
  });
}
