// The head is modelled in millimetres from the head joint: X to the character's left, Y up, Z forwards.
import type * as THREE from "three";
import { point } from "../builder";
import { bell, clamp, column, ease, mix, smoothMax } from "../curves";

export const CHIN = -16;
export const CROWN = 215;
export const EYEBALL = { x: 37, y: 90, z: 61, radius: 27 };
export const LID_THICKNESS = 1.9;
export const MOUTH = { y: 27, halfWidth: 25 };

/** Level slices: height, half-width, front, back, and how square the front is (2 is an ellipse). */
const SLICES = [
  [CHIN, 0, 66, 66, 2],
  [-13, 17, 80, 46, 2],
  [-5, 33, 89, 20, 2],
  [8, 50, 92.5, -8, 2.05],
  [26, 65.5, 95.5, -36, 2.15],
  [48, 76, 96.5, -61, 2.35],
  [72, 80.5, 95.5, -80, 2.55],
  [98, 81.5, 94.5, -92, 2.6],
  [125, 82.5, 95.5, -97, 2.55],
  [155, 78.5, 88.5, -94, 2.35],
  [185, 62, 68, -77, 2.1],
  [205, 37.5, 38, -50, 2],
  [CROWN, 0, -7, -7, 2],
] as const;

/** Splines over this angle, rather than over height, come out round at the chin and the crown. */
export const latitude = (y: number): number => Math.acos(clamp((CHIN + CROWN - 2 * y) / (CROWN - CHIN), -1, 1));
export const heightAt = (angle: number): number => mix(CHIN, CROWN, (1 - Math.cos(angle)) / 2);

const BY_LATITUDE = SLICES.map(([y, ...rest]) => [latitude(y), ...rest]);
const [halfWidth, front, back] = [column(BY_LATITUDE, 1), column(BY_LATITUDE, 2), column(BY_LATITUDE, 3)];
const squareness = column(BY_LATITUDE, 4);

function slice(y: number) {
  const angle = latitude(y);
  const [ahead, behind] = [front(angle), back(angle)];
  return {
    width: halfWidth(angle),
    depth: (ahead - behind) / 2,
    middle: (ahead + behind) / 2,
    power: squareness(angle),
  };
}

/** A point of the bare skull, by its height and its angle from the front. */
export function skullPoint(angle: number, y: number): THREE.Vector3 {
  const { width, depth, middle, power } = slice(y);
  const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
  const n = cos > 0 ? power : 2;
  const radius = (Math.abs(sin) ** n + Math.abs(cos) ** n) ** (-1 / n);
  return point(width * radius * sin, y, middle + depth * radius * cos);
}

export function insideSkull(x: number, y: number, z: number): boolean {
  if (y <= CHIN || y >= CROWN) return false;
  const { width, depth, middle, power } = slice(y);
  const n = z > middle ? power : 2;
  return Math.abs(x / width) ** n + Math.abs((z - middle) / depth) ** n < 1;
}

export function skullDepth(x: number, y: number): number {
  const { width, depth, middle, power } = slice(y);
  return middle + depth * Math.max(0, 1 - Math.abs(x / width) ** power) ** (1 / power);
}

/** The ridge of the nose: height, how far it stands out, and its half-width. */
const RIDGE = [
  [43, 0, 7],
  [46, 1.2, 7],
  [49, 6.5, 7.5],
  [53, 13.5, 8.6],
  [58, 16.2, 9.2],
  [64, 14.2, 8.8],
  [72, 9, 7.8],
  [82, 4, 7.4],
  [94, 1, 8],
  [112, 0, 10],
];
const [ridgeHeight, ridgeWidth] = [column(RIDGE, 1), column(RIDGE, 2)];

function nose(x: number, y: number): number {
  if (x > 30 || y < 40 || y > 112) return 0;
  const ridge = Math.max(0, ridgeHeight(y)) * Math.exp(-((x / ridgeWidth(y)) ** 2.3));
  const wing = 7.5 * Math.exp(-((((x - 9.5) / 6.6) ** 2 + ((y - 53.5) / 6.2) ** 2) ** 1.4));
  return Math.cbrt(ridge ** 3 + wing ** 3);
}

/** The front of a ball about the eye's centre, which falls away steeply beyond its rim. */
export function overEyeball(x: number, y: number, clearance: number): number {
  const squared = (EYEBALL.radius + clearance) ** 2 - (Math.abs(x) - EYEBALL.x) ** 2 - (y - EYEBALL.y) ** 2;
  const rim = 12;
  return EYEBALL.z + (squared > rim * rim ? Math.sqrt(squared) : (squared + rim * rim) / (2 * rim));
}

/** The depth of the face over a point of the skull's front: its features in relief. */
export function relief(across: number, y: number, skull: number): number {
  const x = Math.abs(across);
  const socket = -5.5 * bell((x - 31) / 21, (y - 93) / 16);
  const cheek = 4.2 * bell((x - 43) / 21, (y - 55) / 19);
  const muzzle = 3 * bell(x / 21, (y - MOUTH.y - 3) / 15);
  const mouthCorner = -1.6 * bell((x - MOUTH.halfWidth - 1) / 5, (y - MOUTH.y - 2.5) / 5.5);
  const underLip = -2 * bell(x / 16, (y - 13) / 6);
  const chin = 3 * bell(x / 17, (y + 1) / 11);
  const philtrum = -0.6 * bell(x / 3, (y - 38) / 5);
  const features = socket + cheek + muzzle + mouthCorner + underLip + chin + philtrum + nose(x, y);
  const depth = skull + features * ease(20, 70, skull);
  return skull > EYEBALL.z ? smoothMax(depth, overEyeball(x, y, LID_THICKNESS), 3) : depth;
}

export const faceDepth = (x: number, y: number): number => relief(x, y, skullDepth(x, y));
