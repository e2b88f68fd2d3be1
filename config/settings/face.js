// The face's settings, and the form of its libraries.
import {
  VISEMES,
  boolean,
  choice,
  constant,
  each,
  either,
  group,
  integer,
  line,
  list,
  map,
  number,
  share,
  string,
} from "./rows.js";

const LONGEST = 3600;
const SHORTEST_CYCLE = constant("SHORTEST_CYCLE");
const label = line(constant("LONGEST_SHAPE_NAME"));
const library = (entry) => map(entry, constant("MOST_FACE_ENTRIES")).keys(label);
const aliases = list(label, 0, 16);
const seconds = number(0, LONGEST);
const range = (least, what) =>
  list(number(least, LONGEST), 2, 2).about(`${what} The shortest and the longest, in seconds.`);
const fade = number(0.1, 60).ifNull(1).about("Seconds to go all but a twentieth of the way.");
const perCycle = integer(1, constant("MOST_IN_POOL")).default(1).about("How many different emotes are picked.");

const BONES =
  "^(hips|spine|chest|upperChest|neck|head|jaw|(left|right)(Eye|UpperLeg|LowerLeg|Foot|Toes|Shoulder|UpperArm|" +
  "LowerArm|Hand|Thumb(Metacarpal|Proximal|Distal)|(Index|Middle|Ring|Little)(Proximal|Intermediate|Distal)))$";
const bone = string().schema({ pattern: BONES }).about("A VRM humanoid bone.").named("bone");
const turn = list(number(-60, 60), 3, 3).about("A rotation vector, in degrees about X, Y and Z.").named("turn");
const shapes = map(share, 128)
  .keys(label)
  .about("Weights by shape name. A name that ARKit lacks passes through.")
  .named("shapes");
const POSE = { shapes, bones: map(turn, 128).keys(bone).about("Turns by bone name.").named("bones") };
const expression = group({ ...POSE, ...each(["left", "right"], group(POSE)) }).named("expression");

const TIMES = each(["delay", "on", "hold", "off"], seconds);
const component = either(
  group({ shape: label.required(), max: share, ...TIMES }).whole(),
  group({ bone: bone.required(), max: turn.required(), ...TIMES }).whole(),
).otherwise('a component has either a "shape" or a "bone"');

const emote = group({
  components: list(component, 1, 128).required(),
  aliases,
  minAmount: share.about("Any smaller amount above 0 is raised to this."),
  repeater: group({
    enabled: boolean.default(true),
    delay: seconds.default(0),
    start: choice("immediately", "afterDelay", "afterBaseCycle", "afterFullCycle").default("immediately"),
  }).about("Plays the emote for ever, with a delay between cycles."),
  dynamics: share.default(1).about("Scales every component."),
  persistent: boolean.about("Once it has played, its shapes stay in every frame."),
  random: boolean.about("In the random pool."),
  emphasizer: boolean.about("In the emphasizer pool."),
  alwaysFire: boolean.about("As an emphasizer, it fires whenever the trigger is exceeded."),
  holdVariationExempt: boolean,
}).named("emote");

const emoter = group({
  emotes: library(emote).about("Emotes by name."),
  ambient: boolean.about("Its pools stop under --still, and leave the parts of the face that an emote uses."),
  random: group({
    enabled: boolean.default(true),
    chance: share.default(0.5),
    perEmoteChance: boolean.about("Each picked emote has the chance, rather than all together."),
    perCycle,
    interval: range(SHORTEST_CYCLE, "Between cycles.").default([2, 5]),
  }).about("The random pool."),
  emphasis: group({
    chance: share.default(1).about("Loudness above the trigger is added to it; 0 is never."),
    perCycle,
    bias: share.default(0.25).about("The least extent; loudness above the trigger is added to it."),
  }).about("The emphasizer pool, while speech is linked to this emoter."),
  holdVariation: group({
    enabled: boolean.default(true),
    range: range(0, "Of the hold.").default([0.3, 1.5]),
  }).about("Replaces the hold of each round trip."),
  fractionalVariation: group({
    enabled: boolean.default(true),
    bias: share.default(0.5).about("The least share."),
  }).about("Plays each emote to a random share of its extent."),
});

const paletteEntry = group({
  intensity: share.default(0.3),
  weight: number(0, 1000).default(1).about("How often it is drawn; 0 is never."),
});

const palette = ({ cycle, fadeIn, crossfade, fadeOut, bones }, more) =>
  group({
    enabled: boolean.default(true),
    emotions: map(paletteEntry, 64).about("Entries by emotion."),
    cycle: range(SHORTEST_CYCLE, "Of one emotion.").default(cycle).ifNull([3, 6]),
    fadeIn: fade.default(fadeIn),
    crossfade: fade.default(crossfade),
    fadeOut: fade.default(fadeOut),
    repeatBlend: choice("requestedMax", "dip").default("requestedMax"),
    bones: share.default(bones).ifNull(1).about("Scales the turns of its emotions."),
    ...more,
  });

