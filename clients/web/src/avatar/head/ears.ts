import { PLAIN, glaze, point, type Builder, type Tint } from "../builder";
import { TURN, ease, mix, steps, times } from "../curves";

const CENTRE = point(86.5, 75, 3);
const SIZE = { halfWidth: 14, halfHeight: 21 };
const FLARE = 0.68;
const FLUSH: Tint = [1, 0.8, 0.78];
const HOLLOW: Tint = [0.66, 0.42, 0.38];
const STUD_RADIUS = 3.2;
const skin = { head: 1 };

/** From behind the ear, over its rim and into its bowl: share of the size, height off its plane, and shade. */
const LOOPS = [
  [0.55, -14, 0.6],
  [0.8, -5.5, 0.2],
  [0.97, -2.5, 0],
  [1, 0.4, 0],
  [0.93, 2.8, 0],
  [0.8, 3, 0],
  [0.71, 1.2, 0.35],
  [0.64, -0.4, 0.65],
  [0.53, 0.5, 0.3],
  [0.42, 0, 0.35],
  [0.28, -2.5, 0.8],
  [0, -3.5, 1],
] as const;

/** From the left ear's plane (backwards, up, outwards) to the head's space. */
function place(back: number, up: number, out: number) {
  return point(out, up, -back - 0.2 * up)
    .applyAxisAngle(point(0, 1, 0), -FLARE)
    .add(CENTRE);
}

export function addEar(builder: Builder): void {
  const loops = LOOPS.map(([size, height, shade]) =>
    times(22, (index) => {
      const angle = (TURN * index) / 22;
      const [back, up] = [Math.cos(angle), Math.sin(angle)];
      const lobe = ease(-0.45, -0.9, up) * ease(0.35, 0.55, size) * (height > -1 ? 1 : 0);
      const position = place(
        SIZE.halfWidth * size * back * (1 + 0.2 * up),
        SIZE.halfHeight * size * up,
        mix(height, size < 1 ? 2.6 : height, lobe),
      );
      return { position, skin, tint: glaze(glaze(PLAIN, FLUSH, 0.7), HOLLOW, shade * (1 - lobe)) };
    }),
  );
  builder.tube("skin", loops);
}

export function addStud(builder: Builder): void {
  const stud = steps(0, Math.PI, 6).map((tilt) =>
    times(10, (index) => {
      const normal = point(0, 0, 0).setFromSphericalCoords(1, Math.PI - tilt, (TURN * index) / 10);
      return { position: place(0.5, -16.5, 4).addScaledVector(normal, STUD_RADIUS), normal, skin };
    }),
  );
  builder.tube("gold", stud);
}
