import * as THREE from "three";
import { Builder } from "../builder";
import { placeOf } from "../rig";
import { addBrow } from "./brows";
import { addEar } from "./ears";
import { addEyeballs } from "./eyeballs";
import type { Face } from "./face-mesh";
import type { FaceVertex } from "./flesh";
import { addHair } from "./hair";
import { addLashes, addLidShadow, addLids } from "./lids";
import { addLips } from "./lips";
import { createMorphs } from "./morphs";
import { addSkin } from "./skin";
import { addTeeth, addTongue } from "./teeth";

const MILLIMETRE = 0.001;

function onShoulders(geometry: THREE.BufferGeometry): THREE.BufferGeometry {
  return geometry.applyMatrix4(
    new THREE.Matrix4().makeScale(MILLIMETRE, MILLIMETRE, MILLIMETRE).setPosition(placeOf("head")),
  );
}

/** Everything that expressions move. */
export function buildFace(): Face {
  const builder = new Builder<FaceVertex>();
  const frames = addSkin(builder);
  addLids(builder, frames.leftEye, 1);
  addLids(builder, frames.rightEye, -1);
  const lips = addLips(builder, frames.mouth);
  addTongue(builder);
  builder.bothSides(() => {
    addLashes(builder);
    addLidShadow(builder);
    addBrow(builder);
    addTeeth(builder);
  });
  return { geometry: onShoulders(builder.build()), morphs: createMorphs(builder.vertices, MILLIMETRE), lips };
}

/** The rest of the head, which only bones move. */
export function buildHead(): THREE.BufferGeometry {
  const builder = new Builder();
  addEyeballs(builder);
  builder.bothSides(() => addEar(builder));
  addHair(builder);
  return onShoulders(builder.build());
}
