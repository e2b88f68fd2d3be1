// The real Piper voice, for the few tests that hear it. It is downloaded into the user's cache once.
import assert from "node:assert/strict";
import { gestus } from "./server.js";

export const PIPER_VOICE = "en_US-ljspeech-medium";

/** A config for a machine so busy that the model takes long to load. */
export const PATIENT = { server: { voiceTimeout: 300 } };

/** The folder that holds it. */
export async function fetchPiperVoice() {
  const { status, stderr } = await gestus(["voices", "get"], { env: { GESTUS_VOICES: undefined } });
  assert.equal(status, 0, stderr);
  return / is in (.*)\n$/.exec(stderr)[1];
}
