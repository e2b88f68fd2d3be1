// One body as different tools export it: with their names, rest poses, rest rotations, units and axes.
import { Matrix4, Quaternion, Vector3 } from "three";

const FINGERS = ["Thumb", "Index", "Middle", "Ring", "Little"];
const [X, Y, Z] = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];
const about = (axis, degrees) => new Quaternion().setFromAxisAngle(axis, (degrees * Math.PI) / 180);

/** Names for the trunk, for a side's limbs, and for a finger's joint from 1 to 3. A null is a bone that is missing. */
export const NAMINGS = {
  mixamo: {
    trunk: ["Hips", "Spine", "Spine1", "Spine2", "Neck", "Head", null].map((name) => name && `mixamorig_${name}`),
    limbs: "Eye UpLeg Leg Foot ToeBase Shoulder Arm ForeArm Hand",
    finger: (finger, number) => `Hand${finger.replace("Little", "Pinky")}${number}`,
    sided: (name, side) => `mixamorig_${side}${name}`,
  },
  unreal: {
    trunk: ["pelvis", "spine_01", "spine_02", "spine_03", "neck_01", "head", "jaw"],
    limbs: "- thigh calf foot ball clavicle upperarm lowerarm hand",
    finger: (finger, number) => `${finger.replace("Little", "Pinky").toLowerCase()}_0${number}`,
    sided: (name, side) => `${name}_${side[0].toLowerCase()}`,
    extras: { ik_hand_l: "hips", lowerarm_twist_01_l: "leftLowerArm", index_metacarpal_r: "rightHand" },
  },
  rigify: {
    trunk: ["", ".001", ".002", ".003", ".004", ".006"].map((number) => `DEF-spine${number}`).concat(null),
    limbs: "eye thigh shin foot toe shoulder upper_arm forearm hand",
    finger: (finger, n) => `${finger === "Thumb" ? "" : "f_"}${finger.replace("Little", "Pinky").toLowerCase()}.0${n}`,
    sided: (name, side) => `DEF-${name}.${side[0]}`,
    halves: { leftUpperArm: "DEF-upper_arm.L.001", leftLowerArm: "DEF-forearm.L.001" },
  },
  vroid: {
    trunk: ["Hips", "Spine", null, "Chest", "Neck", "Head", null].map((name) => name && `J_Bip_C_${name}`),
    limbs: "FaceEye UpperLeg LowerLeg Foot ToeBase Shoulder UpperArm LowerArm Hand",
    finger: (finger, number) => finger + number,
    sided: (name, side) => `J_Bip_${side[0]}_${name}`,
  },
};

/** A head, a trunk and floating hands. */
NAMINGS.halfBody = { ...NAMINGS.mixamo, limbs: "Eye - - - - - - - Hand" };

/** The bone's name for each joint that has one. */
export function boneNames(joints, { trunk, limbs, finger, sided }) {
  const fingers = FINGERS.flatMap((name) => [1, 2, 3].map((number) => finger(name, number)));
  const side = (word) => [...limbs.split(" "), ...fingers].map((name) => (name === "-" ? null : sided(name, word)));
  const names = [...trunk, ...side("Left"), ...side("Right")];
  return Object.fromEntries(joints.map(({ name }, index) => [name, names[index]]).filter(([, bone]) => bone));
}

/** Each joint's place with the arms lowered by `droop` degrees, the elbows bent, and the legs apart. */
function restPlaces(joints, droop) {
  const placed = [];
  for (const { name, parent, offset } of joints) {
    const sign = name.startsWith("left") ? 1 : -1;
    const bends = {
      UpperArm: about(Z, -sign * droop),
      LowerArm: about(Y, (-sign * droop) / 3),
      UpperLeg: about(Z, (sign * droop) / 9),
      Foot: about(Z, (-sign * droop) / 9),
    };
    const above = placed[parent] ?? { place: new Vector3(), turn: new Quaternion() };
    const turn = above.turn.clone().multiply(bends[name.replace(/^left|^right/, "")] ?? new Quaternion());
    placed.push({ name, turn, place: new Vector3(...offset).applyQuaternion(above.turn).add(above.place) });
  }
  return Object.fromEntries(placed.map(({ name, place }) => [name, place]));
}

/** The `bones` and `matrix` of a model whose skeleton is in `units` to the metre, and stands at the origin. */
export function humanoid(joints, naming, { droop = 0, units = 1, zUp = false, facesAway = false, rolls = true } = {}) {
  const names = boneNames(joints, naming);
  const places = restPlaces(joints, droop);
  const upright = zUp ? about(X, -90) : new Quaternion();
  const inFile = upright
    .clone()
    .invert()
    .multiply(about(Y, facesAway ? 180 : 0));
  const bones = [];
  const worlds = [];
  function add(name, parent, place) {
    const n = bones.length + 1;
    const roll = rolls ? new Quaternion(Math.sin(n), Math.cos(3 * n), 0.4, Math.sin(7 * n)) : new Quaternion();
    const at = place.clone().multiplyScalar(units).applyQuaternion(inFile);
    worlds.push(new Matrix4().compose(at, roll.normalize(), new Vector3(1, 1, 1)));
    const local = (worlds[parent] ?? new Matrix4()).clone().invert().multiply(worlds.at(-1));
    return bones.push({ name, parent, matrix: local.toArray() }) - 1;
  }

  const root = add("Root", -1, new Vector3());
  const carriers = {};
  joints.forEach(({ name, parent }, index) => {
    const above = carriers[joints[parent]?.name] ?? root;
    carriers[name] = names[name] ? add(names[name], above, places[name]) : above;
    const half = naming.halves?.[name];
    if (half)
      carriers[name] = add(half, carriers[name], places[name].clone().lerp(places[joints[index + 1].name], 0.5));
  });
  for (const [name, joint] of Object.entries(naming.extras ?? {})) add(name, carriers[joint], places[joint]);
  const matrix = new Matrix4().compose(new Vector3(), upright, new Vector3(1, 1, 1).divideScalar(units)).toArray();
  return { bones, matrix };
}
