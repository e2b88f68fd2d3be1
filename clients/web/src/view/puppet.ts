import { Vector3 } from "three";
import { createAvatar, type Avatar } from "../avatar/index.js";
import type { Frame, Joint } from "../client/messages.js";
import { ShapeDriver } from "../client/shapes.js";

/** An avatar that frames can move. */
export class Puppet {
  readonly avatar: Avatar;
  /** Of the eyes above the floor, standing. Shots scale with it. */
  readonly eyeHeight: number;
  private readonly aboveHips: number;
  private readonly shapes: ShapeDriver;

  constructor(joints: Joint[], variant = 0) {
    this.avatar = createAvatar(joints, { variant });
    this.eyeHeight = restHeight(joints, "leftEye");
    this.aboveHips = this.eyeHeight - restHeight(joints, "hips");
    this.shapes = new ShapeDriver((shape, weight) => this.avatar.setWeight(shape, weight));
  }

  apply(frame: Frame): void {
    for (const [name, bone] of this.avatar.bones) {
      const rotation = frame.rotations[name];
      if (rotation) bone.quaternion.fromArray(rotation).normalize();
      else bone.quaternion.identity();
    }
    this.avatar.bones.get("hips")?.position.fromArray(frame.root);
    this.shapes.apply(frame.weights);
  }

  /** Where the eyes would be if it held itself upright: steadier to aim at than the eyes themselves. */
  eyeLine(): Vector3 {
    const hips = this.avatar.bones.get("hips")?.getWorldPosition(new Vector3()) ?? new Vector3();
    return hips.setY(hips.y + this.aboveHips);
  }
}

function restHeight(joints: Joint[], name: string): number {
  let height = 0;
  for (let joint = joints.find((each) => each.name === name); joint; joint = joints[joint.parent]) {
    height += joint.offset[1];
  }
  return height;
}
