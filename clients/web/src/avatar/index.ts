import * as THREE from "three";
import { buildBody } from "./body";
import { SHAPES } from "./head/names";
import { createMaterials } from "./materials";
import type { JointInfo } from "./reference";
import { createRig } from "./rig";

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

let geometry: THREE.BufferGeometry | undefined;

export function createAvatar(joints: readonly JointInfo[], options: { variant?: number } = {}): Avatar {
  const rig = createRig(joints);
  const materials = createMaterials(options.variant ?? 0);
  const body = new THREE.SkinnedMesh((geometry ??= buildBody()), materials);
  body.bind(rig.skeleton, new THREE.Matrix4());
  body.frustumCulled = false;
  body.castShadow = true;

  const skin = new THREE.MeshStandardMaterial({ color: 0xeab596 });
  const dark = new THREE.MeshStandardMaterial({ color: 0x301818 });
  const skull = new THREE.Mesh(new THREE.SphereGeometry(0.09).scale(0.92, 1.3, 1).translate(0, 0.1, 0), skin);
  const mouth = new THREE.Mesh(new THREE.SphereGeometry(0.02), dark);
  mouth.position.set(0, 0.03, 0.062);
  mouth.scale.y = 0.1;
  rig.joints.get("head")?.add(skull, mouth);
  for (const eye of ["leftEye", "rightEye"])
    rig.joints.get(eye)?.add(new THREE.Mesh(new THREE.SphereGeometry(0.008).translate(0, 0, 0.014), dark));

  const weights = new Map(SHAPES.map((shape) => [shape, 0]));
  return {
    object: new THREE.Group().add(rig.hips, body),
    bones: rig.joints,
    shapes: SHAPES,
    setWeight(shape, weight) {
      if (weights.has(shape)) weights.set(shape, weight);
      if (shape === "jawOpen") mouth.scale.y = 0.1 + weight;
    },
    weight: (shape) => weights.get(shape) ?? 0,
    measure: () => ({ mouthOpening: 0.04 * (mouth.scale.y - 0.1) }),
    dispose() {
      for (const material of [...materials, skin, dark]) material.dispose();
      rig.skeleton.dispose();
    },
  };
}
