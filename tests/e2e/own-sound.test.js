// A client's own sound, whose text and timings come before, with or after it.
import assert from "node:assert/strict";
import { basename, dirname } from "node:path";
import { before, describe, it } from "node:test";
import { Vector3 } from "three";
import { positions } from "../support/motion.js";
import { CLOSE, chunk, chunksOf, hurried, inputsOf, soundOf, wordsOf } from "../support/routes.js";
import { assertNear } from "../support/samples.js";
import { render, say } from "../support/say.js";
import { scratchFile } from "../support/server.js";

const TEXT = "Welcome to the museum, my friends. Over there hangs a portrait of the queen. It was painted in Paris.";
const PAINTING = [2, 1.7, 1.5];

describe("a client's own sound", { concurrency: 2 }, () => {
  const wav = scratchFile("line.wav");
  const config = { server: { speechFolder: dirname(wav) }, targets: { painting: PAINTING } };
  let sound, words, phonemes;
  before(async () => {
    const { messages, all } = await render(say(TEXT, { perform: false }), { args: ["--wav", wav] });
    const [line] = all("speech");
    sound = soundOf(wav);
    words = wordsOf(messages);
    phonemes = line.phonemes.map(({ name, start, end }) => ({ name, start: line.time + start, end: line.time + end }));
  });

  /** `timed` are the chunks of a stream, or else `whole` is the line. */
  async function play({ timed, whole, args = [], ...options }) {
    const take = await render(whole ?? { type: "create" }, {
      config,
      args: [...(timed ? inputsOf(timed) : []), ...args],
      ...options,
    });
    const zero = take.all("progress").find(({ id }) => id === "b:speech:start").time;
    const frame = (time) => take.frames.find((each) => each.time >= zero + time);
    return { ...take, zero, frame, place: (time) => positions(take.all("character")[0].joints, frame(time)) };
  }

  const word = (text) => words.find((each) => each.text === text);
  const ahead = (seconds = 0.04, members = {}) => hurried(chunksOf(sound, seconds, members), 5);
  const file = (members) => ({ type: "say", block: "b", audio: basename(wav), ...members });
  const tokens = (text) => text.match(/.{1,3}/g).map((piece) => [0, chunk({ text: piece })]);
  const handsAreUp = (at) => at.leftHand.y > at.hips.y + 0.03 || at.rightHand.y > at.hips.y + 0.03;

  function assertWords(take, tolerance) {
    const told = wordsOf(take.messages);
    assert.deepEqual(
      told.map(({ text }) => text),
      words.map(({ text }) => text),
    );
    for (const [i, { start }] of told.entries()) assertNear(start - take.zero, words[i].start, tolerance);
  }

  const ORDERS = {
    "a file with its text": () => ({ whole: file({ text: TEXT }) }),
    "a file with only timings": () => ({ whole: file({ timings: { words } }) }),
    "text in tokens before the sound": () => ({ timed: [...tokens(TEXT), ...ahead()] }),
    "all the text with the first chunk": () => ({ timed: ahead(0.5, { text: TEXT }) }),
    "text before one long chunk": () => ({ timed: [[0, chunk({ text: TEXT })], ...chunksOf(sound, 60)] }),
    "text after the sound has been heard": () => ({ timed: [...ahead(), [8, chunk({ text: TEXT })]] }),
    "words with no ends, and no text": () => ({
      timed: [...words.map(({ text, start }) => [0, chunk({ words: [{ text, start }] })]), ...ahead()],
    }),
    "timings after the sound, and the text after those": () => ({
      timed: [...chunksOf(sound, 0.5).map(([, each]) => [0, each]), [0, chunk({ words })], [0, chunk({ text: TEXT })]],
    }),
    "characters that count from their chunks, and are cut within words": () => {
      const letters = words.flatMap(({ text, start, end }) =>
        [...text, " "].map((letter, i) => ({ letter, start: start + ((end - start) * i) / text.length })),
      );
      const timed = chunksOf(sound, 0.5).map(([time, each]) => {
        const within = letters.filter(({ start }) => start >= time && start < time + 0.5);
        const alignment = {
          chars: within.map(({ letter }) => letter),
          charStartTimesMs: within.map(({ start }) => 1000 * (start - time)),
          charDurationsMs: within.map(() => 40),
        };
        return [time / 5, { ...each, timings: { alignment, normalizedAlignment: null, isFinal: null } }];
      });
      return { timed };
    },
  };

  for (const [name, inputs] of Object.entries(ORDERS))
    it(`is performed, and has its words, from ${name}`, async () => {
      const take = await play(inputs());
      assertWords(take, 0.12);
      assert.ok(handsAreUp(take.place(word("portrait").start)));
    });

  it("is performed with no text in chunks of any size, and not with perform false", async () => {
    for (const timed of [ahead(0.02), chunksOf(sound, 0.1), chunksOf(sound, 0.1, { silent: true })])
      assert.ok(handsAreUp((await play({ timed })).place(word("portrait").start)));
    for (const inputs of [{ timed: ahead(0.1, { perform: false }) }, { whole: file({ text: TEXT, perform: false }) }]) {
      const take = await play(inputs);
      assert.ok(!handsAreUp(take.place(word("portrait").start)));
      assert.ok(take.frames.some(({ weights }) => weights.jawOpen > 0.2));
    }
  });

  it("closes the lips by phonemes that came before their sound", async () => {
    const take = await play({
      timed: [[0, chunk({ phonemes })], ...chunksOf(sound, 0.1)],
      args: ["--face", "arkit+visemes"],
    });
    const closures = phonemes.filter(({ name }) => ["P", "B", "M"].includes(name));
    assert.ok(closures.length > 5);
    for (const { start, end } of closures) {
      const within = take.frames.filter(({ time }) => time - take.zero > start - 0.04 && time - take.zero < end);
      assert.ok(
        within.some(({ weights }) => weights.viseme_PP > 0.7),
        `at ${start}`,
      );
    }
  });

  it("joins a sample that two chunks split", async () => {
    const heard = async (size) => {
      const out = scratchFile("heard.wav");
      const pieces = Array.from({ length: Math.ceil(sound.pcm.length / size) }, (_, i) =>
        sound.pcm.subarray(i * size, (i + 1) * size),
      );
      const chunks = [pieces[0].subarray(0, 1), pieces[0].subarray(1), ...pieces.slice(1)];
      await render([...chunks.map((pcm) => chunk({ rate: sound.rate, pcm: pcm.toString("base64") })), CLOSE], {
        args: ["--wav", out],
      });
      return soundOf(out).pcm;
    };
    const [even, odd] = [await heard(4000), await heard(4001)];
    assert.ok(even.length > sound.pcm.length && even.equals(odd));
  });

  const ROUTES = {
    "a file": (text) => ({ whole: file({ text }) }),
    "one chunk": (text) => ({ whole: { ...chunksOf(sound, 60)[0][1], text, more: false } }),
    "a stream": (text) => ({ timed: [...tokens(text), ...ahead()] }),
    "a silent stream with timed words": (text) => ({
      timed: [[0, chunk({ text, silent: true })], [0, chunk({ words })], ...chunksOf(sound, 0.1)],
    }),
  };

  for (const [name, inputs] of Object.entries(ROUTES)) {
    it(`follows the tags of ${name}`, async () => {
      const tagged = TEXT.replace("portrait", "[point:painting]portrait").replace(
        "It was",
        "[happy][event:e]It [mark:m]was",
      );
      const take = await play(inputs(tagged));
      const at = take.place(word("portrait").start + 0.1);
      const finger = at.leftIndexDistal.clone().sub(at.leftIndexProximal);
      assert.ok(finger.angleTo(new Vector3(...PAINTING).sub(at.leftIndexProximal)) < (5 * Math.PI) / 180);
      assertNear(take.all("event")[0].time - take.zero, word("It").start, 0.12);
      assertNear(take.all("progress").find(({ id }) => id === "b:speech:m").time - take.zero, word("was").start, 0.12);
      const smile = (text) => take.frame(word(text).start).weights.mouthSmileLeft ?? 0;
      assert.ok(smile("Paris") > smile("queen") + 0.1);
    });

    it(`reports the words that were heard of ${name}`, async () => {
      const { zero } = await play(inputs(TEXT));
      const played = (word("portrait").start + word("portrait").end) / 2;
      const take = await play({ ...inputs(TEXT), later: { [(zero + played).toFixed(3)]: { type: "interrupt" } } });
      const [stop] = take.all("speechStop");
      assert.deepEqual([stop.spoken, stop.lastWord], [TEXT.slice(0, TEXT.indexOf(" portrait")), "a"]);
      assertNear(stop.played, played, 0.02);
    });
  }

  it("leaves a gap out of what was played, and keeps its words and tags with their sound", async () => {
    const stalled = chunksOf(sound, 0.1).map(([time, each]) => [time < word("Over").start - 0.15 ? 0 : 6, each]);
    const timed = [[0, chunk({ text: TEXT.replace("there", "[event:e]there") })], ...stalled];
    const take = await play({ timed, later: { 8: { type: "interrupt" } } });
    const gap = wordsOf(take.messages).find(({ text }) => text === "there").start - take.zero - word("there").start;
    assert.ok(gap > 3);
    assertNear(take.all("event")[0].time - take.zero - gap, word("there").start, 0.25);
    assertNear(take.all("speechStop")[0].played, 8 - take.zero - gap, 0.25);
  });

  it("puts a pause into a whole recording", async () => {
    const take = await play({ whole: file({ text: TEXT.replace("of the", "[pause:1]of the") }) });
    const told = wordsOf(take.messages);
    const index = told.findIndex(({ text }) => text === "of");
    assertNear(told[index].start - told[index - 1].end, 1, 0.02);
  });

  it("warns of timings that are of another text or go back, and aligns the words", async () => {
    const foreign = words.map((each) => ({ ...each, text: "zzz" }));
    for (const [timings, warning] of [
      [foreign, /another text/],
      [[words[1], words[0]], /go back in time/],
    ]) {
      const timed = [[0, chunk({ text: TEXT })], [0, chunk({ words: timings })], ...chunksOf(sound, 60)];
      const take = await play({ timed, strict: false });
      assert.match(take.all("warning")[0].message, warning);
      assertWords(take, 0.12);
    }
  });
});
