// The order in which lines are synthesised, and lines that play before their voice has finished. The stand-in service
// answers only when a test lets it, so that nothing hangs on speed.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../support/client.js";
import { eventually, metric, request } from "../support/http.js";
import { assertReplays, render } from "../support/replay.js";
import { assertNear, block, readWav, speech } from "../support/samples.js";
import { scratchFile, startServer } from "../support/server.js";

const SLOW = { concurrency: 2, timeout: 300_000 };
const TEXT = "My brother bought a map of the mountains before the winter came, and we walked for many days.";
const sentences = (count) => Array.from({ length: count }, (_, i) => `Here comes the sentence with the number ${i}.`);
const linesOf = ({ messages }) => messages.filter(({ type }) => type === "speech");
const wordsOf = (parts) =>
  parts.flatMap(({ time, words }) => words.map(({ text, start }) => ({ text, start: start + time - parts[0].time })));

const take = scratchFile("take.wav");
const [original] = linesOf(
  await render(scratchFile("take.xml", block("b", speech(TEXT, 'voice="rms"'))), "--fps", "1", "--wav", take),
);
const TAKE = readFileSync(take);
const HALF = 44 + 2 * 16000 * 3;

async function serve(t, config, args) {
  const server = await startServer({ config: { ...config, server: { voiceTimeout: 600, ...config?.server } }, args });
  t.after(() => server.stop());
  return server;
}

/** Each of `asked` has the text, the response to write to, and whether the server has hung up on it. */
async function serveWithService(t, settings, args) {
  const asked = [];
  const service = createServer(async (incoming, response) => {
    const entry = { text: JSON.parse(Buffer.concat(await incoming.toArray())).input, response, dropped: false };
    response.on("close", () => (entry.dropped = !response.writableEnded));
    asked.push(entry);
  }).listen(0, "127.0.0.1");
  await once(service, "listening");
  t.after(() => service.close().closeAllConnections());
  const voices = { cloud: { url: `http://127.0.0.1:${service.address().port}/`, model: "m", voice: "v" } };
  const server = await serve(t, { voices, speech: { voice: "cloud" }, server: settings }, args);
  return { server, asked, nth: (index) => eventually(() => asked[index]) };
}

async function samplesOf(server, parts) {
  const files = await Promise.all(parts.map(({ audio }) => request(server.url + audio)));
  return files.flatMap(({ bytes }) => readWav(bytes).samples);
}

describe("a long line", SLOW, () => {
  const text = sentences(9)
    .join(' <sync id="x"/>')
    .replace(/id="x"/g, (_, at) => `id="m${at}"`);
  const input = block("b", speech(text, 'voice="kal16"'));

  it("is synthesised as it falls due, and has the sound and the marks that it has offline", async (t) => {
    const wav = scratchFile("long.wav");
    const offline = await render(scratchFile("long.xml", input), "--fps", "1", "--wav", wav, "--strict");
    const [whole, ...others] = linesOf(offline);
    assert.deepEqual([whole.text, whole.part, others], [sentences(9).join(" "), undefined, []]);

    const recording = scratchFile("talk.jsonl");
    const server = await serve(t, {}, ["--record", recording]);
    const client = await connect(server.url);
    client.send(input);
    await client.until({ type: "speech", part: 0 });
    assert.ok((await metric(server.url, "synthesis_duration_seconds_count")) < 9);
    assert.ok(Object.values(client.all({ type: "prediction" })[0].behaviors[0].syncs).every(Number.isFinite));
    await client.until({ type: "speech", part: 3 });
    const parts = linesOf(client).slice(0, 4);
    assert.deepEqual(
      parts.map((part) => part.text),
      sentences(4),
    );
    const samples = await samplesOf(server, parts);
    assert.deepEqual(samples, readWav(readFileSync(wav)).between(whole.time, 100).slice(0, samples.length));
    const marks = client.messages.filter(({ id }) => id?.startsWith("b:s:m"));
    assert.ok(marks.length >= 2);
    for (const [i, mark] of marks.slice(0, 2).entries())
      assertNear(mark.time, parts[i + 1].time + parts[i + 1].words[0].start, 1e-3);

    await server.stop();
    await client.closed;
    assertReplays((await render(recording)).messages, client.messages);
  });

  it("is one message if the author timed its end", async (t) => {
    const client = await connect((await serve(t)).url, { frames: "none" });
    client.send(block("b", speech(text, 'voice="kal16" end="60"')));
    await client.until({ type: "prediction" });
    assertNear(client.all({ type: "prediction" })[0].behaviors[0].syncs.end, 60, 1e-3);
  });

  it("plays whole offline when it is streamed, however long it lasts", async () => {
    const chunks = [
      { type: "say", block: "r", text: sentences(40).join(" "), more: true },
      { type: "say", block: "r" },
    ];
    const config = scratchFile("c.json", '{"version":1,"speech":{"voice":"kal16"}}');
    const file = scratchFile("r.jsonl", chunks.map((chunk) => JSON.stringify(chunk)).join("\n"));
    const played = await render(file, "--fps", "1", "--config", config);
    const parts = linesOf(played);
    assert.deepEqual([parts.length, parts.at(-1).time > 80], [40, true]);
    assert.equal(played.messages.filter(({ id }) => id === "r:end").length, 1);
  });
});

