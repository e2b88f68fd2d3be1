// The head is modelled in millimetres from the head joint: X to the character's left, Y up, Z forwards.
import type * as THREE from "three";
import { point } from "../builder";
import { bell, clamp, column, ease, mix, smoothMax } from "../curves";

export const CHIN = -12;
export const CROWN = 215;
export const EYEBALL = { x: 37, y: 90, z: 61, radius: 27 };
export const LID_THICKNESS = 1.9;
export const MOUTH = { y: 28, halfWidth: 25 };

/** Level slices: height, half-width, front, back, and how square the front is (2 is an ellipse). */
const SLICES = [
  [CHIN, 0, 62, 62, 2],
  [-9, 17, 79, 43, 2],
  [-1.5, 32.5, 88, 18, 2],
  [10, 49, 92, -16, 2],
  [27, 65.5, 96, -46, 2.08],
  [48, 77, 97.5, -66, 2.3],
  [72, 81, 95.5, -78, 2.5],
  [98, 81.5, 94, -89, 2.55],
  [125, 82.5, 95.5, -93, 2.45],
  [155, 80, 90, -91, 2.3],
  [185, 66, 71, -75, 2.1],
  [205, 41, 41, -48, 2],
  [CROWN, 0, -5, -5, 2],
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
    // Behind the jaw the head narrows to the neck.
    backPower: mix(1.3, 2, ease(15, 95, y)),
  };
}

/** A point of the bare skull, by its height and its angle from the front. */
export function skullPoint(angle: number, y: number): THREE.Vector3 {
  const { width, depth, middle, power, backPower } = slice(y);
  const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
  const n = cos > 0 ? power : backPower;
  const radius = (Math.abs(sin) ** n + Math.abs(cos) ** n) ** (-1 / n);
  return point(width * radius * sin, y, middle + depth * radius * cos);
}

export function insideSkull(x: number, y: number, z: number): boolean {
  if (y <= CHIN || y >= CROWN) return false;
  const { width, depth, middle, power, backPower } = slice(y);
  const n = z > middle ? power : backPower;
  return Math.abs(x / width) ** n + Math.abs((z - middle) / depth) ** n < 1;
}

function skullDepth(x: number, y: number): number {
  const { width, depth, middle, power } = slice(y);
  return middle + depth * Math.max(0, 1 - Math.abs(x / width) ** power) ** (1 / power);
}

/** The ridge of the nose: height, how far it stands out, and its half-width. */
const RIDGE = [
  [44, 0, 7],
  [47, 1.5, 7],
  [50, 7, 7.5],
  [55, 11, 8],
  [61, 11.5, 8.5],
  [68, 9.5, 8.4],
  [76, 6, 8],
  [85, 3, 8],
  [96, 1, 9],
  [112, 0, 10],
];
const [ridgeHeight, ridgeWidth] = [column(RIDGE, 1), column(RIDGE, 2)];

const dome = (x: number, y: number) => Math.exp(-((x * x + y * y) ** 1.3));

function nose(x: number, y: number): number {
  if (x > 30 || y < 36 || y > 112) return 0;
  const ridge = Math.max(0, ridgeHeight(y)) * Math.exp(-((x / ridgeWidth(y)) ** 2.1));
  const tip = 16 * dome(x / 10, (y - 59) / (y > 59 ? 11 : 9.5));
  const wing = 7.5 * dome((x - 9) / 6, (y - 55) / 6);
  return (ridge ** 4 + tip ** 4 + wing ** 4) ** (1 / 4);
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
  const cheek = 5 * bell((x - 44) / 22, (y - 53) / 20);
  const muzzle = 3.6 * bell(x / 21, (y - MOUTH.y - 3) / 15);
  const mouthCorner = -1.6 * bell((x - MOUTH.halfWidth - 1) / 5, (y - MOUTH.y - 2.5) / 5.5);
  const underLip = -2 * bell(x / 16, (y - 14.5) / 6);
  const chin = 2.6 * bell(x / 17, (y - 3) / 10);
  const philtrum = -0.6 * bell(x / 3, (y - 38) / 5);
  const features = socket + cheek + muzzle + mouthCorner + underLip + chin + philtrum + nose(x, y);
  const depth = skull + features * ease(20, 70, skull);
  return skull > EYEBALL.z ? smoothMax(depth, overEyeball(x, y, LID_THICKNESS), 3) : depth;
}

export const faceDepth = (x: number, y: number): number => relief(x, y, skullDepth(x, y));
