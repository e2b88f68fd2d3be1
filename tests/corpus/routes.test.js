// One recording, sent by each route, moves the body as `say` does.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { before, describe, it } from "node:test";
import { chunk, chunksOf, hurried, inputsOf, soundOf, wordsOf } from "../support/routes.js";
import { assertNear } from "../support/samples.js";
import { lines } from "../support/say.js";
import { configFile, gestus, scratchFile } from "../support/server.js";
import { runChecker } from "./checkers.js";
import { SHARED } from "./shared.js";

const TEXT = readFileSync(`${SHARED}/cases/text/monologue.jsonl`, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line).text)
  .join(" ");

async function render(args) {
  const out = scratchFile("frames.jsonl");
  const { status, stderr } = await gestus(["render", ...args, "--seed", "1", "--strict", "--out", out]);
  assert.equal(status, 0, stderr);
  const messages = readFileSync(out, "utf8")
    .split("\n")
    .filter((line) => line !== "" && !line.startsWith('{"type":"frame"'))
    .map((line) => JSON.parse(line));
  return { out, messages };
}

const whole = (command) => [scratchFile("line.jsonl", lines([{ block: "b", ...command }]))];
const outside = (report) => Number(report.match(/^(\d+) of 14 outside/m)[1]);

describe("one recording", { concurrency: 2 }, () => {
  const wav = scratchFile("line.wav");
  let sound, words, own;
  before(async () => {
    const { out, messages } = await render([...whole({ type: "say", text: TEXT }), "--wav", wav]);
    sound = soundOf(wav);
    words = wordsOf(messages);
    own = outside(await runChecker("human-check", out));
  });

  const starts = (early) => words.map(({ text, start }) => [start - early, chunk({ words: [{ text, start }] })]);
  const ROUTES = {
    "as a file with its text": () => [
      ...whole({ type: "say", text: TEXT, audio: basename(wav) }),
      ...["--config", configFile({ server: { speechFolder: dirname(wav) } })],
    ],
    "as one chunk with its text": () =>
      whole({ type: "audio", rate: sound.rate, pcm: sound.pcm.toString("base64"), text: TEXT }),
    "streamed ahead, after its text": () => inputsOf([[0, chunk({ text: TEXT })], ...hurried(chunksOf(sound, 0.1), 4)]),
    "streamed ahead, with timed words": () => inputsOf(hurried([...chunksOf(sound, 0.04), ...starts(0)], 4)),
    "streamed ahead, bare": () => inputsOf(hurried(chunksOf(sound, 0.02), 4)),
    "streamed as it plays, with its text": () => inputsOf(chunksOf(sound, 0.1, { text: TEXT })),
    "streamed as it plays, bare": () => inputsOf(chunksOf(sound, 0.1)),
    "streamed as it plays, bare and silent": () => inputsOf(chunksOf(sound, 0.1, { silent: true })),
  };

  for (const [name, inputs] of Object.entries(ROUTES))
    it(name, async (t) => {
      const { out, messages } = await render(inputs());
      const [motion, human] = [await runChecker("motion-check", out), await runChecker("human-check", out)];
      t.diagnostic(`${outside(human)} of 14 outside; say has ${own}`);
      if (!name.includes("bare")) {
        const zero = messages.find(({ id }) => id === "b:speech:start").time;
        const told = wordsOf(messages);
        assert.deepEqual(
          told.map(({ text }) => text),
          words.map(({ text }) => text),
        );
        const errors = told.map(({ start }, i) => Math.abs(start - zero - words[i].start)).sort((a, b) => a - b);
        const [median, most] = [0.5, 0.9].map((share) => errors[Math.floor(share * errors.length)]);
        t.diagnostic(`words are off by ${median.toFixed(3)} s at the median, and ${most.toFixed(3)} s at 90%`);
        assert.ok(most < (name.includes("as it plays") ? 0.3 : 0.06), `${most}`);
      }
      assert.match(motion, /^0 faults/);
      assert.ok(outside(human) <= own + 1, human);
    });
});

describe("the cases of sound", () => {
  const folder = `${SHARED}/cases/sound`;
  const config = configFile({ server: { speechFolder: `${folder}/timings` } });
  const lineOf = async (args) => (await render(args)).messages.filter(({ type }) => type === "speech");

  for (const name of readdirSync(`${folder}/timings`).filter((file) => file.endsWith(".json")))
    it(`takes ${name} as it comes`, async () => {
      const hi = { type: "say", text: "Hi there.", audio: "hi.wav", timings: name };
      const [{ words, phonemes }] = await lineOf([...whole(hi), "--config", config]);
      if (name === "azure-js.json")
        return assert.deepEqual(
          phonemes.slice(0, 2).map(({ start }) => start),
          [0.225, 0.3],
        );
      assertNear(words[0].start, 0.22, 0.006);
      // Polly gives no ends, so its word stops with the sound.
      assertNear(words[0].end, name === "polly.json" ? 0.33 : 0.48, 0.02);
      assertNear(words[1].start, 1.49, 0.001);
    });

  it("drives the lips by timings that come before their sound", async () => {
    const [{ phonemes }] = await lineOf([`${folder}/timings-apart.jsonl`]);
    assert.deepEqual(
      phonemes.map(({ start }) => start),
      [0, 0.1, 0.2],
    );
  });

  it("plays chunks that split samples", async () =>
    assert.ok((await lineOf([`${folder}/odd-chunks.jsonl`])).length > 0));
});

describe("a real speaker's recording, streamed ahead of its playing", () => {
  const folder = `${SHARED}/corpus/speech`;
  for (const name of ["bdl_pauses", "slt_pauses"])
    it(`gives ${name} the words that the whole file gets`, async (t) => {
      const text = readFileSync(`${folder}/${name}.txt`, "utf8").trim();
      const wav = scratchFile("line.wav");
      const config = configFile({ server: { speechFolder: folder } });
      const file = await render([
        ...whole({ type: "say", text, audio: `${name}.flac` }),
        "--config",
        config,
        "--wav",
        wav,
      ]);
      const { messages } = await render(inputsOf(hurried(chunksOf(soundOf(wav), 0.1, { text }), 4)));
      const zero = messages.find(({ id }) => id === "b:speech:start").time;
      const [wanted, told] = [wordsOf(file.messages), wordsOf(messages)];
      const errors = wanted.map(({ start }, i) => Math.abs(told[i].start - zero - start));
      t.diagnostic(errors.map((error) => error.toFixed(2)).join(" "));
      assert.ok(errors.filter((error) => error < 0.1).length >= 0.85 * errors.length);
    });
});
