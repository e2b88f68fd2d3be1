import assert from "node:assert/strict";

export function assertNear(actual, expected, tolerance, what = "the value") {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what} is ${actual}, not within ${tolerance} of ${expected}`);
}

/** Seeded numbers from 0 up to 1. */
export function randomNumbers(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

export function degreesBetween(a, b) {
  const dot = a.reduce((sum, value, axis) => sum + value * b[axis], 0) / Math.hypot(...a) / Math.hypot(...b);
  return (Math.acos(Math.min(1, Math.abs(dot))) * 360) / Math.PI;
}
