// Carries the 55 normalised joints onto a file's own bones.
import { Bone, Matrix4, Quaternion, Vector3, type Object3D } from "three";
import type { Joint } from "../../../js/src/messages.js";
import type { AvatarInfo } from "./description.js";

interface Link {
  node: Object3D;
  /** Its joint, after any above it that the avatar lacks. */
  joints: Bone[];
  before: Quaternion;
  after: Quaternion;
}

const inverse = new Matrix4();
const point = new Vector3();

function nodeAt(objects: readonly Object3D[], index: number): Object3D {
  const node = objects.at(index);
  if (!node) throw new Error(`its description names the node ${index}, which the file does not have`);
  return node;
}

function reparent(objects: readonly Object3D[], moves: AvatarInfo["reparent"]): void {
  for (const [node, parent] of moves.map((move) => move.map((index) => nodeAt(objects, index)))) {
    for (let above: Object3D | null = parent; above; above = above.parent) {
      if (above === node) throw new Error("its description hangs a node from itself");
    }
    parent.attach(node);
  }
}

export class Retarget {
  /** Identity rotations are the T-pose. */
  readonly bones = new Map<string, Bone>();
  /** The file's own bone for each joint that it has. */
  readonly nodes = new Map<string, Object3D>();
  private readonly links: Link[] = [];
  private readonly hipsShift: Vector3;
  /** Those of a half-body avatar, which no arm carries. */
  private readonly floatingHands: string[];

  /** `space` is what the joints are placed in; the file's scene must already be under it. */
  constructor(
    private readonly space: Object3D,
    objects: readonly Object3D[],
    avatar: AvatarInfo,
    joints: readonly Joint[],
  ) {
    this.hipsShift = new Vector3().fromArray(avatar.hipsShift);
    this.floatingHands = avatar.bones.leftLowerArm ? [] : ["leftHand", "rightHand"];
    space.updateMatrixWorld(true);
    reparent(objects, avatar.reparent);
    for (const { name, parent, offset } of joints) {
      const bone = new Bone();
      bone.name = name;
      bone.position.fromArray(offset);
      (parent < 0 ? space : this.bone(joints[parent].name)).add(bone);
      this.bones.set(name, bone);
      const info = avatar.bones[name];
      if (!info) continue;
      const after = new Quaternion().fromArray(info.rotation).normalize();
      const before = new Quaternion().fromArray(info.local).normalize().multiply(after.clone().invert());
      const node = nodeAt(objects, info.node);
      this.links.push({ node, joints: this.chainTo(bone), before, after });
      this.nodes.set(name, node);
    }
  }

  bone(name: string): Bone {
    const bone = this.bones.get(name);
    if (!bone) throw new Error(`the character has no joint "${name}"`);
    return bone;
  }

  update(): void {
    for (const { node, joints, before, after } of this.links) {
      node.quaternion.copy(before);
      for (const joint of joints) node.quaternion.multiply(joint.quaternion);
      node.quaternion.multiply(after);
    }
    const hips = this.bone("hips");
    this.place("hips", point.copy(this.hipsShift).applyQuaternion(hips.quaternion).add(hips.position));
    for (const hand of this.floatingHands) {
      point.set(0, 0, 0);
      for (let joint: Object3D | null = this.bone(hand); joint instanceof Bone; joint = joint.parent) {
        point.applyQuaternion(joint.quaternion).add(joint.position);
      }
      this.place(hand, point);
    }
  }

  /** Puts a joint's node at a point of `space`. */
  private place(joint: string, at: Vector3): void {
    const node = this.nodes.get(joint);
    if (!node?.parent) return;
    node.parent.updateWorldMatrix(true, false);
    node.position.copy(at).applyMatrix4(this.space.matrixWorld);
    node.position.applyMatrix4(inverse.copy(node.parent.matrixWorld).invert());
  }

  private chainTo(bone: Bone): Bone[] {
    const chain = [bone];
    for (let above = bone.parent; above instanceof Bone && !this.nodes.has(above.name); above = above.parent) {
      chain.unshift(above);
    }
    return chain;
  }
}
