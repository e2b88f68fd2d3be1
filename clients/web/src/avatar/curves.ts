export const TURN = 2 * Math.PI;

export const mix = (from: number, to: number, amount: number): number => from + (to - from) * amount;

export const clamp = (value: number, low = 0, high = 1): number => Math.min(high, Math.max(low, value));

/** Eases from 0 at `from` to 1 at `to`, which may be the smaller. */
export function ease(from: number, to: number, value: number): number {
  const t = clamp((value - from) / (to - from));
  return t * t * (3 - 2 * t);
}

/** A bell that is 1 at the origin and about a third at distance 1. */
export function bell(x: number, y = 0): number {
  const squared = x * x + y * y;
  return squared > 12 ? 0 : Math.exp(-squared);
}

export const length = (x: number, y: number, z = 0): number => Math.sqrt(x * x + y * y + z * z);

/** The minimum, with the corner rounded where the two are within `fillet` of each other. */
export function smoothMin(a: number, b: number, fillet: number): number {
  const overlap = Math.max(fillet - Math.abs(a - b), 0) / fillet;
  return Math.min(a, b) - (overlap * overlap * overlap * fillet) / 6;
}

export const smoothMax = (a: number, b: number, fillet: number): number => -smoothMin(-a, -b, fillet);

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

/** `count` + 1 evenly spaced values, both ends included. */
export const steps = (from: number, to: number, count: number): number[] =>
  times(count + 1, (index) => mix(from, to, index / count));

/** Repeatable variety, from -1 to 1. */
export const wobble = (seed: number): number => Math.sin(seed * seed * 12.9898 + seed * 4.1);

/** An element that must exist. */
export function at<T>(list: ArrayLike<T>, index: number): T {
  const element = list[index];
  if (element === undefined) throw new RangeError(`no element ${index} among ${list.length}`);
  return element;
}

export type Curve = (x: number) => number;

/** The natural cubic spline through points given by rising x. Beyond its ends it stays level. */
export function spline(xs: readonly number[], ys: readonly number[]): Curve {
  const last = xs.length - 1;
  const span = (i: number) => at(xs, i + 1) - at(xs, i);
  const slope = (i: number) => (at(ys, i + 1) - at(ys, i)) / span(i);
  const bends = xs.map(() => 0);
  const carry = xs.map(() => 0);
  for (let i = 1; i < last; i++) {
    const pivot = 2 * (span(i - 1) + span(i)) - span(i - 1) * at(carry, i - 1);
    carry[i] = span(i) / pivot;
    bends[i] = (6 * (slope(i) - slope(i - 1)) - span(i - 1) * at(bends, i - 1)) / pivot;
  }
  for (let i = last - 1; i > 0; i--) bends[i] = at(bends, i) - at(carry, i) * at(bends, i + 1);

  const sags = times(last, (i) => span(i) ** 2 / 6);
  return (x) => {
    let i = 0;
    while (i < last - 1 && x > xs[i + 1]) i++;
    const t = clamp((x - xs[i]) / (xs[i + 1] - xs[i]));
    return mix(ys[i], ys[i + 1], t) - t * (1 - t) * sags[i] * ((2 - t) * bends[i] + (1 + t) * bends[i + 1]);
  };
}

/** A spline through one column of a table whose first column rises. */
export const column = (table: readonly (readonly number[])[], index = 1): Curve =>
  spline(
    table.map((row) => at(row, 0)),
    table.map((row) => at(row, index)),
  );
