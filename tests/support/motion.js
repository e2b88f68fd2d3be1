// Rendering to frames, and measuring them.
import assert from "node:assert/strict";
import { Quaternion, Vector3 } from "three";
import { gestus } from "./server.js";

/** Renders BML or commands, and gives the first character's `joints` and `frames`, and all `messages`. */
export async function perform(input, args = []) {
  const { status, stdout, stderr } = await gestus(["render", "-", ...args], { input });
  assert.equal(status, 0, stderr);
  const messages = stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const { joints, character } = messages.find(({ type }) => type === "character") ?? {};
  const frames = messages.filter((message) => message.type === "frame" && message.character === character);
  return { stdout, messages, joints, frames, at: (time) => frames[Math.round(time * 60)] };
}

export const quaternion = (numbers = [0, 0, 0, 1]) => new Quaternion().fromArray(numbers).normalize();
export const degreesBetween = (a, b) => (quaternion(a).angleTo(quaternion(b)) * 180) / Math.PI;

/** Where each joint is in a frame, by name. */
export function positions(joints, frame) {
  const placed = [];
  for (const { name, parent, offset } of joints) {
    const local = quaternion(frame.rotations[name]);
    const above = placed[parent];
    placed.push({
      name,
      rotation: above ? above.rotation.clone().multiply(local) : local,
      position: above
        ? new Vector3(...offset).applyQuaternion(above.rotation).add(above.position)
        : new Vector3(...frame.root),
    });
  }
  return Object.fromEntries(placed.map(({ name, position }) => [name, position]));
}
