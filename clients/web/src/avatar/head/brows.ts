import { grey, point, type Builder } from "../builder";
import { column, ease, mix, steps } from "../curves";
import { flesh, type FaceVertex } from "./flesh";
import { faceDepth } from "./skull";

/** From the nose outwards: X, and the height of the lower and the upper edge. */
const OUTLINE = [
  [16, 114.6, 120.2],
  [26, 117, 123],
  [38, 118.8, 124.4],
  [48, 118.9, 123.7],
  [57, 116.9, 120],
  [64, 113.6, 114.2],
];
const [lowerEdge, upperEdge] = [column(OUTLINE, 1), column(OUTLINE, 2)];
const [HEAD, TAIL] = [16, 64];
const RELIEF = 0.9;

export function addBrow(builder: Builder<FaceVertex>): void {
  const rows = steps(0, 1, 5).map((up) =>
    steps(0, 1, 22).map((along) => {
      const x = mix(HEAD, TAIL, along ** 1.5);
      const roundEnd = Math.sqrt(1 - (1 - Math.min(1, (x - HEAD) / 3)) ** 2);
      const y = mix(lowerEdge(x), upperEdge(x), mix(0.4, up, roundEnd));
      const height = 0.35 + RELIEF * Math.sqrt(Math.sin(Math.PI * up) + 1e-9) * roundEnd * ease(1.3, 0.5, along);
      return flesh(point(x, y, faceDepth(x, y) + height), grey(mix(1.5, 1, ease(0, 0.5, along))));
    }),
  );
  builder.sheet("brow", rows);
}
