import * as THREE from "three";
import { at, ease } from "./curves";
import { FINISHES, type Finish } from "./materials";
import { normalsOf } from "./normals";
import { boneIndex } from "./rig";

/** How much each bone, by name, moves a vertex. */
export type Skin = Readonly<Record<string, number>>;

/** A factor on the linear red, green and blue of a finish, so that painted detail suits every palette. */
export type Tint = readonly [number, number, number];
export const PLAIN: Tint = [1, 1, 1];

export interface Vertex {
  position: THREE.Vector3;
  skin: Skin;
  tint?: Tint;
  /** Taken from the triangles when left out. */
  normal?: THREE.Vector3;
  /** For hair: the way that it runs, and how many locks' breadths across the pattern of strands it lies. */
  strand?: { direction: THREE.Vector3; place: number };
  /** For very short hair: how much of the skin it hides, and its place in the grain. */
  stubble?: { density: number; u: number; v: number };
}

export const point = (x: number, y: number, z: number): THREE.Vector3 => new THREE.Vector3(x, y, z);

export const grey = (level: number): Tint => [level, level, level];

export const mixTints = (from: Tint, to: Tint, amount: number): Tint => [
  from[0] + (to[0] - from[0]) * amount,
  from[1] + (to[1] - from[1]) * amount,
  from[2] + (to[2] - from[2]) * amount,
];

/** Lays a translucent coat over a tint. */
export const glaze = (under: Tint, coat: Tint, amount: number): Tint =>
  mixTints(under, [under[0] * coat[0], under[1] * coat[1], under[2] * coat[2]], amount);

export function mixSkins(from: Skin, to: Skin, amount: number): Skin {
  const skin: Record<string, number> = {};
  for (const [bone, weight] of Object.entries(from)) skin[bone] = weight * (1 - amount);
  for (const [bone, weight] of Object.entries(to)) skin[bone] = (skin[bone] ?? 0) + weight * amount;
  return skin;
}

/** Hands a vertex from bone to bone along a limb. Each stop, in rising order, is where its bone acts alone. */
export function skinAlong(place: number, stops: readonly (readonly [number, string])[]): Skin {
  let next = 1;
  while (next < stops.length - 1 && place > at(stops, next)[0]) next++;
  const [from, to] = [at(stops, next - 1), at(stops, next)];
  return mixSkins({ [from[1]]: 1 }, { [to[1]]: 1 }, ease(from[0], to[0], place));
}

const otherSide = (bone: string) => bone.replace(/^(left|right)/, (side) => (side === "left" ? "right" : "left"));
const flipped = (vector: THREE.Vector3) => point(-vector.x, vector.y, vector.z);

/** Gathers the parts of one skinned mesh. Triangles face the side from which they run anticlockwise. */
export class Builder<V extends Vertex = Vertex> {
  readonly vertices: V[] = [];
  private readonly triangles = new Map<Finish, number[]>(FINISHES.map((finish) => [finish, []]));

  add(vertex: V): number {
    return this.vertices.push(vertex) - 1;
  }

  quad(finish: Finish, a: number, b: number, c: number, d: number): void {
    const gap = (from: number, to: number) =>
      at(this.vertices, from).position.distanceToSquared(at(this.vertices, to).position);
    // The shorter diagonal shades more smoothly, and splits the two halves of a symmetrical part alike.
    this.triangles.get(finish)?.push(...(gap(a, c) <= gap(b, d) ? [a, b, c, a, c, d] : [a, b, d, b, c, d]));
  }

  /** Joins rows of equal length. Seen from outside, each runs to the right and the next lies above it. */
  stitch(finish: Finish, rows: readonly (readonly number[])[], closed: boolean): void {
    for (let row = 1; row < rows.length; row++) {
      const [below, above] = [at(rows, row - 1), at(rows, row)];
      for (let i = 0; i < below.length - (closed ? 0 : 1); i++) {
        const next = (i + 1) % below.length;
        this.quad(finish, at(below, i), at(below, next), at(above, next), at(above, i));
      }
    }
  }

  sheet(finish: Finish, rows: readonly (readonly V[])[]): void {
    this.stitch(finish, this.addRows(rows), false);
  }

  tube(finish: Finish, rings: readonly (readonly V[])[]): void {
    this.stitch(finish, this.addRows(rings), true);
  }

  addRows(rows: readonly (readonly V[])[]): number[][] {
    return rows.map((row) => row.map((vertex) => this.add(vertex)));
  }

  /** The vertices of the triangles that have one of these finishes. */
  verticesOf(...finishes: Finish[]): V[] {
    const used = new Set(finishes.flatMap((finish) => this.triangles.get(finish) ?? []));
    return [...used].map((index) => at(this.vertices, index));
  }

