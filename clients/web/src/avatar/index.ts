import * as THREE from "three";
import type { FigureSettings } from "../../../js/src/messages.js";
import { buildBody } from "./body/index.js";
import { FootShadow } from "./foot-shadow.js";
import { buildFace, buildHead } from "./head/index.js";
import { FaceMesh } from "./head/face-mesh.js";
import { SHAPES } from "./head/names.js";
import { lookOf, type Look } from "./look.js";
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

/** Each part is generated once for the settings that shape it, and shared by every character of any build. */
function shared<Part>(build: (look: Look) => Part, ...settings: (keyof Look)[]): (look: Look) => Part {
  const made = new Map<string, Part>();
  return (look) => {
    const key = settings.map((setting) => look[setting]).join();
    const part = made.get(key) ?? build(look);
    made.set(key, part);
    return part;
  };
}

const bodyOf = shared(buildBody, "body", "clothes");
const headOf = shared(buildHead, "body", "hairstyle");
const faceOf = shared(buildFace, "body", "hairstyle", "beard");

/** Throws if one of the 55 joints is missing. */
export function createAvatar(joints: readonly JointInfo[], figure?: FigureSettings): Avatar {
  const [rig, look] = [createRig(joints), lookOf(figure)];
  const materials = createMaterials(look);

  const body = new THREE.SkinnedMesh(bodyOf(look), materials);
  const head = new THREE.SkinnedMesh(headOf(look), materials);
  const face = new FaceMesh(faceOf(look), materials);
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
