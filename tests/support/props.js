// Follows props and palms through the messages of a render, as a client would.
import assert from "node:assert/strict";
import { Quaternion, Vector3 } from "three";
import { quaternion } from "./motion.js";
import { scratchFile, gestus } from "./server.js";

export const prop = (name, shape, position, more = {}) => ({ type: "prop", name, shape, position, ...more });

/** Renders commands and the behaviors of blocks, each perhaps as `[time, input]`. Blocks are called b0, b1 and so on. */
export async function stage(inputs, flags = []) {
  let blocks = 0;
  const files = inputs.map((each) => {
    const [time, input] = Array.isArray(each) ? each : [0, each];
    const xml =
      typeof input === "string" && (input.startsWith("<bml") ? input : `<bml id="b${blocks++}">${input}</bml>`);
    return `${xml ? scratchFile("block.xml", xml) : scratchFile("command.jsonl", JSON.stringify(input))}@${time}`;
  });
  const { status, stdout, stderr } = await gestus(["render", ...files, ...flags]);
  assert.ok(status === 0 || status === 1, stderr);
  const messages = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const ticks = follow(messages);
  const warnings = messages.filter(({ type }) => type === "warning");
  return { stdout, messages, ticks, warnings, at: (id) => tickOf(messages, ticks, id), last: ticks.at(-1) };
}

/** Each joint's `position` and `rotation` in the scene, by name. */
function placeJoints(joints, frame) {
  const placed = [];
  for (const { name, parent, offset } of joints) {
    const [local, above] = [quaternion(frame.rotations[name]), placed[parent]];
    placed.push(
      above
        ? { name, ...inside(above, { position: new Vector3(...offset), rotation: local }) }
        : { name, position: new Vector3(...frame.root), rotation: local },
    );
  }
  return Object.fromEntries(placed.map((joint) => [joint.name, joint]));
}

const inside = (frame, local) => ({
  position: local.position.clone().applyQuaternion(frame.rotation).add(frame.position),
  rotation: frame.rotation.clone().multiply(local.rotation),
});

/** One entry for each tick: its `time`, the joints of each of the `bodies`, and the `props` in the scene. */
export function follow(messages) {
  const [rigs, known, ticks, bodies] = [{}, new Map(), [], {}];
  for (const message of messages) {
    if (message.type === "character") rigs[message.character] = message.joints;
    else if (message.type === "prop" && message.removed) known.delete(message.name);
    else if (message.type === "prop") known.set(message.name, message);
    if (message.type !== "frame") continue;
    bodies[message.character] = placeJoints(rigs[message.character], message);
    if (ticks.at(-1)?.time === message.time) ticks.pop();
    ticks.push({ time: message.time, bodies: { ...bodies }, known: [...known.values()] });
  }
  return ticks.map(({ time, bodies, known }) => ({
    time,
    bodies,
    props: Object.fromEntries(
      known.map((prop) => {
        const own = { position: new Vector3(...prop.position), rotation: quaternion(prop.rotation) };
        const hand = prop.holder && bodies[prop.holder.character][prop.holder.joint];
        return [prop.name, { ...prop, ...(hand ? inside(hand, own) : own) }];
      }),
    ),
  }));
}

/** Halfway from the wrist to the middle knuckle, which is inside the hand. */
export const palm = (body, side) =>
  body[`${side}Hand`].position.clone().lerp(body[`${side}MiddleProximal`].position, 0.5);

function fromBox(point, size) {
  const beyond = point.toArray().map((value, axis) => Math.abs(value) - size[axis] / 2);
  return Math.hypot(...beyond.map((value) => Math.max(value, 0))) + Math.min(Math.max(...beyond), 0);
}

/** Metres from a point to a prop's surface; negative inside. */
export function distanceTo(prop, point) {
  const local = point.clone().sub(prop.position).applyQuaternion(new Quaternion().copy(prop.rotation).invert());
  const [width, height] = prop.size;
  if (prop.parts)
    return Math.min(
      ...prop.parts.map(({ position, size }) => fromBox(local.clone().sub(new Vector3(...position)), size)),
    );
  if (prop.shape === "sphere") return local.length() - width / 2;
  if (prop.shape === "box") return fromBox(local, prop.size);
  return fromBox(new Vector3(Math.hypot(local.x, local.z), local.y, 0), [width, height, Infinity]);
}

export const nearestPalm = (body, prop) =>
  Math.min(...["left", "right"].map((side) => distanceTo(prop, palm(body, side))));

/** The largest change in a prop's motion from one tick to the next, in metres: a jump shows whole, and speed does not. */
export function largestJump(ticks, name) {
  const path = ticks.map(({ props }) => props[name]?.position);
  const jumps = path.slice(2).map((now, i) => {
    const [first, before] = [path[i], path[i + 1]];
    return now && before && first ? now.clone().add(first).addScaledVector(before, -2).length() : 0;
  });
  return Math.max(0, ...jumps);
}

const HAND_JOINTS = [
  "Hand",
  "IndexProximal",
  "LittleProximal",
  "IndexDistal",
  "MiddleDistal",
  "LittleDistal",
  "ThumbDistal",
];

/** How far any joint of a hand gets into a prop, and when. */
export function deepestHand(ticks, name) {
  let deepest = { depth: -Infinity };
  for (const { time, bodies, props } of ticks)
    for (const body of props[name] ? Object.values(bodies) : [])
      for (const joint of HAND_JOINTS.flatMap((part) => [`left${part}`, `right${part}`])) {
        const depth = -distanceTo(props[name], body[joint].position);
        if (depth > deepest.depth) deepest = { depth, time, joint };
      }
  return deepest;
}

/** The tick at which a sync point, such as `b:r:stroke`, was reported; undefined if it never was. */
function tickOf(messages, ticks, id) {
  const progress = messages.find((message) => message.type === "progress" && message.id === id);
  return progress && ticks.find(({ time }) => time >= progress.time - 1e-4);
}
