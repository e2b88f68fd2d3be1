// How a man's body differs from a woman's, in metres on the reference skeleton. Both stay inside the colliders of
// bml/body/anatomy/figure.c, which also lists points of their skin for hands to rest on.
import { point } from "../builder";
import type { Look } from "../look";
import { ellipsoid, type Solid } from "../sculpt";

type Table = readonly (readonly number[])[];

export interface Measures {
  /** Height, half-width, half-depth and how far forward. */
  neck: Table;
  /** Height, half-width, front and back. */
  trunk: Table;
  chest: Solid;
  /** The height of the shoulders' line at the neck, and how steeply it falls. */
  shoulders: { atNeck: number; slope: number };
  /** How far the cap of a sleeve sits under the joint, and a factor on its girth. */
  sleeve: { drop: number; girth: number };
  /** The depth of the folds above the belt. */
  gathers: number;
  /** Where the top tucks into the trousers. */
  waist: { y: number; halfWidth: number; halfDepth: number; z: number };
  /** One leg with its half of the seat, from the hem to below the waist: height, inner and outer edge, front and back. */
  leg: Table;
  showsAnkles: boolean;
}

export const MEASURES: Record<Look["body"], Measures> = {
  woman: {
    neck: [
      [1.38, 0.047, 0.05, -0.013],
      [1.41, 0.039, 0.043, -0.013],
      [1.45, 0.0355, 0.038, -0.011],
      [1.49, 0.039, 0.042, -0.014],
      [1.54, 0.05, 0.05, -0.025],
    ],
    trunk: [
      [1.0, 0.1, 0.076, -0.068],
      [1.035, 0.113, 0.087, -0.079],
      [1.07, 0.124, 0.096, -0.084],
      [1.14, 0.121, 0.099, -0.083],
      [1.22, 0.13, 0.095, -0.092],
      [1.29, 0.141, 0.082, -0.095],
      [1.35, 0.152, 0.057, -0.086],
      [1.43, 0.15, 0.022, -0.06],
    ],
    chest: ellipsoid(point(0.028, 1.228, 0.045), point(0.088, 0.07, 0.066)),
    shoulders: { atNeck: 1.43, slope: 0.33 },
    sleeve: { drop: 0.014, girth: 1 },
    gathers: 0.0034,
    waist: { y: 1.025, halfWidth: 0.116, halfDepth: 0.086, z: 0.004 },
    leg: [
      [0.115, 0.043, 0.128, 0.044, -0.046],
      [0.22, 0.038, 0.133, 0.046, -0.054],
      [0.35, 0.032, 0.139, 0.05, -0.062],
      [0.47, 0.03, 0.14, 0.06, -0.054],
      [0.6, 0.02, 0.15, 0.071, -0.064],
      [0.73, 0.006, 0.162, 0.081, -0.078],
      [0.8, -0.018, 0.166, 0.084, -0.091],
      [0.87, -0.085, 0.165, 0.087, -0.105],
      [0.94, -0.135, 0.15, 0.092, -0.102],
    ],
    showsAnkles: true,
  },
  man: {
    neck: [
      [1.38, 0.058, 0.056, -0.013],
      [1.41, 0.051, 0.051, -0.012],
      [1.45, 0.0485, 0.05, -0.008],
      [1.49, 0.052, 0.053, -0.01],
      [1.54, 0.059, 0.056, -0.022],
    ],
    trunk: [
      [0.96, 0.124, 0.084, -0.078],
      [1.0, 0.134, 0.095, -0.087],
      [1.05, 0.139, 0.102, -0.09],
      [1.14, 0.138, 0.105, -0.093],
      [1.22, 0.141, 0.107, -0.101],
      [1.29, 0.148, 0.101, -0.104],
      [1.35, 0.156, 0.078, -0.095],
      [1.44, 0.15, 0.032, -0.066],
    ],
    chest: ellipsoid(point(0.05, 1.275, 0.052), point(0.075, 0.06, 0.05)),
    shoulders: { atNeck: 1.436, slope: 0.28 },
    sleeve: { drop: 0.006, girth: 1.12 },
    gathers: 0.0016,
    waist: { y: 0.985, halfWidth: 0.137, halfDepth: 0.094, z: 0.003 },
    leg: [
      [0.072, 0.036, 0.134, 0.058, -0.056],
      [0.22, 0.034, 0.137, 0.052, -0.059],
      [0.35, 0.03, 0.141, 0.055, -0.065],
      [0.47, 0.027, 0.143, 0.063, -0.06],
      [0.6, 0.018, 0.148, 0.073, -0.068],
      [0.73, 0.005, 0.153, 0.082, -0.079],
      [0.8, -0.018, 0.154, 0.087, -0.089],
      [0.87, -0.085, 0.152, 0.093, -0.1],
      [0.93, -0.135, 0.146, 0.097, -0.099],
    ],
    showsAnkles: false,
  },
};
