// The blouse's trimmings: a round collar, and a placket with buttons.
import { grey, point, type Builder } from "../builder";
import { TURN, column, mix, steps, times } from "../curves";
import { settle } from "../sculpt";
import { blouse, blouseSkin } from "./blouse";
import { besideNeck } from "./neck";

/** By the angle from the throat: the height of the fold, and the point near which the outer edge lies. */
const PATTERN = [
  [0, 1.406, 0.001, 1.397, 0.04],
  [0.14, 1.407, 0.01, 1.374, 0.052],
  [0.34, 1.41, 0.031, 1.359, 0.056],
  [0.62, 1.417, 0.058, 1.366, 0.046],
  [1.05, 1.427, 0.076, 1.392, 0.02],
  [1.6, 1.435, 0.08, 1.404, -0.016],
  [2.3, 1.44, 0.06, 1.4, -0.062],
  [Math.PI, 1.441, 0, 1.396, -0.078],
];
const [foldHeight, edgeX, edgeY, edgeZ] = [1, 2, 3, 4].map((index) => column(PATTERN, index));

const PLACKET = { top: 1.404, bottom: 1.03, halfWidth: 0.011, relief: 0.0025 };
const BUTTONS = { heights: [1.345, 1.275, 1.205, 1.135, 1.07], radius: 0.0058 };

/** A cut through the collar, from inside it, over the fold and under its outer edge. */
function collarSection(angle: number) {
  const y = foldHeight(angle);
  const fold = besideNeck(angle, y, 0.007);
  const edge = point(edgeX(angle), edgeY(angle), edgeZ(angle));
  const normal = settle(blouse, edge, 0.004);
  const lifted = (height: number) => edge.clone().addScaledVector(normal, height);
  const spread = (amount: number) => {
    const position = lifted(0.005).lerp(fold, amount).addScaledVector(normal, 0.002);
    return position.addScaledVector(normal, Math.max(0, 0.006 - blouse(position.x, position.y, position.z)));
  };
  const inside = [besideNeck(angle, y - 0.01, -0.004), besideNeck(angle, y, 0.003)];
  return [...inside, fold, spread(0.8), spread(0.45), spread(0.08), lifted(0.004), lifted(-0.003)];
}

function onChest(x: number, y: number, lift: number, shade = 1) {
  const position = point(x, y, 0.13);
  for (let pass = 0; pass < 6; pass++) position.z -= blouse(x, y, position.z);
  position.z += lift;
  return { position, skin: blouseSkin(position), tint: grey(shade) };
}

function addPlacket(builder: Builder): void {
  const { top, bottom, halfWidth, relief } = PLACKET;
  const rows = steps(bottom, top, 20).map((y) =>
    [-1.15, -1, -0.8, 0.8, 1, 1.15].map((across) => {
      const sunk = Math.abs(across) > 1;
      return onChest(across * halfWidth, y, sunk ? -0.001 : relief, sunk ? 0.5 : 1.05);
    }),
  );
  builder.sheet("blouse", rows);

  for (const y of BUTTONS.heights) {
    const rings = steps(0, Math.PI / 2, 3).map((tilt) =>
      times(12, (index) => {
        const [radius, angle] = [BUTTONS.radius * Math.cos(tilt), (TURN * index) / 12];
        return onChest(radius * Math.cos(angle), y + radius * Math.sin(angle), relief + 0.004 * Math.sin(tilt));
      }),
    );
    builder.tube("gold", rings);
  }
}

export function addCollar(builder: Builder): void {
  const rows = steps(0, 1, 24).map((t) =>
    collarSection(mix(0, Math.PI, t ** 1.7)).map((position) => ({ position, skin: blouseSkin(position) })),
  );
  builder.bothSides(() => builder.sheet("linen", rows));
  addPlacket(builder);
}
