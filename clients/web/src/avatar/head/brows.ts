import { grey, point, type Builder } from "../builder";
import { column, ease, mix, steps } from "../curves";
import type { Features } from "./features";
import { flesh, type FaceVertex } from "./flesh";
import { faceDepth } from "./skull";

const RELIEF = 0.9;

export function addBrow(builder: Builder<FaceVertex>, { brow }: Features): void {
  const [lowerEdge, upperEdge] = [column(brow, 1), column(brow, 2)];
  const [head, tail] = [brow[0][0], brow[brow.length - 1][0]];
  const rows = steps(0, 1, 5).map((up) =>
    steps(0, 1, 22).map((along) => {
      const x = mix(head, tail, along ** 1.5);
      const roundEnd = Math.sqrt(1 - (1 - Math.min(1, (x - head) / 3)) ** 2);
      const y = mix(lowerEdge(x), upperEdge(x), mix(0.4, up, roundEnd));
      const height = 0.35 + RELIEF * Math.sqrt(Math.sin(Math.PI * up) + 1e-9) * roundEnd * ease(1.3, 0.5, along);
      return flesh(point(x, y, faceDepth(x, y) + height), grey(mix(1.5, 1, ease(0, 0.5, along))));
    }),
  );
  builder.sheet("brow", rows);
}
