import * as THREE from "three";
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

/** Like three.js's computeVertexNormals, which is too slow to run for every target. */
function normalsOf(p: Float32Array, index: ArrayLike<number>): Float32Array {
  const normals = new Float32Array(p.length);
  for (let i = 0; i < index.length; i += 3) {
    const [a, b, c] = [3 * index[i], 3 * index[i + 1], 3 * index[i + 2]];
    const ux = p[b] - p[a],
      uy = p[b + 1] - p[a + 1],
      uz = p[b + 2] - p[a + 2];
    const vx = p[c] - p[a],
      vy = p[c + 1] - p[a + 1],
      vz = p[c + 2] - p[a + 2];
    for (let corner = i; corner < i + 3; corner++) {
      normals[3 * index[corner]] += uy * vz - uz * vy;
      normals[3 * index[corner] + 1] += uz * vx - ux * vz;
      normals[3 * index[corner] + 2] += ux * vy - uy * vx;
    }
  }
  for (let i = 0; i < normals.length; i += 3) {
    const size = Math.sqrt(normals[i] ** 2 + normals[i + 1] ** 2 + normals[i + 2] ** 2) || 1;
    for (let axis = i; axis < i + 3; axis++) normals[axis] /= size;
  }
  return normals;
}

/** `scale` is the geometry's unit per millimetre. */
export function addMorphTargets(geometry: THREE.BufferGeometry, vertices: readonly FaceVertex[], scale: number): void {
  const rest = Float32Array.from(geometry.getAttribute("position").array);
  const index = geometry.index?.array ?? [];
  const restNormals = normalsOf(rest, index);
  geometry.morphTargetsRelative = true;
  geometry.morphAttributes = { position: [], normal: [] };
  for (const [name, target] of listTargets()) {
    const moves = new Float32Array(rest.length);
    const moved = rest.slice();
    vertices.forEach((vertex, i) => {
      const move = target(vertex);
      if (!move || Math.abs(move[0]) + Math.abs(move[1]) + Math.abs(move[2]) < NEGLIGIBLE) return;
      for (let axis = 0; axis < 3; axis++) moved[3 * i + axis] += moves[3 * i + axis] = scale * move[axis];
    });
    const turns = normalsOf(moved, index);
    for (let i = 0; i < turns.length; i++) turns[i] -= restNormals[i];
    geometry.morphAttributes.position?.push(Object.assign(new THREE.BufferAttribute(moves, 3), { name }));
    geometry.morphAttributes.normal?.push(new THREE.BufferAttribute(turns, 3));
  }
}
