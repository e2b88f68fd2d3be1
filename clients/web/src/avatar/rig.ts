// The character is modelled once, on the reference skeleton in an A-pose. Other builds share that mesh: each bone's
// inverse bind matrix also stretches the flesh round it to the build's proportions.
import * as THREE from "three";
import { mix } from "./curves";
import { REFERENCE_JOINTS, type JointInfo } from "./reference";

const X = new THREE.Vector3(1, 0, 0);
const Y = new THREE.Vector3(0, 1, 0);
const Z = new THREE.Vector3(0, 0, 1);
const STILL = new THREE.Quaternion();
const scratch = new THREE.Quaternion();

const ARM_DROP = 1.08;

/** Left-hand rotations of the modelling pose. The fingers fan out so that each gets a surface of its own. */
const MODELLING_POSE: Readonly<Record<string, readonly [THREE.Vector3, number]>> = {
  UpperArm: [Z, -ARM_DROP],
  IndexProximal: [Y, -0.24],
  MiddleProximal: [Y, -0.04],
  RingProximal: [Y, 0.17],
  LittleProximal: [Y, 0.4],
};

/** Large stylised eyeballs turn about a point this far behind the eye joints. */
const EYEBALL_SETBACK = 0.007;

type Follow = (out: THREE.Quaternion, leader: THREE.Quaternion, modelled: THREE.Quaternion) => void;

const twistOf = (out: THREE.Quaternion, turn: THREE.Quaternion) => out.set(turn.x, 0, 0, turn.w).normalize();
const swingOf = (out: THREE.Quaternion, turn: THREE.Quaternion) =>
  out.copy(turn).multiply(twistOf(scratch, turn).invert());

const swingFrom = (out: THREE.Quaternion, turn: THREE.Quaternion, rest: THREE.Quaternion) =>
  swingOf(out, out.copy(rest).invert().multiply(turn)).premultiply(rest);

/** Extra bones that take part of a joint's rotation, so that skin neither collapses at a bend nor wrings at a twist. */
const FOLLOWERS: readonly (readonly [name: string, leader: string, follow: Follow])[] = [
  ["Eyeball", "Eye", (out, eye) => out.copy(eye)],
  ["Glint", "Eye", (out, eye) => out.copy(eye).slerp(STILL, 0.35)],
  ["Deltoid", "UpperArm", (out, arm, rest) => swingFrom(out, arm, rest)],
  ["Armhole", "UpperArm", (out, arm, rest) => swingFrom(out, arm, rest).slerp(rest, 0.5)],
  ["Elbow", "LowerArm", (out, arm) => swingOf(out, out.copy(arm)).slerp(STILL, 0.5)],
  ["Forearm", "LowerArm", (out, arm) => swingOf(out, out.copy(arm))],
  ["Wrist", "Hand", (out, hand) => twistOf(out, hand)],
  ["Seat", "UpperLeg", (out, leg) => out.copy(leg).slerp(STILL, 0.5)],
  ["Knee", "LowerLeg", (out, leg) => out.copy(leg).slerp(STILL, 0.5)],
];

const withoutSide = (name: string) => name.replace(/^(left|right)/, "");

function modellingRotation(name: string): THREE.Quaternion {
  const [axis, angle] = MODELLING_POSE[withoutSide(name)] ?? [X, 0];
  return new THREE.Quaternion().setFromAxisAngle(axis, name.startsWith("right") ? -angle : angle);
}

class Follower extends THREE.Bone {
  private readonly modelled: THREE.Quaternion;

  constructor(
    readonly leader: THREE.Bone,
    private readonly follow: Follow,
  ) {
    super();
    this.modelled = modellingRotation(leader.name);
    this.position.copy(leader.position);
    leader.parent?.add(this);
  }

  override updateMatrix(): void {
    this.follow(this.quaternion, this.leader.quaternion, this.modelled);
    super.updateMatrix();
  }
}

function find<T>(bones: ReadonlyMap<string, T>, name: string): T {
  const bone = bones.get(name);
  if (bone === undefined) throw new Error(`the skeleton has no joint "${name}"`);
  return bone;
}