describe("sound that is still arriving", SLOW, () => {
  async function assertPlaysEarly(server, finish) {
    const client = await connect(server.url, { frames: "none" });
    client.send({ type: "say", block: "b", text: TEXT });
    await Promise.all([finish.begin?.(), client.until({ type: "speech", part: 0 })]);
    finish.end();
    await client.until({ id: "b:end" });
    const parts = linesOf(client);
    assert.equal(
      parts
        .map(({ text }) => text)
        .filter(Boolean)
        .join(" "),
      TEXT,
    );
    assert.deepEqual(await samplesOf(server, parts), readWav(TAKE).samples);
    const early = wordsOf(parts.slice(0, 1));
    assert.ok(early.length >= 5);
    for (const [i, { start }] of early.entries()) assertNear(start, original.time + original.words[i].start, 0.1);
    return client;
  }

  it("is played from a service, and replays", async (t) => {
    const recording = scratchFile("talk.jsonl");
    const { server, asked, nth } = await serveWithService(t, {}, ["--record", recording]);
    const client = await assertPlaysEarly(server, {
      begin: async () => (await nth(0)).response.write(TAKE.subarray(0, HALF)),
      end: () => asked[0].response.end(TAKE.subarray(HALF)),
    });
    await server.stop();
    assert.deepEqual(linesOf(await render(recording, "--fps", "1")), linesOf(client));
  });

  it("is played from a command", async (t) => {
    const gate = scratchFile("gate");
    const script = `head -c ${HALF} "$0"; until [ -e "$1" ]; do sleep 0.02; done; tail -c +${HALF + 1} "$0"`;
    const voices = { mine: { command: ["sh", "-c", script, take, gate] } };
    const server = await serve(t, { voices, speech: { voice: "mine" } });
    await assertPlaysEarly(server, { end: () => writeFileSync(gate, "") });
  });

  it("is finished by the built-in voice if the service breaks off", async (t) => {
    const { server, nth } = await serveWithService(t);
    const client = await connect(server.url, { frames: "none" });
    client.send({ type: "say", block: "b", text: TEXT });
    const { response } = await nth(0);
    response.write(TAKE.subarray(0, HALF));
    await client.until({ type: "speech", part: 0 });
    response.destroy();
    await client.until({ id: "b:end", reason: "done" });
    assert.match(client.all({ code: "CUSTOM_ATTRIBUTE_NOT_SUPPORTED" })[0].message, /"cloud" failed/);
    assert.deepEqual(
      wordsOf(linesOf(client)).map(({ text }) => text),
      original.words.map(({ text }) => text),
    );
  });
});

describe("the voices", SLOW, () => {
  it("drop the work of blocks that have ended, in the queue and under way", async (t) => {
    const { server, asked, nth } = await serveWithService(t, { voiceWorkers: 1 });
    const client = await connect(server.url, { frames: "none" });
    for (const text of sentences(10)) client.send({ type: "say", text });
    const first = await nth(0);
    client.send({ type: "interrupt" });
    await eventually(() => first.dropped);
    client.send({ type: "say", text: "Go ahead." });
    assert.equal((await nth(1)).text, "Go ahead.");
    assert.deepEqual([asked.length, await metric(server.url, "voice_cancelled_lines_total")], [2, 10]);
    assert.deepEqual([client.all({ type: "warning" }), await metric(server.url, "voice_failures_total")], [[], 0]);
  });

  it("end a command whose block has ended", async (t) => {
    const marker = scratchFile("pid", "");
    const voices = { mine: { command: ["sh", "-c", 'echo $$ > "$0"; exec sleep 600', marker] } };
    const client = await connect((await serve(t, { voices, speech: { voice: "mine" } })).url, { frames: "none" });
    client.send({ type: "say", text: "Never heard." });
    const pid = await eventually(() => Number(readFileSync(marker, "utf8")));
    client.send({ type: "remove" });
    await eventually(() => !existsSync(`/proc/${pid}`));
  });

  it("say another character's line, and another scene's, before a backlog", async (t) => {
    const { server, asked, nth } = await serveWithService(t, { voiceWorkers: 1 });
    const [busy, other] = await Promise.all(["a", "b"].map((scene) => connect(server.url, { scene, frames: "none" })));
    for (const text of sentences(10)) busy.send({ type: "say", character: "ann", text });
    await nth(0);
    busy.send({ type: "say", character: "bob", text: "Bob here." });
    other.send({ type: "say", text: "Next door." });
    await Promise.all([busy.roundTrip(), other.roundTrip()]);
    for (let i = 0; i < 3; i++) (await nth(i)).response.end(TAKE);
    assert.deepEqual(
      asked
        .slice(1, 3)
        .map(({ text }) => text)
        .sort(),
      ["Bob here.", "Next door."],
    );
  });

  it("keep one worker for a line that is due now", async (t) => {
    const { server, asked, nth } = await serveWithService(t, { voiceWorkers: 2 });
    const client = await connect(server.url, { frames: "none" });
    for (const text of sentences(5)) client.send({ type: "say", character: "ann", text });
    await nth(0);
    client.send(block("b", speech("At once.", 'voice="kal16"'), 'characterId="bob"'));
    await client.until({ type: "speech", character: "bob" });
    assert.equal(asked.length, 1);
  });

  it("warn the sender of a line that had to wait, and count it", async (t) => {
    const { server, nth } = await serveWithService(t, { voiceWorkers: 1 });
    const client = await connect(server.url, { frames: "none" });
    client.send({ type: "say", character: "ann", text: TEXT });
    const { response } = await nth(0);
    client.send(block("b", speech("At last.", 'voice="kal16"'), 'characterId="bob"'));
    await client.roundTrip();
    await sleep(1200);
    response.end(TAKE);
    assert.match((await client.until({ code: "VOICE_LATE", id: "b:s" })).message, /waited for a free one/);
    await client.until({ type: "speech", character: "bob" });
    assert.equal(await metric(server.url, "voice_late_lines_total"), client.all({ code: "VOICE_LATE" }).length);
    assert.ok((await metric(server.url, "voice_wait_seconds_sum")) > 1);
  });
});
