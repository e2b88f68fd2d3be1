// A top's trimmings: a round, pointed or ribbed collar, a placket with buttons, and a tie.
import { grey, point, type Builder } from "../builder";
import { TURN, at, column, mix, steps, times } from "../curves";
import type { Finish } from "../materials";
import { settle } from "../sculpt";
import { besideNeck } from "./neck";
import type { Top } from "./top";

/** The patterns are drawn for shoulders of this height and a neck of this half-width, and moved to fit others. */
const DRAWN_FOR = { atNeck: 1.43, neck: 0.039 };

/** By the angle from the throat: the height of the fold, and the point near which the outer edge lies. */
export const ROUND_COLLAR = [
  [0, 1.406, 0.001, 1.397, 0.04],
  [0.14, 1.407, 0.01, 1.374, 0.052],
  [0.34, 1.41, 0.031, 1.359, 0.056],
  [0.62, 1.417, 0.058, 1.366, 0.046],
  [1.05, 1.427, 0.076, 1.392, 0.02],
  [1.6, 1.435, 0.08, 1.404, -0.016],
  [2.3, 1.44, 0.06, 1.4, -0.062],
  [Math.PI, 1.441, 0, 1.396, -0.078],
];
export const POINTED_COLLAR = [
  [0, 1.406, -0.001, 1.394, 0.042],
  [0.12, 1.409, 0.014, 1.378, 0.052],
  [0.26, 1.413, 0.031, 1.358, 0.06],
  [0.34, 1.415, 0.035, 1.361, 0.057],
  [0.65, 1.422, 0.043, 1.384, 0.037],
  [1.05, 1.43, 0.048, 1.403, 0.014],
  [1.6, 1.437, 0.05, 1.412, -0.014],
  [2.3, 1.442, 0.039, 1.412, -0.05],
  [Math.PI, 1.443, 0, 1.41, -0.064],
];

const PLACKET = { top: 1.404, halfWidth: 0.011, relief: 0.0025 };
const BUTTONS = { heights: [1.345, 1.275, 1.205, 1.135, 1.07], radius: 0.0058 };

/** Below the throat, half-width, and how far it stands off the shirt. The first rows are the knot. */
const TIE = [
  [0.345, 0, 0.004],
  [0.315, 0.029, 0.005],
  [0.25, 0.028, 0.006],
  [0.19, 0.026, 0.006],
  [0.14, 0.023, 0.006],
  [0.1, 0.02, 0.006],
  [0.065, 0.015, 0.007],
  [0.038, 0.007, 0.006],
  [0.034, 0.009, 0.011],
  [0.018, 0.014, 0.012],
  [0.007, 0.016, 0.009],
  [0.005, 0.012, 0],
] as const;

/** How much higher the neck's base is, and how much wider, than the patterns have it. */
function fit({ measures }: Top): { rise: number; wider: number } {
  return {
    rise: 0.6 * (measures.shoulders.atNeck - DRAWN_FOR.atNeck),
    wider: at(measures.neck, 1)[1] - DRAWN_FOR.neck,
  };
}

export function addCollar(builder: Builder, top: Top, pattern: number[][], finish: Finish): void {
  const [foldHeight, edgeX, edgeY, edgeZ] = [1, 2, 3, 4].map((index) => column(pattern, index));
  const [{ rise, wider }, beside] = [fit(top), besideNeck(top.measures)];
  /** A cut through the collar, from inside it, over the fold and under its outer edge. */
  const section = (angle: number) => {
    const y = foldHeight(angle) + rise;
    const fold = beside(angle, y, 0.007);
    const edge = point(
      edgeX(angle) + wider * Math.sin(angle),
      edgeY(angle) + rise,
      edgeZ(angle) + wider * Math.cos(angle),
    );
    const normal = settle(top.solid, edge, 0.004);
    const lifted = (height: number) => edge.clone().addScaledVector(normal, height);
    const spread = (amount: number) => {
      const position = lifted(0.005).lerp(fold, amount).addScaledVector(normal, 0.002);
      return position.addScaledVector(normal, Math.max(0, 0.006 - top.solid(position.x, position.y, position.z)));
    };
    const inside = [beside(angle, y - 0.003, -0.014), beside(angle, y, 0.003)];
    return [...inside, fold, spread(0.8), spread(0.45), spread(0.08), lifted(0.004), lifted(-0.003)];
  };
  const rows = steps(0, 1, 24).map((t) =>
    section(mix(0, Math.PI, t ** 1.7)).map((position) => ({ position, skin: top.skinAt(position) })),
  );
  builder.bothSides(() => builder.sheet(finish, rows));
}

/** Height above the neckline, how far it stands off the neck, and shade. */
const CREW_NECK = [
  [-0.022, 0.002, 0.7],
  [-0.008, 0.009, 0.9],
  [0.003, 0.006, 1],
  [0.005, 0.003, 0.9],
  [0.002, -0.014, 0.4],
] as const;

export function addCrewNeck(builder: Builder, top: Top): void {
  const beside = besideNeck(top.measures);
  const rings = CREW_NECK.map(([above, gap, shade]) =>
    times(64, (index) => {
      const angle = (TURN * index) / 64;
      const position = beside(angle, top.measures.shoulders.atNeck - 0.008 - 0.012 * Math.cos(angle) + above, gap);
      return { position, skin: top.skinAt(position), tint: grey(shade * (index % 2 ? 0.88 : 1)) };
    }),
  );
  builder.tube("top", rings);
}

function onChest({ solid, skinAt }: Top, x: number, y: number, lift: number, shade = 1) {
  const position = point(x, y, 0.13);
  for (let pass = 0; pass < 6; pass++) position.z -= solid(x, y, position.z);
  position.z += lift;
  return { position, skin: skinAt(position), tint: grey(shade) };
}

export function addPlacket(builder: Builder, top: Top, buttons: Finish): void {
  const { halfWidth, relief } = PLACKET;
  const rows = steps(top.measures.waist.y + 0.005, PLACKET.top + fit(top).rise, 20).map((y) =>
    [-1.15, -1, -0.8, 0.8, 1, 1.15].map((across) => {
      const sunk = Math.abs(across) > 1;
      return onChest(top, across * halfWidth, y, sunk ? -0.001 : relief, sunk ? 0.5 : 1.05);
    }),
  );
  builder.sheet("top", rows);

  for (const y of BUTTONS.heights) {
    const rings = steps(0, Math.PI / 2, 3).map((tilt) =>
      times(12, (index) => {
        const [radius, angle] = [BUTTONS.radius * Math.cos(tilt), (TURN * index) / 12];
        return onChest(top, radius * Math.cos(angle), y + radius * Math.sin(angle), relief + 0.004 * Math.sin(tilt));
      }),
    );
    builder.tube(buttons, rings);
  }
}

export function addTie(builder: Builder, top: Top): void {
  const rows = TIE.map(([below, halfWidth, lift]) =>
    [-1, -0.9, -0.4, 0.4, 0.9, 1].map((across) => {
      const height = Math.abs(across) === 1 ? -0.001 : lift * (1 - 0.3 * across ** 2);
      return onChest(top, across * halfWidth, PLACKET.top + fit(top).rise - below, height);
    }),
  );
  builder.sheet("tie", rows);
}
