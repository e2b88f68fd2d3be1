import { grey, point, skinAlong, type Builder } from "../builder";
import { TURN, column, ease, mix, steps, times } from "../curves";
import { placeOf } from "../rig";
import { levelRing } from "./torso";

const AROUND = 28;
const ANKLE = placeOf("leftFoot");

/** The shoe in level slices: height, toe, heel and half-width. */
const SOLE = [
  [0, 0.1, 0, 0.001],
  [0, 0.178, -0.058, 0.043],
  [0.003, 0.183, -0.062, 0.046],
  [0.015, 0.184, -0.062, 0.046],
  [0.018, 0.18, -0.059, 0.043],
] as const;
const UPPER = [
  [0.016, 0.179, -0.058, 0.043],
  [0.03, 0.176, -0.059, 0.043],
  [0.042, 0.162, -0.058, 0.041],
  [0.051, 0.132, -0.056, 0.039],
  [0.062, 0.096, -0.053, 0.037],
  [0.076, 0.066, -0.049, 0.035],
  [0.088, 0.048, -0.046, 0.033],
  [0.091, 0.042, -0.043, 0.031],
  [0.086, 0.03, -0.035, 0.024],
] as const;
const instepHeight = column(
  UPPER.slice(2, 7)
    .map(([y, toe]) => [toe, y])
    .reverse(),
);
const LACES = [0.058, 0.074, 0.09, 0.106];

const footSkin = (z: number) =>
  skinAlong(z, [
    [0.09, "leftFoot"],
    [0.14, "leftToes"],
  ]);

function slice([y, toe, heel, halfWidth]: readonly [number, number, number, number]) {
  const squarish = (value: number) => Math.sign(value) * Math.abs(value) ** 0.8;
  return times(AROUND, (index) => {
    const angle = (TURN * index) / AROUND;
    const z = mix(heel, toe, (1 + Math.cos(angle)) / 2);
    const x = halfWidth * squarish(Math.sin(angle)) * mix(0.88, 1.1, ease(0, 0.11, z));
    return { position: point(ANKLE.x + x, y, z), skin: footSkin(z) };
  });
}

function lace(z: number) {
  return steps(-1, 1, 4).map((across) =>
    times(5, (index) => {
      const angle = (TURN * index) / 5;
      const y = instepHeight(z) + 0.001 - 0.006 * across ** 2 + 0.002 * Math.cos(angle);
      return { position: point(ANKLE.x + 0.019 * across, y, z + 0.0035 * Math.sin(angle)), skin: footSkin(z) };
    }),
  );
}

function ankle(y: number) {
  const skin = skinAlong(y, [
    [0.07, "leftFoot"],
    [0.12, "leftLowerLeg"],
  ]);
  const tint = grey(mix(0.9, 0.5, ease(0.09, 0.125, y)));
  return levelRing(point(ANKLE.x, y, -0.003), 0.027, 0.033, 12).map((position) => ({ position, skin, tint }));
}

export function addShoes(builder: Builder, showsAnkles: boolean): void {
  builder.bothSides(() => {
    builder.tube(showsAnkles ? "linen" : "leather", SOLE.map(slice));
    builder.tube("leather", UPPER.map(slice));
    for (const z of LACES) builder.tube("linen", lace(z));
    builder.tube(showsAnkles ? "skin" : "trousers", steps(0.07, 0.15, 4).map(ankle));
  });
}
