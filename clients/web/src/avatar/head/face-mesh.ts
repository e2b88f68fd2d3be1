import * as THREE from "three";
import { clamp } from "../curves";
import { normalsOf } from "../normals";
import { mixMorphs } from "./mixer";
import type { Morph } from "./morphs";
import { SHAPES } from "./names";

export interface Face {
  geometry: THREE.BufferGeometry;
  morphs: ReadonlyMap<string, Morph>;
  /** The vertices at the middle of the upper and the lower lip's edge. */
  lips: readonly [number, number];
}

/**
 * One character's face. It is morphed here rather than by the GPU: each morph is local, so this is little work, the
 * shading is right for every mix of shapes, and software WebGL is spared sixty targets for each vertex.
 */
export class FaceMesh extends THREE.SkinnedMesh {
  private readonly weights = new Map(SHAPES.map((shape) => [shape, 0]));
  private stale = false;

  constructor(
    private readonly face: Face,
    materials: THREE.Material[],
  ) {
    super(face.geometry.clone(), materials);
  }

  weight(shape: string): number {
    return this.weights.get(shape) ?? 0;
  }

  setWeight(shape: string, weight: number): void {
    const bounded = clamp(weight) || 0;
    if (!this.weights.has(shape) || this.weight(shape) === bounded) return;
    this.weights.set(shape, bounded);
    this.stale = true;
  }

  /** Between the middles of the lips, along `up`. The world matrices must be up to date. */
  mouthOpening(up: THREE.Vector3): number {
    const [upper, lower] = this.face.lips.map((lip) =>
      this.localToWorld(this.getVertexPosition(lip, new THREE.Vector3())),
    );
    return Math.max(0, upper.sub(lower).dot(up));
  }

  /** The renderer calls this once before it draws, however many weights have changed. */
  override updateMatrixWorld(force?: boolean): void {
    super.updateMatrixWorld(force);
    if (this.stale) this.morph();
    this.stale = false;
  }

  private morph(): void {
    const { position, normal } = this.geometry.attributes;
    const positions = position.array as Float32Array;
    positions.set(this.face.geometry.attributes.position.array);
    for (const [name, influence] of mixMorphs(this.weights)) {
      const morph = this.face.morphs.get(name);
      if (morph && influence !== 0) addMorph(positions, morph, influence);
    }
    normalsOf(positions, this.geometry.index?.array ?? [], normal.array as Float32Array);
    position.needsUpdate = normal.needsUpdate = true;
  }
}

function addMorph(positions: Float32Array, { vertices, moves }: Morph, influence: number): void {
  for (let i = 0; i < vertices.length; i++)
    for (let axis = 0; axis < 3; axis++) positions[3 * vertices[i] + axis] += influence * moves[3 * i + axis];
}
