import * as THREE from "three";
import { buildBody } from "./body";
import { buildFace, buildHead, type Face } from "./head";
import { Mixer } from "./head/mixer";
import { SHAPES } from "./head/names";
import { createMaterials } from "./materials";
import type { JointInfo } from "./reference";
import { boneIndex, createRig } from "./rig";

export type { JointInfo } from "./reference";
export { createStage } from "./stage";

export interface Avatar {
  object: THREE.Object3D;
  /** The 55 VRM bones. Identity rotations are the T-pose; the caller sets each quaternion and the hips' position. */
  bones: ReadonlyMap<string, THREE.Bone>;
  /** The 52 ARKit names. */
  shapes: readonly string[];
  /** Unknown names are ignored. */
  setWeight(shape: string, weight: number): void;
  weight(shape: string): number;
  /** Metres between the middles of the lips. */
  measure(): { mouthOpening: number };
  dispose(): void;
}

/** Generated once, and shared by every character of any build. */
let model: { body: THREE.BufferGeometry; head: THREE.BufferGeometry; face: Face } | undefined;

/** `variant` picks the colours of skin, hair and clothes. Throws if one of the 55 joints is missing. */
export function createAvatar(joints: readonly JointInfo[], options: { variant?: number } = {}): Avatar {
  const rig = createRig(joints);
  const materials = createMaterials(options.variant ?? 0);
  model ??= { body: buildBody(), head: buildHead(), face: buildFace() };
  const lips = model.face.lips;

  const dress = (name: string, geometry: THREE.BufferGeometry) => {
    const mesh = new THREE.SkinnedMesh(geometry, materials);
    mesh.bind(rig.skeleton, new THREE.Matrix4());
    // The bounds would be those of the first pose drawn, wherever the character then walked.
    return Object.assign(mesh, { name, frustumCulled: false, castShadow: true, receiveShadow: name === "body" });
  };
  const face = dress("face", model.face.geometry);
  const object = new THREE.Group().add(rig.hips, dress("body", model.body), dress("head", model.head), face);
  const mixer = new Mixer(face);

  return {
    object,
    bones: rig.joints,
    shapes: SHAPES,
    setWeight: (shape, weight) => mixer.set(shape, weight),
    weight: (shape) => mixer.get(shape),
    measure() {
      object.updateMatrixWorld(true);
      const [upper, lower] = lips.map((vertex) => face.getVertexPosition(vertex, new THREE.Vector3()));
      const up = new THREE.Vector3().setFromMatrixColumn(rig.skeleton.bones[boneIndex("head")].matrixWorld, 1);
      up.transformDirection(face.matrixWorld.clone().invert());
      return { mouthOpening: Math.max(0, upper.sub(lower).dot(up)) };
    },
    dispose() {
      for (const material of materials) material.dispose();
      rig.skeleton.dispose();
    },
  };
}
