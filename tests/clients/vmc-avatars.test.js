import assert from "node:assert/strict";
import { it } from "node:test";
import { Vector3 } from "three";
import { doll, packGlb } from "../support/doll.js";
import { scratchFile } from "../support/server.js";
import { placeBones } from "./support/marionette.js";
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
