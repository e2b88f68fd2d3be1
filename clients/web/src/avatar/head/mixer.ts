// Turns ARKit weights into the influences of the face's morphs. Most pass straight through; those of the
// eyelids are pooled into a position for each lid, so that no combination can push a lid through the eye.
import { clamp, ease, mix } from "../curves";
import type { Lids } from "./flesh";
import { MEETING, RESTING_LIDS } from "./lids";

const WIDE = -0.25;
const RAISED = 7;
const LEANING = 3.2;

/** A lid slides over a ball, so its way down is made of two straight pieces. */
export const LID_MORPHS: Readonly<Record<string, Lids>> = {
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
  const upper = 0.62 * down + 0.14 * squint + 0.15 * weight("browDown") - 0.2 * up - 0.27 * wide;
  const lower =
    5 * squint +
    3.6 * weight("cheekSquint") +
    1.5 * weight("noseSneer") +
    1.2 * weight("mouthSmile") +
    1.5 * up -
    3 * down -
    1.8 * wide;
  return {
    upper: mix(clamp(upper, WIDE, 0.7), 1, blink),
    lower: mix(Math.min(lower, RAISED), MEETING, blink),
    lean: LEANING * (weight("eyeLookOut") - weight("eyeLookIn")) * (1 - blink),
  };
}

/** How far the jaw must open for the tongue to reach the teeth, and to come right out. */
const ROOM_FOR_TONGUE = { toTeeth: 0.29, out: 0.12 };

function mouthInfluences(weight: Weights): Record<string, number> {
  const [jaw, close, tongue] = [weight("jawOpen"), weight("mouthClose"), weight("tongueOut")];
  const [tongueToTeeth, tongueOut] = [ease(0, 0.3, tongue), clamp((tongue - 0.2) / 0.8)];
  // Lips that have met cannot close further: they press together and bunch up.
  const surplus = Math.max(0, close - jaw);
  // Both shapes narrow the mouth; added in full they would pinch it to a slit.
  const rounding = Math.max(1, 0.92 * weight("mouthPucker") + 0.6 * weight("mouthFunnel"));
  return {
    mouthPucker: weight("mouthPucker") / rounding,
    mouthFunnel: weight("mouthFunnel") / rounding,
    jawOpen: Math.max(jaw, ROOM_FOR_TONGUE.toTeeth * tongueToTeeth + ROOM_FOR_TONGUE.out * tongueOut),
    mouthClose: close - surplus,
    mouthShrugLower: clamp(weight("mouthShrugLower") + 0.7 * surplus),
    grin: (ease(0, 0.2, jaw - close) * (weight("mouthSmileLeft") + weight("mouthSmileRight"))) / 2,
    teethApart: clamp(weight("mouthPucker") + 0.7 * weight("mouthFunnel")),
    teethBack: Math.max(close - surplus, weight("mouthRollUpper")),
    tongueToTeeth,
    tongueOut,
  };
}

/** The influence of each morph, by name. */
export function mixMorphs(weights: ReadonlyMap<string, number>): Map<string, number> {
  const weight = (shape: string) => weights.get(shape) ?? 0;
  const influences = new Map([...weights, ...Object.entries(mouthInfluences(weight))]);
  for (const side of ["Left", "Right"]) {
    const { upper, lower, lean } = lidsFor((shape) => weight(shape + side));
    influences.set(`lidWide${side}`, clamp(upper / WIDE));
    influences.set(`lidHalf${side}`, clamp(1 - Math.abs(2 * upper - 1)));
    influences.set(`lidShut${side}`, clamp(2 * upper - 1));
    influences.set(`lidRaised${side}`, lower / RAISED);
    influences.set(`lidLeaning${side}`, lean / LEANING);
  }
  return influences;
}
