import { grey, point, type Builder } from "../builder";
import { column, ease, mix, steps } from "../curves";
import { flesh, type FaceVertex } from "./flesh";
import { faceDepth } from "./skull";

/** From the nose outwards: X, and the height of the lower and the upper edge. */
const OUTLINE = [
  [16, 113.6, 119.8],
  [26, 116.4, 122.8],
  [38, 118.6, 124.4],
  [48, 118.8, 123.8],
  [57, 116.6, 119.8],
  [65, 112.6, 113],
];
const [lowerEdge, upperEdge] = [column(OUTLINE, 1), column(OUTLINE, 2)];
const [HEAD, TAIL] = [16, 65];
const RELIEF = 1.3;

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
