// Recorded motion.
import { boolean, choice, each, either, group, list, map, number, string } from "./rows.js";

const moment = number(0, 1e6).about("Seconds in the file.");

const clip = group({
  file: string().required().about("A BVH, glTF, GLB or VRMA file, relative to the config file."),
  clip: string().about("Which of a glTF file's animations; the first by default."),
  from: moment.about("Seconds in the file at which it starts."),
  to: number(0.01, 1e6).about("Seconds in the file at which it ends."),
  phases: group({
    ...each(["ready", "strokeStart"], moment),
    stroke: moment.required(),
    ...each(["strokeEnd", "relax"], moment),
  }).whole(),
  loop: boolean.about("Repeat it to fill its time, rather than stretch it."),
  mask: either(list(string(), 1, 55), choice("wholeBody", "upperBody", "lowerBody").default("wholeBody")).about(
    "What it moves: a part of the body, or joints with all that hangs from them.",
  ),
  bones: map(string()).about("The file's name for each joint that should not be guessed."),
  exact: boolean.about("Keep glitches, hard corners and sideways elbows and knees."),
}).whole();

export default {
  clips: map(clip, 1024).keys(string(1, 128)).default({}).about("Recorded motion, by name."),
  clipFiles: map(string()).about("Files in base64, by the path that a clip gives. They are used instead of the disk."),
  baseClip: string().default("").about("The clip that loops under all else; empty for none."),
};
