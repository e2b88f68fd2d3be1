// Living with a renderer's own animation.
import { boolean, choice, degrees, each, group, number, share } from "./rows.js";

const on = boolean.default(true);

export default {
  coexistence: group({
    drivers: group({
      gaze: on.about("Looks, and all motion of the eyes."),
      head: on.about("Head movements and listening nods."),
      gestures: on.about("Gestures and pointing."),
      ambient: on.about("Breath, sway and drift."),
    }),
    boneOwnership: on.about("Whether a look holds the head and spine, or only adds its turn to them."),
    handbackTime: number(0, 5).default(0.4).about("Seconds in which a released joint glides back to the animation."),
    releaseDebounce: number(0, 5).default(0.15).about("Seconds that the head waits after a look, in case of another."),
    ambientInLook: share.default(0.5).about("The share of the head's idle sway that is left in a look."),
    baseTimeout: number(0, 3600)
      .default(10)
      .about("Seconds after which a streamed joint that is not sent again is let go; 0 is never."),
    smoothing: group({
      enabled: on.about("Whether a streamed base is smoothed."),
      response: number(0, 2).default(0.06).about("Seconds by which smoothing trails the stream."),
      snapThreshold: degrees(0, 180).default(45).about("Degrees between two samples past which a joint lands at once."),
      snapDistance: number(0, 100)
        .default(1)
        .about("Metres between two samples of the root past which the whole pose lands at once."),
    }),
    eyes: group({
      whenAnimated: choice("keepLooking", "stepAside")
        .default("stepAside")
        .about("What the gaze does while an animation moves the eyes."),
      keepSmallMovements: on.about("Whether small darts ride on animated eyes."),
      settleTime: number(0.05, 10)
        .default(0.6)
        .about("Seconds for which animated eyes must be still before the gaze has them back."),
    }),
    hands: group(each(["left", "right"], share.default(0).about("How firmly it is kept where the animation has it."))),
  }),
};
