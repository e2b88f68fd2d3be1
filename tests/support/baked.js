// Baking onto an avatar, and what the engine's own frames say that the result should be.
import validator from "gltf-validator";
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { Matrix4, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { perform, positions, quaternion } from "./motion.js";
import { gestus, scratchFile } from "./server.js";

/** It leaves its place, and uses both hands, the eyes, the lips and an emotion. */
export const SHOW = `<bml id="b">
  <speech id="s"><text>Hello, father. Who moved the <sync id="m"/>boat?</text></speech>
  <gesture id="wave" lexeme="WAVE" mode="LEFT_HAND" stroke="0.9"/>
  <pointing id="point" target="user" mode="RIGHT_HAND" stroke="s:m"/>
  <gaze id="look" target="user" offsetDirection="LEFT" offsetAngle="20" influence="EYES" start="0.3" end="1.4"/>
  <emotion id="glad" name="happy" start="1" end="3"/>
  <postureShift id="down" start="2.4"><stance type="CROUCHING"/></postureShift></bml>`;

/** Bakes files, given as their contents by name. */
export async function bakeFiles(files, args = [], out = scratchFile("clips")) {
  const folder = scratchFile("lines");
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  const result = await gestus(["bake", folder, "--out", out, ...args]);
  const read = (name) => fs.readFileSync(path.join(out, name));
  return { ...result, out, read, sheet: (name) => JSON.parse(read(`${name}.json`)) };
}

/** The engine's frames, from a clip that was baked with --humanoid. */
async function humanoidFrames(baked, name) {
  const { animations } = await new GLTFLoader().parseAsync(new Uint8Array(baked.read(`${name}.glb`)).buffer, "");
  const { frames, fps, characters } = baked.sheet(name);
  const valuesOf = (ending, frame, width) =>
    Object.fromEntries(
      animations[0].tracks
        .filter((track) => track.name.endsWith(ending))
        .map(({ name, values }) => [name.split(".")[0], [...values.slice(frame * width, (frame + 1) * width)]]),
    );
  return Array.from({ length: frames }, (_, frame) => ({
    time: frame / fps,
    root: valuesOf(".position", frame, 3).hips,
    rotations: valuesOf(".quaternion", frame, 4),
    weights: Object.fromEntries(Object.entries(characters[0].weights).map(([shape, all]) => [shape, all[frame]])),
  }));
}

/**
 * Bakes onto an avatar. Beside that come its description, the engine's `joints`, and `framesOf` a clip. Those are from
 * a second bake on VRM's bones, since `render` would have other randomness.
 */
export async function bakeBesideEngine(files, avatarFile, args) {
  const flags = ["--avatar", avatarFile, ...args];
  const [baked, humanoid] = [await bakeFiles(files, flags), await bakeFiles(files, [...flags, "--humanoid"])];
  assert.equal(baked.status, 0, baked.stderr);
  return { baked, ...(await characterWearing(avatarFile)), framesOf: (name) => humanoidFrames(humanoid, name) };
}

/** The `avatar` and `joints` of a character who wears the file. */
export async function characterWearing(avatarFile) {
  const { messages } = await perform('{"type":"create"}', ["--avatar", avatarFile, "--seconds", "0"]);
  const { avatar, joints } = messages.find(({ type }) => type === "character");
  return { avatar, joints };
}

/** The codes of the errors that Khronos's validator finds, each once. */
export async function validatorErrors(bytes) {
  const { issues } = await validator.validateBytes(new Uint8Array(bytes), { maxIssues: 0 });
  return [...new Set(issues.messages.filter(({ severity }) => severity === 0).map(({ code }) => code))].sort();
}

/** From the scene of an avatar's file to the engine's. */
const stanceOf = ({ position, rotation, scale }) =>
  new Matrix4().compose(new Vector3(...position), quaternion(rotation), new Vector3().setScalar(scale));

/** The weights of a VRM's look expressions, by the last step of "For renderers" in docs/avatars.md. */
function looksOf({ lookAt }, frame) {
  if (lookAt?.type !== "expression") return {};
  const [a, b] = ["leftEye", "rightEye"].map((eye) =>
    new Vector3(0, 0, 1).applyQuaternion(quaternion(frame.rotations[eye])),
  );
  const { x, y, z } = a.add(b);
  const [left, down] = [Math.atan2(x, z), Math.atan2(-y, Math.hypot(x, z))].map((angle) => (angle * 180) / Math.PI);
  const map = ([degrees, most], angle) => most * Math.min(Math.max(angle / degrees, 0), 1);
  return {
    lookLeft: map(lookAt.outer, left),
    lookRight: map(lookAt.outer, -left),
    lookDown: map(lookAt.down, down),
    lookUp: map(lookAt.up, -down),
  };
}

const VRM0_NAMES = { a: "aa", i: "ih", u: "ou", e: "ee", o: "oh", joy: "happy", sorrow: "sad", fun: "relaxed" };
for (const name of ["blink", "angry", "neutral", "lookUp", "lookDown", "lookLeft", "lookRight"])
  VRM0_NAMES[name.toLowerCase()] = name;
Object.assign(VRM0_NAMES, { blink_l: "blinkLeft", blink_r: "blinkRight" });

/** By name, each with the `mesh`, `index` and `weight` of its morphs. */
function expressionsOf({ extensions, nodes }) {
  const { preset, custom } = extensions?.VRMC_vrm?.expressions ?? {};
  return Object.fromEntries([
    ...Object.entries({ ...preset, ...custom }).map(([name, { morphTargetBinds = [] }]) => [
      name,
      morphTargetBinds.map((bind) => ({ ...bind, mesh: nodes[bind.node].mesh })),
    ]),
    ...(extensions?.VRM?.blendShapeMaster.blendShapeGroups ?? []).map(({ name, presetName, binds = [] }) => [
      VRM0_NAMES[presetName] ?? name,
      binds.map((bind) => ({ ...bind, weight: bind.weight / 100 })),
    ]),
  ]);
}

/** For each mesh of the avatar's `document`, its morphs' weights in a frame. A VRM's overrides are not applied. */
export function morphsOf(document, avatar, frame) {
  const morphs = document.meshes.map(({ primitives: [{ targets = [] }], weights }) =>
    targets.map((_, i) => weights?.[i] ?? 0),
  );
  const amounts = {};
  for (const [shape, binds] of Object.entries(avatar.shapes)) {
    for (const { expression, mesh, morph, weight } of binds) {
      const amount = weight * (frame.weights[shape] ?? 0);
      if (expression) amounts[expression] = Math.min((amounts[expression] ?? 0) + amount, 1);
      else morphs[mesh][morph] += amount;
    }
  }
  Object.assign(amounts, looksOf(avatar, frame));
  for (const [name, binds] of Object.entries(expressionsOf(document)))
    for (const { mesh, index, weight } of binds) morphs[mesh][index] += weight * (amounts[name] ?? 0);
  return morphs;
}

/** The farthest that any of `placed`, points of the file's scene by joint, is from where a frame has that joint. */
export function distanceFromFrame(placed, avatar, joints, frame) {
  const [wanted, stance] = [positions(joints, frame), stanceOf(avatar)];
  assert.ok("leftHand" in placed && "rightHand" in placed);
  return Math.max(
    ...Object.entries(placed).map(([joint, at]) => new Vector3(...at).applyMatrix4(stance).distanceTo(wanted[joint])),
  );
}
