import { CORRECTIVES, PAIRED, SINGLE, type Expression, type Move, type Spot } from "./expressions";
import { type FaceVertex, type Lids } from "./flesh";
import { LID_MORPHS } from "./mixer";

/** The vertices that a movement of the face concerns, and the three coordinates of how far it takes each. */
export interface Morph {
  vertices: Uint16Array;
  moves: Float32Array;
}

/** Millimetres. Leaving out anything less keeps each morph to its own region of the face. */
const NEGLIGIBLE = 0.01;

function gather(count: number, scale: number, moveOf: (vertex: number) => Move | undefined): Morph {
  const [vertices, moves] = [new Uint16Array(count), new Float32Array(3 * count)];
  let used = 0;
  for (let vertex = 0; vertex < count; vertex++) {
    const move = moveOf(vertex);
    if (!move || Math.abs(move[0]) + Math.abs(move[1]) + Math.abs(move[2]) < NEGLIGIBLE) continue;
    for (let axis = 0; axis < 3; axis++) moves[3 * used + axis] = scale * move[axis];
    vertices[used++] = vertex;
  }
  return { vertices: vertices.slice(0, used), moves: moves.slice(0, 3 * used) };
}

/** `side` is 1 for the left and -1 for the right, which sees the face in a mirror. */
function sculptor(vertices: readonly FaceVertex[], scale: number, side: number) {
  const spots = vertices.map(({ position: { x, y, z }, lower, away, jaw, tissue }): Spot => ({
    x: side * x,
    y,
    z,
    lower,
    away,
    jaw,
    tissue,
  }));
  const slacks = vertices.map(({ slack }) => slack);
  const withLids = vertices.map((vertex) => (side * vertex.position.x > 0 ? vertex.withLids : undefined));
  return {
    expression: (expression: Expression) =>
      gather(spots.length, scale, (i) => {
        if (slacks[i] === 0) return undefined;
        const move = expression(spots[i]);
        return [side * slacks[i] * move[0], slacks[i] * move[1], slacks[i] * move[2]];
      }),
    lids: (lids: Lids) =>
      gather(spots.length, scale, (i) => {
        const moved = withLids[i]?.(lids).sub(spots[i]);
        return moved && [side * moved.x, moved.y, moved.z];
      }),
  };
}

/** Every morph by name. `scale` is the mesh's unit per millimetre. */
export function createMorphs(vertices: readonly FaceVertex[], scale: number): Map<string, Morph> {
  const sides = { Left: sculptor(vertices, scale, 1), Right: sculptor(vertices, scale, -1) };
  const morphs = new Map<string, Morph>();
  for (const [side, make] of Object.entries(sides)) {
    for (const [name, expression] of Object.entries(PAIRED)) morphs.set(name + side, make.expression(expression));
    for (const [name, lids] of Object.entries(LID_MORPHS)) morphs.set(name + side, make.lids(lids));
  }
  for (const [name, expression] of Object.entries({ ...SINGLE, ...CORRECTIVES }))
    morphs.set(name, sides.Left.expression(expression));
  return morphs;
}
