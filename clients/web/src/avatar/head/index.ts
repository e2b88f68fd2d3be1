import * as THREE from "three";
import { Builder, type Vertex } from "../builder";
import type { Look } from "../look";
import { placeOf } from "../rig";
import { addBrow } from "./brows";
import { addEar, addStud } from "./ears";
import { addEyeballs } from "./eyeballs";
import type { Face } from "./face-mesh";
import { FEATURES, type Features } from "./features";
import { flush, type FaceVertex } from "./flesh";
import { HAIRSTYLES } from "./hair";
import { addLashes, addLidShadow, addLids } from "./lids";
import { addLips } from "./lips";
import { createMorphs } from "./morphs";
import { addSkin } from "./skin";
import { addBeard } from "./stubble";
import { addTeeth, addTongue } from "./teeth";

const MILLIMETRE = 0.001;

function onShoulders(geometry: THREE.BufferGeometry): THREE.BufferGeometry {
  return geometry.applyMatrix4(
    new THREE.Matrix4().makeScale(MILLIMETRE, MILLIMETRE, MILLIMETRE).setPosition(placeOf("head")),
  );
}

function reshapeAll({ vertices }: { vertices: Vertex[] }, { reshape }: Features): void {
  if (reshape) for (const vertex of vertices) vertex.position = reshape(vertex.position);
}

/** Everything that expressions move. */
export function buildFace({ body, hairstyle, beard }: Look): Face {
  const [builder, features] = [new Builder<FaceVertex>(), FEATURES[body]];
  const frames = addSkin(builder);
  addLids(builder, features, frames.leftEye, 1);
  addLids(builder, features, frames.rightEye, -1);
  const lips = addLips(builder, features.lips, frames.mouth);
  for (const vertex of builder.verticesOf("skin", "lips"))
    vertex.tint = flush(vertex, features.blush, HAIRSTYLES[hairstyle].shade(vertex.position));
  addBeard(builder, beard);
  addTongue(builder);
  builder.bothSides(() => {
    addLashes(builder, features);
    addLidShadow(builder, features);
    addBrow(builder, features);
    addTeeth(builder);
  });
  const morphs = createMorphs(builder.vertices, MILLIMETRE);
  // The morphs stay as they are: bent with the head, those that cancel each other would no longer do so.
  reshapeAll(builder, features);
  return { geometry: onShoulders(builder.build()), morphs, lips };
}

/** The rest of the head, which only bones move. */
export function buildHead({ body, hairstyle }: Look): THREE.BufferGeometry {
  const [builder, features, hair] = [new Builder(), FEATURES[body], HAIRSTYLES[hairstyle]];
  if (!hair.hidesEars) builder.bothSides(() => addEar(builder));
  if (!hair.hidesEars && features.makeUp > 0) builder.bothSides(() => addStud(builder));
  hair.add(builder);
  reshapeAll(builder, features);
  addEyeballs(builder, features.iris);
  return onShoulders(builder.build());
}
