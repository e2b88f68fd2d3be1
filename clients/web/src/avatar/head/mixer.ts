// Turns ARKit weights into the influences of the face's morph targets. Most pass straight through; those of the
// eyelids are pooled into a position for each lid, so that no combination can push a lid through the eye.
import type * as THREE from "three";
import { clamp, ease, mix } from "../curves";
import { MEETING, RESTING_LIDS, type Lids } from "./lids";
import { SHAPES } from "./names";

const WIDE = -0.2;
const RAISED = 7;
const LEANING = 2.5;

/** A lid slides over a ball, so its way down is made of two straight pieces. */
export const LID_TARGETS: Readonly<Record<string, Lids>> = {
  lidWide: { ...RESTING_LIDS, upper: WIDE },
  lidHalf: { ...RESTING_LIDS, upper: 0.5 },
  lidShut: { ...RESTING_LIDS, upper: 1 },
  lidRaised: { ...RESTING_LIDS, lower: RAISED },
  lidLeaning: { ...RESTING_LIDS, lean: LEANING },
};

type Weights = (shape: string) => number;

function lidsFor(weight: Weights): Lids {
  const [blink, down, up, wide, squint] = [
    weight("eyeBlink"),
    weight("eyeLookDown"),
    weight("eyeLookUp"),
    weight("eyeWide"),
    weight("eyeSquint"),
  ];
  const upper = 0.36 * down + 0.14 * squint + 0.1 * weight("browDown") - 0.14 * up - 0.2 * wide;
  const lower =
    5 * squint + 2.4 * weight("cheekSquint") + 1.2 * weight("mouthSmile") + 1.5 * up - 2.2 * down - 1.2 * wide;
  return {
    upper: mix(Math.max(upper, WIDE), 1, blink),
    lower: mix(Math.min(lower, RAISED), MEETING, blink),
    lean: LEANING * (weight("eyeLookOut") - weight("eyeLookIn")) * (1 - blink),
  };
}

function derivedTargets(weight: Weights): Record<string, number> {
  const targets: Record<string, number> = {};
  for (const side of ["Left", "Right"]) {
    const { upper, lower, lean } = lidsFor((shape) => weight(shape + side));
    targets[`lidWide${side}`] = clamp(upper / WIDE);
    targets[`lidHalf${side}`] = clamp(1 - Math.abs(2 * upper - 1));
    targets[`lidShut${side}`] = clamp(2 * upper - 1);
    targets[`lidRaised${side}`] = lower / RAISED;
    targets[`lidLeaning${side}`] = lean / LEANING;
  }

  // Lips that have met cannot close further: they press together and bunch up.
  const surplus = Math.max(0, weight("mouthClose") - weight("jawOpen"));
  targets.mouthClose = weight("mouthClose") - surplus;
  targets.mouthShrugLower = clamp(weight("mouthShrugLower") + 0.7 * surplus);

  const parted = ease(0, 0.2, weight("jawOpen") - weight("mouthClose"));
  targets.grin = (parted * (weight("mouthSmileLeft") + weight("mouthSmileRight"))) / 2;
  targets.teethApart = clamp(weight("mouthPucker") + 0.7 * weight("mouthFunnel"));
  targets.teethBack = Math.max(targets.mouthClose, weight("mouthRollUpper"));

  targets.tongueToTeeth = ease(0, 0.3, weight("tongueOut"));
  targets.tongueOut = clamp((weight("tongueOut") - 0.2) / 0.8);
  return targets;
}

export class Mixer {
  private readonly weights = new Map(SHAPES.map((shape) => [shape, 0]));

  constructor(private readonly face: THREE.Mesh) {}

  get(shape: string): number {
    return this.weights.get(shape) ?? 0;
  }

  set(shape: string, weight: number): void {
    const bounded = clamp(weight) || 0;
    if ((this.weights.get(shape) ?? bounded) === bounded) return;
    this.weights.set(shape, bounded);
    this.influence(shape, bounded);
    for (const [target, amount] of Object.entries(derivedTargets((name) => this.get(name))))
      this.influence(target, amount);
  }

  private influence(target: string, amount: number): void {
    const index = this.face.morphTargetDictionary?.[target];
    if (index !== undefined && this.face.morphTargetInfluences) this.face.morphTargetInfluences[index] = amount;
  }
}
