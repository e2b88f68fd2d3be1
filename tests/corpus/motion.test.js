// Other projects' motion files, retargeted and played.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { describe, it } from "node:test";
import { degreesBetween, perform, positions } from "../support/motion.js";
import { assertNear } from "../support/samples.js";
import { configFile, scratchFile } from "../support/server.js";
import { SHARED } from "./shared.js";

const motionCheck = (...args) =>
  new Promise((done) => execFile("python3", [`${SHARED}/tools/motion-check`, ...args], (_, stdout) => done(stdout)));

/** The clip starts at 0. */
async function play(file, options = {}) {
  const config = configFile({ clips: { c: { file: `${SHARED}/corpus/motion/${file}`, ...options } } });
  const shown = await perform(`<bml id="b"><animation id="a" name="c"/></bml>`, [
    "--still",
    "--strict",
    "--config",
    config,
  ]);
  assert.match(await motionCheck(scratchFile("frames.jsonl", shown.stdout)), /^0 faults/);
  const end = shown.messages.find(({ id }) => id === "b:a:end").time;
  const path = (joint) => shown.frames.map((frame) => positions(shown.joints, frame)[joint]);
  return { ...shown, end, path, placed: (time) => positions(shown.joints, shown.at(time)) };
}

const range = (points, axis) => [Math.min, Math.max].map((pick) => pick(...points.map((point) => point[axis])));

describe("the motion corpus", { concurrency: 2 }, () => {
  it("bows forwards with its feet on the floor, though its rest pose is no human's", async () => {
    const { end, path, placed } = await play("bandai-bow.bvh");
    assertNear(end, 137 / 30, 1e-3);
    const { head, hips, leftHand, rightHand } = placed(2.3);
    assert.ok(head.z - hips.z > 0.3 && Math.abs(head.x) < 0.1 && leftHand.distanceTo(rightHand) < 0.3);
    for (const height of range(path("leftFoot").slice(60, 240), "y")) assertNear(height, 0.075, 0.02);
  });

  it("jumps two metres ahead and stays there, with no T-pose first", async () => {
    const { end, path, frames } = await play("cmu-01_01-jump.bvh");
    assertNear(end, 598 / 120, 1e-3);
    assertNear(frames.at(-1).root[2], 2, 0.5);
    const [lowest, highest] = range(path("leftToes"), "y");
    assert.ok(lowest > -0.03 && highest > 0.15, `${lowest} ${highest}`);
  });

  for (const [clip, seconds] of Object.entries({
    Idle_Loop: 2.5,
    Idle_Talking_Loop: 2.92,
    Interact: 2,
    Walk_Loop: 1.33,
  })) {
    it(`plays Rigify's ${clip} upright`, async () => {
      const { end, path } = await play("rigify-idle-talk-walk.glb", { clip });
      assertNear(end, seconds, 0.01);
      assert.ok(range(path("head"), "y")[0] > 1.3);
      assertNear(range(path("leftFoot"), "y")[0], 0.075, 0.025);
    });
  }

  it("loops Rigify's walk as the base with no pop at its seam", async () => {
    const walk = { file: `${SHARED}/corpus/motion/rigify-idle-talk-walk.glb`, clip: "Walk_Loop" };
    const config = configFile({ clips: { walk }, baseClip: "walk" });
    const { stdout } = await perform(`<bml id="b"><wait duration="5"/></bml>`, ["--config", config]);
    assert.match(await motionCheck(scratchFile("frames.jsonl", stdout)), /^0 faults/);
  });

  it("turns a VRMA's arm, then smiles, then looks aside", async () => {
    const { at } = await play("arm-expression-lookat.vrma");
    assertNear(degreesBetween(at(0.5).rotations.rightUpperArm), 90, 6);
    assert.ok(at(1.5).weights.mouthSmileLeft > 0.3 && !(at(0.8).weights.mouthSmileLeft > 0.01));
    assert.ok(degreesBetween(at(2.5).rotations.leftEye) > 30 && degreesBetween(at(1.5).rotations.leftEye) < 5);
  });
});
