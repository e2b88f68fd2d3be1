import type * as THREE from "three";
import { PLAIN, glaze, point, skinAlong, type Builder, type Tint } from "../builder";
import { column, ease, mix, steps } from "../curves";
import type { Measures } from "./measures";
import { levelRing } from "./torso";

const UNDER_CHIN: Tint = [0.68, 0.54, 0.52];

function sectionOf({ neck }: Measures) {
  return { halfWidth: column(neck, 1), halfDepth: column(neck, 2), forward: column(neck, 3) };
}

/** Gives the point `gap` metres off the neck, by its angle from the throat. */
export function besideNeck(measures: Measures): (angle: number, y: number, gap: number) => THREE.Vector3 {
  const { halfWidth, halfDepth, forward } = sectionOf(measures);
  return (angle, y, gap) =>
    point((halfWidth(y) + gap) * Math.sin(angle), y, forward(y) + (halfDepth(y) + gap) * Math.cos(angle));
}

export function addNeck(builder: Builder, measures: Measures): void {
  const { halfWidth, halfDepth, forward } = sectionOf(measures);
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
