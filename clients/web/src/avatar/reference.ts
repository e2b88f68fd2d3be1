export interface JointInfo {
  name: string;
  /** An index into the same list; -1 for the hips. */
  parent: number;
  /** Metres from the parent in the T-pose; the hips' from the floor. */
  offset: [number, number, number];
}

type Row = readonly [name: string, parent: string, x: number, y: number, z: number];

const MIDDLE: readonly Row[] = [
  ["hips", "", 0, 0.93, 0],
  ["spine", "hips", 0, 0.08, 0],
  ["chest", "spine", 0, 0.11, 0],
  ["upperChest", "chest", 0, 0.12, -0.005],
  ["neck", "upperChest", 0, 0.155, -0.01],
  ["head", "neck", 0, 0.075, 0.01],
  ["jaw", "head", 0, 0.04, 0.01],
];

/** Names with a capital take "left" or "right" in front. */
const LEFT: readonly Row[] = [
  ["Eye", "head", 0.037, 0.09, 0.068],
  ["UpperLeg", "hips", 0.085, -0.05, 0],
  ["LowerLeg", "UpperLeg", 0, -0.41, 0],
  ["Foot", "LowerLeg", 0, -0.395, 0],
  ["Toes", "Foot", 0, -0.055, 0.12],
  ["Shoulder", "upperChest", 0.025, 0.115, 0],
  ["UpperArm", "Shoulder", 0.145, -0.01, -0.005],
  ["LowerArm", "UpperArm", 0.27, 0, 0],
  ["Hand", "LowerArm", 0.24, 0, 0],
  ["ThumbMetacarpal", "Hand", 0.022, -0.01, 0.022],
  ["ThumbProximal", "ThumbMetacarpal", 0.028, 0, 0.028],
  ["ThumbDistal", "ThumbProximal", 0.022, 0, 0.022],
  ["IndexProximal", "Hand", 0.088, 0, 0.028],
  ["IndexIntermediate", "IndexProximal", 0.039, 0, 0],
  ["IndexDistal", "IndexIntermediate", 0.024, 0, 0],
  ["MiddleProximal", "Hand", 0.091, 0, 0.007],
  ["MiddleIntermediate", "MiddleProximal", 0.043, 0, 0],
  ["MiddleDistal", "MiddleIntermediate", 0.026, 0, 0],
  ["RingProximal", "Hand", 0.087, 0, -0.013],
  ["RingIntermediate", "RingProximal", 0.039, 0, 0],
  ["RingDistal", "RingIntermediate", 0.024, 0, 0],
  ["LittleProximal", "Hand", 0.079, -0.002, -0.032],
  ["LittleIntermediate", "LittleProximal", 0.031, 0, 0],
  ["LittleDistal", "LittleIntermediate", 0.019, 0, 0],
];

function onSide(side: string, sign: number): Row[] {
  const named = (name: string) => (/^[A-Z]/.test(name) ? side + name : name);
  return LEFT.map(([name, parent, x, y, z]) => [named(name), named(parent), sign * x, y, z]);
}

const ROWS = [...MIDDLE, ...onSide("left", 1), ...onSide("right", -1)];

/** The 1.70 m skeleton on which the character is modelled, parents first. */
export const REFERENCE_JOINTS: readonly JointInfo[] = ROWS.map(([name, parent, x, y, z]) => ({
  name,
  parent: ROWS.findIndex((row) => row[0] === parent),
  offset: [x, y, z],
}));
