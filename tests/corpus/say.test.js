// Performances of text make no motion that a body does not, whole or streamed, queued or cut off.
import assert from "node:assert/strict";
import { it } from "node:test";
import { lines, say, streamed } from "../support/say.js";
import { configFile, gestus, scratchFile } from "../support/server.js";
import { assertNoMotionFaults } from "./checkers.js";

const TALK = [
  "Hello! I'm Ada, and I think you will like this place. 😀",
  "No, I don't know where it went. Have you looked under the table? 🤔",
  "[angry]Stop! You must never touch that. It was **huge**, and now it is tiny.",
  "You need flour, butter and eggs. First, mix them together. On the other hand, why bother?",
  "Congratulations! Thank you, everyone. Goodbye! 🎉",
];

async function check(...args) {
  const out = scratchFile("frames.jsonl");
  const { status, stderr } = await gestus(["render", ...args, "--strict", "--out", out]);
  assert.equal(status, 0, stderr);
  await assertNoMotionFaults(out);
}

const file = (commands) => scratchFile("say.jsonl", lines(commands));

it("performs lines one after another", () => check(file(TALK.map((text, i) => say(text, { block: `b${i}` })))));

it("performs a streamed reply at its liveliest", () =>
  check(file(streamed(TALK.join(" "))), "--config", configFile({ say: { liveliness: 3 }, speech: { rate: 1.4 } })));

it("is cut off, paused and overruled in mid-gesture", () => {
  const own = '<bml><pointing id="p" target="1,2,1"/><head id="h" lexeme="NOD"/><gaze id="z" target="1,2,1"/></bml>';
  const inputs = TALK.flatMap((text, i) => {
    const line = i % 2 ? streamed(text, { block: `b${i}` }) : [say(text, { block: `b${i}` })];
    const upset = i < 3 ? scratchFile("own.xml", own) : file([{ type: "pause" }]);
    return [
      `${file(line)}@${3 * i}`,
      `${upset}@${3 * i + 0.4 + 0.2 * i}`,
      `${file([{ type: "interrupt" }])}@${3 * i + 2.5}`,
    ];
  });
  return check(...inputs);
});
