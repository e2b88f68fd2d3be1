// The skin is a grid over the skull, with windows cut out for the eyes and the mouth. Loops fill each window.
import type { Builder } from "../builder";
import { at, length, steps } from "../curves";
import { flesh, type FaceVertex, type FramePoint } from "./flesh";
import { CHIN, CROWN, heightAt, latitude, relief, skullPoint } from "./skull";

/** Rows and columns are closest over the nose. Columns are angles from the front, towards the left. */
const HALF_COLUMNS = [
  0,
  ...steps(0.018, 0.18, 9),
  ...steps(0.205, 0.31, 3),
  ...steps(0.355, 1.0, 13),
  1.07,
  1.16,
  1.27,
  1.4,
  1.54,
  1.68,
  1.85,
  2.1,
  2.4,
  2.77,
];
const COLUMNS = [
  Math.PI,
  ...HALF_COLUMNS.slice(1)
    .map((angle) => -angle)
    .reverse(),
  ...HALF_COLUMNS,
];
const ROWS = [
  ...steps(latitude(CHIN), latitude(3), 9).map(heightAt),
  ...steps(6, 42, 12),
  ...steps(43.4, 60, 12),
  ...steps(62, 68, 3),
  ...steps(71, 113, 12),
  ...steps(117, 150, 7),
  ...steps(latitude(158), latitude(CROWN), 7).map(heightAt),
];

const nearest = (values: readonly number[], wanted: number) =>
  values.reduce(
    (best, value, index) => (Math.abs(value - wanted) < Math.abs(at(values, best) - wanted) ? index : best),
    0,
  );

function windowAt(right: number, left: number, bottom: number, corners: number, top: number) {
  return {
    first: nearest(COLUMNS, right),
    last: nearest(COLUMNS, left),
    bottom: nearest(ROWS, bottom),
    corners: nearest(ROWS, corners),
    top: nearest(ROWS, top),
  };
}
type Window = ReturnType<typeof windowAt>;

const WINDOWS = {
  mouth: windowAt(-0.65, 0.65, 6, 30, 42),
  leftEye: windowAt(0.108, 0.9, 68, 88, 113),
  rightEye: windowAt(-0.9, -0.108, 68, 88, 113),
};

/** The cells round a window, anticlockwise, as an upper and a lower half that each start at a corner. */
function halves({ first, last, bottom, corners, top }: Window): [number, number][][] {
  const run = (from: number, to: number) =>
    steps(from, to, Math.abs(to - from))
      .map(Math.round)
      .slice(0, -1);
  const half = (start: number, level: number, end: number): [number, number][] => [
    ...run(corners, level).map((row): [number, number] => [row, start]),
    ...run(start, end).map((column): [number, number] => [level, column]),
    ...run(level, corners).map((row): [number, number] => [row, end]),
    [corners, end],
  ];
  return [half(last, top, first), half(first, bottom, last)];
}

export function addSkin(builder: Builder<FaceVertex>): Record<keyof typeof WINDOWS, FramePoint[]> {
  const made = new Map<number, number>();
  const vertexAt = (row: number, column: number): number => {
    const pole = row === 0 || row === ROWS.length - 1;
    const key = row * COLUMNS.length + (pole ? 0 : column % COLUMNS.length);
    let vertex = made.get(key);
    if (vertex === undefined) {
      const position = skullPoint(at(COLUMNS, column % COLUMNS.length), at(ROWS, row));
      made.set(key, (vertex = builder.add(flesh(position.setZ(relief(position.x, position.y, position.z))))));
    }
    return vertex;
  };

  const windows = Object.values(WINDOWS);
  for (let row = 0; row < ROWS.length - 1; row++)
    for (let column = 0; column < COLUMNS.length; column++) {
      if (windows.some((w) => row >= w.bottom && row < w.top && column >= w.first && column < w.last)) continue;
      builder.quad(
        "skin",
        vertexAt(row, column),
        vertexAt(row, column + 1),
        vertexAt(row + 1, column + 1),
        vertexAt(row + 1, column),
      );
    }

  const frame = (window: Window): FramePoint[] =>
    halves(window).flatMap((cells, half) => {
      const vertices = cells.map(([row, column]) => vertexAt(row, column));
      const positions = vertices.map((vertex) => at(builder.vertices, vertex).position);
      let total = 0;
      const distances = positions.map(({ x, y }, index) => {
        const previous = at(positions, Math.max(0, index - 1));
        return (total += length(x - previous.x, y - previous.y));
      });
      return vertices.slice(0, -1).map((vertex, index) => ({
        vertex,
        position: at(positions, index),
        angle: Math.PI * (half + at(distances, index) / total),
      }));
    });
  return { mouth: frame(WINDOWS.mouth), leftEye: frame(WINDOWS.leftEye), rightEye: frame(WINDOWS.rightEye) };
}
