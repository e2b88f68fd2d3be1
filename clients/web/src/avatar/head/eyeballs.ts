import { PLAIN, grey, point, type Builder, type Tint } from "../builder";
import { TURN, ease, mix, times } from "../curves";
import { EYEBALL, overEyeball } from "./skull";

const AROUND = 36;
/** The rings are drawn for an iris of this radius, and scaled. */
const IRIS = 12.6;
const PUPIL = 6.7;

/** Radius, shade, and how much of the fibres and of the glow opposite the light shows. */
const IRIS_RINGS = [
  [IRIS, 0.1, 0],
  [IRIS - 0.8, 0.2, 0.1],
  [IRIS - 2, 0.8, 0.8],
  [PUPIL + 2, 1.15, 1],
  [PUPIL + 0.4, 0.6, 0.5],
  [PUPIL, 0.02, 0],
  [PUPIL / 2, 0.02, 0],
  [0, 0.02, 0],
] as const;

/** Painted, so that the eyes sparkle in any light: offset from the eye's centre, and radius. */
const CATCH_LIGHTS = [
  [4.4, 3.8, 2.3],
  [-4.6, -4.8, 0.95],
] as const;

function ring(radius: number, tint: (angle: number, index: number) => Tint, behind = false) {
  const depth = Math.sqrt(EYEBALL.radius ** 2 - radius ** 2) * (behind ? -1 : 1);
  return times(AROUND, (index) => {
    const angle = (TURN * index) / AROUND;
    const offset = point(radius * Math.cos(angle), radius * Math.sin(angle), depth);
    const position = offset.clone().add(EYEBALL);
    return { position, normal: offset.normalize(), skin: { leftEyeball: 1 }, tint: tint(angle, index) };
  });
}

function addEyeball(builder: Builder, size: number): void {
  const white = [26.9, 25.5, 23, 20, 16.5, size + 0.5].map((radius) => ring(radius, () => PLAIN));
  builder.tube("eyeWhite", [ring(24, () => PLAIN, true), ...white, ring(size, () => grey(0.12))]);

  const iris = IRIS_RINGS.map(([radius, shade, detail]) =>
    ring((radius * size) / IRIS, (angle, index) => {
      const glow = mix(0.6, 1.9, ease(0.5, -1, Math.sin(angle)));
      const fibre = 1 + 0.16 * Math.sin(index * index * 1.7);
      return grey(shade * mix(1, glow * fibre, detail));
    }),
  );
  builder.tube("iris", iris);
}

export function addEyeballs(builder: Builder, iris: number): void {
  builder.bothSides(() => addEyeball(builder, iris));
  for (const side of [1, -1])
    for (const [right, up, radius] of CATCH_LIGHTS.map((light) => light.map((size) => (size * iris) / IRIS))) {
      const rings = [radius, 0].map((size) =>
        times(14, (index) => {
          const x = side * EYEBALL.x + right + size * Math.cos((TURN * index) / 14);
          const y = EYEBALL.y + up + size * Math.sin((TURN * index) / 14);
          return {
            position: point(x, y, overEyeball(x, y, 0.9)),
            skin: { [side > 0 ? "leftGlint" : "rightGlint"]: 1 },
          };
        }),
      );
      builder.tube("glint", rings);
    }
}
