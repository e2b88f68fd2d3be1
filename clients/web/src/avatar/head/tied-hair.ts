// Side-parted hair, swept across the brow and gathered into a bun or a ponytail, with a few locks left loose.
import * as THREE from "three";
import { grey, point, type Builder } from "../builder";
import { TURN, bell, column, ease, mix, steps, times, wobble } from "../curves";
import {
  ACROSS,
  addLock,
  addLooseLock,
  addSweep,
  arch,
  curveThrough,
  quarterRound,
  type LooseLock,
  type Sweep,
} from "./locks";
import { LEFT_HAIRLINE, RIGHT_HAIRLINE, direction, onScalp, type Bearing } from "./scalp";

const skin = { head: 1 };

const BUN: Bearing = [180, 54];
const BUN_SIZE = { radius: 52, height: 74, coils: 8, twist: 1.7 };

/** Hair springs up from the parting, is fullest above the temple, and is drawn tight at the bun. */
const swept = (fullness: number, fromFace: number, along: number) =>
  quarterRound(fromFace / 0.2) *
  mix(quarterRound(along / 0.13), 1, ease(0.55, 1, fromFace)) *
  mix(8, fullness, bell((along - 0.33) / 0.42) * ease(1.4, 0.4, fromFace));

// prettier-ignore
const SWEEPS: readonly Sweep[] = [
  {
    guides: [
      [...RIGHT_HAIRLINE, [-128, 8], BUN],
      [[23, 50], [-5, 49], [-36, 40], [-60, 26], [-83, 14], [-109, 14], [-142, 27], BUN],
      [[30, 64], [-12, 67], [-55, 58], [-82, 46], [-105, 39], [-129, 38], [-155, 43], BUN],
      [[75, 79], [-30, 87], [-105, 77], [-135, 68], [-152, 62], [-163, 57], [-172, 53], BUN],
      [[160, 70], [170, 68], [176, 65], [180, 62], [180, 59], [180, 56], [180, 53], BUN],
    ],
    locks: 7,
    segments: 28,
    body: (across, along) => swept(20, across, along),
  },
  {
    guides: [
      [[160, 70], [162, 68], [165, 65], [168, 62], [171, 59], [174, 56], [177, 53], BUN],
      [[66, 78], [96, 72], [118, 66], [135, 61], [149, 57], [161, 54], [171, 52], BUN],
      [[26, 60], [50, 55], [70, 45], [88, 35], [108, 30], [130, 31], [155, 39], BUN],
      [...LEFT_HAIRLINE, [128, 8], BUN],
    ],
    locks: 6,
    segments: 24,
    body: (across, along) => swept(17, 1 - across, along),
  },
  {
    guides: [
      [[86, -4], [110, 8], [140, 26], BUN],
      [[103, -30], [118, -9], [146, 18], BUN],
      [[130, -52], [146, -22], [162, 14], BUN],
      [[180, -60], [180, -24], [180, 12], BUN],
      [[230, -52], [214, -22], [198, 14], BUN],
      [[257, -30], [242, -9], [214, 18], BUN],
      [[274, -4], [250, 8], [220, 26], BUN],
    ],
    locks: 9,
    segments: 11,
    body: (across, along) => mix(11, 6, along) * quarterRound(along / 0.3) * quarterRound(Math.min(across, 1 - across) / 0.14),
  },
];

// prettier-ignore
const LOOSE_LOCKS: readonly LooseLock[] = [
  // Lies in the parting, where the scalp would show between the two sweeps.
  { width: 3.5, path: [[21, 42, 0], [24, 52, 1], [29, 63, 1], [70, 78.5, 1], [160, 70, 1]] },
  { width: 9, path: [[23, 43, 2], [6, 40, 16], [-20, 32, 17], [-44, 19, 13], [-61, 0, 10], [-67, -20, 7], [-62, -37, 4]] },
  { width: 8, path: [[24, 53, 2], [2, 54, 19], [-30, 44, 23], [-54, 28, 23], [-74, 11, 21], [-98, 2, 13]] },
  { width: 5.5, path: [[22, 41, 1], [11, 34, 9], [-8, 29, 10], [-29, 24, 8], [-47, 15, 5], [-59, 1, 3]] },
  { width: 6.5, path: [[20, 43, 2], [35, 40, 14], [50, 27, 15], [60, 8, 12], [66, -14, 8], [63, -34, 4]] },
];

/** A point about the axis of the knot. */
function aboutKnot(angle: number, radius: number, height: number): THREE.Vector3 {
  const axis = direction(BUN);
  return point(radius * Math.sin(angle), height, radius * Math.cos(angle))
    .applyQuaternion(new THREE.Quaternion().setFromUnitVectors(point(0, 1, 0), axis))
    .add(onScalp(axis, 0));
}

function addTiedHair(builder: Builder, bandRadius: number, bandHeight: number): void {
  for (const sweep of SWEEPS) addSweep(builder, sweep);
  for (const lock of LOOSE_LOCKS) addLooseLock(builder, lock);
  const band = steps(-2.2, 2.2, 6).map((angle) =>
    times(28, (index) => ({
      position: aboutKnot((TURN * index) / 28, bandRadius + 7 * Math.cos(angle), bandHeight + 8 * Math.sin(angle)),
      skin,
    })),
  );
  builder.tube("top", band);
}

export function addBun(builder: Builder): void {
  addTiedHair(builder, 34, 6);
  const { radius, height, coils, twist } = BUN_SIZE;
  for (let coil = 0; coil < coils; coil++) {
    const rows = steps(0.14, 1, 13).map((along) =>
      ACROSS.map((within) => {
        const angle = (TURN * (coil + 1.08 * within)) / coils + twist * along;
        const swell = 0.88 + (0.12 + 0.025 * wobble(coil)) * arch(within);
        const rise = 0.5 - 0.5 * swell * Math.cos(Math.PI * along) - 0.1 * ease(0.8, 1, along);
        const shade = mix(0.55, 1, arch(within)) * mix(0.5, 1, ease(0.1, 0.45, along));
        return {
          position: aboutKnot(angle, radius * swell * Math.sin(Math.PI * along), height * rise - 2),
          skin,
          tint: grey(shade),
        };
      }),
    );
    addLock(builder, rows);
  }
}

const TAIL = {
  path: [
    point(0, 186, -55),
    point(0, 217, -86),
    point(0, 202, -124),
    point(0, 140, -134),
    point(0, 70, -116),
    point(0, 0, -104),
  ],
  locks: 7,
};
const tailRadius = column([
  [0, 24],
  [0.14, 19],
  [0.4, 31],
  [0.62, 32],
  [0.85, 17],
  [1, 0],
]);

export function addPonytail(builder: Builder): void {
  addTiedHair(builder, 19, 14);
  const curve = curveThrough(TAIL.path);
  for (let lock = 0; lock < TAIL.locks; lock++) {
    const rows = steps(0, 1, 18).map((along) => {
      const [centre, tangent] = [curve.getPoint(along), curve.getTangent(along)];
      return ACROSS.map((within) => {
        const angle = (TURN * (lock + 1.08 * within)) / TAIL.locks + 0.9 * along;
        const radius = tailRadius(along) * (0.84 + (0.16 + 0.05 * wobble(lock)) * arch(within));
        const position = point(radius, 0, 0).applyAxisAngle(tangent, angle).add(centre);
        return { position, skin, tint: grey(mix(0.55, 1, arch(within)) * mix(0.55, 1, ease(0.1, 0.3, along))) };
      });
    });
    addLock(builder, rows);
  }
}
