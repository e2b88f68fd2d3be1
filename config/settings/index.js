// The top level of a config. Each of the other tables has a schema of its own.
import body from "./body.js";
import clips from "./clips.js";
import coexistence from "./coexistence.js";
import face from "./face.js";
import {
  INT32_MAX,
  anything,
  boolean,
  choice,
  constant,
  group,
  integer,
  language,
  list,
  map,
  name,
  number,
  string,
} from "./rows.js";
import say from "./say.js";
import server from "./server.js";
import streaming from "./streaming.js";
import voices from "./voices.js";

export const TABLES = { body, clips, coexistence, face, say, server, streaming, voices };

const LONGEST = constant("LONGEST_SECONDS");
const LONGEST_SOUND = constant("LONGEST_UTTERANCE_SECONDS");
const FARTHEST = constant("FARTHEST_POSITION");
const timeout = number(0.1, LONGEST).ifNull(LONGEST);

/** What a character may have instead of the top level's, and so what `set` can change. */
export const CHARACTER = group({
  version: integer(1, 1).default(1).otherwise("this release reads config version 1 alone"),
  speech: group({
    voice: string()
      .default("auto")
      .about('The voice of lines that name none: auto, one that `gestus voices` lists, or one of "voices".'),
    language: language.about("The language of lines that name none; empty to go by the voice or the script."),
    rate: number(0.5, 2).default(1).about("A factor on the voice's pace."),
    lead: number(0, 1.5).default(0.1).ifNull(0).about("Seconds by which a line is announced before it sounds."),
  }),
  timeline: group({
    waitTimeout: timeout.default(10).about("Seconds that a block waits for a time that is not known."),
    preplanTimeout: timeout.default(3600).about("Seconds that a preplanned block waits to be activated."),
  }),
  freeze: group({
    blend: number(0, 10).default(0.5).ifNull(0).about("Seconds over which a character freezes or thaws."),
    whenUnwatched: boolean.default(false).about("Freeze while no socket takes the character's frames."),
    distance: number(0, 1e5).default(0).about("Freeze beyond this many metres from the target camera; 0 is never."),
  }),
  avatar: anything
    .schema({ type: ["string", "object"] })
    .about("A .vrm, .glb or map file; a map (avatar-map.schema.json); a description (avatar.schema.json); or empty."),
  start: group({
    position: list(number(-FARTHEST, FARTHEST), 3, 3).about("On the floor, in metres."),
    yaw: number(-3600, 3600).about("Degrees; 90 faces +X."),
    stance: string().about("A name in stances."),
    seat: string().about("A prop to sit on, which gives the place and the yaw."),
    poses: map(string(), constant("MOST_START_POSES")).about("A name in poses, for each part of the body."),
  }).about("Where and how a character is when it comes into a scene."),
  baseClip: clips.baseClip,
  ...coexistence,
  ...streaming,
  ...body,
  ...face,
  ...say,
});

export const CONFIG = group({
  $schema: string(),
  ...CHARACTER.facts.rows,
  targets: map(list(number(-FARTHEST, FARTHEST), 3, 3))
    .keys(name())
    .default({ user: [0, 1.56, 2], camera: [0, 1.56, 2] })
    .about("Points to look at, point at or walk to, in metres."),
  props: map(
    group({
      shape: choice("box", "cylinder", "sphere", "chair", "table").default("box"),
      size: list(number(constant("SMALLEST_PROP"), constant("LARGEST_PROP")), 3, 3).about(
        "Width, height and depth in metres. A chair's height is that of its seat.",
      ),
      position: list(number(-FARTHEST, FARTHEST), 3, 3)
        .required()
        .about("Its centre, or the floor under a chair or table."),
      yaw: number(-3600, 3600).default(0).about("Degrees."),
      model: string(1, constant("LONGEST_MODEL")).about("A GLB file or URL, which viewers draw in its place."),
      color: string().matching("^(#[0-9A-Fa-f]{6})?$").otherwise('expected a color such as "#c0392b"'),
    }).whole(),
  )
    .keys(name())
    .about("The things that every scene starts with."),
  // Each is checked once it has been laid over the top level.
  characters: map(anything.schema({ $ref: "#/definitions/character" }))
    .keys(name())
    .about("Settings that one character has instead of the top level's."),
  limits: group({
    behaviors: integer(1, 20000).default(10000).about("In a block."),
    textBytes: integer(1, 1e6).default(8000).about("In one speech."),
    blocks: integer(1, 4096).default(256).about("Queued for one character, in a document, or in a list."),
    depth: integer(1, 200).default(64).about("Levels of XML elements."),
    attributes: integer(1, 1024).default(64).about("Of one XML element."),
    seconds: integer(1, LONGEST).default(LONGEST).about("Of a time, an offset or a wait in BML."),
    audioSeconds: integer(1, LONGEST_SOUND).default(LONGEST_SOUND).about("Of the sound of one line, or of one chunk."),
    solverSteps: integer(1, INT32_MAX).default(5e7).about("Of one solve of a block."),
    characters: integer(1, 65535).default(4096).about("In a scene."),
    targets: integer(1, 65535).default(4096).about("Targets in a scene, and as many anticipator points."),
    props: integer(1, 16384).default(1024).about("In a scene."),
  }).allRequired(),
  ...voices,
  ...clips,
  ...server,
});

/** @param {import("./rows.js").Row} row @returns {unknown} */
function defaultOf({ facts }) {
  if (facts.default !== undefined || !facts.rows) return facts.default;
  const members = Object.entries(facts.rows).map(([key, row]) => [key, defaultOf(row)]);
  return members.some(([, value]) => value !== undefined) ? Object.fromEntries(members) : undefined;
}

/** The libraries in config/ are laid over these. */
export const DEFAULTS = defaultOf(CONFIG);
