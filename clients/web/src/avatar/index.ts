import * as THREE from "three";
import { buildBody } from "./body/index.js";
import { FootShadow } from "./foot-shadow.js";
import { buildFace, buildHead } from "./head/index.js";
import { FaceMesh, type Face } from "./head/face-mesh.js";
import { SHAPES } from "./head/names.js";
import { createMaterials } from "./materials.js";
import type { JointInfo } from "./reference.js";
import { createRig } from "./rig.js";

export type { JointInfo } from "./reference.js";
export { createStage } from "./stage.js";

export interface Avatar {
  object: THREE.Object3D;
  /** The 55 VRM bones. Identity rotations are the T-pose; the caller sets each quaternion and the hips' position. */
  bones: ReadonlyMap<string, THREE.Bone>;
  /** The 52 ARKit names. */
  shapes: readonly string[];
  /** Weights are held to 0..1, and unknown names are ignored. */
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

  const body = new THREE.SkinnedMesh(model.body, materials);
  const head = new THREE.SkinnedMesh(model.head, materials);
  const face = new FaceMesh(model.face, materials);
  for (const [name, mesh] of Object.entries({ body, head, face })) {
    mesh.bind(rig.skeleton, new THREE.Matrix4());
    // The bounds would be those of the first pose drawn, wherever the character then walked.
    Object.assign(mesh, { name: `${name}Mesh`, frustumCulled: false, castShadow: true });
  }
  // A shadow map is too coarse for the face, whose shade is painted.
  body.receiveShadow = true;
  const shadows = ["left", "right"].map((side) => new FootShadow(rig.joint(`${side}Foot`), rig.joint(`${side}Toes`)));
  const object = new THREE.Group().add(rig.joint("hips"), body, head, face, ...shadows);

  return {
    object,
    bones: rig.joints,
    shapes: SHAPES,
    setWeight: (shape, weight) => face.setWeight(shape, weight),
    weight: (shape) => face.weight(shape),
    measure() {
      object.updateMatrixWorld(true);
      return {
        mouthOpening: face.mouthOpening(new THREE.Vector3(0, 1, 0).transformDirection(rig.joint("head").matrixWorld)),
      };
    },
    dispose() {
      for (const owned of [...materials, ...shadows, face.geometry, rig.skeleton]) owned.dispose();
    },
  };
}
