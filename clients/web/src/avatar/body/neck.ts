import { PLAIN, glaze, point, skinAlong, type Builder, type Tint } from "../builder";
import { TURN, column, ease, mix, steps } from "../curves";
import { settle } from "../sculpt";
import { sweater, sweaterSkin } from "./sweater";
import { levelRing } from "./torso";

const UNDER_CHIN: Tint = [0.66, 0.5, 0.46];

/** Height, half-width, half-depth and how far forward. */
const NECK = [
  [1.36, 0.056, 0.05, -0.012],
  [1.405, 0.04, 0.042, -0.014],
  [1.445, 0.0355, 0.038, -0.01],
  [1.49, 0.038, 0.042, -0.005],
  [1.54, 0.046, 0.05, -0.008],
];
const [halfWidth, halfDepth, forward] = [column(NECK, 1), column(NECK, 2), column(NECK, 3)];

/** By the angle from the throat: the height of the fold, and the angle and reach of the outer edge. */
const COLLAR = [
  [0.02, 1.384, 0.03, 0.064],
  [0.16, 1.389, 0.33, 0.096],
  [0.4, 1.401, 0.62, 0.103],
  [0.85, 1.419, 1.02, 0.091],
  [1.5, 1.432, 1.55, 0.081],
  [2.3, 1.436, 2.3, 0.074],
  [Math.PI, 1.437, Math.PI, 0.07],
];
const [foldHeight, edgeAngle, edgeReach] = [column(COLLAR, 1), column(COLLAR, 2), column(COLLAR, 3)];

export function addNeck(builder: Builder): void {
  const rings = steps(1.36, 1.54, 14).map((y) =>
    levelRing(point(0, y, forward(y)), halfWidth(y), halfDepth(y), 24).map((position) => {
      const slanted = y + 0.35 * position.z;
      const skin = skinAlong(slanted, [
        [1.385, "upperChest"],
        [1.435, "neck"],
        [1.5, "head"],
      ]);
      return { position, skin, tint: glaze(PLAIN, UNDER_CHIN, mix(0.15, 1, ease(1.415, 1.475, slanted))) };
    }),
  );
  builder.tube("skin", rings);
}

/** A cut through the collar, from under its outer edge, over the fold and down inside. */
function collarSection(angle: number) {
  const round = (turn: number, x: number, y: number, z: number) =>
    point(x * Math.sin(turn), y, forward(1.41) + z * Math.cos(turn));
  const y = foldHeight(angle);
  const beside = (gap: number, height: number) => round(angle, halfWidth(y) + gap, height, halfDepth(y) + gap);
  const fold = beside(0.008, y);

  const edge = round(edgeAngle(angle), edgeReach(angle), 1.44, edgeReach(angle));
  while (edge.y > 1.345 && sweater(edge.x, edge.y, edge.z) > 0.012) edge.y -= 0.001;
  const normal = settle(sweater, edge, 0.004);
  const lifted = (height: number) => edge.clone().addScaledVector(normal, height);
  const belly = (amount: number) => {
    const position = lifted(0.006).lerp(fold, amount).addScaledVector(normal, 0.003);
    const clearance = sweater(position.x, position.y, position.z);
    return position.addScaledVector(normal, Math.max(0, 0.006 - clearance));
  };
  return [
    lifted(-0.002),
    lifted(0.004),
    belly(0.06),
    belly(0.4),
    belly(0.8),
    fold,
    beside(0.003, y),
    beside(-0.004, y - 0.012),
  ];
}

export function addCollar(builder: Builder): void {
  const sections = steps(0, 1, 22).map((t) => collarSection(mix(0.02, TURN / 2, t ** 1.8)));
  const rows = sections.map((section) =>
    section.reverse().map((position) => ({ position, skin: sweaterSkin(position) })),
  );
  builder.bothSides(() => builder.sheet("shirt", rows));
}
