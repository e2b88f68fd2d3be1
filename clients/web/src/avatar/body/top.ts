// A blouse, shirt or sweater: the trunk and the sleeves as one surface.
import * as THREE from "three";
import { grey, mixSkins, point, skinAlong, type Builder, type Skin } from "../builder";
import { TURN, bell, column, ease, length, smoothMax, smoothMin, times } from "../curves";
import type { Finish } from "../materials";
import { frameOf, placeOf } from "../rig";
import { sculpt, type Solid } from "../sculpt";
import type { Measures } from "./measures";
import { levelRing, spineSkin } from "./torso";

const CELL = 0.016;
const THROAT = { belowShoulders: 0.028, z: 0.034, slope: 0.6 };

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

export interface Top {
  measures: Measures;
  solid: Solid;
  skinAt(position: THREE.Vector3): Skin;
}

function trunkOf({ trunk, chest, shoulders, waist, gathers }: Measures): Solid {
  const [halfWidth, front, back] = [column(trunk, 1), column(trunk, 2), column(trunk, 3)];
  /** Soft folds that fan out from the belt. */
  const folds = (x: number, y: number, z: number) => {
    if (y > 1.18) return 0;
    const angle = Math.atan2(x, z);
    return -gathers * Math.cos(11 * angle + 5 * (y - waist.y)) * ease(1.18, 1.04, y) * ease(0.1, 0.4, angle);
  };
  return (x, y, z) => {
    const [ahead, behind] = [front(y), back(y)];
    const halfDepth = (ahead - behind) / 2;
    const barrel = (length(x / halfWidth(y), (z - behind - halfDepth) / halfDepth) - 1) * halfDepth + folds(x, y, z);
    const throat = THROAT.belowShoulders + THROAT.slope * (z - THROAT.z);
    const above = y - shoulders.atNeck + Math.max(shoulders.slope * length(x, 0.02), throat);
    return smoothMax(smoothMin(smoothMax(barrel, above, 0.04), chest(x, y, z), 0.04), waist.y - 0.03 - y, 0.01);
  };
}

function sleeveOf({ sleeve: { drop, girth } }: Measures): Solid {
  return (x, y, z) => {
    const along = alongArm(x, y);
    const above = (y - SHOULDER.y) * ARM.x - (x - SHOULDER.x) * ARM.y + drop * ease(0.2, -0.02, along);
    const radius = sleeveRadius(along) * (1 + (girth - 1) * ease(0.5, 0.25, along));
    return smoothMax(length(Math.min(along - 0.01, 0), above, z - SHOULDER.z) - radius, along - SLEEVE_END, 0.01);
  };
}

export function shapeTop(measures: Measures): Top {
  const [trunk, sleeve] = [trunkOf(measures), sleeveOf(measures)];
  return {
    measures,
    solid: (x, y, z) =>
      smoothMin(trunk(Math.abs(x), y, z), sleeve(Math.abs(x), y, z), 0.012 + 0.03 * ease(1.27, 1.36, y)),
    skinAt({ x, y, z }) {
      const [side, out] = [x < 0 ? "right" : "left", Math.abs(x)];
      const along = alongArm(out, y);
      const onShoulder = ease(0.04, 0.15, out) * ease(1.2, 1.33, y);
      const body = mixSkins(spineSkin(y), { [`${side}Shoulder`]: 1 }, onShoulder);
      const seam = 0.012 + 0.045 * ease(1.2, 1.3, y);
      const onArm = ease(-seam, seam, trunk(out, y, z) - sleeve(out, y, z)) * ease(-0.04, 0.05, along);
      // Over the shoulder the armhole's bone keeps the cloth full; in the armpit it would only make it sag.
      const full = 4 * onArm * (1 - onArm) * ease(1.28, 1.34, y);
      return mixSkins(mixSkins(body, armSkin(along, side), onArm), { [`${side}Armhole`]: 1 }, full);
    },
  };
}

function addCuff(builder: Builder, finish: Finish): void {
  const rings = CUFF.map(([along, radius, shade]) =>
    times(20, (index) => {
      const angle = (TURN * index) / 20;
      const local = point(along, 0.9 * radius * Math.cos(angle), radius * Math.sin(angle));
      return { position: local.applyMatrix4(frameOf("leftUpperArm")), skin: armSkin(along, "left"), tint: grey(shade) };
    }),
  );
  builder.tube(finish, rings);
}

/** Above the waist, how far it stands off it, and shade. */
const HEM = [
  [-0.034, -0.01, 0.4],
  [-0.036, 0.0135, 0.8],
  [0.008, 0.009, 0.9],
  [0.018, 0.007, 0.8],
  [0.03, -0.004, 0.7],
] as const;

/** A sweater's ribbed hem, which lies over the waist of the trousers. */
export function addHem(builder: Builder, { waist }: Measures): void {
  const rings = HEM.map(([above, standOff, shade]) =>
    levelRing(point(0, waist.y + above, waist.z), waist.halfWidth + 1.2 * standOff, waist.halfDepth + standOff, 96).map(
      (position, index) => ({ position, skin: spineSkin(position.y), tint: grey(shade * (index % 2 ? 0.88 : 1)) }),
    ),
  );
  builder.tube("top", rings);
}

export function addTop(builder: Builder, { measures: { waist }, solid, skinAt }: Top, cuffs: Finish): void {
  const reach = 33 * CELL;
  const bounds = new THREE.Box3(point(-reach, 0.87, -0.14), point(reach, 1.49, 0.15));
  sculpt(builder, "top", { solid, bounds, cell: CELL }, (position, normal) => {
    const armpit = bell((Math.abs(position.x) - 0.135) / 0.035, (position.y - 1.26) / 0.06);
    const tuck = ease(waist.y + 0.06, waist.y, position.y) * ease(0.2, 0.15, Math.abs(position.x));
    return { position, normal, skin: skinAt(position), tint: grey(1 - 0.25 * armpit - 0.3 * tuck) };
  });
  builder.bothSides(() => addCuff(builder, cuffs));
}
