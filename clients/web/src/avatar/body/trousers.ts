import type * as THREE from "three";
import { grey, mixSkins, point, skinAlong, type Builder, type Skin } from "../builder";
import { TURN, bell, column, ease, steps, times, type Curve } from "../curves";
import type { Measures } from "./measures";
import { levelRing, spineSkin } from "./torso";

const AROUND = 24;
const KNEE = 0.47;

/** Height above the hem, how far it stands off the leg, and shade. */
const TURN_UP = [
  [0.01, -0.02, 0.3],
  [-0.002, 0, 0.9],
  [0, 0.003, 1.35],
  [0.03, 0.0035, 1.35],
  [0.033, 0.002, 1.2],
  [0.033, -0.002, 0.5],
] as const;

const BELT = { halfHeight: 0.013, thickness: 0.005 };
const BUCKLE = { halfWidth: 0.016, halfHeight: 0.015, wire: 0.0028 };

function legSkin({ x, y, z }: THREE.Vector3): Skin {
  // The fold of the hip runs up and outwards from the crotch, and lies lower behind.
  const fold = y - 0.45 * (x - 0.085) - 0.1 * z;
  const leg = skinAlong(fold, [
    [KNEE - 0.06, "leftLowerLeg"],
    [KNEE, "leftKnee"],
    [KNEE + 0.06, "leftUpperLeg"],
    [0.79, "leftUpperLeg"],
    [0.875, "leftSeat"],
    [0.96, "hips"],
  ]);
  const onMiddleSeam = ease(0.035, 0, x) * ease(0.74, 0.81, y);
  return mixSkins(leg, spineSkin(y), Math.max(onMiddleSeam, ease(0.95, 0.99, y)));
}

function legRing([inner, outer, front, back]: Curve[], y: number, standOff: number, shade: number) {
  const centre = point((inner(y) + outer(y)) / 2, y, (front(y) + back(y)) / 2);
  const [halfWidth, halfDepth] = [outer(y) - centre.x + standOff, front(y) - centre.z + standOff];
  return levelRing(centre, halfWidth, halfDepth, AROUND).map((position, index) => {
    if (index === 0) position.z += 0.004 * ease(0.9, 0.75, y); // the pressed crease
    // Above the crotch the halves meet edge to edge, and are shaded as one cloth.
    const onSeam = position.x < 0;
    if (onSeam)
      position.set(
        0,
        y,
        centre.z + Math.sign(position.z - centre.z) * halfDepth * Math.sqrt(1 - (centre.x / halfWidth) ** 2),
      );
    const normal = onSeam ? point(0, -ease(0.88, 0.76, y), Math.sign(position.z - centre.z)).normalize() : undefined;
    const inseam = bell(position.x / 0.03, (y - 0.76) / 0.07);
    return { position, normal, skin: legSkin(position), tint: grey(shade * (1 - 0.3 * inseam)) };
  });
}

function addBelt(builder: Builder, { waist }: Measures): void {
  const skin = spineSkin(waist.y);
  const section = [
    [-1, -1],
    [-1, 0.9],
    [-0.8, 1.2],
    [0.8, 0.7],
    [1, 0.4],
    [1, -3],
  ] as const;
  const strap = section.map(([up, out]) => {
    const [centre, standOff] = [point(0, waist.y + up * BELT.halfHeight, waist.z), out * BELT.thickness];
    const ring = levelRing(centre, waist.halfWidth + standOff, waist.halfDepth + standOff, 40);
    return ring.map((position) => ({ position, skin }));
  });
  builder.tube("leather", strap);

  const squarish = (value: number) => Math.sign(value) * Math.abs(value) ** 0.55;
  const buckle = steps(0, TURN, 20).map((angle) =>
    times(6, (index) => {
      const [out, ahead] = [Math.cos((TURN * index) / 6) * BUCKLE.wire, -Math.sin((TURN * index) / 6) * BUCKLE.wire];
      const x = (BUCKLE.halfWidth + out) * squarish(Math.cos(angle));
      const y = (BUCKLE.halfHeight + out) * squarish(Math.sin(angle));
      return { position: point(x, waist.y + y, waist.z + waist.halfDepth + BELT.thickness + 0.001 + ahead), skin };
    }),
  );
  builder.tube("gold", buckle);
}

export function addTrousers(builder: Builder, measures: Measures, hasBelt: boolean): void {
  const { leg, waist, showsAnkles } = measures;
  const table = [
    ...leg,
    [waist.y, -waist.halfWidth, waist.halfWidth, waist.z + waist.halfDepth, waist.z - waist.halfDepth],
  ];
  const [edges, hem] = [[1, 2, 3, 4].map((index) => column(table, index)), leg[0][0]];
  const heights = [...steps(hem, 0.35, 4), ...steps(0.39, 0.55, 8), 0.61, 0.67, ...steps(0.72, waist.y, 14)];
  const turnUp = showsAnkles ? TURN_UP : TURN_UP.slice(0, 2);
  builder.bothSides(() => {
    builder.tube(
      "trousers",
      heights.map((y) => legRing(edges, y, 0, 1)),
    );
    builder.tube(
      "trousers",
      turnUp.map(([above, standOff, shade]) => legRing(edges, hem + above, standOff, shade)),
    );
  });
  if (hasBelt) addBelt(builder, measures);
}
