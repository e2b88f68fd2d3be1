// Modelled in the left hand's own space: X runs to the fingertips, the palm faces -Y and the thumb lies towards +Z.
import * as THREE from "three";
import { PLAIN, glaze, mixSkins, point, skinAlong, type Builder, type Skin, type Tint } from "../builder";
import { TURN, at, bell, ease, length, mix, smoothMax, smoothMin, steps, times } from "../curves";
import { frameOf, placeOf } from "../rig";
import { ellipsoid, rod, sculpt, type Solid } from "../sculpt";

const CELL = 0.0046;
const FLUSH: Tint = [1, 0.8, 0.78];
const BETWEEN_FINGERS: Tint = [0.72, 0.58, 0.55];
const NAIL: Tint = [1.02, 0.8, 0.88];

const TO_MODEL = frameOf("leftHand");
const TO_HAND = TO_MODEL.clone().invert();

interface Digit {
  bones: string[];
  root: THREE.Vector3;
  direction: THREE.Vector3;
  /** Distances from the root to the second joint, the third and the tip. */
  marks: [number, number, number];
  tipRadius: number;
  solid: Solid;
}

function digit(name: string, parts: readonly string[], rootRadius: number, tipRadius: number, tip: number): Digit {
  const bones = parts.map((part) => `left${name}${part}`);
  const joint = (index: number) => placeOf(at(bones, index)).applyMatrix4(TO_HAND);
  const root = joint(0);
  const direction = joint(1).sub(root).normalize();
  const reach = joint(2).distanceTo(root) + tip;
  const solid = rod(root, root.clone().addScaledVector(direction, reach - tipRadius), rootRadius, tipRadius);
  return { bones, root, direction, marks: [joint(1).distanceTo(root), reach - tip, reach], tipRadius, solid };
}

const PHALANGES = ["Proximal", "Intermediate", "Distal"];
const FINGERS = [
  digit("Index", PHALANGES, 0.0104, 0.0076, 0.022),
  digit("Middle", PHALANGES, 0.0106, 0.0078, 0.023),
  digit("Ring", PHALANGES, 0.01, 0.0074, 0.022),
  digit("Little", PHALANGES, 0.0092, 0.0068, 0.02),
];
const THUMB = digit("Thumb", ["Metacarpal", "Proximal", "Distal"], 0.0145, 0.0088, 0.026);
const DIGITS = [...FINGERS, THUMB];

const metacarpals = FINGERS.map(({ root }) => rod(point(0.018, 0, 0.42 * root.z), root, 0.0125, 0.0098));
const thumbPad = ellipsoid(point(0.034, -0.009, 0.018), point(0.028, 0.013, 0.019));
const heelPad = ellipsoid(point(0.042, -0.006, -0.02), point(0.035, 0.011, 0.014));
const web = rod(point(0.064, -0.002, 0.024), point(0.047, -0.008, 0.042), 0.007, 0.007);
const wrist: Solid = (x, y, z) =>
  smoothMax((length(Math.max(x, 0) / 0.03, y / 0.0165, z / 0.0225) - 1) * 0.0165, -0.036 - x, 0.004);

const palm: Solid = (x, y, z) => {
  let distance = 1;
  for (const bone of metacarpals) distance = smoothMin(distance, bone(x, y, z), 0.009);
  distance = smoothMin(distance, Math.min(thumbPad(x, y, z), heelPad(x, y, z)), 0.008);
  return smoothMin(smoothMin(distance, web(x, y, z), 0.01), wrist(x, y, z), 0.012);
};

const hand: Solid = (x, y, z) => {
  let fingers = 1;
  for (const finger of FINGERS) fingers = Math.min(fingers, finger.solid(x, y, z));
  return smoothMin(smoothMin(palm(x, y, z), fingers, 0.004), THUMB.solid(x, y, z), 0.01);
};

const along = ({ root, direction }: Digit, position: THREE.Vector3) => position.clone().sub(root).dot(direction);

