import type * as THREE from "three";
import { PLAIN, glaze, point, skinAlong, type Builder, type Tint } from "../builder";
import { column, ease, mix, steps } from "../curves";
import { levelRing } from "./torso";

const UNDER_CHIN: Tint = [0.68, 0.54, 0.52];

/** Height, half-width, half-depth and how far forward. */
const NECK = [
  [1.38, 0.047, 0.05, -0.013],
  [1.41, 0.039, 0.043, -0.013],
  [1.45, 0.0355, 0.038, -0.011],
  [1.49, 0.039, 0.042, -0.014],
  [1.54, 0.05, 0.05, -0.025],
];
const [halfWidth, halfDepth, forward] = [column(NECK, 1), column(NECK, 2), column(NECK, 3)];

/** A point `gap` metres off the neck, by its angle from the throat. */
export const besideNeck = (angle: number, y: number, gap: number): THREE.Vector3 =>
  point((halfWidth(y) + gap) * Math.sin(angle), y, forward(y) + (halfDepth(y) + gap) * Math.cos(angle));

export function addNeck(builder: Builder): void {
  const rings = steps(1.38, 1.54, 13).map((y) =>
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
