// What the voices say for numbers and signs, and what clients are told of it.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { it } from "node:test";
import { connect } from "../support/client.js";
import { assertNear, block, speech } from "../support/samples.js";
import { parseMessages } from "../support/schemas.js";
import { render, say, streamed } from "../support/say.js";
import { gestus, scratchFile, startServer } from "../support/server.js";

const FLITE = { speech: { voice: "kal16" } };
const spoken = (input, options) => render(input, { config: FLITE, args: ["--fps", "1"], ...options });
const joined = ({ all }, key) =>
  all("speech")
    .map((part) => part[key])
    .join(" ");

for (const voice of ["kal16", "espeak"]) {
  it(`${voice} says the reading, and times the written words and marks`, async () => {
    const line = (text) => spoken(block("b", speech(text, `voice="${voice}"`)));
    const short = await line('Pay -$12 <sync id="m"/>by 5pm');
    const long = await line("Pay minus twelve dollars by five P.M");
    const [[written], [plain]] = [short.all("speech"), long.all("speech")];
    assert.equal(written.text, "Pay -$12 by 5pm");
    assert.equal(written.reading, plain.text);
    assert.deepEqual(written.phonemes, plain.phonemes);
    assert.deepEqual(
      written.words.map(({ text }) => text),
      ["Pay", "-$12", "by", "5pm"],
    );
    assert.deepEqual([written.words[1].start, written.words[1].end], [plain.words[1].start, plain.words[3].end]);
    assertNear(short.messages.find(({ id }) => id === "b:s:m").time - written.time, plain.words[4].start, 0.02);
  });
}

it("say keeps signs and drops markup, whole or streamed", async () => {
  const text = "<think>Be brief. Say 2.</think>Pups <3 months need 2️⃣ meals &amp; no *.exe files. I <3 you";
  for (const input of [say(text), streamed(text)]) {
    const played = await spoken(input);
    assert.equal(joined(played, "text"), "Pups <3 months need 2 meals & no *.exe files. I you");
    assert.equal(
      joined(played, "reading"),
      "Pups less than three months need two meals and no star dot exe files. I you",
    );
  }
});

it("a break in the text of say is a pause", async () => {
  const { all } = await spoken(say('Ready <break time="800ms"/> go'));
  const words = all("speech").flatMap(({ time, words }) => words.map(({ start, end }) => [time + start, time + end]));
  assertNear(words[1][0] - words[0][1], 0.8, 0.05);
});

it("warns each time of what it cannot say, unless a pronunciation mends it", async () => {
  const twice = [say("Tea is чай."), say("Tea is чай.", { block: "again" })];
  const { all } = await spoken(twice, { strict: false });
  assert.deepEqual(
    all("warning").map(({ message }) => message.includes('"чай"')),
    [true, true],
  );
  const mended = await spoken(twice[0], { config: { ...FLITE, pronunciations: { чай: "chai" } } });
  assert.deepEqual([joined(mended, "text"), joined(mended, "reading")], ["Tea is чай.", "Tea is chai."]);
});

it("a recording whose text cannot be read moves the lips by its sound", async () => {
  const wav = scratchFile("take.wav");
  await spoken(say("Open the garden door."), { args: ["--wav", wav] });
  const { all, frames } = await render(block("b", speech("庭の扉を開けて", 'lang="ja" audio="take.wav"')), {
    config: { server: { speechFolder: dirname(wav) } },
    strict: false,
  });
  assert.match(all("warning")[0].message, /cannot be aligned.*"庭"/);
  assert.deepEqual(all("speech")[0].phonemes, []);
  assert.ok(frames.some(({ weights }) => weights.jawOpen > 0.2));
});

it("a recording keeps the reading", async () => {
  const file = scratchFile("talk.jsonl");
  const server = await startServer({ args: ["--record", file], config: FLITE });
  const client = await connect(server.url);
  client.send(say("Gate 9"));
  await client.until({ type: "speech" });
  await client.until({ id: "b:end" });
  await server.stop();
  const { stdout } = await gestus(["render", file, "--fps", "1"]);
  assert.equal(parseMessages(stdout).find(({ type }) => type === "speech").reading, "Gate nine");
});

it("a recording of 0.1 has its text as its reading", async () => {
  const { stdout } = await gestus(["render", "tests/e2e/recordings/version-1.jsonl", "--fps", "1"]);
  const lines = parseMessages(stdout).filter(({ type }) => type === "speech");
  assert.ok(lines.length > 0);
  for (const { text, reading } of lines) assert.equal(reading, text);
});
