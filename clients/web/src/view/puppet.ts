import { createAvatar, type Avatar } from "../avatar/index.js";
import type { Frame, Joint } from "../client/messages.js";
import { ShapeDriver } from "../client/shapes.js";

/** An avatar that frames can move. */
export class Puppet {
  readonly avatar: Avatar;
  /** Of the eyes above the floor, standing. Shots scale with it. */
  readonly eyeHeight: number;
  private readonly shapes: ShapeDriver;

  constructor(joints: Joint[], variant = 0) {
    this.avatar = createAvatar(joints, { variant });
    this.eyeHeight = restHeight(joints, "leftEye");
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
}

function restHeight(joints: Joint[], name: string): number {
  let height = 0;
  for (let joint = joints.find((each) => each.name === name); joint; joint = joints[joint.parent]) {
    height += joint.offset[1];
  }
  return height;
}