  /** Lays a copy of one finish's triangles over them, wherever `cover` gives any stubble. */
  coat(under: Finish, finish: Finish, cover: (vertex: V, normal: THREE.Vector3) => V): void {
    const corners = this.triangles.get(under) ?? [];
    const positions = Float32Array.from(this.vertices.flatMap(({ position }) => position.toArray()));
    const normals = normalsOf(positions, corners, new Float32Array(positions.length));
    const copies = this.vertices.map((vertex, index) =>
      cover(vertex, new THREE.Vector3().fromArray(normals, 3 * index)),
    );
    const added: number[] = [];
    for (let first = 0; first < corners.length; first += 3) {
      const triangle = corners.slice(first, first + 3);
      if (!triangle.some((index) => (at(copies, index).stubble?.density ?? 0) > 0.01)) continue;
      this.triangles.get(finish)?.push(...triangle.map((index) => (added[index] ??= this.add(at(copies, index)))));
    }
  }

  /** Adds whatever `makeLeft` adds, and its mirror image on the right-hand bones. */
  bothSides(makeLeft: () => void): void {
    const first = this.vertices.length;
    const starts = [...this.triangles.values()].map((list) => [list, list.length] as const);
    makeLeft();
    const count = this.vertices.length - first;
    for (const vertex of this.vertices.slice(first)) {
      const skin = Object.fromEntries(Object.entries(vertex.skin).map(([bone, share]) => [otherSide(bone), share]));
      this.add({
        ...vertex,
        skin,
        position: flipped(vertex.position),
        normal: vertex.normal && flipped(vertex.normal),
      });
    }
    for (const [list, start] of starts) for (let i = list.length - 1; i >= start; i--) list.push(at(list, i) + count);
  }

  /** The geometry has a group for each finish in use, numbered as in FINISHES. */
  build(): THREE.BufferGeometry {
    const geometry = new THREE.BufferGeometry();
    let start = 0;
    for (const [finish, list] of this.triangles) {
      if (list.length > 0) geometry.addGroup(start, list.length, FINISHES.indexOf(finish));
      start += list.length;
    }
    geometry.setIndex(([] as number[]).concat(...this.triangles.values()));

    const count = this.vertices.length;
    const [positions, colors] = [new Float32Array(3 * count), new Float32Array(4 * count)];
    const [bones, weights] = [new Uint16Array(4 * count), new Float32Array(4 * count)];
    this.vertices.forEach((vertex, index) => {
      vertex.position.toArray(positions, 3 * index);
      colors.set([...(vertex.tint ?? PLAIN), vertex.stubble?.density ?? 1], 4 * index);
      writeSkin(vertex.skin, bones, weights, 4 * index);
    });
    geometry.setAttribute("position", new THREE.BufferAttribute(positions, 3));
    geometry.setAttribute("color", new THREE.BufferAttribute(colors, 4));
    geometry.setAttribute("skinIndex", new THREE.BufferAttribute(bones, 4));
    geometry.setAttribute("skinWeight", new THREE.BufferAttribute(weights, 4));

    if (this.vertices.some(({ strand, stubble }) => strand ?? stubble)) addStrands(geometry, this.vertices);

    const normals = normalsOf(positions, geometry.index?.array ?? [], new Float32Array(3 * count));
    this.vertices.forEach(({ normal }, index) => normal?.toArray(normals, 3 * index));
    geometry.setAttribute("normal", new THREE.BufferAttribute(normals, 3));
    return geometry;
  }
}

function addStrands(geometry: THREE.BufferGeometry, vertices: readonly Vertex[]): void {
  const [tangents, places] = [new Float32Array(4 * vertices.length).fill(1), new Float32Array(2 * vertices.length)];
  vertices.forEach(({ strand, stubble }, index) => {
    strand?.direction.toArray(tangents, 4 * index);
    places.set(stubble ? [stubble.u, stubble.v] : [0, strand?.place ?? 0], 2 * index);
  });
  geometry.setAttribute("tangent", new THREE.BufferAttribute(tangents, 4));
  geometry.setAttribute("uv", new THREE.BufferAttribute(places, 2));
}

/** A vertex has room for its four strongest bones. */
function writeSkin(skin: Skin, bones: Uint16Array, weights: Float32Array, start: number): void {
  const strongest = Object.entries(skin)
    .sort((a, b) => b[1] - a[1])
    .slice(0, 4);
  const total = strongest.reduce((sum, [, weight]) => sum + weight, 0);
  strongest.forEach(([bone, weight], slot) => {
    bones[start + slot] = boneIndex(bone);
    weights[start + slot] = weight / total;
  });
}
