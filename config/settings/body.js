// The body's settings, and the form of its libraries.
import {
  boolean,
  choice,
  constant,
  degrees,
  each,
  either,
  group,
  integer,
  list,
  map,
  number,
  share,
  string,
} from "./rows.js";

const library = (entry) => map(entry, 1000);
const aliases = list(string(), 0, 32);
const repeat = integer(1, 20).about("How often the stroke is made.");
const swings = (key) => list(key, 0, constant("MOST_KEYS") - 2);
const turns = (keys, most) => group(each(keys, degrees(-most, most)));
const headTurn = turns(["down", "left", "tilt"], 35)
  .about("Degrees; a positive tilt is to the left.")
  .named("headTurn");
const finger = list(degrees(-20, 105), 2, 2).about("Degrees of bend at the knuckle, and beyond it.").named("finger");
const glances = number(0, 30);
const factor = number(0, 3).default(1);

function direction(sides) {
  const word = `(${sides}|up|down|forward|back)`;
  return either(string().schema({ pattern: `^ *${word}( +${word})* *$` }), list(number(-100, 100), 3, 3));
}

function phases(prepare, poise, stroke, follow, hold, retract) {
  const moving = number(0.05, 10);
  const still = number(0, 10);
  return group({
    prepare: moving.default(prepare),
    poise: still.default(poise),
    stroke: moving.default(stroke),
    follow: moving.default(follow),
    hold: still.default(hold),
    retract: moving.default(retract),
  }).about("Natural seconds between the seven sync points.");
}

const ARM = {
  at: choice("forehead", "mouth", "chin", "ear", "shoulder", "chest", "belly", "waist", "hip", "lap").about(
    "The landmark that the palm is placed from.",
  ),
  offset: list(number(-2, 2), 3, 3).about("Out, up and forward from the landmark, in arm lengths."),
  reach: share.about("If not 0, the arm's extension; the landmark and offset then give only a direction."),
  ...each(
    ["palm", "fingers"],
    direction("out|in").about("Out, up and forward, or words that are added up.").named("direction"),
  ),
  shape: string().about("A name in handShapes."),
  elbow: degrees(-30, 110).about("Degrees that the elbow swings outwards."),
  shrug: degrees(-10, 30).about("Degrees that the shoulder is raised."),
  touch: choice("none", "fingers", "palm", "otherArm").about(
    "Moves the hand from its place into contact: with the body by its nearest part or lying flat, or with the other arm.",
  ),
};

const key = group({
  ...ARM,
  torso: turns(["lean", "turn", "tilt"], 30).about("Degrees forwards, and towards the side of the hand."),
  head: turns(["down", "tilt"], 30).about("Degrees down, and towards the side of the hand."),
}).named("key");

const GESTURE = {
  aliases,
  hands: choice("either", "left", "right", "both").about("Used if the behavior has no mode."),
  aims: choice("nothing", "arm", "finger").about("What turns towards a target."),
  toward: direction("left|right").about("Where it aims with no target: left, up and forward."),
  growth: list(number(-1, 1), 3, 3).about(
    "Arm lengths out, up and forward by which the stroke moves at an amount of 2, and back at 0.5.",
  ),
  phases: phases(),
  repeat,
  ready: key,
  stroke: key,
  then: swings(key),
  other: group({ ready: key, stroke: key, then: swings(key) }).about(
    "What the left hand does when both play, laid over the gesture's poses.",
  ),
};

const arm = group({ ...ARM, swing: share.about("How freely the arm hangs and swings in a walk.") }).named("arm");
const foot = group({
  ...each(["out", "forward"], number(-0.3, 0.3).about("Leg lengths.")),
  turn: degrees(-30, 30).about("Degrees outwards."),
}).named("foot");

const POSE = {
  aliases,
  torso: turns(["lean", "turn", "tilt"], 45).about("Degrees forwards, and to the left."),
  head: headTurn,
  ...each(["arms", "leftArm", "rightArm"], arm),
  ...each(["feet", "leftFoot", "rightFoot"], foot),
};

const mapping = group({
  type: string(),
  mode: choice("LEFT_HAND", "RIGHT_HAND", "BOTH_HANDS"),
  style: string(),
  posture: string().about("A name in stances or poses."),
  emotion: string(),
  gesture: string().about("A name in gestures."),
  variant: string().about("One of that gesture's types."),
  clip: string().about("A name in clips, instead of a gesture."),
})
  .whole()
  .schema({ oneOf: [{ required: ["gesture"] }, { required: ["clip"] }] });

const colour = string().matching("^#[0-9A-Fa-f]{6}$").otherwise('expected a colour as "#rrggbb"').named("colour");
const body = choice("woman", "man");

