import type { Quat, Vec3 } from "./messages.js";

export const IDENTITY: Quat = [0, 0, 0, 1];

export const mix = (a: number, b: number, share: number) => a + (b - a) * share;

export function mixVectors(a: Vec3, b: Vec3, share: number): Vec3 {
  return a.map((value, axis) => mix(value, b[axis], share)) as Vec3;
}

export function mixRotations(a: Quat, b: Quat, share: number): Quat {
  const sign = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] < 0 ? -1 : 1;
  const mixed = a.map((value, axis) => mix(value, sign * b[axis], share));
  const length = Math.hypot(...mixed);
  return mixed.map((value) => value / length) as Quat;
}

export const inverse = ([x, y, z, w]: Quat): Quat => [-x, -y, -z, w];

export function multiply(...factors: Quat[]): Quat {
  return factors.reduce(([ax, ay, az, aw], [bx, by, bz, bw]) => [
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
    aw * bw - ax * bx - ay * by - az * bz,
  ]);
}

export function rotate(rotation: Quat, vector: Vec3): Vec3 {
  const [x, y, z] = multiply(rotation, [...vector, 0], inverse(rotation));
  return [x, y, z];
}
