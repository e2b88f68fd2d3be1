// Comparing a replayed recording with what a client was sent.
import assert from "node:assert/strict";
import { parseMessages } from "./schemas.js";
import { gestus } from "./server.js";

export async function render(...args) {
  const result = await gestus(["render", ...args]);
  assert.equal(result.status, 0, result.stderr);
  return { ...result, messages: parseMessages(result.stdout) };
}

/** A live client may miss frames, but no other message. */
export function assertReplays(replayed, sent) {
  const isFrame = ({ type }) => type === "frame";
  const isFeedback = ({ type }) => !["frame", "hello", "target"].includes(type); // The last two depend on when it joined.
  assert.equal(replayed[0].epoch, sent[0].epoch);
  assert.deepEqual(replayed.filter(isFeedback), sent.filter(isFeedback));
  const frames = new Map(replayed.filter(isFrame).map((frame) => [`${frame.character} ${frame.time}`, frame]));
  assert.ok(sent.filter(isFrame).length > 10);
  for (const frame of sent.filter(isFrame)) assert.deepEqual(frames.get(`${frame.character} ${frame.time}`), frame);
  assert.deepEqual(replayed.findLast(isFrame), sent.findLast(isFrame));
}
