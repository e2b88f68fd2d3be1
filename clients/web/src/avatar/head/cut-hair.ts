// Hair that is cut to shape: a bob, a short cut with a side parting, and a crop.
import * as THREE from "three";
import { grey, type Builder } from "../builder";
import { bell, ease, mix, steps } from "../curves";
import { addLooseLock, addSweep, quarterRound, type LooseLock, type Surface, type Sweep } from "./locks";
import { SKULL_CENTRE, direction, onScalp } from "./scalp";
import { addShortHair } from "./stubble";

/** Millimetres that the hair falls for each radian below the widest part of the skull. */
const FALL = 112;

/** Below the widest part of the skull the hair hangs, and turns in at its ends. */
const hanging: Surface = (towards, lift) => {
  if (towards.y >= 0) return onScalp(towards, lift);
  const drop = FALL * Math.asin(-towards.y);
  const swell = 5 * ease(0, 50, drop) - 16 * ease(45, 125, drop) ** 1.5;
  return onScalp(towards.clone().setY(0).normalize(), lift + swell).setY(SKULL_CENTRE.y - drop);
};

const bobbed = (fromFace: number, along: number) =>
  mix(0.35, 1, quarterRound(fromFace / 0.14)) *
  mix(quarterRound(along / 0.12), 1, 0.3 * fromFace) *
  mix(15, 10, ease(0.6, 1, along));

// prettier-ignore
const BOB: readonly Sweep[] = [
  {
    guides: [
      [[22, 40], [0, 32], [-28, 25], [-50, 10], [-59, -12], [-61, -38], [-58, -70]],
      [[24, 52], [-8, 51], [-42, 40], [-66, 20], [-77, -8], [-79, -38], [-78, -68]],
      [[36, 68], [-25, 72], [-76, 54], [-96, 26], [-104, -5], [-106, -36], [-106, -65]],
      [[100, 77], [-150, 80], [-135, 54], [-137, 26], [-140, -5], [-141, -34], [-142, -62]],
      [[160, 70], [176, 62], [179, 46], [179, 22], [179, -5], [179, -33], [179, -60]],
    ],
    locks: 10, segments: 24, ragged: 0.015, surface: hanging,
    body: (across, along) => bobbed(across, along),
  },
  {
    guides: [
      [[160, 70], [178, 62], [181, 46], [181, 22], [181, -5], [181, -33], [181, -60]],
      [[100, 77], [122, 64], [134, 46], [138, 22], [140, -5], [141, -34], [142, -62]],
      [[36, 68], [70, 60], [90, 44], [100, 21], [104, -6], [106, -36], [106, -65]],
      [[24, 52], [46, 48], [63, 35], [73, 15], [78, -10], [79, -38], [78, -68]],
      [[19, 40], [33, 35], [46, 24], [55, 8], [60, -13], [61, -38], [58, -70]],
    ],
    locks: 9, segments: 22, ragged: 0.015, surface: hanging,
    body: (across, along) => bobbed(1 - across, along),
  },
];

// prettier-ignore
const BOB_LOCKS: readonly LooseLock[] = [
  { width: 4, path: [[21, 41, 0], [24, 52, 1], [36, 68, 1], [100, 77, 1], [160, 70, 2], [180, 55, 4]] },
  { width: 8, path: [[23, 43, 2], [4, 39, 16], [-22, 30, 16], [-44, 16, 13], [-57, -2, 11], [-61, -20, 11]] },
  { width: 5.5, path: [[22, 41, 1], [10, 33, 9], [-8, 27, 9], [-28, 21, 7], [-45, 11, 5], [-56, -4, 3]] },
];

export function addBob(builder: Builder): void {
  for (const sweep of BOB) addSweep(builder, sweep);
  for (const lock of BOB_LOCKS) addLooseLock(builder, lock);
  // The inside, which shows beside the face and the neck.
  const lining = steps(-57, 33, 10).map((up) =>
    steps(298, 62 - 0.7 * Math.max(0, up), 24).map((round) => {
      const strand = { direction: new THREE.Vector3(0, 1, 0), place: round / 20 };
      return { position: hanging(direction([round, up]), 6), skin: { head: 1 }, tint: grey(0.4), strand };
    }),
  );
  builder.sheet("hair", lining);
}

/** Full above the brow, and tapered to nothing at the ends. */
const tapered = (fullness: number, fromFace: number, along: number) =>
  quarterRound(fromFace / 0.1) *
    mix(0.25, 1, quarterRound(along / 0.14)) *
    mix(9, fullness, bell(fromFace / 0.5, (along - 0.3) / 0.35)) *
    mix(0.25, 1, ease(1, 0.5, along)) +
  1.5;

// prettier-ignore
const SHORT: readonly Sweep[] = [
  {
    guides: [
      [[38, 37], [14, 38], [-14, 38], [-42, 34], [-60, 18], [-76, -2]],
      [[44, 49], [12, 57], [-30, 54], [-62, 39], [-80, 19], [-94, -2]],
      [[75, 60], [40, 80], [-70, 74], [-98, 48], [-108, 20], [-114, -14]],
      [[130, 60], [165, 72], [-150, 62], [-140, 38], [-140, 6], [-142, -32]],
      [[165, 52], [176, 48], [179, 34], [179, 14], [179, -10], [179, -40]],
    ],
    locks: 12, segments: 20, ragged: 0.07,
    body: (across, along) => tapered(21, across, along),
  },
  {
    guides: [
      [[165, 52], [178, 48], [181, 34], [181, 14], [181, -10], [181, -40]],
      [[130, 60], [134, 46], [138, 30], [140, 12], [141, -8], [142, -32]],
      [[75, 60], [88, 50], [99, 37], [106, 22], [111, 5], [114, -14]],
      [[44, 49], [57, 44], [70, 35], [81, 24], [89, 11], [94, -2]],
      [[38, 37], [47, 32], [55, 25], [62, 17], [69, 8], [76, -2]],
    ],
    locks: 9, segments: 12, ragged: 0.1,
    body: (across, along) => tapered(11, 1 - across, along),
  },
];

// prettier-ignore
const QUIFF: readonly LooseLock[] = [
  { width: 8, path: [[38, 37, -2], [24, 40, 15], [6, 46, 25], [-18, 52, 26], [-46, 54, 21]] },
  { width: 8, path: [[22, 36, -3], [7, 38, 13], [-10, 43, 25], [-32, 46, 25], [-58, 44, 19]] },
  { width: 7.5, path: [[5, 36, -3], [-10, 37, 11], [-26, 39, 21], [-45, 38, 21], [-66, 32, 15]] },
  { width: 6, path: [[-14, 36, -3], [-30, 35, 8], [-44, 33, 14], [-59, 27, 14], [-75, 17, 10]] },
  { width: 8, path: [[42, 46, 1], [28, 54, 18], [4, 62, 24], [-32, 66, 22], [-70, 62, 17]] },
];

export function addShort(builder: Builder): void {
  addShortHair(builder, 1.5);
  for (const sweep of SHORT) addSweep(builder, sweep);
  for (const lock of QUIFF) addLooseLock(builder, lock);
}

export const addCropped = (builder: Builder): void => addShortHair(builder, 6);
