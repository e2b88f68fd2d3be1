// How each ARKit shape moves the face, in millimetres. Paired shapes are written for the left side.
import { bell, clamp, ease, mix } from "../curves";
import { CORNER_FOLLOWS_JAW, type FaceVertex } from "./flesh";
import { MOUTH } from "./skull";
import { TONGUE_REACH } from "./teeth";

export type Move = readonly [number, number, number];

/** A vertex as an expression sees it: for a right-hand shape, `x` is mirrored. */
export interface Spot extends Pick<FaceVertex, "lower" | "away" | "jaw" | "tissue"> {
  x: number;
  y: number;
  z: number;
}
export type Expression = (spot: Spot) => Move;

const STILL: Move = [0, 0, 0];
const move = (amount: number, x: number, y: number, z: number): Move => [amount * x, amount * y, amount * z];
const scaled = (amount: number, by: Move): Move => (amount === 1 ? by : move(amount, by[0], by[1], by[2]));
const sum = (a: Move, b: Move): Move => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];

/** Confines an expression to the flesh of the face's front. */
const ofFlesh =
  (expression: Expression): Expression =>
  (spot) =>
    spot.tissue === "flesh" && spot.z > 0 ? scaled(ease(0, 55, spot.z), expression(spot)) : STILL;

// Regions. One that ignores `lower` moves both lips alike, and so cannot part them.

/** The two sides' shares add up to 1. */
const leftHalf = ({ x }: Spot) => ease(-16, 16, x);
const belowNose = ({ x, y }: Spot) => 1 - ease(38, 52, y) * ease(30, 12, Math.abs(x));
const nearLips = (spot: Spot, reach: number) => bell(spot.away / reach) * belowNose(spot);
const upperLip = (spot: Spot, reach: number) => Math.max(0, -spot.lower) * nearLips(spot, reach);
const lowerLip = (spot: Spot, reach: number) => Math.max(0, spot.lower) * nearLips(spot, reach);
const aroundMouth = (spot: Spot, reach: number) =>
  bell(Math.max(0, Math.abs(spot.x) - MOUTH.halfWidth) / reach, (spot.y - MOUTH.y - 2) / reach) * belowNose(spot);

/** Grows from the middle of the lips to the left corner: in a straight line for `curve` 1, as an arc for 2. */
function corner(spot: Spot, curve: number, reach: number): number {
  const share = Math.max(0, spot.x / MOUTH.halfWidth) ** curve;
  const levelled = share < 1 ? share : 1 + 0.35 * Math.tanh((share - 1) / 0.35);
  return levelled * aroundMouth(spot, reach);
}

const cheek = ({ x, y }: Spot) => bell((x - 45) / 25, (y - 54) / 21) * ease(-10, 34, x);
const brow = ({ x, y }: Spot) => (y > 122 ? bell((y - 122) / 34) : ease(mix(76, 92, ease(4, 22, Math.abs(x))), 115, y));

const HINGE = { y: 58, z: 0, angle: 0.27, slide: 5 };

function jawSwing({ y, z }: Spot, share: number): Move {
  const [up, ahead] = [y - HINGE.y, z - HINGE.z];
  const [sin, cos] = [Math.sin(HINGE.angle), Math.cos(HINGE.angle)];
  return move(share, 0, up * (cos - 1) - ahead * sin, up * sin + ahead * (cos - 1) + HINGE.slide);
}

const narrow = (spot: Spot, share: number, reach: number): Move => {
  const amount = aroundMouth(spot, reach);
  const u = Math.tanh(Math.abs(spot.x) / 34);
  // The corners come forward as they come in, since they slide round the teeth.
  return move(amount * share, -(34 + 9 * bell(spot.away / 4.5)) * Math.sign(spot.x) * u, -13 * u * u, 20 * u * u);
};

const sideways = (spot: Spot, direction: number): Move =>
  move(
    aroundMouth(spot, 24),
    10 * direction,
    1.5 * direction * clamp(spot.x / 25, -1, 1),
    -direction * 0.2 * clamp(spot.x, -35, 35) - 0.6,
  );

function tongueOut(spot: Spot, distance: number, rise: number, droop: number): Move {
  if (spot.tissue !== "tongue") return STILL;
  const along = clamp((spot.z - TONGUE_REACH.root) / (TONGUE_REACH.tip - TONGUE_REACH.root));
  return [0, rise * ease(0.2, 0.8, along) - droop * ease(0.65, 1.15, along), distance * ease(-0.2, 0.8, along)];
}

