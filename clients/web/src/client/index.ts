// A client for the Gestus protocol. It needs no DOM and no 3D library; only SpeechPlayer needs a browser.
export { SpeechPlayer } from "./audio.js";
export { decodeFrames } from "./binary.js";
export { Client, type Answer, type ClientOptions, type Status } from "./client.js";
export { SceneClock } from "./clock.js";
export { FrameBuffer } from "./frames.js";
export { Line, Lines } from "./lines.js";
export type * from "./messages.js";
export { compose, type BasePose, type ComposeOptions } from "./overlay.js";
export { ShapeDriver } from "./shapes.js";
