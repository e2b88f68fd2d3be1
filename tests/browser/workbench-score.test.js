// What the timeline makes of the server's messages, without a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { importSource } from "./support/source.js";

const { Score } = await importSource("page/timeline/score.ts");
const { tracksOf } = await importSource("page/timeline/layout.ts");
const { Line } = await importSource("client/lines.ts");

const character = "ann";
const behavior = (id, kind, start, end, more) => ({ id, kind, syncs: { start, ...more, end } });
const predict = (score, block, start, ...behaviors) =>
  score.predict({ character, block, start, end: null, behaviors }, start ?? 0);
const finish = (score, block, time, reason = "done") => score.progress({ character, id: `${block}:end`, time, reason });
const line = (time, ...texts) =>
  new Line({
    character,
    id: "b:s",
    time,
    phonemes: [],
    words: texts.map((text, start) => ({ text, start, end: start + 1 })),
  });
const bars = (score) => tracksOf(score.blocks).flatMap(({ lanes }) => lanes.flat());
const drawn = (score) => bars(score).map(({ part, from, to }) => `${part.id} ${from}-${to}`);

test("behaviors go on their kind's track, in lanes where they overlap", () => {
  const score = new Score();
  const faces = [behavior("a", "emote", 0, 2), behavior("b", "faceLexeme", 1, 3), behavior("c", "emotion", 2, 4)];
  predict(score, "b", 10, ...faces, behavior("p", "pointing", 0, 2, { stroke: 1 }));
  const tracks = tracksOf(score.blocks).map(({ name, lanes }) => [
    name,
    lanes.map((lane) => lane.map(({ part }) => part.id)),
  ]);
  assert.deepEqual(tracks, [
    ["gesture", [["p"]]],
    ["face", [["a", "c"], ["b"]]],
  ]);
  assert.deepEqual(bars(score)[0].points, [{ name: "stroke", time: 11 }]);
});

test("what is not yet known stays open, until a prediction or the event settles it", () => {
  const score = new Score();
  predict(score, "b", null, behavior("g", "gesture", 0, null));
  assert.deepEqual(drawn(score), []);
  predict(score, "b", 5, behavior("g", "gesture", 0, null));
  assert.deepEqual(drawn(score), ["g 5-Infinity"]);
  score.progress({ character, id: "b:g:end", time: 8 });
  assert.deepEqual(drawn(score), ["g 5-8"]);
});

test("an interruption cuts bars, points and words, and drops what never began", () => {
  const score = new Score();
  predict(score, "b", 0, behavior("s", "speech", 0, 3, { m: 2 }), behavior("h", "head", 2, 3));
  score.hear(line(0, "one", "two", "three"));
  finish(score, "b", 1.5, "interrupted");
  assert.deepEqual(drawn(score), ["s 0-1.5"]);
  const [{ points, words }] = bars(score);
  assert.deepEqual(
    [points, words.map(({ text, to }) => [text, to])],
    [
      [],
      [
        ["one", 1],
        ["two", 1.5],
      ],
    ],
  );
});

test("blocks that follow one another stay together, and one after a pause starts afresh", () => {
  const score = new Score();
  predict(score, "b", 0, behavior("one", "head", 0, 1));
  finish(score, "b", 1);
  predict(score, "b", 1.5, behavior("two", "head", 0, 1));
  assert.deepEqual(drawn(score), ["one 0-1", "two 1.5-2.5"]);
  finish(score, "b", 2.5);
  predict(score, "b", 9, behavior("three", "head", 0, 1));
  assert.deepEqual(drawn(score), ["three 9-10"]);
});

test("a streamed line that is joined midway grows with its parts", () => {
  const score = new Score();
  score.hear(line(4, "one"));
  score.hear(line(5, "two", "three"));
  assert.deepEqual(drawn(score), ["s 4-7"]);
  assert.equal(bars(score)[0].words.length, 3);
});

test("a flood of blocks or behaviors is held to the limits", () => {
  const score = new Score();
  predict(score, "big", 0, ...Array.from({ length: 1000 }, (_, index) => behavior(`h${index}`, "head", 0, 1)));
  assert.deepEqual(
    [bars(score).length, score.blocks[0].omitted, tracksOf(score.blocks)[0].lanes.length],
    [300, 700, 6],
  );
  for (let index = 0; index < 100; index++) predict(score, `b${index}`, index, behavior("h", "head", 0, null));
  assert.equal(score.blocks.length, 32);
});
