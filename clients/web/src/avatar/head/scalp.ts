// Hair is laid out in bearings from the middle of the skull: degrees round from the front towards the left, and up.
import * as THREE from "three";
import { point } from "../builder";
import { column, ease, length } from "../curves";
import { insideSkull } from "./skull";

export type Bearing = readonly [round: number, up: number];

export const SKULL_CENTRE = point(0, 110, 0);
const DEGREE = Math.PI / 180;

/** Where the hair meets the face, from the parting to behind each ear. */
export const RIGHT_HAIRLINE: readonly Bearing[] = [
  [22, 40],
  [3, 34],
  [-24, 29],
  [-50, 16],
  [-66, -7],
  [-90, -11],
];
export const LEFT_HAIRLINE: readonly Bearing[] = [
  [19, 40],
  [33, 35],
  [46, 25],
  [56, 11],
  [68, -8],
  [90, -11],
];
const hairline = column([[-112, -34], ...RIGHT_HAIRLINE.slice(1).reverse(), ...LEFT_HAIRLINE, [112, -34]]);

/** Of short hair, by the degrees from the front: over the temple, down the sideburn, and round the ear to the nape. */
export const SHORT_HAIRLINE = column([
  [0, 34],
  [20, 34.5],
  [38, 34],
  [48, 27],
  [56, 12],
  [63, 2],
  [68, -16],
  [73, -25],
  [79, -22],
  [85, -10],
  [95, -7],
  [105, -14],
  [118, -35],
  [140, -44],
  [180, -44],
]);

export const direction = ([round, up]: Bearing): THREE.Vector3 =>
  new THREE.Vector3().setFromSphericalCoords(1, (90 - up) * DEGREE, round * DEGREE);

/** How deep a point of the skin lies in the hair's shadow. */
export function underHair({ x, y, z }: THREE.Vector3): number {
  const up = Math.atan2(y - SKULL_CENTRE.y, length(x, z)) / DEGREE;
  return ease(-13, 2, up - hairline(Math.atan2(x, z) / DEGREE));
}

/** The point that lies `lift` millimetres off the skull in a direction. */
export function onScalp(towards: THREE.Vector3, lift: number): THREE.Vector3 {
  let [inside, outside] = [56, 134];
  while (outside - inside > 0.1) {
    const radius = (inside + outside) / 2;
    if (insideSkull(radius * towards.x, SKULL_CENTRE.y + radius * towards.y, radius * towards.z)) inside = radius;
    else outside = radius;
  }
  return SKULL_CENTRE.clone().addScaledVector(towards, inside + lift);
}
