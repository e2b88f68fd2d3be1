import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { matches } from "../support/client.js";
import { GREETING, LONG_LINE, NOD, assertNear, block, peak, readWav, speech, wait } from "../support/samples.js";
import { parseMessages } from "../support/schemas.js";
import { gestus, scratchFile } from "../support/server.js";

const file = (content) => scratchFile("input", typeof content === "string" ? content : JSON.stringify(content));

async function render(args, options) {
  const result = await gestus(["render", ...args], options);
  const messages = parseMessages(result.stdout);
  const all = (wanted) => messages.filter((message) => matches(message, wanted));
  return { ...result, messages, all, frames: all({ type: "frame" }) };
}

async function renderSound(args) {
  const path = scratchFile("out.wav");
  const result = await render([...args, "--wav", path, "--fps", "1"]);
  return { ...result, wav: readWav(readFileSync(path)) };
}

describe("render", { concurrency: 2, timeout: 300_000 }, () => {
  const greeting = file(block("b", GREETING));

  it("writes a frame a tick until one second after the last block", async () => {
    const { status, stderr, messages, frames, all } = await render([greeting, "--strict"]);
    assert.deepEqual([status, stderr, messages[0].type], [0, "", "hello"]);
    assert.ok(messages.findIndex(({ type }) => type === "character") < messages.indexOf(frames[0]));
    frames.forEach(({ time }, tick) => assertNear(time, tick / 60, 1e-6));
    assertNear(frames.at(-1).time, all({ id: "b:end" })[0].time + 1, 1 / 60);
  });

  it("gives the same bytes for the same seed, in a file or on stdout", async () => {
    const out = scratchFile("take.jsonl");
    const seeded = async (...args) => (await gestus(["render", greeting, "--seed", ...args])).stdout;
    const [first, other] = await Promise.all([seeded("5"), seeded("6"), seeded("5", "--out", out)]);
    assert.ok(first === readFileSync(out, "utf8"));
    assert.ok(first !== other);
  });

  it("resamples to other rates, and ends at --seconds", async () => {
    const nod = file(block("b", NOD));
    const at = async (fps) => (await render([nod, "--fps", `${fps}`, "--seconds", "1"])).frames;
    const [film, usual, fast] = await Promise.all([24, 60, 240].map(at));
    assert.deepEqual([film.length, usual.length, fast.length], [25, 61, 241]);
    assert.deepEqual([film[2], fast[20]], [usual[5], usual[5]]);
    const pitch = ({ rotations }) => rotations.head[0];
    assertNear(pitch(fast[61]), 0.75 * pitch(usual[15]) + 0.25 * pitch(usual[16]), 3e-5);
    assert.notEqual(pitch(usual[15]), pitch(usual[16]));
  });

  it("holds a character still with --still, and needs no input if it has a length", async () => {
    const poses = async (...args) =>
      new Set(
        (await render(["--seconds", "3", ...args])).frames.slice(60).map(({ rotations }) => JSON.stringify(rotations)),
      ).size;
    assert.equal(await poses("--still"), 1);
    assert.ok((await poses()) > 100);
  });

  it("uses the shapes of --face", async () => {
    const { frames, all } = await render([greeting, "--face", "arkit+visemes"]);
    assert.equal(all({ type: "character" })[0].shapes.length, 67);
    assert.ok(frames.some(({ weights }) => Object.keys(weights).some((shape) => shape.startsWith("viseme_"))));
  });

  it("takes each input at its time, in order, with the character there from the start", async () => {
    const late = scratchFile("a@b.xml", block("late", wait(9), 'characterId="ann"'));
    const stop = JSON.stringify({ type: "interrupt", character: "ann" }, null, 2);
    const { frames, all } = await render(
      ["-@2", `${late}@1.5`, `${file(block("after", wait(1), 'characterId="ann"'))}@2`],
      { input: stop },
    );
    assertNear(all({ id: "late:start" })[0].time, 1.5, 0.02);
    assert.deepEqual([all({ id: "late:end" })[0].reason, all({ id: "after:end" })[0].reason], ["interrupted", "done"]);
    assert.deepEqual([frames[0].time, [...new Set(frames.map(({ character }) => character))]], [0, ["ann"]]);
  });

  it("gives an endless block 60 s", async () => {
    const { frames } = await render([file(block("b", NOD)), `${file({ type: "pause" })}@0.1`, "--fps", "1"]);
    assert.equal(frames.at(-1).time, 60);
  });

  it("reports a refused input, plays the others and exits 1", async () => {
    const commands = scratchFile("c.jsonl", '{"type":"ping"}\n{"type":\n{"type":"ping"}');
    const { status, stderr, all } = await render([commands, greeting, "--fps", "1"]);
    assert.match(stderr, /^\S+c.jsonl:2: .*\n$/);
    assert.deepEqual([status, ...["warning", "pong", "speech"].map((type) => all({ type }).length)], [1, 1, 2, 1]);
  });

  it("exits 1 on a warning only with --strict", async () => {
    const doubtful = file(block("b", `${NOD}<gaze id="z" target="nothing"/>`));
    assert.deepEqual([(await render([doubtful])).status, (await render([doubtful, "--strict"])).status], [0, 1]);
  });

  it("says so if it cannot write", async () => {
    for (const flag of ["--out", "--wav"]) {
      const { status, stderr } = await render([greeting, "--fps", "1", flag, `${greeting}/take.jsonl`]);
      assert.equal(status, 1);
      assert.match(stderr, /cannot write .*take.jsonl/);
    }
  });
});

describe("render --wav", { concurrency: 2, timeout: 300_000 }, () => {
  const line = file(block("b", speech(LONG_LINE)));

  it("has each word where the speech message says, and lasts as long as the frames", async () => {
    const { wav, all } = await renderSound([`${line}@1`]);
    const [{ time, words }] = all({ type: "speech" });
    assert.equal(peak(wav.between(0, time)), 0);
    for (const word of words) assert.ok(peak(wav.between(time + word.start, time + word.end)) > 500, word.text);
    assertNear(wav.seconds, all({ id: "b:end" })[0].time + 1, 0.02);
  });

  it("falls silent at an interrupt", async () => {
    const { wav, all } = await renderSound([line, `${file({ type: "interrupt" })}@1`]);
    const [{ time }] = all({ type: "speechStop" });
    assert.ok(peak(wav.between(time - 0.3, time)) > 500);
    assert.equal(peak(wav.between(time, wav.seconds)), 0);
  });

  it("is silent in a pause, and goes on from the same sample", async () => {
    const pause = [`${file({ type: "pause" })}@1`, `${file({ type: "resume" })}@3`];
    const [whole, { wav, all }] = await Promise.all([renderSound([line]), renderSound([line, ...pause])]);
    const [first, resumed] = all({ type: "speech" });
    const soundFrom = (sound, zero) =>
      sound.samples.slice(Math.round(zero * sound.rate) + 2 * sound.rate).slice(0, 8000);
    assert.equal(peak(wav.between(all({ type: "speechStop" })[0].time, resumed.time + resumed.from)), 0);
    assert.deepEqual(soundFrom(wav, resumed.time), soundFrom(whole.wav, first.time));
  });
});
