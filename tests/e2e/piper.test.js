// Piper, with the real model. Loading it takes seconds, so lines share a run.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { request } from "../support/http.js";
import { PATIENT, PIPER_VOICE, fetchPiperVoice } from "../support/piper.js";
import { assertNear, block, peak, readWav, speech } from "../support/samples.js";
import { parseMessages } from "../support/schemas.js";
import { configFile, gestus, scratchFile, startServer } from "../support/server.js";

const MODEL = join(await fetchPiperVoice(), `${PIPER_VOICE}.onnx`);
const SETTINGS = JSON.parse(readFileSync(`${MODEL}.json`, "utf8"));

/** A folder of the user's own. Each voice is the real model, with these changes to its settings, or else these bytes. */
function folderOf(voices) {
  const folder = scratchFile("my voices");
  mkdirSync(folder);
  for (const [name, { bytes, ...changes }] of Object.entries(voices)) {
    if (bytes) writeFileSync(join(folder, `${name}.onnx`), bytes);
    else symlinkSync(MODEL, join(folder, `${name}.onnx`));
    writeFileSync(join(folder, `${name}.onnx.json`), JSON.stringify({ ...SETTINGS, ...changes }));
  }
  return folder;
}

/** Speaks each in turn, and gives for each its words, phonemes and sound, with times from its start. */
async function render(folder, lines) {
  const wav = scratchFile("all.wav");
  const inputs = Object.entries(lines).map(([id, line]) =>
    scratchFile("in.xml", block(id, line, 'composition="APPEND"')),
  );
  const { status, stdout, stderr } = await gestus(
    ["render", ...inputs, "--fps", "1", "--wav", wav, "--config", configFile(PATIENT)],
    {
      env: { GESTUS_VOICES: folder },
    },
  );
  assert.equal(status, 0, stderr);
  const [messages, sound] = [parseMessages(stdout), readWav(readFileSync(wav))];
  const timeOf = (id) => messages.find((message) => message.type === "progress" && message.id === id).time;
  const heard = (id) => {
    const start = timeOf(`${id}:s:start`);
    const parts = messages.filter((message) => message.type === "speech" && message.id === `${id}:s`);
    const timed = (key) =>
      parts.flatMap(({ time, [key]: items }) =>
        items.map((item) => ({ ...item, start: item.start + time - start, end: item.end + time - start })),
      );
    return {
      words: timed("words"),
      phonemes: timed("phonemes"),
      names: timed("phonemes")
        .map(({ name }) => name)
        .join(" "),
      seconds: timeOf(`${id}:s:end`) - start,
      timeOf: (sync) => timeOf(`${id}:s:${sync}`) - start,
      during: (item) => sound.between(start + item.start, start + item.end),
      warnings: messages.filter((m) => m.type === "warning" && m.id.split(":")[0] === id).map((m) => m.message),
    };
  };
  return { ...Object.fromEntries(Object.keys(lines).map((id) => [id, heard(id)])), sound, stderr };
}

const power = (samples) => samples.reduce((sum, sample) => sum + sample ** 2, 0) / samples.length;
const hiss = (samples) => power(samples.slice(1).map((sample, i) => sample - samples[i])) / power(samples);
const lengthOf = ({ start, end }) => end - start;

/** The lag, from 100 to 400 Hz, at which the sound is most like itself. */
function pitchOf(samples, rate) {
  const likeness = (lag) => samples.slice(lag).reduce((sum, sample, i) => sum + sample * samples[i], 0);
  const lags = Array.from({ length: Math.round(rate / 100 - rate / 400) }, (_, i) => Math.round(rate / 400) + i);
  return rate / lags.reduce((best, lag) => (likeness(lag) > likeness(best) ? lag : best));
}

const OWN = folderOf({ [PIPER_VOICE]: {} });
const TEXT = "We saw my mother in the room.";
const covering = (prosody) => speech(TEXT.replace("my mother", `<prosody ${prosody}>my mother</prosody>`));

