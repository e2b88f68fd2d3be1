import * as THREE from "three";
import { grey, mixSkins, point, skinAlong, type Builder, type Skin } from "../builder";
import { TURN, bell, column, ease, length, smoothMax, smoothMin, times } from "../curves";
import { frameOf, placeOf } from "../rig";
import { ellipsoid, sculpt, type Solid } from "../sculpt";
import { WAIST, spineSkin } from "./torso";

const CELL = 0.016;

/** Height, half-width, front and back. */
const TRUNK = [
  [1.0, 0.1, 0.076, -0.068],
  [1.035, 0.113, 0.087, -0.079],
  [1.07, 0.124, 0.096, -0.084],
  [1.14, 0.121, 0.099, -0.083],
  [1.22, 0.13, 0.095, -0.092],
  [1.29, 0.141, 0.082, -0.095],
  [1.35, 0.152, 0.057, -0.086],
  [1.43, 0.15, 0.022, -0.06],
];
const [halfWidth, front, back] = [column(TRUNK, 1), column(TRUNK, 2), column(TRUNK, 3)];
const SHOULDER_LINE = { atNeck: 1.43, slope: 0.33 };
const THROAT = { y: 1.402, z: 0.034, slope: 0.6 };
const bust = ellipsoid(point(0.028, 1.228, 0.045), point(0.088, 0.07, 0.066));

/** Metres from the shoulder joint, along the arm. */
const ELBOW = 0.27;
const SLEEVE_END = 0.465;
const sleeveRadius = column([
  [0, 0.045],
  [0.07, 0.047],
  [0.18, 0.043],
  [ELBOW, 0.039],
  [0.34, 0.039],
  [0.41, 0.037],
  [0.445, 0.029],
  [SLEEVE_END, 0.02],
]);

/** Along the arm, radius and shade. */
const CUFF = [
  [0.447, 0.02, 0.7],
  [0.445, 0.032, 0.9],
  [0.449, 0.0335, 1],
  [0.492, 0.029, 1],
  [0.496, 0.0275, 1],
  [0.495, 0.024, 0.6],
  [0.485, 0.016, 0.3],
] as const;

const SHOULDER = placeOf("leftUpperArm");
const ARM = point(1, 0, 0).transformDirection(frameOf("leftUpperArm"));
const alongArm = (x: number, y: number) => (x - SHOULDER.x) * ARM.x + (y - SHOULDER.y) * ARM.y;

/** Soft folds that fan out from the belt. */
function gathers(x: number, y: number, z: number): number {
  if (y > 1.18) return 0;
  const angle = Math.atan2(x, z);
  return -0.0034 * Math.cos(11 * angle + 5 * (y - WAIST.y)) * ease(1.18, 1.04, y) * ease(0.1, 0.4, angle);
}

const trunk: Solid = (x, y, z) => {
  const [ahead, behind] = [front(y), back(y)];
  const halfDepth = (ahead - behind) / 2;
  const barrel = (length(x / halfWidth(y), (z - behind - halfDepth) / halfDepth) - 1) * halfDepth + gathers(x, y, z);
  const throat = y - THROAT.y + THROAT.slope * (z - THROAT.z);
  const shoulders = Math.max(y - SHOULDER_LINE.atNeck + SHOULDER_LINE.slope * length(x, 0.02), throat);
  return smoothMax(smoothMin(smoothMax(barrel, shoulders, 0.04), bust(x, y, z), 0.04), WAIST.y - 0.03 - y, 0.01);
};

const sleeve: Solid = (x, y, z) => {
  const along = alongArm(x, y);
  // The cap sits a little under the joint, for a sloping shoulder.
  const above = (y - SHOULDER.y) * ARM.x - (x - SHOULDER.x) * ARM.y + 0.014 * ease(0.2, -0.02, along);
  return smoothMax(
    length(Math.min(along - 0.01, 0), above, z - SHOULDER.z) - sleeveRadius(along),
    along - SLEEVE_END,
    0.01,
  );
};

export const blouse: Solid = (x, y, z) => {
  const side = Math.abs(x);
  return smoothMin(trunk(side, y, z), sleeve(side, y, z), 0.012 + 0.03 * ease(1.27, 1.36, y));
};

const armSkin = (along: number, side: string): Skin =>
  skinAlong(along, [
    [0.02, `${side}Deltoid`],
    [0.17, `${side}UpperArm`],
    [ELBOW - 0.045, `${side}UpperArm`],
    [ELBOW, `${side}Elbow`],
    [ELBOW + 0.045, `${side}Forearm`],
    [0.41, `${side}LowerArm`],
    [0.53, `${side}Wrist`],
  ]);

export function blouseSkin({ x, y, z }: THREE.Vector3): Skin {
  const [side, out] = [x < 0 ? "right" : "left", Math.abs(x)];
  const along = alongArm(out, y);
  const onShoulder = ease(0.04, 0.15, out) * ease(1.2, 1.33, y);
  const body = mixSkins(spineSkin(y), { [`${side}Shoulder`]: 1 }, onShoulder);
  const seam = 0.012 + 0.045 * ease(1.2, 1.3, y);
  const onArm = ease(-seam, seam, trunk(out, y, z) - sleeve(out, y, z)) * ease(-0.04, 0.05, along);
  // Over the shoulder the armhole's bone keeps the cloth full; in the armpit it would only make it sag.
  const full = 4 * onArm * (1 - onArm) * ease(1.28, 1.34, y);
  return mixSkins(mixSkins(body, armSkin(along, side), onArm), { [`${side}Armhole`]: 1 }, full);
}

function addCuff(builder: Builder): void {
  const rings = CUFF.map(([along, radius, shade]) =>
    times(20, (index) => {
      const angle = (TURN * index) / 20;
      const local = point(along, 0.9 * radius * Math.cos(angle), radius * Math.sin(angle));
      return { position: local.applyMatrix4(frameOf("leftUpperArm")), skin: armSkin(along, "left"), tint: grey(shade) };
    }),
  );
  builder.tube("linen", rings);
}

export function addBlouse(builder: Builder): void {
  const reach = 33 * CELL;
  const bounds = new THREE.Box3(point(-reach, 0.87, -0.14), point(reach, 1.47, 0.15));
  sculpt(builder, "blouse", { solid: blouse, bounds, cell: CELL }, (position, normal) => {
    const armpit = bell((Math.abs(position.x) - 0.135) / 0.035, (position.y - 1.26) / 0.06);
    const tuck = ease(WAIST.y + 0.06, WAIST.y, position.y) * ease(0.2, 0.15, Math.abs(position.x));
    return { position, normal, skin: blouseSkin(position), tint: grey(1 - 0.25 * armpit - 0.3 * tuck) };
  });
  builder.bothSides(() => addCuff(builder));
}
