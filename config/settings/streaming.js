// Streamed lines, and lips from sound alone.
import { VISEMES, boolean, choice, constant, each, group, list, number, share, string } from "./rows.js";

const LONGEST = constant("LONGEST_SECONDS");
const shape = string(1, constant("SWITCHED_NAME_SIZE") - 1);
const upTo = (high, usual) => number(0, high).default(usual).ifNull(0);

const rung = group({
  trigger: share.required().about("The level from which it is in force."),
  viseme: choice(...VISEMES).required(),
  ...each(["jaw", "rounding"], share.about("At full extent.")),
}).whole();

export default {
  stream: group({
    buffer: upTo(5, 0.1).about("Seconds of audio that pile up before it starts, or goes on after a gap."),
    breath: upTo(2, 0.16).about("Seconds of silence that open a part of text after a sentence; half after a clause."),
    patience: number(0.05, 60)
      .default(0.4)
      .ifNull(0)
      .about("Seconds with no token after which a stop at the end of the text counts as one."),
    timeout: number(0.1, LONGEST)
      .default(15)
      .ifNull(LONGEST)
      .about("Seconds with no chunk after which an open line is closed."),
  }),
  ladder: group({
    enabled: boolean.about(
      "Move the lips by loudness, not by recognised visemes. If absent, whether any other setting but the switcher differs from its default.",
    ),
    rungs: list(rung, 1, constant("MOST_RUNGS"))
      .default([
        { trigger: 0.02, viseme: "PP", jaw: 0.05 },
        { trigger: 0.16, viseme: "I", jaw: 0.3 },
        { trigger: 0.33, viseme: "O", jaw: 0.52, rounding: 0.3 },
        { trigger: 0.45, viseme: "E", jaw: 0.7 },
        { trigger: 0.7, viseme: "aa", jaw: 0.92 },
      ])
      .about("By rising trigger."),
    dynamics: boolean
      .default(true)
      .ifNull(false)
      .about("Take a rung only as far as the level has come towards the next trigger."),
    primaryBias: upTo(1, 0.55).about("Added to that fraction."),
    secondaryMix: upTo(1, 0.08).about("How much of another rung is mixed in while the trigger stays the same."),
    updateDelay: upTo(1, 0.033).about("Seconds between choices of a rung."),
    on: upTo(1, 0.07).about("Seconds for a shape to come."),
    off: upTo(1, 0.05).about("Seconds for a shape to go."),
    lookAhead: upTo(0.095, 0.045).about("Seconds by which the sound is read before it is heard."),
    lowCut: upTo(2000, 600).about("Hertz; 0 for none."),
    highCut: upTo(20000, 3000).about("Hertz; 0 for none."),
    floor: upTo(1, 0.002).about("The amplitude that is level 0."),
    ceiling: share.default(0.1).ifNull(1).about("The amplitude that is level 1, without automatic gain."),
    automaticGain: boolean
      .default(true)
      .ifNull(false)
      .about("Follow the loudest recent sound, and the background noise."),
    switcher: group({
      rest: shape,
      frames: group(each(VISEMES, list(shape, 0, constant("MOST_SWITCHED"))))
        .default({})
        .about("For a viseme, its shapes from the least open to the most."),
      rollback: upTo(1, 0.5).about("How far the frames rewind when the rung changes."),
    }),
  }),
};
