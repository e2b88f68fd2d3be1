// Plays VMC on an avatar's own nodes, as a Unity receiver would, and compares that with the server's frames.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Object3D, Quaternion, Vector3 } from "three";
import { connect } from "../../support/client.js";
import { positions, quaternion } from "../../support/motion.js";
import { startServer } from "../../support/server.js";
import { marionette } from "./marionette.js";

/** UniVRM reverses Z of a 0.x file, and X of a 1.0 file. Gives each humanoid bone's node, by Unity's name. */
function importVrm(file) {
  const bytes = readFileSync(file);
  const { nodes, extensions } = JSON.parse(bytes.subarray(20, 20 + bytes.readUInt32LE(12)));
  const mirror = extensions.VRM ? new Vector3(1, 1, -1) : new Vector3(-1, 1, 1);
  const objects = nodes.map(({ translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }) => {
    const object = new Object3D();
    object.position.fromArray(translation).multiply(mirror);
    object.quaternion.set(...new Vector3().fromArray(rotation).multiply(mirror).negate(), rotation[3]);
    object.scale.fromArray(scale);
    return object;
  });
  nodes.forEach(({ children = [] }, index) => children.forEach((child) => objects[index].add(objects[child])));
  const oldThumb = (name) => name.replace("ThumbProximal", "ThumbIntermediate").replace("Metacarpal", "Proximal");
  const bones = extensions.VRM
    ? extensions.VRM.humanoid.humanBones.map(({ bone, node }) => [bone, node])
    : Object.entries(extensions.VRMC_vrm.humanoid.humanBones).map(([name, { node }]) => [oldThumb(name), node]);
  const named = bones.map(([name, node]) => [name[0].toUpperCase() + name.slice(1), objects[node]]);
  return { objects, bones: Object.fromEntries(named.filter(([, object]) => object)) };
}

/** A frame as VMC has it for a spine of three bones: the upper chest's turn is made at the chest. */
export function folded({ rotations: { chest, upperChest, ...others }, ...frame }) {
  return { ...frame, rotations: { ...others, chest: quaternion(chest).multiply(quaternion(upperChest)).toArray() } };
}

/** Has the avatar point while it stands aside, and gives a frame as each kind of watcher got it. */
export async function pointWith(t, avatar, options = {}) {
  const receiver = await marionette();
  t.after(() => receiver.close());
  const vmc = [{ to: receiver.address, fps: 20, ...options }];
  const server = await startServer({ args: ["--avatar", avatar], config: { server: { vmc } } });
  t.after(() => server.stop());
  const watcher = await connect(server.url, { character: "default", fps: 20 });
  watcher.send({ type: "place", position: [0.5, 0, -0.3], yaw: 35 });
  watcher.send('<bml id="b"><pointing id="p" target="2,1.6,1" mode="LEFT_HAND" start="0.1" relax="1000"/></bml>');
  const stroke = await watcher.until({ id: "b:p:stroke" });
  const character = await watcher.until({ type: "character" });
  const twinOf = ({ time }) => watcher.all({ type: "frame" }).find((frame) => Math.abs(frame.time - time) < 1e-3);
  const isWhole = ({ bones }) => Object.keys(bones).length === Object.keys(character.avatar.bones).length;
  const received = await receiver.until((frame) => frame.time > stroke.time && isWhole(frame) && twinOf(frame));
  const isFull = ["spine", "chest", "upperChest"].every((joint) => joint in character.avatar.bones);
  const expected = positions(character.joints, isFull ? folded(twinOf(received)) : twinOf(received));
  return { received, avatar: character.avatar, expected };
}

/** The farthest, in metres, that a bone of the file ends up from its joint. The hips' travel counts. */
export async function errorOnVrm(t, file) {
  const { received, avatar, expected } = await pointWith(t, file);
  const { objects, bones } = importVrm(file);
  assert.deepEqual(Object.keys(received.bones).sort(), Object.keys(bones).sort());
  for (const [name, { position, rotation }] of Object.entries(received.bones)) {
    if (name !== "Hips") assert.ok(position.distanceTo(bones[name].position) < 1e-4, `${name} is stretched`);
    bones[name].position.copy(position);
    bones[name].quaternion.copy(rotation);
  }
  // The server stands the avatar on the floor at the origin, and the receiver leaves it where the file has it.
  const errors = Object.entries(avatar.bones).map(([joint, { node }]) => {
    const { x, y, z } = objects[node].getWorldPosition(new Vector3()).multiplyScalar(avatar.scale);
    const place = new Vector3(-x, y, z).add(new Vector3(...avatar.position));
    return joint === "hips" && Math.hypot(...avatar.hipsShift) > 0 ? 0 : place.distanceTo(expected[joint]);
  });
  return Math.max(...errors);
}

/** Gives each node another rest rotation, and leaves it where it was. */
export function rollNodes(nodes, roots, above = new Quaternion()) {
  for (const index of roots) {
    const world = new Quaternion(Math.sin(index + 1), Math.cos(3 * index), 0.4, Math.sin(7 * index)).normalize();
    const undo = above.clone().invert();
    nodes[index].translation = new Vector3(...nodes[index].translation).applyQuaternion(undo).toArray();
    nodes[index].rotation = undo.multiply(world).toArray();
    rollNodes(nodes, nodes[index].children ?? [], world);
  }
}
