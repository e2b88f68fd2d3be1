// Other projects' motion files, retargeted and played.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Vector3 } from "three";
import { degreesBetween, perform, positions, quaternion } from "../support/motion.js";
import { assertNear } from "../support/samples.js";
import { configFile, scratchFile } from "../support/server.js";
import { openCapture } from "./capture.js";
import { assertNoMotionFaults } from "./checkers.js";
import { SHARED } from "./shared.js";

/** A body that is seldom in an arm's way, so that a file's angles are shown with no dodge added. */
const ROOMY = { build: { shoulders: 1.4, girth: 0.7, head: 0.8 } };

/** The clip starts at 0. */
async function play(file, options = {}, settings = {}) {
  const config = configFile({ ...settings, clips: { c: { file: `${SHARED}/corpus/motion/${file}`, ...options } } });
  const shown = await perform(`<bml id="b"><animation id="a" name="c"/></bml>`, [
    "--still",
    "--strict",
    "--config",
    config,
  ]);
  await assertNoMotionFaults(scratchFile("frames.jsonl", shown.stdout), 1);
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
    await assertNoMotionFaults(scratchFile("frames.jsonl", stdout));
  });

  it("turns a VRMA's arm, then smiles, then looks aside", async () => {
    const { at } = await play("arm-expression-lookat.vrma", {}, ROOMY);
    assertNear(degreesBetween(at(0.5).rotations.rightUpperArm), 90, 6);
    assert.ok(at(1.5).weights.mouthSmileLeft > 0.3 && !(at(0.8).weights.mouthSmileLeft > 0.01));
    assert.ok(degreesBetween(at(2.5).rotations.leftEye) > 30 && degreesBetween(at(1.5).rotations.leftEye) < 5);
  });
});

const LIMBS = [
  ["UpperArm", "LowerArm", "Hand"],
  ["UpperLeg", "LowerLeg", "Foot"],
];
const SIDES = { L: "left", R: "right" };

/** Each file's names for the joints of LIMBS. `%` is L or R, `@` Left or Right, and `~` left or right. */
const MOTION_BUILDER = "@Arm @ForeArm @Hand @UpLeg @Leg @Foot";
const RE_ACT_IDLE = "upper_arm.% forearm.% forearm%-end thigh.% shin.% foot.%";
const RIGIFY = "DEF-upper_arm.% DEF-forearm.% DEF-hand.% DEF-thigh.% DEF-shin.% DEF-foot.%";
const CAPTURES = [
  ["corpus/motion/bandai-bow.bvh", "UpperArm_% LowerArm_% Hand_% UpperLeg_% LowerLeg_% Foot_%"],
  ["corpus/motion/cmu-01_01-jump.bvh", MOTION_BUILDER, { from: 1 / 120 }],
  ["corpus/motion/arm-expression-lookat.vrma", "~UpperArm ~LowerArm ~Hand ~UpperLeg ~LowerLeg ~Foot", {}, /right.*Arm/],
  ...["Idle_Loop", "Idle_Talking_Loop", "Interact", "Walk_Loop"].map((clip) => [
    "corpus/motion/rigify-idle-talk-walk.glb",
    RIGIFY,
    { clip },
  ]),
  ["cases/bodies/knee.bvh", MOTION_BUILDER],
  ["cases/bodies/hanging-arms.bvh", RE_ACT_IDLE],
  ["reference/people/000_genuine.bvh", RE_ACT_IDLE, { to: 10 }],
  ["reference/people/010_genuine.bvh", RE_ACT_IDLE, { to: 10 }],
];

/** The direction of each bone of each limb, by our name for it. `place` is given a side and a joint's number. */
function limbDirections(place) {
  const bones = Object.entries(SIDES).flatMap(([letter, side]) =>
    [0, 1, 3, 4].map((i) => [
      side + LIMBS.flat()[i],
      place(letter, i + 1)
        .clone()
        .sub(place(letter, i)),
    ]),
  );
  return Object.fromEntries(bones);
}

/** On any build, a hand that scratches the head is kept out of it. */
function touchesHead(placed, bone) {
  const side = bone.match(/^(left|right).*Arm$/)?.[1];
  return side !== undefined && placed[`${side}Hand`].distanceTo(placed.head) < 0.25;
}

describe("a capture's limbs", { concurrency: 2 }, () => {
  for (const [file, naming, options = {}, moved = /./] of CAPTURES) {
    it(`point as in ${file} ${options.clip ?? ""}`, async (t) => {
      const capture = await openCapture(`${SHARED}/${file}`, options.clip);
      const names = naming.split(" ");
      const nameOf = (letter, i) =>
        names[i]
          .replace("%", letter)
          .replace("@", letter + SIDES[letter].slice(1))
          .replace("~", SIDES[letter]);
      const config = configFile({ ...ROOMY, clips: { c: { file: `${SHARED}/${file}`, ...options } } });
      const input = `<bml id="b"><animation id="a" name="c"/></bml>`;
      const { messages, joints, at } = await perform(input, ["--still", "--strict", "--config", config]);
      assert.equal(messages.filter(({ type }) => type === "warning").length, 0);
      const end = messages.find(({ id }) => id === "b:a:end").time;
      const [first, last] = end > 1.9 ? [0.9, end - 0.9] : [end / 2, end / 2 + 0.01]; // The ends are blended.
      const stride = capture.step * Math.ceil(0.08 / capture.step);
      let worst = 0;
      for (let time = Math.round(first / capture.step) * capture.step; time <= last; time += stride) {
        capture.seek(time + (options.from ?? 0));
        const placed = positions(joints, at(time));
        const theirs = limbDirections((letter, i) => capture.place(nameOf(letter, i)));
        const ours = limbDirections((letter, i) => placed[SIDES[letter] + LIMBS.flat()[i]]);
        for (const bone of Object.keys(ours).filter((name) => moved.test(name) && !touchesHead(placed, name))) {
          const degrees = (ours[bone].angleTo(theirs[bone]) * 180) / Math.PI;
          assert.ok(degrees < 5, `${bone} is ${degrees} degrees off at ${time} s`);
          worst = Math.max(worst, degrees);
        }
        for (const side of Object.values(SIDES)) {
          const kneecap = new Vector3(0, 0, 1).applyQuaternion(quaternion(at(time).rotations[`${side}UpperLeg`]));
          assert.ok(
            Math.abs(kneecap.x) < Math.sin(Math.PI / 3) && kneecap.z > -0.3,
            `the ${side} thigh is rolled at ${time} s`,
          );
        }
      }
      assert.ok(worst > 0);
      t.diagnostic(`${worst.toFixed(1)} degrees at worst`);
    });
  }
});
