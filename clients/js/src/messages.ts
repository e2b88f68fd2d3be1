// What the server sends and takes; docs/protocol.md has the meanings. Times are seconds on the scene's clock.

export type Vec3 = [x: number, y: number, z: number];
export type Quat = [x: number, y: number, z: number, w: number];

export interface Joint {
  name: string;
  parent: number;
  offset: Vec3;
}

export interface Hello {
  type: "hello";
  protocol: number;
  scene: string;
  fps: number;
  time: number;
  epoch: string;
}

/** How the built-in figure looks. Colours are "#rrggbb". */
export interface FigureSettings {
  /** Its place in the cast, by which a renderer varies all that is left open. */
  variant?: number;
  body?: "woman" | "man";
  hairstyle?: "bun" | "ponytail" | "bob" | "short" | "cropped" | "bald";
  beard?: "none" | "stubble" | "full";
  clothes?: "blouse" | "shirt" | "tie" | "sweater";
  skin?: string;
  hair?: string;
  eyes?: string;
  top?: string;
  trousers?: string;
}

export interface Character {
  type: "character";
  character: string;
  joints: Joint[];
  shapes: string[];
  figure?: FigureSettings;
}

export interface Removed {
  type: "removed";
  character: string;
}

export interface JointOverlay {
  weight: number;
  /** Present if the weight is above 0. */
  rotation?: Quat;
  additive?: Quat;
}

/** What `compose` lays over a renderer's own animation. */
export interface Overlay {
  root: Vec3;
  joints: Record<string, JointOverlay | undefined>;
  look: { head: number; eyes: number; chest: Quat; focus: Vec3; idle: boolean };
}

export interface Frame {
  type: "frame";
  character: string;
  time: number;
  root: Vec3;
  rotations: Record<string, Quat>;
  /** A shape that is absent is not driven. */
  weights: Record<string, number>;
  overlay?: Overlay;
}

export interface Prediction {
  type: "prediction";
  character: string;
  block: string;
  start: number | null;
  end: number | null;
  /** `syncs` count from the block's start. */
  behaviors: {
    id: string;
    kind: string;
    line?: number;
    realised?: "exactly" | "approximately" | "silently";
    syncs: Record<string, number | null>;
  }[];
}

export interface Progress {
  type: "progress";
  character: string;
  id: string;
  time: number;
  /** Only on a block's end. */
  reason?: "done" | "interrupted" | "replaced" | "failed";
}

export interface Warning {
  type: "warning";
  character?: string;
  id?: string;
  code: string;
  message: string;
  line?: number;
  column?: number;
}

export interface Word {
  text: string;
  start: number;
  end: number;
}

export interface Speech {
  type: "speech";
  character: string;
  id: string;
  /** Where the first sample falls, even if it is skipped. Words and phonemes count from here. */
  time: number;
  /** Of a line that is streamed or long, counted from 0. */
  part?: number;
  /** Seconds to skip, when a line resumes. */
  from?: number;
  volume?: number;
  /** As the author wrote it, as are the words. */
  text: string;
  /** What was spoken, with numbers, signs and abbreviations in words. */
  reading: string;
  audio?: string;
  words: Word[];
  phonemes: { name: string; start: number; end: number }[];
}

/** Words of a line of sound that came after their part was announced, or of a silent line. */
export interface SpeechWords {
  type: "speechWords";
  character: string;
  id: string;
  /** The words count from here. */
  time: number;
  text: string;
  words: Word[];
}

export interface SpeechStop {
  type: "speechStop";
  character: string;
  id: string;
  time: number;
  spoken: string;
  lastWord?: string;
  /** The seconds of the line's sound that were heard. */
  played: number;
}

export interface SpeechVolume {
  type: "speechVolume";
  character: string;
  id: string;
  time: number;
  volume: number;
  seconds: number;
}

export interface BlockEvent {
  type: "event";
  character: string;
  id: string;
  time: number;
  message: string;
  /** Only if it is timed by `stroke`, and not by `start`. */
  sync?: "stroke";
}

/** The BML that a `say` made, if it was asked for. */
export interface Performed {
  type: "performance";
  character: string;
  block?: string;
  xml: string;
}

export interface Target {
  type: "target";
  name: string;
  position: Vec3;
  /** By a restored scene that lacks it. */
  removed?: true;
}

export interface Prop {
  type: "prop";
  name: string;
  time: number;
  /** While it is held, this and the rotation are local to the holder's joint. */
  position: Vec3;
  rotation: Quat;
  holder: { character: string; joint: string } | null;
  shape: "box" | "cylinder" | "sphere" | "chair" | "table";
  size: Vec3;
  /** The boxes of which furniture is made. */
  parts?: { position: Vec3; size: Vec3 }[];
  model?: string;
  color?: string;
  removed?: undefined;
}

export interface PropRemoved {
  type: "prop";
  name: string;
  time: number;
  removed: true;
}

export interface Pong {
  type: "pong";
  t: number;
  time: number;
}

export type Message =
  | Hello
  | Character
  | Removed
  | Frame
  | Prediction
  | Progress
  | Warning
  | Speech
  | SpeechWords
  | SpeechStop
  | SpeechVolume
  | BlockEvent
  | Performed
  | Target
  | Prop
  | PropRemoved
  | Pong;

/** What a chunk of audio says; docs/voices.md has the forms of timings. */
export type Transcript = { text?: string; timings?: object; origin?: "chunk" | "line"; alignment?: object } & {
  [Key in "characters" | "words" | "phonemes" | "visemes"]?: object[];
};

/** What `say` and `audio` share. A streamed line takes them from its first chunk. */
export interface LineOptions {
  /** Its id, for other blocks to refer to. */
  block?: string;
  /** Whom its gestures address. */
  target?: string;
  /** The block of any character that it waits for. */
  after?: string;
  /** False gives the lips alone. */
  perform?: boolean;
}

export interface Recording {
  /** A sound file of the server's, or what `upload` gave. */
  audio?: string;
  /** As the voice service sent them, or the name of their file. */
  timings?: object | string;
}

/** Where and how a character stands or sits at first; docs/scenes.md has the meanings. */
export interface Start {
  position?: Vec3;
  yaw?: number;
  stance?: string;
  seat?: string;
  poses?: Record<string, string>;
}

export type Command = { character?: string } & (
  | { type: "create"; start?: Start }
  | { type: "remove" | "pause" | "resume" | "freeze" | "thaw" | "close" }
  | { type: "bml"; xml: string }
  | ({ type: "say"; text?: string; more?: boolean; bml?: boolean; play?: boolean } & LineOptions & Recording)
  | ({ type: "audio"; pcm?: string; rate?: number; more?: boolean; silent?: boolean } & LineOptions & Transcript)
  | { type: "interrupt"; block?: string; at?: "now" | "word" }
  | { type: "activate"; block: string }
  | { type: "anticipator"; name: string; sync: string; time?: number | null; in?: number }
  | { type: "target"; name: string; position: Vec3 }
  | ({ type: "prop"; name: string; yaw?: number; remove?: boolean } & Partial<
      Pick<Prop, "shape" | "size" | "position" | "model" | "color">
    >)
  | { type: "place"; position?: Vec3; yaw?: number }
  | { type: "state"; state: "idle" | "listening" | "awaiting" }
  | { type: "base"; root?: Vec3; rotations?: Record<string, Quat>; clear?: boolean }
  | { type: "scene"; version: number; characters?: object[]; targets?: object; props?: object }
  | { type: "set"; config: object }
  | { type: "ping"; t: number }
);