function digitSkin(owner: Digit, position: THREE.Vector3): Skin {
  const [second, third] = owner.marks;
  const [start, end] = owner === THUMB ? [-0.012, 0.026] : [-0.012, 0.01];
  return skinAlong(along(owner, position), [
    [start, "leftHand"],
    [end, at(owner.bones, 0)],
    [second - 0.007, at(owner.bones, 0)],
    [second + 0.007, at(owner.bones, 1)],
    [third - 0.006, at(owner.bones, 1)],
    [third + 0.006, at(owner.bones, 2)],
  ]);
}

/** Each digit claims the skin that lies nearer to it than to the others, and shares the webs. */
function handSkin(position: THREE.Vector3): Skin {
  const { x, y, z } = position;
  let skin: Skin = {};
  let total = 0;
  for (const finger of FINGERS) {
    const claim = Math.exp(-finger.solid(x, y, z) / 0.0016);
    total += claim;
    if (claim > 0.01 * total) skin = mixSkins(skin, digitSkin(finger, position), claim / total);
  }
  const onThumb =
    ease(-0.016, 0.012, at(metacarpals, 0)(x, y, z) - THUMB.solid(x, y, z)) * ease(0.016, 0.002, THUMB.solid(x, y, z));
  skin = mixSkins(skin, digitSkin(THUMB, position), onThumb);
  return mixSkins(skin, { leftWrist: 1 }, ease(0.016, -0.016, x));
}

/** Rosy tips and palm, and shade down the sides of the fingers so that they stay distinct when held together. */
function handTint(position: THREE.Vector3, normal: THREE.Vector3): Tint {
  const tips = Math.max(...DIGITS.map((each) => bell((along(each, position) - each.marks[2]) / 0.03)));
  const { x, y, z } = position;
  const finger = FINGERS.reduce((best, each) => (each.solid(x, y, z) < best.solid(x, y, z) ? each : best));
  const sideways = normal.dot(point(0, 1, 0).cross(finger.direction));
  const facesOut = sideways < 0 ? finger === FINGERS.at(0) : finger === FINGERS.at(-1);
  const between = facesOut ? 0 : ease(0.25, 0.95, Math.abs(sideways)) * ease(-0.008, 0.012, along(finger, position));
  return glaze(glaze(PLAIN, FLUSH, 0.45 * tips + 0.3 * ease(0, -1, normal.y)), BETWEEN_FINGERS, between);
}

function addNail(builder: Builder, owner: Digit): void {
  const { root, direction, marks, tipRadius } = owner;
  const up = point(0, 1, 0).applyAxisAngle(direction, owner === THUMB ? 0.9 : 0);
  const across = direction.clone().cross(up);
  const rings = steps(1, 0, 3).map((size) =>
    times(10, (index) => {
      const [u, v] = [size * Math.cos((TURN * index) / 10), -size * Math.sin((TURN * index) / 10)];
      const height = (tipRadius + 0.0002) * Math.cos(0.65 * v) + mix(0.0011, 0.0002, size ** 4) - 0.0004 * u;
      const position = root
        .clone()
        .addScaledVector(direction, marks[2] - 0.0098 + 0.0062 * u)
        .addScaledVector(across, tipRadius * Math.sin(0.65 * v))
        .addScaledVector(up, height);
      return { position: position.applyMatrix4(TO_MODEL), skin: { [at(owner.bones, 2)]: 1 }, tint: NAIL };
    }),
  );
  builder.tube("lips", rings);
}

export function addHands(builder: Builder): void {
  const bounds = new THREE.Box3(point(-0.046, -0.036, -0.078), point(0.196, 0.028, 0.104));
  builder.bothSides(() => {
    sculpt(builder, "skin", { solid: hand, bounds, cell: CELL }, (position, normal) => {
      const tint = handTint(position, normal);
      const skin = handSkin(position);
      return { position: position.applyMatrix4(TO_MODEL), normal: normal.transformDirection(TO_MODEL), skin, tint };
    });
    for (const each of DIGITS) addNail(builder, each);
  });
}
