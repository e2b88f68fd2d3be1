import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { withAlsa } from "../support/alsa.js";
import { connect } from "../support/client.js";
import { request } from "../support/http.js";
import { assertNear, readWav } from "../support/samples.js";
import { parseMessages, validCommand } from "../support/schemas.js";
import { gestus, scratchFile, startServer } from "../support/server.js";

const SLOW = { timeout: 300_000 };
const RATE = 22050;
const tone = (seconds, rate = RATE) =>
  Int16Array.from({ length: seconds * rate }, (_, i) => 9000 * Math.sin((2 * Math.PI * 900 * i) / rate));
const jawOf = (frame) => frame.weights.jawOpen ?? 0;

/** In chunks of uneven size. */
function audioCommands(samples) {
  const commands = [];
  for (let at = 0, size = 100; at < samples.length; at += size, size = (size * 7) % 9001) {
    const pcm = Buffer.from(samples.slice(at, at + size).buffer).toString("base64");
    commands.push({ type: "audio", block: "b", rate: RATE, pcm, more: true });
  }
  return [...commands, { type: "audio", block: "b" }];
}

it("speaks a reply from its first clause, posted a token at a time", SLOW, async (t) => {
  const server = await startServer({ config: { stream: { timeout: 600 } } });
  t.after(() => server.stop());
  const client = await connect(server.url, { frames: "none" });
  const post = (fields, query = "") =>
    request(`${server.url}/say${query}`, { body: JSON.stringify({ block: "b", ...fields }) });

  for (const text of ["**Su", "re**,", " it"]) assert.equal((await post({ text, more: true })).status, 200);
  assert.equal((await client.until({ type: "speech", part: 0 })).text, "Sure,");
  assert.equal((await client.until({ type: "prediction" })).end, null);
  for (const text of [" costs 1", ",", "000. Any", "thing else?"]) await post({ text, more: true });
  await post({}, "?wait=1");
  await client.roundTrip();

  assert.equal(client.all({ type: "progress", id: "b:end", reason: "done" }).length, 1);
  assert.deepEqual(
    client.all({ type: "speech" }).map(({ id, part, text }) => [id, part, text]),
    ["Sure,", "it costs 1,000.", "Anything else?"].map((text, part) => ["b:speech", part, text]),
  );
});

it("renders the parts of a text with no gap, and sound in chunks sample for sample", SLOW, async () => {
  const render = async (commands) => {
    const wav = scratchFile("out.wav");
    const input = commands.map((command) => JSON.stringify(command)).join("\n");
    const { status, stdout, stderr } = await gestus(["render", "-", "--wav", wav, "--fps", "10", "--strict"], {
      input,
    });
    assert.equal(status, 0, stderr);
    const parts = parseMessages(stdout).filter(({ type }) => type === "speech");
    assert.ok(parts.length > 1);
    return { parts, heard: readWav(readFileSync(wav)) };
  };
  const said = await render([
    { type: "say", block: "b", text: "Yes, I can. Shall", more: true },
    { type: "say", block: "b", text: " I?" },
  ]);
  said.parts.slice(1).forEach((part, i) => {
    const pause = part.time + part.words[0].start - said.parts[i].time - said.parts[i].words.at(-1).end;
    assert.ok(pause > 0 && pause < 0.25, `a pause of ${pause} s`);
  });

  const sent = tone(2.5);
  const { parts, heard } = await render(audioCommands(sent));
  assert.deepEqual(heard.between(parts[0].time, parts[0].time + 2.5), [...sent]);
});

