// The JavaScript client as Node loads it, against the real server.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { importPackage } from "../support/js-package.js";
import { gestus, startServer } from "../support/server.js";

const { Client, connect, Refusal, xml } = await importPackage();
const LONG = "Father saw a large brown barn on the farm, and a tall pot of water by the far wall. ".repeat(7);
const wait = (seconds, attributes = "") => `<bml ${attributes}><wait id="w" duration="${seconds}"/></bml>`;
const PATIENT = { server: { voiceTimeout: 600 }, stream: { timeout: 600 } };
let server;
let scenes = 0;

async function join(t, options) {
  const client = await connect({ url: server.url, scene: `scene${++scenes}`, ...options });
  t.after(() => client.close());
  return client;
}

/** Resolves when the server has played that far into its first word or later. */
async function midSpeech(client, playback) {
  const { time, words } = await playback.next("speech");
  await client.next("frame", (frame) => frame.time > time + words[1].end);
}

describe("the JavaScript client", { concurrency: 4, timeout: 600_000 }, () => {
  before(async () => (server = await startServer({ config: PATIENT })));
  after(() => server.stop());

  test("say can be awaited to its end, and its frames move the mouth", async (t) => {
    const client = await join(t);
    let widest = 0;
    client.on("frame", ({ weights }) => (widest = Math.max(widest, weights.jawOpen ?? 0)));
    const playback = client.say("Hello father.");
    assert.deepEqual(await playback, { reason: "done", spoken: "Hello father.", warnings: [] });
    assert.ok((await playback.sync("end")) > (await playback.started) + 0.5);
    assert.ok(widest > 0.1, `the jaw opened by ${widest}`);
    const { time } = await client.next("frame");
    assert.equal(client.frame("default", time - 0.005).time, time - 0.005);
  });

  test("bml tells each piece of feedback once, and only its own", async (t) => {
    const client = await join(t);
    const other = client.bml(wait(0.3, 'id="b"'), { character: "bob" });
    const playback = client.bml(`<bml id="b"><head id="h" lexeme="NOD"/>\n<gesture id="g" lexeme="NO_SUCH"/></bml>`);
    const ids = [];
    playback.on("progress", ({ id, character }) => ids.push(`${character} ${id}`));
    const stroke = await playback.sync("h:stroke");
    const { reason, warnings } = await playback;
    assert.deepEqual([reason, warnings.map(({ line }) => line)], ["done", [2]]);
    assert.deepEqual([ids[0], ids.at(-1), new Set(ids).size], ["default b:start", "default b:end", ids.length]);
    assert.ok(stroke > (await playback.started));
    assert.equal(await playback.sync("h:nowhere"), undefined);
    await other;
  });

  test("a refusal is thrown with its line, and harms nothing else", async (t) => {
    const client = await join(t);
    const first = client.bml(wait(600, 'id="b"'));
    await assert.rejects(
      client.bml("<bml>\n<wait></bml>"),
      (error) => error instanceof Refusal && /^line 2: /.test(error.message),
    );
    await assert.rejects(client.bml(wait(0, 'id="b"')), Refusal);
    await assert.rejects(client.command({ type: "state", state: "dozing" }), /dozing/);
    assert.throws(() => client.say(7), TypeError);
    assert.equal(first.signal.aborted, false);
    first.interrupt();
    assert.equal((await first).reason, "interrupted");
  });

  test("an id can be used again at once, and each use gets its own end", async (t) => {
    const client = await join(t);
    for (const seconds of [0, 0.2, 0, 0, 0.2]) {
      const playback = client.bml(wait(seconds, 'id="same"'));
      assert.ok(Math.abs((await playback.sync("end")) - (await playback.started) - seconds) < 0.02);
    }
  });

  test("it waits for every block of a document, whoever plays it", async (t) => {
    const client = await join(t);
    const playback = client.bml(`<act>${wait(0, 'id="a"')}${wait(0.4, 'id="b" characterId="bob"')}</act>`);
    await playback;
    assert.ok((await playback.sync("b:end")) > (await playback.sync("a:end")));
  });

  test("inputs keep their order, over the socket or not", async (t) => {
    const client = await join(t);
    client.send({ type: "target", name: "box", position: [1, 1, 1] });
    const look = client.bml('<bml><gaze id="g" target="box" end="0.6"/></bml>');
    const said = [];
    client.on("speech", ({ text }) => said.push(text));
    await Promise.all(["One.", "Two.", "Three."].map((text) => client.say(text)));
    assert.deepEqual([said, (await look).warnings], [["One.", "Two.", "Three."], []]);
  });

  test("barge-in ends what plays and what waits, tells what was heard, and spares the next line", async (t) => {
    const client = await join(t);
    const first = client.say(LONG);
    await midSpeech(client, first);
    const waiting = [client.say("Never one."), client.say("Never two.")];
    const bobs = client.bml(wait(0.1), { character: "bob" });
    client.interrupt();
    const next = client.say("Yes?");
    const { reason, spoken } = await first;
    assert.equal(reason, "interrupted");
    assert.ok(spoken.startsWith("Father") && LONG.startsWith(spoken) && spoken.length < LONG.length - 2, spoken);
    for (const each of waiting) assert.deepEqual(await each, { reason: "interrupted", spoken: "", warnings: [] });
    assert.deepEqual([(await next).reason, (await bobs).reason], ["done", "done"]);
  });

  test("an interruption that comes while a line is being posted still ends it", async (t) => {
    const client = await join(t);
    const playback = client.say(LONG);
    await new Promise(setImmediate);
    playback.interrupt();
    assert.equal((await playback).reason, "interrupted");
    const characters = await (await fetch(client.route("characters"))).json();
    assert.equal(characters[0].blocks, 0);
  });

  test("streamed text is spoken before it is whole, and may split anywhere", async (t) => {
    const client = await join(t);
    const playback = client.say(
      (async function* () {
        yield* ["Su", "re. It ", "is"];
        await playback.started;
        yield* [" fine \ud83d", "\ude00."];
      })(),
    );
    const after = client.say("Next.");
    const { reason, spoken, warnings } = await playback;
    assert.deepEqual([reason, warnings], ["done", []]);
    assert.match(spoken, /^Sure\. It is fine/);
    assert.ok((await after.started) >= (await playback.sync("speech:end")));
  });

  test("an interrupted stream is read no further, and one that fails is closed", async (t) => {
    const client = await join(t);
    let released;
    const isReleased = new Promise((resolve) => (released = resolve));
    async function* endless() {
      try {
        for (;;) yield await new Promise((resolve) => setTimeout(resolve, 200, "More words. "));
      } finally {
        released();
      }
    }
    const playback = client.say(endless(), { block: "reply" });
    await playback.started;
    client.interrupt();
    assert.equal((await playback).reason, "interrupted");
    await isReleased;

    async function* failing() {
      yield "Well";
      throw new Error("the model is down");
    }
    const warnings = [];
    client.on("warning", (warning) => warnings.push(warning));
    await assert.rejects(client.say(failing(), { block: "reply" }), /the model is down/);
    const end = await client.next("progress", ({ id }) => id === "reply:end");
    assert.deepEqual([end.reason, warnings], ["done", []]);
  });

  test("the xml template keeps text as text", async (t) => {
    const client = await join(t);
    const text = `a<b & "c" </text>\u0007`;
    const playback = client.bml(xml`<bml><speech id="s"><text>${text}</text></speech></bml>`);
    assert.equal((await playback.next("speech")).text, text.slice(0, -1));
  });

  test("a client of one character says that it cannot follow another", async (t) => {
    const client = await join(t, { character: "ann", frames: "none" });
    await assert.rejects(client.say("Hi.", { character: "bob" }), /cannot follow "bob"/);
    await assert.rejects(client.bml(wait(1, 'characterId="bob"')), /cannot follow "bob"/);
    assert.equal((await client.bml(wait(0.1))).reason, "done");
  });

  test("it asks for a frame rate and a face, and waits long enough to interpolate them", async (t) => {
    const client = await join(t, { fps: 10, face: "vrm" });
    await client.next("frame");
    assert.ok(client.characters.get("default").shapes.includes("aa") && client.delay > 0.1);
  });

  test("a voice of one's own is performed, as a recording or in pieces", async (t) => {
    const client = await join(t);
    const whole = '<constraint><after ref="s:start"><sync ref="s:end"/></after></constraint>';
    const model = client.bml(`<bml><speech id="s"><text>Good day to you.</text></speech>${whole}</bml>`);
    const { audio, words } = await model.next("speech");
    const wav = Buffer.from(await (await fetch(client.audioUrl(audio))).arrayBuffer());
    const [pcm, rate, text] = [wav.subarray(44), wav.readUInt32LE(24), "Good [event:e]day to you."];
    const floats = Float32Array.from({ length: pcm.length / 2 }, (_, index) => pcm.readInt16LE(2 * index) / 32767);
    const timings = { words };
    const lines = [
      client.say(text, { audio: await client.upload(wav), timings }),
      client.audio(floats, { rate, text, timings }),
      client.audio([text.slice(0, 8), pcm.subarray(0, 1001), pcm.subarray(1001), text.slice(8), { timings }], { rate }),
      client.audio([{ sound: pcm, text, timings }], { rate, perform: false }),
    ];
    const heard = async (line) => {
      const [parts, events] = [[], []];
      line.on("speech", ({ audio }) =>
        parts.push(fetch(client.audioUrl(audio)).then((answer) => answer.arrayBuffer())),
      );
      line.on("event", ({ message }) => events.push(message));
      assert.deepEqual(await line, { reason: "done", spoken: "Good day to you.", warnings: [] });
      assert.ok(Buffer.concat((await Promise.all(parts)).map((part) => Buffer.from(part, 44))).equals(pcm));
      assert.deepEqual(events, ["e"]);
    };
    await Promise.all(lines.map(heard));
    await assert.rejects(client.audio([new Float64Array(9)], { rate }), /Float32Array/);
  });

  test("the words of a silent line reach the subtitles, and a barge-in tells what was heard", async (t) => {
    const client = await join(t);
    const words = LONG.trim()
      .split(" ")
      .map((text, index) => ({ text, start: index * 0.3 }));
    const hum = Float32Array.from({ length: words.length * 0.3 * 8000 }, (_, index) => Math.sin(index / 2) / 2);
    const line = client.audio([{ timings: { words } }, hum], { rate: 8000, text: LONG, silent: true });
    const [start] = await Promise.all([line.sync("speech:start"), line.next("speechWords")]);
    await client.next("frame", ({ time }) => time > start + 0.7);
    assert.match(client.lines.all[0].speech.text, /^Father/);
    line.interrupt();
    const { spoken, played } = await line;
    assert.ok(played > 0.6 && LONG.startsWith(spoken), spoken);
    assert.ok(Math.abs(spoken.split(" ").length - played / 0.3) < 1.1, `"${spoken}" in ${played} s`);
  });

  test("the prompt names the scene's targets", async (t) => {
    const client = await join(t);
    await client.command({ type: "target", name: "tapestry", position: [1, 1, 1] });
    assert.match(await client.prompt(), /\[point:[^]*tapestry/);
  });

  test("it takes a token, renews a stale one, and tells why it is turned away", async (t) => {
    const secret = "a-secret-that-is-long-enough-for-a-test";
    const { url, stop } = await startServer({ env: { GESTUS_TOKEN: secret } });
    t.after(() => stop());
    await assert.rejects(connect({ url }), (error) => error instanceof Refusal && /401/.test(error.message));
    await assert.rejects(connect({ url, token: () => Promise.reject(new Error("signed out")) }), /signed out/);
    const client = await join(t, { url, token: async () => secret });
    client.token = "stale";
    const { audio } = await client.say("Hi.").next("speech");
    assert.equal((await fetch(client.audioUrl(audio))).status, 200);
  });

  test("it comes back with a new signed token when its last one expires", async (t) => {
    const env = { GESTUS_TOKEN: "a-secret-that-is-long-enough-for-a-test" };
    const { url, stop } = await startServer({ env });
    t.after(() => stop());
    let seconds = "2";
    const token = async () => (await gestus(["token", "--scene", "s", "--seconds", seconds], { env })).stdout.trim();
    const client = new Client({ url, scene: "s", token });
    t.after(() => client.close());
    await client.next("status", (status) => status === "reconnecting");
    seconds = "3600";
    assert.equal((await client.bml(wait(0.1))).reason, "done");
  });

  test("when the server dies, what played ends, and what is sent meanwhile plays on the next", async (t) => {
    const first = await startServer();
    const client = new Client({ url: first.url });
    t.after(() => client.close());
    const lost = client.bml(wait(600));
    await lost.started;
    await first.stop({ signal: "SIGKILL", status: "SIGKILL" });
    assert.equal((await lost).reason, "disconnected");
    await assert.rejects(connect({ url: first.url }), /no Gestus server answers at http:\/\/127/);

    const [kept, restart] = [client.say("Back."), client.next("restart")];
    const second = await startServer({ args: ["--port", new URL(first.url).port] });
    t.after(() => second.stop());
    await restart;
    assert.equal((await kept).reason, "done");
    const open = client.bml(wait(600));
    client.close();
    assert.equal((await open).reason, "disconnected");
    await assert.rejects(client.say("Hi."), /closed/);
  });
});
