import { glaze, grey, mixTints, point, type Builder, type Tint } from "../builder";
import { TURN, at, bell, ease, mix, steps, times } from "../curves";
import { inMouth, type FaceVertex } from "./flesh";
import { MOUTH, faceDepth } from "./skull";

const ENAMEL: Tint = [0.95, 0.92, 0.86];
const GUM: Tint = [0.6, 0.16, 0.18];
const TONGUE: Tint = [0.6, 0.15, 0.16];
const GLOOM: Tint = [0.14, 0.035, 0.035];
const FRONT = faceDepth(0, MOUTH.y) - 6;

/** Angles round the arch at which one tooth ends and the next begins. */
const GAPS = [0, 0.25, 0.46, 0.67, 0.9, 1.2, 1.6];

const ARCHES = [
  { jaw: 0, up: 1, edge: MOUTH.y - 3.8, height: 12, halfWidth: 32, rise: 3.6, setback: 0, light: 1 },
  { jaw: 1, up: -1, edge: MOUTH.y - 2.4, height: 9, halfWidth: 25.5, rise: -2, setback: 2.6, light: 0.8 },
];
const ARCH_DEPTH = 28;

/** A cut through a tooth from behind: its share of the height, how far inside the arch, and whether it is gum. */
const SECTION = [
  [0.4, 4, 1],
  [0, 1.8, 0],
  [0, 0.6, 0],
  [0.12, 0, 0],
  [0.95, 0.2, 0],
  [1.05, 0, 1],
  [1.6, 2, 1],
] as const;

/** The left half of both rows. The gaps are only hinted at, since separately drawn teeth look sinister. */
export function addTeeth(builder: Builder<FaceVertex>): void {
  const stations = GAPS.slice(1).flatMap((end, tooth) =>
    [0, 0.12, 0.5, 0.88].map((t) => ({ angle: mix(at(GAPS, tooth), end, t), gap: t === 0 ? 1 : 0 })),
  );
  for (const { jaw, up, edge, height, halfWidth, rise, setback, light } of ARCHES) {
    const rows = SECTION.map(([share, inset, gum]) =>
      stations.map(({ angle, gap }) => {
        const y = edge + up * (share * height + (share < 0.5 ? 0.25 * gap : 0)) + rise * Math.sin(angle) ** 2;
        const z = FRONT - setback - ARCH_DEPTH + (ARCH_DEPTH - inset) * Math.cos(angle);
        const lit = glaze(gum ? GUM : ENAMEL, grey(light * (1 - 0.07 * gap)), 1);
        const position = point((halfWidth - inset) * Math.sin(angle), y, z);
        return inMouth("teeth", jaw, position, mixTints(lit, GLOOM, ease(0.35, 1.4, angle / light ** 2)));
      }),
    );
    builder.sheet("mouth", up > 0 ? rows : rows.reverse());
  }
}

export const TONGUE_REACH = { root: FRONT - 48, tip: FRONT - 7.5 };

export function addTongue(builder: Builder<FaceVertex>): void {
  const rings = steps(0.3, Math.PI, 12).map((lengthwise) =>
    times(16, (index) => {
      const angle = (TURN * index) / 16;
      const [along, girth] = [(1 - Math.cos(lengthwise)) / 2, Math.sin(lengthwise) ** 0.75];
      const x = mix(19, 14, along) * girth * Math.cos(angle);
      const groove = bell(x / 3) * Math.max(0, Math.sin(angle)) * girth;
      const y = MOUTH.y - mix(6, 6.5, along) + mix(8, 3.6, along) * girth * Math.sin(angle) - 0.9 * groove;
      const tint = mixTints([0.05, 0.01, 0.012], TONGUE, ease(0.25, 1.05, along) * (1 - 0.2 * groove));
      return inMouth("tongue", 1, point(x, y, mix(TONGUE_REACH.root, TONGUE_REACH.tip, along)), tint);
    }),
  );
  builder.tube("mouth", rings);
}
