// Lays a character's overlay on the renderer's own animation; docs/coexistence.md has the rule.
import { IDENTITY, inverse, mixRotations, mixVectors, multiply, rotate } from "./math.js";
import type { Character, Frame, Overlay, Quat, Vec3 } from "./messages.js";

/** In the terms of a frame. What it leaves out is taken from the frame. */
export interface BasePose {
  root?: Vec3;
  rotations: Record<string, Quat | undefined>;
}

export interface ComposeOptions {
  /** The animation is moving the eyes, so leave them to it. */
  animatedEyes?: boolean;
}

type Rotations = Record<string, Quat>;

const DEGREES = Math.PI / 180;
const AHEAD: Vec3 = [0, 0, 1];
const EYES = ["leftEye", "rightEye"];
const NECK_SHARE = 0.42;
const NECK_RANGE = { yaw: 80 * DEGREES, pitch: 50 * DEGREES, tilt: 32 * DEGREES };
const EYE_RANGE = { yaw: 42 * DEGREES, pitch: 32 * DEGREES };
const EASY_STRAIN = 0.75;

const within = (value: number, bound: number) => Math.min(Math.max(value, -bound), bound);
const yawOf = ([x, , z]: Vec3) => Math.atan2(x, z);
const pitchOf = ([x, y, z]: Vec3) => Math.atan2(y, Math.hypot(x, z));

function toward(yaw: number, pitch: number, tilt = 0): Quat {
  return multiply(
    [0, Math.sin(yaw / 2), 0, Math.cos(yaw / 2)],
    [-Math.sin(pitch / 2), 0, 0, Math.cos(pitch / 2)],
    [0, 0, Math.sin(tilt / 2), Math.cos(tilt / 2)],
  );
}

function withinNeck(whole: Quat): Quat {
  const ahead = rotate(whole, AHEAD);
  const [yaw, pitch] = [yawOf(ahead), pitchOf(ahead)];
  const [, , z, w] = multiply(inverse(toward(yaw, pitch)), whole);
  const tilt = 2 * Math.atan2(w < 0 ? -z : z, Math.abs(w));
  return toward(within(yaw, NECK_RANGE.yaw), within(pitch, NECK_RANGE.pitch), within(tilt, NECK_RANGE.tilt));
}

/** The neck and head make up for a chest that is not where the look assumed. */
function holdHead(look: Overlay["look"], rotations: Rotations): void {
  const chest = multiply(rotations.hips, rotations.spine, rotations.chest, rotations.upperChest);
  const whole = multiply(rotations.neck, rotations.head);
  const wanted = mixRotations(whole, withinNeck(multiply(inverse(chest), look.chest, whole)), look.head);
  rotations.neck = multiply(mixRotations(IDENTITY, multiply(wanted, inverse(whole)), NECK_SHARE), rotations.neck);
  rotations.head = multiply(inverse(rotations.neck), wanted);
}

/** A point of the scene, as the joint's parent sees it from that joint. */
function seenFrom(character: Character, root: Vec3, rotations: Rotations, joint: number, point: Vec3): Vec3 {
  const { parent, offset } = character.joints[joint];
  const minus = (a: Vec3, b: Vec3) => a.map((value, axis) => value - b[axis]) as Vec3;
  if (parent < 0) return minus(point, root);
  const fromParent = seenFrom(character, root, rotations, parent, point);
  return minus(rotate(inverse(rotations[character.joints[parent].name]), fromParent), offset);
}

function holdEyes(character: Character, look: Overlay["look"], root: Vec3, rotations: Rotations): void {
  for (const eye of EYES) {
    const joint = character.joints.findIndex(({ name }) => name === eye);
    const sight = seenFrom(character, root, rotations, joint, look.focus);
    const aimed = toward(within(yawOf(sight), EYE_RANGE.yaw), within(pitchOf(sight), EYE_RANGE.pitch));
    // With no look, eyes go with a head that turns too far for them, rather than stay in their corners.
    const strain = Math.hypot(yawOf(sight) / EYE_RANGE.yaw, pitchOf(sight) / EYE_RANGE.pitch);
    const lost = look.idle ? Math.min(Math.max((strain - EASY_STRAIN) / (1 - EASY_STRAIN), 0), 1) : 0;
    rotations[eye] = mixRotations(rotations[eye], mixRotations(aimed, IDENTITY, lost), look.eyes);
  }
}

/** The frame with `base` under it. A frame that has no overlay is returned as it is. */
export function compose(character: Character, frame: Frame, base: BasePose, options: ComposeOptions = {}): Frame {
  const { overlay, ...plain } = frame;
  if (!overlay) return frame;
  const rotations: Rotations = {};
  const additive = (joint: string) => overlay.joints[joint]?.additive ?? IDENTITY;
  const add = (joints: string[]) => {
    for (const joint of joints) rotations[joint] = multiply(rotations[joint], additive(joint));
  };
  for (const { name } of character.joints) {
    const under = base.rotations[name] ?? multiply(frame.rotations[name], inverse(additive(name)));
    const { weight = 0, rotation = under } = overlay.joints[name] ?? {};
    rotations[name] = options.animatedEyes && EYES.includes(name) ? under : mixRotations(under, rotation, weight);
  }
  const root = mixVectors(base.root ?? frame.root, overlay.root, overlay.joints.hips?.weight ?? 0);

  add(Object.keys(rotations).filter((joint) => !["neck", "head", ...EYES].includes(joint)));
  if (overlay.look.head > 0) holdHead(overlay.look, rotations);
  add(["neck", "head"]);
  if (overlay.look.eyes > 0 && !options.animatedEyes) holdEyes(character, overlay.look, root, rotations);
  add(EYES);
  return { ...plain, root, rotations };
}
