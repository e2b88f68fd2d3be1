// What the timeline makes of the server's messages, without a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { importSource } from "./support/source.js";

const { Schedule } = await importSource("web/src/timeline/schedule.ts");
const { tracksOf } = await importSource("web/src/timeline/layout.ts");
const { Line } = await importSource("js/src/lines.ts");

const character = "ann";
const behavior = (id, kind, start, end, more) => ({ id, kind, syncs: { start, ...more, end } });
const predict = (schedule, block, start, ...behaviors) =>
  schedule.predict({ character, block, start, end: null, behaviors }, start ?? 0);
const finish = (schedule, block, time, reason = "done") =>
  schedule.progress({ character, id: `${block}:end`, time, reason });
const line = (time, ...texts) =>
  new Line({
    character,
    id: "b:s",
    time,
    phonemes: [],
    words: texts.map((text, start) => ({ text, start, end: start + 1 })),
  });
const bars = (schedule) => tracksOf(schedule.blocks).flatMap(({ lanes }) => lanes.flat());
const drawn = (schedule) => bars(schedule).map(({ part, from, to }) => `${part.id} ${from}-${to}`);

test("behaviors go on their kind's track, in lanes where they overlap", () => {
  const schedule = new Schedule();
  const faces = [behavior("a", "emote", 0, 2), behavior("b", "faceLexeme", 1, 3), behavior("c", "emotion", 2, 4)];
  predict(schedule, "b", 10, ...faces, behavior("p", "pointing", 0, 2, { stroke: 1 }));
  const tracks = tracksOf(schedule.blocks).map(({ name, lanes }) => [
    name,
    lanes.map((lane) => lane.map(({ part }) => part.id)),
  ]);
  assert.deepEqual(tracks, [
    ["gesture", [["p"]]],
    ["face", [["a", "c"], ["b"]]],
  ]);
  assert.deepEqual(bars(schedule)[0].points, [{ name: "stroke", time: 11 }]);
});

test("what is not yet known stays open, until a prediction or the event settles it", () => {
  const schedule = new Schedule();
  predict(schedule, "b", null, behavior("g", "gesture", 0, null));
  assert.deepEqual(drawn(schedule), []);
  predict(schedule, "b", 5, behavior("g", "gesture", 0, null));
  assert.deepEqual(drawn(schedule), ["g 5-Infinity"]);
  schedule.progress({ character, id: "b:g:end", time: 8 });
  assert.deepEqual(drawn(schedule), ["g 5-8"]);
});

test("an interruption cuts bars, points and words, and drops what never began", () => {
  const schedule = new Schedule();
  predict(schedule, "b", 0, behavior("s", "speech", 0, 3, { m: 2 }), behavior("h", "head", 2, 3));
  schedule.hear(line(0, "one", "two", "three"));
  finish(schedule, "b", 1.5, "interrupted");
  assert.deepEqual(drawn(schedule), ["s 0-1.5"]);
  const [{ points, words }] = bars(schedule);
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
  const schedule = new Schedule();
  predict(schedule, "b", 0, behavior("one", "head", 0, 1));
  finish(schedule, "b", 1);
  predict(schedule, "b", 1.5, behavior("two", "head", 0, 1));
  assert.deepEqual(drawn(schedule), ["one 0-1", "two 1.5-2.5"]);
  finish(schedule, "b", 2.5);
  predict(schedule, "b", 9, behavior("three", "head", 0, 1));
  assert.deepEqual(drawn(schedule), ["three 9-10"]);
});

test("a streamed line that is joined midway grows with its parts", () => {
  const schedule = new Schedule();
  schedule.hear(line(4, "one"));
  schedule.hear(line(5, "two", "three"));
  assert.deepEqual(drawn(schedule), ["s 4-7"]);
  assert.equal(bars(schedule)[0].words.length, 3);
});

test("a flood of blocks or behaviors is held to the limits", () => {
  const schedule = new Schedule();
  predict(schedule, "big", 0, ...Array.from({ length: 1000 }, (_, index) => behavior(`h${index}`, "head", 0, 1)));
  assert.deepEqual(
    [bars(schedule).length, schedule.blocks[0].omitted, tracksOf(schedule.blocks)[0].lanes.length],
    [300, 700, 6],
  );
  for (let index = 0; index < 100; index++) predict(schedule, `b${index}`, index, behavior("h", "head", 0, null));
  assert.equal(schedule.blocks.length, 32);
});
