// A client for the Gestus protocol. It needs no DOM and no 3D library; only SpeechPlayer and followStream need a browser.
export { SpeechPlayer } from "./audio.js";
export { decodeFrames } from "./binary.js";
export { Client, connect } from "./client.js";
export type { Answer, AudioOptions, ClientEvents, ClientOptions, PlayOptions, SayOptions, Status } from "./client.js";
export { SceneClock } from "./clock.js";
export { followStream, type Follower, type FollowOptions } from "./follow.js";
export { FrameBuffer } from "./frames.js";
export { Line, Lines } from "./lines.js";
export type * from "./messages.js";
export { compose, type BasePose, type ComposeOptions } from "./overlay.js";
export { Refusal, type Feedback, type InterruptOptions, type Outcome, type Playback } from "./playback.js";
export { placeProp, type Holder } from "./props.js";
export { ShapeDriver } from "./shapes.js";
export type { Samples, SoundChunk, SoundPiece } from "./streaming.js";
export { xml, escapeXml } from "./xml.js";