export default {
  figure: either(
    body,
    group({
      body: body.about("A man has other proportions, and another default voice."),
      hairstyle: choice("bun", "ponytail", "bob", "short", "cropped", "bald"),
      beard: choice("none", "stubble", "full"),
      clothes: choice("blouse", "shirt", "tie", "sweater"),
      ...each(["skin", "hair", "eyes", "top", "trousers"], colour),
    }),
  ).about("The built-in figure. What is left out differs from one character to the next, but for the body."),
  build: group({
    height: number(0.5, 3).about("Metres; by default 1.7, or 1.8 for a man."),
    shoulders: number(0.8, 1.4).default(1).required(),
    arms: number(0.8, 1.25).default(1).required(),
    legs: number(0.7, 1.3).default(1).required(),
    head: number(0.8, 1.6).default(1).required(),
    girth: number(0.7, 1.5).default(1).required(),
  })
    .required()
    .about("The body's size. All but the height are factors on the figure's proportions."),
  gaze: group({
    eyeRange: degrees(10, 42).default(40).about("Degrees that the eyes turn to either side."),
    headRange: degrees(10, 75).default(68).about("Degrees that the neck turns to either side."),
    saccadeSize: degrees(0, 10).default(1.6).about("Degrees of the small darts at rest."),
    glancesPerMinute: group({
      idle: glances.default(7),
      listening: glances.default(2),
      awaiting: glances.default(1),
      speaking: glances.default(9),
    }).allRequired(),
  }).allRequired(),
  ambient: group({
    breathsPerMinute: number(4, 60).default(14),
    ...each(["breath", "sway", "head", "arms"], factor),
    listeningNodsPerMinute: number(0, 30).default(12),
  })
    .allRequired()
    .about("Motion that nobody asked for. The amounts are factors; 0 turns one off."),
  walking: group({
    speed: number(0.4, 1.4).default(1.3).about("Leg lengths a second."),
    runSpeed: number(2.3, 2.8).default(2.7).about("Leg lengths a second."),
    personalSpace: number(0, 10).default(1).about("Metres short of a person at which it stops."),
  }).allRequired(),
  handShapes: library(
    group({
      aliases,
      ...each(["index", "middle", "ring", "little"], finger),
      thumb: turns(["across", "in", "curl"], 90).about(
        "Degrees across the palm, towards the index finger, and of curl.",
      ),
      spread: degrees(-5, 25),
    }),
  ).about("Hand shapes by name."),
  gestures: library(
    group({
      description: string().about("What it shows, for people and for the gallery."),
      ...GESTURE,
      aims: GESTURE.aims.default("arm"),
      reaches: boolean.about("It touches a target that is not a person, as a reach does."),
      phases: phases(0.5, 0, 0.25, 0.2, 0.3, 0.8),
      repeat: repeat.default(1),
      ready: key.required(),
      stroke: key.required(),
      types: map(group(GESTURE), 32).about("Variants, each laid over the gesture."),
    }),
  ).about("Gestures by lexeme. A new one needs ready and stroke."),
  headMoves: library(
    group({
      aliases,
      phases: phases(0.15, 0, 0.2, 0.22, 0, 0.25),
      repeat: repeat.default(1),
      ready: headTurn,
      stroke: headTurn.required(),
      then: swings(headTurn),
    }),
  ).about("Head movements by lexeme. A new one needs stroke."),
  stances: library(
    group({
      ...POSE,
      arms: arm.required(),
      drop: share.about("Leg lengths by which the hips are lowered."),
      back: number(-0.3, 1).about("Leg lengths by which the hips are behind the feet."),
      lying: boolean.about("On its back."),
    }),
  ).about("Stances by type. A new one needs arms."),
  poses: library(group(POSE)).about("Poses by lexeme."),
  gestureMap: library(list(mapping, 0, 256)).about(
    "For each lexeme, the gestures that it may stand for. A lexeme that no line suits is looked up in gestures.",
  ),
  gestureStyles: library(
    group({
      aliases,
      amount: number(0, 2).default(1).about("A factor."),
      speed: number(0.25, 4).default(1).about("A factor."),
      width: number(0.5, 1.5).default(1).about("A factor on how far out the hands go."),
      lift: number(-0.3, 0.3).default(0).about("Arm lengths that the hands are higher."),
      elbow: degrees(-20, 20).default(0).about("Degrees further out."),
    }),
  ).about("Ways to play any gesture, by style or emotion."),
  gesturing: group({
    policy: choice("random", "first").default("random").about("Which of the map's lines that suit a query is played."),
    style: string().default("neutral").ifNull(null).about("A name in gestureStyles, for gestures with no style."),
    additive: boolean.default(false).about("For gestures that do not say."),
    longestHold: number(0, 86400).default(86400).required().about("Seconds after strokeEnd."),
    cutIn: boolean.default(true).ifNull(false).about("A gesture whose strokeStart is its start skips its preparation."),
    autoTransition: boolean.default(false).about("Whether a hand goes straight from one stroke to the next."),
    transition: number(0.4, 2).default(0.7).required().about("Seconds that this takes."),
    noise: group({
      joints: list(string(), 0, 64).default([]),
      frequency: share.default(0.03).ifNull(0).about("Features in 1/30 s."),
      scale: number(0, 0.5).default(0.02).ifNull(0).about("Radians."),
    }).about("Perlin noise on a hold, for gestures that do not say."),
  }).required(),
};