export const PAIRED: Readonly<Record<string, Expression>> = {
  browDown: ofFlesh((s) =>
    move(
      brow(s) * ease(-8, 10, s.x),
      -5.5 * bell((s.x - 18) / 26),
      -mix(12.5, 4, ease(12, 62, s.x)),
      1.2 * bell((s.x - 16) / 20),
    ),
  ),
  browOuterUp: ofFlesh((s) => move(brow(s) * ease(2, 52, s.x), 0, 13, -2)),
  eyeSquint: ofFlesh((s) => move(bell((s.x - 42) / 22, (s.y - 74) / 11), 0, 2, 0.8)),
  cheekSquint: ofFlesh((s) => move(cheek(s), 1.2, 5.5, 2.4)),
  noseSneer: ofFlesh((s) =>
    sum(
      move(bell((s.x - 13) / 12, (s.y - 55) / 19), 1.6, 8, 1.2),
      move(brow(s) * bell((s.x - 14) / 14), -1.2, -3.5, 0.6),
    ),
  ),
  mouthSmile: ofFlesh((s) =>
    sum(sum(move(corner(s, 1, 22), 7, 0, 0), move(corner(s, 2.2, 20), 0, 7, -6)), move(cheek(s), 2, 2.5, 2.2)),
  ),
  mouthFrown: ofFlesh((s) => move(corner(s, 2, 17), 0.8, -9, -1.8)),
  mouthDimple: ofFlesh((s) =>
    sum(move(corner(s, 1.6, 12), 4.5, 1.2, -4.5), move(bell((s.x - 35) / 5, (s.y - 31) / 7), 0, 0, -2)),
  ),
  mouthStretch: ofFlesh((s) => sum(move(corner(s, 1, 20), 8, 0, 0), move(corner(s, 2, 20), 0, -3.8, -6))),
  mouthPress: ofFlesh((s) => {
    const thinning = clamp(s.away, 0, 7) * s.lower * 0.42 * nearLips(s, 15);
    return sum(move(leftHalf(s), 0, thinning, -1.6 * nearLips(s, 10)), move(corner(s, 1.5, 12), 2, 0.4, -1));
  }),
  mouthLowerDown: ofFlesh((s) => move(leftHalf(s) * lowerLip(s, 20), 0, -7.5, 0.6)),
  mouthUpperUp: ofFlesh((s) => move(leftHalf(s) * upperLip(s, 20), 0, 5.4, 0.8)),
};

export const SINGLE: Readonly<Record<string, Expression>> = {
  browInnerUp: ofFlesh((s) => move(brow(s) * ease(52, 9, Math.abs(s.x)), -clamp(s.x / 14, -1, 1), 14.5, -1.2)),
  cheekPuff: ofFlesh((s) =>
    sum(
      move(
        bell((Math.abs(s.x) - 52) / 28, (s.y - 38) / 29) * ease(4, 42, Math.abs(s.x)),
        10.5 * Math.sign(s.x),
        -2,
        10.5,
      ),
      move(aroundMouth(s, 16), -0.1 * s.x, 0, 3),
    ),
  ),
  jawOpen: (s) => sum(jawSwing(s, s.jaw), s.tissue === "flesh" && s.z > 30 ? narrow(s, 0.1, 26) : STILL),
  jawForward: (s) => move(s.jaw, 0, 0, 7),
  jawLeft: (s) => move(s.jaw, 9, 0, 0),
  jawRight: (s) => move(s.jaw, -9, 0, 0),
  // Both lips go to where the open jaw leaves the corners.
  mouthClose: ofFlesh((s) => jawSwing(s, (CORNER_FOLLOWS_JAW - s.jaw) * ease(s.lower > 0 ? 44 : 24, 3, s.away))),
  mouthFunnel: ofFlesh((s) =>
    sum(narrow(s, 0.3, 22), move(nearLips(s, 14), 0, -s.lower * 3.2 - 1, 3 + 2.5 * s.lower ** 2)),
  ),
  mouthPucker: ofFlesh((s) =>
    sum(narrow(s, 0.46, 22), move(nearLips(s, 16), 0, -s.lower * 0.25 * Math.min(s.away, 7) - 1.2, 6.5)),
  ),
  mouthLeft: ofFlesh((s) => sideways(s, 1)),
  mouthRight: ofFlesh((s) => sideways(s, -1)),
  mouthRollLower: ofFlesh((s) =>
    move(lowerLip(s, 13), 0, 1.6 + 0.62 * Math.min(s.away, 8), -5.5 + 0.25 * Math.min(s.away, 8)),
  ),
  mouthRollUpper: ofFlesh((s) =>
    move(upperLip(s, 11), 0, -0.8 - 0.65 * Math.min(s.away, 6), -4.5 + 0.25 * Math.min(s.away, 6)),
  ),
  mouthShrugLower: ofFlesh((s) =>
    sum(move(bell(s.x / 22, (s.y - 16) / 21) * belowNose(s), 0, 4.5, 1.5), move(lowerLip(s, 11), 0, 0, 2.5)),
  ),
  mouthShrugUpper: ofFlesh((s) =>
    sum(move(bell(s.x / 20, (s.y - 33) / 13), 0, 1.8, 1), move(upperLip(s, 12), 0, 1.2, 2)),
  ),
  tongueOut: (s) => tongueOut(s, 17, 1, 9),
};

/** Movements that are no ARKit shape, but which the mixer derives from them. */
export const CORRECTIVES: Readonly<Record<string, Expression>> = {
  // The first part of tongueOut, which brings the tip up between the teeth.
  tongueToTeeth: (s) => tongueOut(s, 14.5, 6, 0),
  // An open smile lifts the upper lip off the teeth, for a D rather than a crescent.
  grin: ofFlesh((s) =>
    move(1, 0, 1.6 * upperLip(s, 18) - 2 * lowerLip(s, 18), -0.8 * Math.abs(s.lower) * nearLips(s, 12)),
  ),
  // Rounded lips shade the teeth; drawing them apart leaves the dark hole that reads as O or U.
  teethApart: (s) => (s.tissue === "flesh" ? STILL : [0, mix(2.6, -4, s.jaw), s.tissue === "tongue" ? -9 : -1]),
  // Lips that roll in or close over an open jaw would otherwise meet behind the teeth.
  teethBack: (s) => move(s.tissue === "flesh" ? 0 : 1, 0, 0, -6),
};
