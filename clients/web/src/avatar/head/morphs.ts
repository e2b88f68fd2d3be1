import * as THREE from "three";
import { normalsOf } from "../normals";
import { CORRECTIVES, PAIRED, SINGLE, type Expression, type Move } from "./expressions";
import type { FaceVertex } from "./flesh";
import type { Lids } from "./lids";
import { LID_TARGETS } from "./mixer";

type Target = (vertex: FaceVertex) => Move | undefined;

/** Millimetres; anything less is left out, which keeps most of each target zero. */
const NEGLIGIBLE = 0.004;

function expressionTarget(expression: Expression, side: number): Target {
  return ({ position, lower, away, jaw, tissue, slack }) => {
    if (slack === 0) return undefined;
    const [x, y, z] = expression({ x: side * position.x, y: position.y, z: position.z, lower, away, jaw, tissue });
    return [side * slack * x, slack * y, slack * z];
  };
}

function lidTarget(lids: Lids, side: number): Target {
  return ({ position, withLids }) => {
    if (!withLids || side * position.x < 0) return undefined;
    const { x, y, z } = withLids(lids);
    return [side * x - position.x, y - position.y, z - position.z];
  };
}

function listTargets(): Map<string, Target> {
  const targets = new Map<string, Target>();
  for (const [suffix, side] of [
    ["Left", 1],
    ["Right", -1],
  ] as const) {
    for (const [name, expression] of Object.entries(PAIRED))
      targets.set(name + suffix, expressionTarget(expression, side));
    for (const [name, lids] of Object.entries(LID_TARGETS)) targets.set(name + suffix, lidTarget(lids, side));
  }
  for (const [name, expression] of Object.entries({ ...SINGLE, ...CORRECTIVES }))
    targets.set(name, expressionTarget(expression, 1));
  return targets;
}

function movesOf(target: Target, vertices: readonly FaceVertex[], scale: number): Float32Array {
  const moves = new Float32Array(3 * vertices.length);
  vertices.forEach((vertex, i) => {
    const move = target(vertex);
    if (!move || Math.abs(move[0]) + Math.abs(move[1]) + Math.abs(move[2]) < NEGLIGIBLE) return;
    for (let axis = 0; axis < 3; axis++) moves[3 * i + axis] = scale * move[axis];
  });
  return moves;
}

function added(base: Float32Array, change: Float32Array, factor = 1): Float32Array {
  const sum = base.slice();
  for (let i = 0; i < sum.length; i++) sum[i] += factor * change[i];
  return sum;
}

/** `scale` is the geometry's unit per millimetre. */
export function addMorphTargets(geometry: THREE.BufferGeometry, vertices: readonly FaceVertex[], scale: number): void {
  const triangles = geometry.index?.array ?? [];
  const shaded = (positions: Float32Array) => ({ positions, normals: normalsOf(positions, triangles) });
  const rest = shaded(new Float32Array(geometry.getAttribute("position").array));
  const open = shaded(added(rest.positions, movesOf(expressionTarget(SINGLE.jawOpen, 1), vertices, scale)));

  const position: THREE.BufferAttribute[] = [];
  const normal: THREE.BufferAttribute[] = [];
  for (const [name, target] of listTargets()) {
    // mouthClose only ever acts on an open jaw, and must undo its shading too.
    const base = name === "mouthClose" ? open : rest;
    const moves = movesOf(target, vertices, scale);
    const turns = added(shaded(added(base.positions, moves)).normals, base.normals, -1);
    position.push(Object.assign(new THREE.BufferAttribute(moves, 3), { name }));
    normal.push(new THREE.BufferAttribute(turns, 3));
  }
  geometry.morphAttributes = { position, normal };
  geometry.morphTargetsRelative = true;
}
