// What the built-in figure and a model have in common: the 55 normalised joints.
import type { Bone } from "three";
import type { Frame, Joint } from "../../../js/src/messages.js";
import type { AvatarInfo } from "./description.js";

const BUILT_IN_CROWN_BY_EYE_HEIGHT = 0.09;

/** In metres, standing. */
export interface Stature {
  /** Of the eyes above the floor. */
  eyeHeight: number;
  eyesAboveHips: number;
  /** From the eyes to the top of the head. */
  crown: number;
}

function restHeight(joints: readonly Joint[], name: string): number {
  let height = 0;
  for (let joint = joints.find((each) => each.name === name); joint; joint = joints[joint.parent]) {
    height += joint.offset[1];
  }
  return height;
}

/** With no `avatar`, of the built-in figure. */
export function statureOf(joints: readonly Joint[], avatar?: AvatarInfo): Stature {
  const eyeHeight = restHeight(joints, "leftEye");
  return {
    eyeHeight,
    eyesAboveHips: eyeHeight - restHeight(joints, "hips"),
    crown: avatar ? avatar.physique.height - eyeHeight : BUILT_IN_CROWN_BY_EYE_HEIGHT * eyeHeight,
  };
}

export function poseBones(bones: ReadonlyMap<string, Bone>, frame: Frame): void {
  for (const [name, bone] of bones) {
    const rotation = frame.rotations[name];
    if (rotation) bone.quaternion.fromArray(rotation).normalize();
    else bone.quaternion.identity();
  }
  bones.get("hips")?.position.fromArray(frame.root);
}