describe("Piper", { timeout: 600_000 }, async () => {
  const said = await render(OWN, {
    plain: speech(TEXT),
    marked: speech('Stop for a <sync id="m"/>moment, my sister said. Is Bob busy?'),
    slow: covering('rate="50%"'),
    soft: covering('volume="-6dB"'),
    high: covering('pitch="130%"'),
    fast: speech(`<prosody rate="200%">${TEXT}</prosody>`),
    broken: speech('Yes<break time="1s"/> no<break time="0.5s"/>'),
    odd: speech("“Well,” — (she) said… e.g. B.B.C; [[a]] ??? x|y, ñandú: -$5!"),
    wordless: speech("..."),
    flite: speech("Hello", 'voice="slt"'),
    missing: speech(TEXT, 'voice="en_US-nobody-medium"'),
    again: speech(TEXT, `voice="${PIPER_VOICE}"`),
  });

  it("is the default, and gives each written word its own phonemes", () => {
    const { words, phonemes, warnings, timeOf } = said.marked;
    const within = ({ start, end }) => phonemes.filter((p) => p.start >= start - 0.002 && p.end <= end + 0.002);
    assert.deepEqual(warnings, []);
    assert.deepEqual(
      words.map(
        (word) =>
          `${word.text}: ${within(word)
            .map(({ name }) => name)
            .join(" ")}`,
      ),
      ["Stop: S T AO P", "for: F AH R", "a: AH", "moment: M OW M AH N T", "my: M AY", "sister: S IH S T AH"].concat([
        "said: S EH D",
        "Is: IH Z",
        "Bob: B AO B",
        "busy: B IH Z IY",
      ]),
    );
    assertNear(timeOf("m"), words[3].start, 0.02);
  });

  it("times its phonemes where they are heard", () => {
    const { phonemes, during, words } = said.marked;
    const named = (...names) => phonemes.filter(({ name }) => names.includes(name));
    const middle = ({ start, end }) => during({ start: (3 * start + end) / 4, end: (start + 3 * end) / 4 });
    for (const s of named("S")) assert.ok(hiss(middle(s)) > 1, `S at ${s.start}`);
    for (const vowel of named("AO", "OW", "AY")) assert.ok(hiss(middle(vowel)) < 0.3, `vowel at ${vowel.start}`);
    assert.ok(power(middle(named("P")[0])) < power(middle(named("AO")[0])) / 20);
    assert.ok(peak(during({ start: words[6].end + 0.1, end: words[7].start - 0.1 })) < 50);
  });

  it("follows rate, volume and pitch on just the words that they cover", () => {
    const { plain, slow, soft, high, fast, sound } = said;
    for (const [i, covered] of [
      [1, false],
      [3, true],
      [6, false],
    ]) {
      assertNear(lengthOf(slow.words[i]) / lengthOf(plain.words[i]), covered ? 2 : 1, 0.1);
      assertNear(power(soft.during(soft.words[i])) / power(plain.during(plain.words[i])), covered ? 0.25 : 1, 0.05);
      assertNear(lengthOf(high.words[i]), lengthOf(plain.words[i]), 0.03);
    }
    const [before, after] = [plain, high].map((line) => pitchOf(line.during(line.words[2]), sound.rate));
    assertNear(after / before, 1.3, 0.15);
    assertNear(
      lengthOf({ start: fast.words[0].end, end: fast.words[6].end }) * 2,
      plain.words[6].end - plain.words[0].end,
      0.05,
    );
  });

  it("keeps breaks, and is silent on a line with no words", () => {
    const { words, seconds } = said.broken;
    assertNear(words[1].start - words[0].end, 1, 0.07);
    assertNear(seconds - words[1].end, 0.5, 0.03);
    assert.deepEqual([said.wordless.warnings, said.wordless.words], [[], []]);
  });

  it("keeps its words in order through odd punctuation and readings", () => {
    const { words, warnings } = said.odd;
    assert.doesNotMatch(warnings.join(), /failed/);
    assert.equal(words.at(-1).text, "-$5");
    for (const [i, word] of words.entries())
      assert.ok(word.end > word.start && word.start >= (words[i - 1]?.end ?? 0) - 0.002);
  });

  it("leaves Flite its names, and stands in for a voice that is not at hand", () => {
    assert.deepEqual([said.flite.warnings, said.flite.names], [[], "HH AH L OW"]);
    assert.notEqual(said.plain.names, "");
    assert.deepEqual(
      [said.again.warnings, said.again.names, said.missing.names],
      [[], said.plain.names, said.plain.names],
    );
    assert.match(
      said.missing.warnings.join(),
      /"en_US-nobody-medium" is not at hand.*gestus voices get en_US-nobody-medium/,
    );
  });

  it("gives equal samples for equal text, whatever it said before", async (t) => {
    const config = { server: { ...PATIENT.server, voiceWorkers: 1, limits: { voiceCacheBytes: 0 } } };
    const sounds = [];
    for (const texts of [["I read it."], ["I have", "I read it."]]) {
      const server = await startServer({ config, env: { GESTUS_VOICES: OWN } });
      t.after(() => server.stop());
      let parts;
      for (const [i, text] of texts.entries()) {
        const { json } = await request(`${server.url}/bml?wait=1`, { body: block(`b${i}`, speech(text)) });
        parts = json.filter(({ type }) => type === "speech");
      }
      const wavs = await Promise.all(
        parts.map(async ({ audio }) => readWav((await request(server.url + audio)).bytes)),
      );
      assert.equal(wavs[0].rate, 22050);
      sounds.push(wavs.flatMap(({ samples }) => samples));
    }
    assert.deepEqual(sounds[0], sounds[1]);
  });

  it("speaks another language if it has a voice for it, and names what is wrong with a voice", async () => {
    const folder = folderOf({
      "de_DE-own-medium": { espeak: { voice: "de" } },
      "en_US-cut-medium": { bytes: readFileSync(MODEL).subarray(0, 1 << 20) },
      "zh_CN-other-medium": { phoneme_type: "pinyin" },
    });
    const lines = await render(folder, {
      tagged: speech("Auch durch", 'lang="de-AT"'),
      named: speech("Auch durch", 'voice="de_DE-own-medium"'),
      espeak: speech("Auch durch", 'lang="de" voice="espeak"'),
      french: speech("Bonjour", 'lang="fr"'),
      cut: speech("Hello"),
      chinese: speech("你好"),
    });
    for (const id of ["tagged", "named", "espeak", "french"]) assert.deepEqual(lines[id].warnings, []);
    assert.equal(lines.tagged.names, "aʊ x d ʊ ɐ ç");
    assertNear(lines.named.seconds, lines.tagged.seconds, 0.001);
    assert.notEqual(lines.espeak.seconds.toFixed(2), lines.tagged.seconds.toFixed(2));
    assert.match(lines.cut.warnings.join(), /"en_US-cut-medium" failed.*damaged/);
    assert.match(lines.chinese.warnings.join(), /"zh_CN-other-medium" failed.*"pinyin"/);
    for (const id of ["french", "cut", "chinese"]) assert.ok(lines[id].phonemes.length > 2);
  });

  it("gives way to Flite with one hint, when no voice is at hand", async () => {
    const { one, stderr } = await render(folderOf({}), { one: speech("Hello"), two: speech("Again") });
    assert.deepEqual([one.warnings, one.names], [[], "HH AH L OW"]);
    assert.equal(stderr.match(/gestus voices get/g).length, 1);
  });
});
