import assert from "node:assert/strict";
import { test } from "node:test";
import { openBarePage } from "../support/js-client-browser.js";
import { importSource } from "./support/source.js";

const { LineCutter } = await importSource("js/src/follow.ts");

test(
  "a MediaStream moves the lips, reaches no client, and is played only on request",
  { timeout: 300_000 },
  async (t) => {
    let report;
    const results = new Promise((resolve) => (report = resolve));
    const page = await openBarePage(new URL("../support/js-client-follow.js", import.meta.url), report);
    t.after(() => page.close());
    assert.deepEqual(
      await results,
      [0, 1].map((toSpeakers) => ({ speeches: 0, toSpeakers, warnings: [], reason: "done" })),
    );
  },
);

const [RATE, CHUNK] = [500, 0.016];

/** `feed` hands over a chunk `age` seconds after it was captured, on a card that runs at `cardRate`. */
function cutterOn(cardRate) {
  const [sent, context] = [[], { currentTime: 0 }];
  const client = { time: () => context.currentTime / cardRate, send: (command) => sent.push(command) };
  const cutter = new LineCutter(client, context, "ann", 0.003);
  let end = 0;
  function feed(level, age = 0) {
    context.currentTime = (end += CHUNK) + age;
    cutter.take({ samples: new Float32Array(RATE * CHUNK).fill(level), rate: RATE, end });
  }
  return { sent, client, feed };
}

test("each stretch of sound is a line, and silence is not sent", () => {
  const { sent, feed } = cutterOn(1);
  for (const level of [0, 0.2, 0, 0.2, 0]) for (let chunk = 0; chunk < 100; chunk++) feed(level);
  const closings = sent.filter(({ more }) => !more);
  assert.deepEqual([closings.length, new Set(sent.map(({ block }) => block)).size], [2, 2]);
  assert.equal(sent.length, 2 * (100 + Math.floor(0.6 / CHUNK) + 1));
});

test("neither a fast sound card nor a stalled page leaves the lips behind, in half an hour with no pause", () => {
  const { sent, client, feed } = cutterOn(1.0005);
  // When the server would finish what it has: a late chunk starts as it arrives.
  let [busyUntil, worst] = [0, 0];
  for (let chunk = 0; chunk * CHUNK < 1800; chunk++) {
    feed(0.2, Math.max(0, 1060 - chunk) * CHUNK * (chunk > 1000));
    if (sent.pop()) busyUntil = Math.max(busyUntil, client.time()) + CHUNK;
    worst = Math.max(worst, busyUntil - CHUNK - client.time());
  }
  assert.ok(worst < 0.045 && busyUntil > 1799, `${worst} s behind at worst, and busy until ${busyUntil} s`);
});