/** The joints in the reference's order, then the followers. */
function createBones(joints: readonly JointInfo[]): Map<string, THREE.Bone> {
  const offsets = new Map(joints.map((joint) => [joint.name, joint.offset]));
  const bones = new Map<string, THREE.Bone>();
  for (const { name, parent } of REFERENCE_JOINTS) {
    const bone = new THREE.Bone();
    bone.name = name;
    bone.position.fromArray(find(offsets, name));
    bones.get(REFERENCE_JOINTS[parent]?.name ?? "")?.add(bone);
    bones.set(name, bone);
  }
  for (const side of ["left", "right"]) {
    for (const [name, leader, follow] of FOLLOWERS) {
      const bone = new Follower(find(bones, side + leader), follow);
      bone.name = side + name;
      bones.set(bone.name, bone);
    }
    for (const name of ["Eyeball", "Glint"])
      find(bones, side + name).position.z *= 1 - EYEBALL_SETBACK / referenceOffset("leftEye").z;
  }
  return bones;
}

function referenceOffset(name: string): THREE.Vector3 {
  return new THREE.Vector3().fromArray(REFERENCE_JOINTS.find((joint) => joint.name === name)?.offset ?? []);
}

const MODEL = createBones(REFERENCE_JOINTS);
for (const [name, bone] of MODEL) bone.quaternion.copy(modellingRotation(name));
find(MODEL, "hips").updateMatrixWorld();
const INDICES = new Map([...MODEL.keys()].map((name, index) => [name, index]));

export const boneIndex = (name: string): number => find(INDICES, name);

/** From a bone's own space to the model's. */
export const frameOf = (name: string): THREE.Matrix4 => find(MODEL, name).matrixWorld;

export const placeOf = (name: string): THREE.Vector3 => new THREE.Vector3().setFromMatrixPosition(frameOf(name));

/** For each joint, how much larger than the reference's its flesh is along its own axes. */
function proportions(bones: ReadonlyMap<string, THREE.Bone>): (joint: string) => THREE.Vector3 {
  const ratio = (name: string, axis: "x" | "y") => find(bones, name).position[axis] / referenceOffset(name)[axis];
  const size = ratio("chest", "y");
  const girth = ratio("leftUpperLeg", "x");
  const shoulders = ratio("leftUpperArm", "x");
  const head = ratio("leftEye", "y");
  const arms = ratio("leftLowerArm", "x");
  const legs = ratio("leftLowerLeg", "y");
  const sleeve = mix(size, girth, 0.6);
  const neck = mix(head, girth, 0.4);
  const parts: readonly (readonly [RegExp, number, number, number])[] = [
    [/^(hips|spine)$/, girth, size, girth],
    [/^chest$/, mix(girth, shoulders, 0.5), size, girth],
    [/^upperChest$|Shoulder$/, shoulders, size, girth],
    [/^neck$/, neck, size, neck],
    [/^(head|jaw)$|Eye$/, head, head, head],
    [/Arm$/, arms, sleeve, sleeve],
    [/Leg$/, girth, legs, girth],
    [/(Foot|Toes)$/, sleeve, size, size],
  ];
  return (joint) => {
    const [, x, y, z] = parts.find(([pattern]) => pattern.test(joint)) ?? [null, arms, arms, arms];
    return new THREE.Vector3(x, y, z);
  };
}

export interface Rig {
  joint(name: string): THREE.Bone;
  /** The 55 joints, without the followers. */
  joints: ReadonlyMap<string, THREE.Bone>;
  skeleton: THREE.Skeleton;
}

export function createRig(joints: readonly JointInfo[]): Rig {
  const bones = createBones(joints);
  const stretchOf = proportions(bones);
  const inverses = [...bones].map(([name, bone]) => {
    const { x, y, z } = stretchOf(bone instanceof Follower ? bone.leader.name : name);
    return new THREE.Matrix4().makeScale(x, y, z).multiply(frameOf(name).clone().invert());
  });
  return {
    joint: (name) => find(bones, name),
    joints: new Map([...bones].filter(([, bone]) => !(bone instanceof Follower))),
    skeleton: new THREE.Skeleton([...bones.values()], inverses),
  };
}
