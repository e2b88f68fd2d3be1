// Hair too short for locks, on the scalp or the chin: a coat over the skin, which thins out at its edges.
import type * as THREE from "three";
import { PLAIN, type Builder, type Vertex } from "../builder";
import { at, bell, column, ease, length, mix, steps } from "../curves";
import type { Look } from "../look";
import { lipLine, type FaceVertex } from "./flesh";
import { SHORT_HAIRLINE, direction, onScalp } from "./scalp";

/** Millimetres to one repeat of the grain. */
const GRAIN = 64;

/** Mirrored about the middle of the head, so that it has no seam. */
const grainAt = ({ x, y, z }: THREE.Vector3, density: number): Vertex["stubble"] => ({
  density,
  u: (80 * Math.abs(Math.atan2(x, z))) / GRAIN,
  v: (y - ease(150, 215, y) * 0.8 * (length(x, z) - 90)) / GRAIN,
});

/** `thickness` is in millimetres, on top of the head. */
export function addShortHair(builder: Builder, thickness: number): void {
  const rounds = [...steps(0, 120, 30), ...steps(128, 180, 6)];
  // Degrees above the hairline, and then shares of the way from there to the crown.
  const rises = [-4, -1.5, 1, 4, 9];
  const rows = [...rises, ...steps(0.1, 1, 9)].map((step, row) =>
    [
      ...rounds
        .slice(1, -1)
        .map((round) => -round)
        .reverse(),
      ...rounds,
    ].map((round) => {
      const edge = SHORT_HAIRLINE(Math.abs(round));
      const up = row < rises.length ? edge + step : mix(edge + at(rises, rises.length - 1), 90, step);
      const onTop = ease(-15, 35, up);
      const position = onScalp(direction([round, up]), 0.7 + thickness * mix(0.35, 1, onTop) * ease(-1, 10, up - edge));
      const density = ease(-4, mix(12, 3, onTop), up - edge) * mix(0.85, 1, ease(-40, 0, up));
      return { position, skin: { head: 1 }, stubble: grainAt(position, density) };
    }),
  );
  builder.tube("stubble", rows);
}

const BEARDS = { stubble: { density: 0.3, thickness: 0 }, full: { density: 0.92, thickness: 3.4 } };

/** By the distance from the middle of the face: the height of the beard's upper edge. */
const cheekLine = column([
  [0, 44.5],
  [14, 44],
  [28, 40],
  [42, 37],
  [56, 41],
  [68, 52],
  [76, 72],
  [82, 100],
]);

function beardAt({ x, y, z }: THREE.Vector3): number {
  const [out, above] = [Math.abs(x), y - lipLine(x)];
  const soft = mix(2.5, 8, ease(15, 45, out));
  const offLips = ease(0.95, 1.3, length(out / 25.5, (above + 1.4) / 6.4));
  const bare = 0.7 * bell((out - 17) / 8, (y - 15) / 6);
  return (
    ease(soft, -soft, y - cheekLine(out)) *
    ease(6, 20, z + 0.25 * Math.max(0, 40 - y)) *
    mix(1, offLips * (1 - bare), ease(40, 60, z))
  );
}

/** It copies the skin's vertices, and so moves with every expression. */
export function addBeard(builder: Builder<FaceVertex>, beard: Look["beard"]): void {
  if (beard === "none") return;
  const { density, thickness } = BEARDS[beard];
  builder.coat("skin", "stubble", (vertex, normal) => {
    const cover = beardAt(vertex.position);
    const lift = 0.3 + thickness * cover ** 2 * mix(0.35, 1, ease(6, 24, vertex.away));
    const position = vertex.position.clone().addScaledVector(normal, lift);
    return { ...vertex, position, tint: PLAIN, stubble: grainAt(vertex.position, density * cover) };
  });
}
