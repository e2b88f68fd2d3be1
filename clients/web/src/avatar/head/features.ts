// How a man's head differs from a woman's. Millimetres from the head joint, as in skull.ts.
import type * as THREE from "three";
import { point, type Tint } from "../builder";
import { bell, ease, length } from "../curves";
import type { Look } from "../look";
import { EYEBALL } from "./skull";

export interface Features {
  /** How far the lids open above and below the line of the corners, and how much higher the outer corner is. */
  eye: { above: number; below: number; tilt: number };
  iris: number;
  /** 1 is made up, with a wing and shaded lids. */
  makeUp: number;
  /** From the nose outwards: X, and the height of the lower and the upper edge. */
  brow: readonly (readonly number[])[];
  lips: { upper: number; lower: number; pout: number; colour: Tint };
  blush: number;
  /** Moves a point of the head as it is modelled. It leaves the eyes alone, so the lids stay on the eyeballs. */
  reshape?: (position: THREE.Vector3) => THREE.Vector3;
}

/** A square jaw and a longer chin, flat cheeks, a straight and larger nose, and a ridge over the eyes. */
function masculine({ x, y, z }: THREE.Vector3): THREE.Vector3 {
  const [out, onFront] = [Math.abs(x), ease(20, 70, z)];
  const clearOfEyes = ease(17, 29, length(out - EYEBALL.x, 1.25 * (y - EYEBALL.y)));
  const clearOfEyeballs = ease(28, 46, length(out - EYEBALL.x, y - EYEBALL.y));
  const jaw = ease(52, 0, y);
  const cheek = bell((out - 50) / 22, (y - 50) / 20) * onFront;
  const nose = bell(x / 15, (y - 60) / 15) * ease(88, 108, z);
  const bridge = bell(x / 8.5, (y - 82) / 17) * onFront;
  const ridge = bell((y - 116) / 11) * ease(72, 40, out) * onFront;
  const chin = bell(x / 30, (y - 1) / 15) * onFront;
  const narrower = 0.045 * ease(40, 80, out);
  return point(
    x * (1 + 0.1 * jaw * ease(125, 40, z + 1.2 * y) + 0.1 * ease(20, -8, y) + 0.26 * nose - narrower * clearOfEyeballs),
    y - 8 * ease(24, -8, y) - 7 * jaw * ease(85, 20, z) - 2 * nose,
    z + 6 * nose + 6 * chin + clearOfEyes * (8 * bridge + 5.5 * ridge) - 4 * cheek * clearOfEyeballs,
  );
}

export const FEATURES: Record<Look["body"], Features> = {
  woman: {
    eye: { above: 13.6, below: 8.8, tilt: 2 },
    iris: 12.6,
    makeUp: 1,
    brow: [
      [16, 114.6, 120.2],
      [26, 117, 123],
      [38, 118.8, 124.4],
      [48, 118.9, 123.7],
      [57, 116.9, 120],
      [64, 113.6, 114.2],
    ],
    lips: { upper: 6, lower: 7.6, pout: 1, colour: [0.82, 0.39, 0.47] },
    blush: 1,
  },
  man: {
    eye: { above: 10.8, below: 7, tilt: 0.4 },
    iris: 10.6,
    makeUp: 0,
    brow: [
      [13, 109.4, 117.4],
      [24, 110.8, 119.8],
      [37, 112.2, 121],
      [48, 112.6, 120.6],
      [57, 111.4, 117],
      [64, 108.6, 110.2],
    ],
    lips: { upper: 3.8, lower: 5.6, pout: 0.7, colour: [0.86, 0.62, 0.64] },
    blush: 0.3,
    reshape: masculine,
  },
};