// The idle palette never meets a mood.
const OVER_MOOD = { blendMode: choice("replace", "additive", "default") };

export default {
  emoters: library(emoter).about("Named collections of emotes."),
  faceLexemes: library(expression).about("The lexemes of faceLexeme, face and faceShift."),
  actionUnits: map(expression)
    .keys(string().matching("^[1-9][0-9]{0,2}$").otherwise("an action unit is named by its number, from 1 to 999"))
    .about("FACS action units by number."),
  lips: group({
    amount: number(0, 2).default(1).about("Scales the mouth in speech; 0 leaves it alone."),
    jaw: shapes,
    rounding: shapes,
    visemes: group(each(VISEMES.slice(1), shapes)),
  }).about("How speech is shown; the shapes are those of the arkit face set."),
  blink: group({
    perMinute: number(0, 90).default(17).ifNull(0),
    gazeShiftChance: share.default(0.8).ifNull(0).about("That a large gaze shift brings the next blink forward."),
    close: number(0.04, 2).default(0.08).ifNull(0.085),
    hold: number(0, 2).default(0.025).ifNull(0),
    open: number(0.04, 2).default(0.2).ifNull(0.19),
  }).about("Blinks that nobody asked for. Times are seconds."),
  lids: group({ follow: number(0, 2).default(1).ifNull(0).about("How strongly the eyeLook shapes follow the eyes.") }),
  restingFace: group({
    amount: number(0, 4).default(1),
    drift: share.default(0.5).ifNull(0).about("How far the amount wanders, as a share of it."),
    shapes,
    emphasis: group({ amount: number(0, 4).default(1), shapes }).about("Added on accented syllables."),
  }).about("The expression under all others."),
  emphasis: group({
    emoter: string().default("emphasis").ifNull("").about('Its name, or "" for none.'),
    trigger: share.default(0.6).ifNull(0).about("The loudness above which emphasizers fire."),
    updateDelay: number(0.04, 10).default(0.3).ifNull(0.25).about("Seconds between looks at the loudness."),
    brows: boolean.default(true).about('False keeps all emphasis off the group "brows".'),
  }).about("The link from speech to an emoter."),
  emotions: library(group({ ...POSE, aliases })).about("Emotions by name, for tags, <emotion> and palettes."),
  emotionTags: group({
    amount: share.default(0.8).ifNull(1).about("Of a tag that gives none."),
    fade: fade.default(0.45).ifNull(0.45),
  }).about("Tags in speech, such as [happy]."),
  mood: group({
    enabled: boolean.default(true),
    strength: share.default(0.42).ifNull(0.3).about("A share of the emotion's amount."),
    settle: fade.default(1.2),
    fadeOut: fade.default(1.5),
    drift: share.default(0.25).ifNull(0).about("How far the strength wanders, as a share of it."),
    driftInterval: range(SHORTEST_CYCLE, "Between drifts.").default([2, 3.5]).ifNull([2, 4]),
    flickerChance: share.default(0.3).ifNull(0).about("That a drift turns to another emotion of the line."),
    silenceTimeout: boolean.default(true).ifNull(false).about("False holds the mood until the next line."),
    holdDuration: seconds.default(12),
    leaveIfInterrupted: boolean.default(false).about('An interrupted <emotion residual="true"> still leaves its mood.'),
  }).about("What a line leaves on the face."),
  demeanors: group({
    idle: palette({ cycle: [6, 12], fadeIn: 2.5, crossfade: 3, fadeOut: 0.5, bones: 0 }),
    listening: palette({ cycle: [2.5, 5], fadeIn: 0.8, crossfade: 1.2, fadeOut: 0.7, bones: 1 }, OVER_MOOD),
    awaiting: palette({ cycle: [2.5, 4.5], fadeIn: 0.7, crossfade: 1.2, fadeOut: 0.7, bones: 1 }, OVER_MOOD),
    blendMode: choice("replace", "additive").default("additive"),
  }).about("Palettes of emotions for each state of a conversation."),
  shapeGroups: map(list(string(), 0, constant("ARKIT_SHAPE_COUNT") + constant("MOST_OWN_SHAPES")), 64).about(
    "Lists of shapes by name, for keepOff.",
  ),
  keepOff: group(
    each(
      ["speech", "emphasis", "random", "emotes", "emotions", "demeanors", "restingFace", "lids"],
      list(string(), 0, 64),
    ),
  ).about("For each driver, the shape groups that it leaves alone."),
};