it("aligns a chunk that has a text, and uses the timings of one that has those", SLOW, async () => {
  const wav = scratchFile("line.wav");
  const text = "Maybe a map.";
  const spoken = await gestus(["render", "-", "--wav", wav, "--fps", "1"], {
    input: JSON.stringify({ type: "say", text }),
  });
  const original = parseMessages(spoken.stdout).find(({ type }) => type === "speech");
  const { rate, samples, seconds } = readWav(readFileSync(wav));
  const pcm = Buffer.from(Int16Array.from(samples).buffer).toString("base64");
  const chunk = { type: "audio", block: "b", rate, pcm, more: true };
  const words = original.words.map(({ text, start, end }) => ({ text, start: start + 0.12, end: end + 0.12 }));
  const input = [{ ...chunk, text }, chunk, { ...chunk, words, more: false }].map((c) =>
    JSON.stringify(validCommand(c)),
  );
  const { status, stdout } = await gestus(["render", "-", "--fps", "1", "--strict"], { input: input.join("\n") });
  assert.equal(status, 0, stdout.match(/.*"warning".*/)?.[0]);

  const parts = parseMessages(stdout).filter(({ type }) => type === "speech");
  assert.deepEqual(
    parts.map((part) => part.text),
    [text, "", "Maybe a map"],
  );
  parts.forEach((part, i) => assertNear(part.time, parts[0].time + i * seconds, 1e-5));
  assertNear(parts[0].words[0].start, original.time + original.words[0].start, 0.04);
  assertNear(parts[0].words[2].end, original.time + original.words[2].end, 0.04);
  assert.equal(parts[0].phonemes[0].name, "M");
  assertNear(parts[2].words[2].start, words[2].start, 0.001);
});

it("serves chunks of sound as parts, moves the lips, and replays it all from a recording", SLOW, async (t) => {
  const recording = scratchFile("talk.jsonl");
  const server = await startServer({ args: ["--record", recording], config: { stream: { buffer: 5 } } });
  t.after(() => server.stop());
  const client = await connect(server.url);
  const sent = tone(1.5);
  audioCommands(sent).forEach(client.send);
  const end = await client.until({ type: "progress", id: "b:end" });

  const parts = client.all({ type: "speech" });
  const served = [];
  for (const { audio, time } of parts) {
    assertNear(time, parts[0].time + served.length / RATE, 2e-6);
    served.push(...readWav((await request(server.url + audio)).bytes).samples);
  }
  assert.deepEqual(served, [...sent]);
  assertNear(end.time, parts[0].time + 1.5, 2e-6);
  await server.stop();

  const replayed = parseMessages((await gestus(["render", recording])).stdout);
  const frames = new Map(replayed.filter(({ type }) => type === "frame").map((frame) => [frame.time, frame]));
  assert.ok([...frames.values()].some((frame) => jawOf(frame) > 0.3));
  for (const frame of client.all({ type: "frame" })) assert.deepEqual(frame, frames.get(frame.time));
  assert.deepEqual(
    replayed.filter(({ type }) => type === "speech").map(({ time }) => time),
    parts.map(({ time }) => time),
  );
});

it("moves the lips by a microphone, and sends its sound to no one", SLOW, async (t) => {
  const second = Buffer.concat([Buffer.from(tone(0.4, 16000).buffer), Buffer.alloc(2 * 16000)]);
  const room = scratchFile("room.raw", Buffer.concat(Array(100).fill(second)));
  const env = withAlsa(`pcm.!default { type file  file "/dev/null"  infile "${room}"  slave.pcm { type null } }`);
  const server = await startServer({ args: ["--microphone", "--audio"], env });
  t.after(() => server.stop());
  const client = await connect(server.url);

  const open = await client.until((message) => message.type === "frame" && jawOf(message) > 0.3);
  const later = client.messages.indexOf(open);
  await client.until((message) => message.type === "frame" && jawOf(message) < 0.05, later);
  assert.match((await client.until({ type: "progress", reason: "done" }, later)).id, /^microphone~\d+:end$/);
  assert.deepEqual(client.all({ type: "speech" }), []);
  await server.stop();
  assert.equal(server.output.stderr, "");
});

it("says once that there is no microphone, and goes on", SLOW, async (t) => {
  const server = await startServer({ args: ["--microphone"], env: withAlsa("pcm.!default { type hw  card 99 }") });
  t.after(() => server.stop());
  assert.equal((await request(`${server.url}/say?wait=1`, { body: "Hi." })).json.at(-1).reason, "done");
  assert.match(server.output.stderr, /^gestus: there is no microphone.*\n$/);
});
