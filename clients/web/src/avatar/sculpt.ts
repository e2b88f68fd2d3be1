// Turns a signed distance function into a mesh, for parts whose limbs must flow into each other.
import * as THREE from "three";
import { point, type Builder, type Vertex } from "./builder";
import { at, clamp, length, mix } from "./curves";
import type { Finish } from "./materials";

/** Roughly the distance to a surface, negative inside. */
export type Solid = (x: number, y: number, z: number) => number;

/** A tapering rod with round ends. */
export function rod(from: THREE.Vector3, to: THREE.Vector3, fromRadius: number, toRadius: number): Solid {
  const { x: dx, y: dy, z: dz } = to.clone().sub(from);
  const squared = dx * dx + dy * dy + dz * dz;
  return (x, y, z) => {
    const t = clamp(((x - from.x) * dx + (y - from.y) * dy + (z - from.z) * dz) / squared);
    return length(x - from.x - t * dx, y - from.y - t * dy, z - from.z - t * dz) - mix(fromRadius, toRadius, t);
  };
}

export function ellipsoid(centre: THREE.Vector3, radii: THREE.Vector3): Solid {
  const least = Math.min(radii.x, radii.y, radii.z);
  return (x, y, z) =>
    (length((x - centre.x) / radii.x, (y - centre.y) / radii.y, (z - centre.z) / radii.z) - 1) * least;
}

function gradient(solid: Solid, { x, y, z }: THREE.Vector3, reach: number): THREE.Vector3 {
  return point(
    solid(x + reach, y, z) - solid(x - reach, y, z),
    solid(x, y + reach, z) - solid(x, y - reach, z),
    solid(x, y, z + reach) - solid(x, y, z - reach),
  ).divideScalar(2 * reach);
}

/** Moves a nearby point onto the surface, and returns the normal there. */
export function settle(solid: Solid, position: THREE.Vector3, reach: number): THREE.Vector3 {
  for (let pass = 0; pass < 2; pass++) {
    const slope = gradient(solid, position, reach);
    const distance = solid(position.x, position.y, position.z);
    position.addScaledVector(slope, -distance / Math.max(slope.lengthSq(), 0.25));
  }
  return gradient(solid, position, reach).normalize();
}

/** Samples a lattice, striding over the stretches of each row that lie far from the surface. */
function sample(solid: Solid, origin: THREE.Vector3, counts: THREE.Vector3, cell: number): Float32Array {
  const values = new Float32Array(counts.x * counts.y * counts.z);
  for (let k = 0, row = 0; k < counts.z; k++)
    for (let j = 0; j < counts.y; j++, row += counts.x)
      for (let i = 0; i < counts.x;) {
        const distance = solid(origin.x + i * cell, origin.y + j * cell, origin.z + k * cell);
        const end = Math.min(counts.x, i + Math.max(1, Math.floor((0.6 * Math.abs(distance)) / cell)));
        values.fill(distance, row + i, row + end);
        i = end;
      }
  return values;
}

/** Surface nets: a vertex in each cell that the surface crosses, and a quad across each edge that it cuts. */
export function sculpt(
  builder: Builder,
  finish: Finish,
  shape: { solid: Solid; bounds: THREE.Box3; cell: number },
  dress: (position: THREE.Vector3, normal: THREE.Vector3) => Vertex,
): void {
  const { solid, bounds, cell } = shape;
  const counts = bounds.getSize(new THREE.Vector3()).divideScalar(cell).ceil().addScalar(1);
  const values = sample(solid, bounds.min, counts, cell);
  const strides = [1, counts.x, counts.x * counts.y];
  const made = new Map<number, number>();

  const vertexIn = (index: number): number => {
    let vertex = made.get(index);
    if (vertex === undefined) {
      const corner = point(
        index % counts.x,
        Math.floor(index / counts.x) % counts.y,
        Math.floor(index / at(strides, 2)),
      );
      const position = corner.addScalar(0.5).multiplyScalar(cell).add(bounds.min);
      vertex = builder.add(dress(position, settle(solid, position, cell / 3)));
      made.set(index, vertex);
    }
    return vertex;
  };

  for (let k = 1; k < counts.z - 1; k++)
    for (let j = 1; j < counts.y - 1; j++)
      for (let i = 1; i < counts.x - 1; i++) {
        const index = i + counts.x * (j + counts.y * k);
        const inside = at(values, index) < 0;
        for (let axis = 0; axis < 3; axis++) {
          if (inside === at(values, index + at(strides, axis)) < 0) continue;
          const u = at(strides, (axis + (inside ? 1 : 2)) % 3);
          const v = at(strides, (axis + (inside ? 2 : 1)) % 3);
          builder.quad(finish, vertexIn(index - u - v), vertexIn(index - v), vertexIn(index), vertexIn(index - u));
        }
      }
}
