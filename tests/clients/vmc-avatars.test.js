import assert from "node:assert/strict";
import { it } from "node:test";
import { Quaternion, Vector3 } from "three";
import { FACES, HALF_BODY, makeAvatar } from "../support/avatars.js";
import { connect } from "../support/client.js";
import { doll, packGlb } from "../support/doll.js";
import { scratchFile, startServer } from "../support/server.js";
import { marionette, placeBones } from "./support/marionette.js";
import { errorOnVrm, pointWith, rollNodes } from "./support/vmc-avatar.js";

const LONG = { timeout: 300_000 };

/** The doll has no chest, neck or shoulders. Its skin would not follow the changes, so it has none. */
function dollFile(format, change) {
  const { document, binary } = doll(format);
  delete document.animations;
  delete document.nodes.at(-1).skin;
  change(document);
  return scratchFile("doll.vrm", packGlb({ document, binary }));
}

function rolledUnderAnArmature({ nodes, scenes }) {
  for (const node of nodes) node.translation &&= node.translation.map((value) => 4 * value);
  scenes[0].nodes[0] = nodes.push({ translation: [0, 0, 0], scale: [0.25, 0.25, 0.25], children: [0] }) - 1;
  rollNodes(nodes, [nodes.length - 1]);
}

it("sends a VRM 1.0 its own local transforms, whatever its rest rotations", LONG, async (t) => {
  const error = await errorOnVrm(t, dollFile("vrm1", rolledUnderAnArmature));
  assert.ok(error < 0.002, `${error} m`);
});

it("allows for a VRM 0.x facing the other way", LONG, async (t) => {
  const turnRound = ({ nodes }) => {
    for (const node of nodes) node.translation &&= node.translation.map((value, axis) => (axis === 1 ? value : -value));
  };
  const error = await errorOnVrm(t, dollFile("vrm0", turnRound));
  assert.ok(error < 0.002, `${error} m`);
});

it("sends normalised bones when asked to", LONG, async (t) => {
  const { received, expected } = await pointWith(t, dollFile("vrm1", rolledUnderAnArmature), { normalised: true });
  assert.ok(received.bones.LeftHand.position.distanceTo(new Vector3(-0.24, 0, 0)) < 0.01);
  const placed = placeBones(received);
  for (const [bone, joint] of Object.entries({ LeftHand: "leftHand", RightFoot: "rightFoot", LeftEye: "leftEye" })) {
    const { x, y, z } = expected[joint];
    assert.ok(placed[bone].position.distanceTo(new Vector3(-x, y, z)) < 1e-3, bone);
  }
});

it("sends a half-body avatar's hands to where its unseen arms hold them", LONG, async (t) => {
  const { received, expected } = await pointWith(t, scratchFile("half.glb", makeAvatar(HALF_BODY)));
  const placed = placeBones(received);
  for (const [bone, joint] of Object.entries({ LeftHand: "leftHand", RightHand: "rightHand", Head: "head" })) {
    const { x, y, z } = expected[joint];
    assert.ok(placed[bone].position.distanceTo(new Vector3(-x, y, z)) < 1e-3, bone);
  }
});

/** Gives the frames that a receiver gets of a VRM of boxes, until the behavior `a` relaxes. */
async function receive(t, options, behaviors) {
  const receiver = await marionette();
  t.after(() => receiver.close());
  const avatar = scratchFile("a.vrm", makeAvatar(options));
  const server = await startServer({ args: ["--avatar", avatar, "--vmc", receiver.address] });
  t.after(() => server.stop());
  const director = await connect(server.url, { frames: "none" });
  director.send(`<bml id="b">${behaviors}</bml>`);
  const to = await director.until({ id: "b:a:relax" });
  await receiver.until(({ time }) => time > to.time);
  return receiver.frames.filter(({ time, bones }) => time <= to.time && bones.LeftEye);
}

for (const vrm of [0, 1]) {
  it(`keeps the eyes of a VRM ${vrm} to its lookAt`, LONG, async (t) => {
    const face = { morphs: { m: "Lid" }, expressions: { lookLeft: "m", lookRight: "m" } };
    const edit = ({ extensions: { VRM, VRMC_vrm } }) => {
      if (VRM) VRM.firstPerson.lookAtHorizontalInner.yRange = 5;
      else VRMC_vrm.lookAt.rangeMapHorizontalInner = { inputMaxValue: 90, outputScale: 5 };
    };
    const gaze = '<gaze id="a" target="3 1.6 1" influence="EYES" ready="0.5" relax="1.5"/>';
    const [bone, expression] = await Promise.all(
      ["bone", "expression"].map(async (lookAt) => (await receive(t, { vrm, lookAt, edit, ...face }, gaze)).at(-1)),
    );
    const leftward = ({ rotation }) => {
      const { x, z } = new Vector3(0, 0, 1).applyQuaternion(rotation);
      return (Math.atan2(-x, z) * 180) / Math.PI;
    };
    const [left, right] = [leftward(bone.bones.LeftEye), leftward(bone.bones.RightEye)];
    assert.ok(left > 8 && left < 10.01 && Math.abs(right - left / 2) < 0.01, `${left} and ${right}`);
    assert.equal(bone.shapes.LookLeft, 0);
    assert.ok(expression.bones.LeftEye.rotation.angleTo(new Quaternion()) < 0.002);
    assert.ok(expression.shapes.LookLeft > 0.8 && expression.shapes.LookRight === 0);
  });
}

it("holds back an emotion that would block the mouth while it speaks", LONG, async (t) => {
  const frames = await receive(
    t,
    { vrm: 1, ...FACES.presets, rules: { happy: { overrideMouth: "block" } } },
    `<emotion id="a" name="happy" start="0" relax="s:end"/><speech id="s" start="2"><text>Far, far away.</text></speech>`,
  );
  assert.ok(frames.some(({ shapes }) => shapes.Joy > 0.3));
  assert.ok(frames.some(({ shapes }) => shapes.A > 0.3));
  assert.ok(frames.every(({ shapes }) => shapes.Joy === 0 || shapes.A === 0));
});
