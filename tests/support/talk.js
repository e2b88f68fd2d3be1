// Measures of a talking body, from the frames of `perform`.
import { positions, quaternion } from "./motion.js";

const SIDES = ["left", "right"];

/** Where each joint is in each frame. */
export const places = (take) => (take.places ??= take.frames.map((frame) => positions(take.joints, frame)));

/** The rotation in the scene of the last of a chain of joints, from the hips. */
const turnOf = (frame, chain) =>
  chain.reduce((sum, name) => sum.multiply(quaternion(frame.rotations[name])), quaternion());
export const chestTurn = (frame) => turnOf(frame, ["hips", "spine", "chest", "upperChest"]);
export const headTurn = (frame) => turnOf(frame, ["hips", "spine", "chest", "upperChest", "neck", "head"]);

/** For each frame, since the one before: radians a second of the head, or metres a second of the faster hand. */
function speeds(take, part) {
  const at = places(take);
  const hand = (i, side) => at[i][`${side}Hand`].distanceTo(at[i - 1][`${side}Hand`]);
  return take.frames.map((frame, i) => {
    if (i === 0) return 0;
    return (
      60 *
      (part === "head"
        ? headTurn(frame).angleTo(headTurn(take.frames[i - 1]))
        : Math.max(...SIDES.map((side) => hand(i, side))))
    );
  });
}

/** Over spans of seconds after `zero`. */
export function meanSpeed(take, part, spans, zero = 0) {
  const within = ({ time }) => spans.some(({ start, end }) => time - zero >= start && time - zero < end);
  const chosen = speeds(take, part).filter((_, i) => within(take.frames[i]));
  return chosen.reduce((sum, speed) => sum + speed, 0) / chosen.length;
}

/** The times at which a hand brakes hardest out of a quick move, which is how a stroke's peak shows. */
export function strokePeaks(take) {
  const speed = speeds(take, "hands");
  const braking = speed.map((_, i) => 15 * ((speed[i - 2] ?? 0) - (speed[i + 2] ?? speed[i])));
  const isPeak = (value, i) => value > 4 && braking.slice(Math.max(i - 15, 0), i + 16).every((other) => other <= value);
  return take.frames.filter((_, i) => isPeak(braking[i], i)).map(({ time }) => time);
}

/** How far a wrist is below its shoulder, in metres. */
export const handDrop = (place, side) => place[`${side}UpperArm`].y - place[`${side}Hand`].y;
