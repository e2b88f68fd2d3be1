// Sound files, other languages, commands and HTTP services. Our own rms voice, whose timings we know, stands in for all.
import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";
import { connect } from "../support/client.js";
import { eventually, request } from "../support/http.js";
import { assertNear, block, readWav, speech } from "../support/samples.js";
import { parseMessages } from "../support/schemas.js";
import { GESTUS, configFile, gestus, scratchFile, startServer } from "../support/server.js";

const TEXT = 'Buy my <sync id="m"/>map.';
const KEY = "sk-a-secret-key";
const SLOW = { concurrency: 2, timeout: 300_000 };

const wav = scratchFile("take.wav");
const folder = dirname(wav);
let files = 0;
function inFolder(content, extension) {
  const path = join(folder, `${++files}.${extension}`);
  writeFileSync(path, content);
  return path;
}

async function render(behaviors, { config, args = [], env, attributes } = {}) {
  const configArgs = config ? ["--config", inFolder(JSON.stringify({ version: 1, ...config }), "json")] : [];
  const input = inFolder(block("b", behaviors, attributes), "xml");
  const { status, stdout, stderr } = await gestus(["render", input, "--still", ...configArgs, ...args], { env });
  assert.equal(status, 0, stderr);
  assert.ok(!(stdout + stderr).includes(KEY));
  const messages = parseMessages(stdout);
  const all = (type) => messages.filter((message) => message.type === type);
  const [line] = all("speech");
  const gaps = (from, to) =>
    all("frame")
      .filter(({ time }) => time >= line.time + from && time <= line.time + to)
      .map(({ weights }) => (weights.jawOpen ?? 0) - (weights.mouthClose ?? 0));
  const timeOf = (id) => messages.find((message) => message.id === id).time - line.time;
  return { stdout, line, gaps, timeOf, warnings: all("warning").map(({ message }) => message) };
}

// The take has a pause that its text does not show.
const original = await render(speech(TEXT.replace("my", 'my<break time="1s"/>'), 'voice="rms"'), {
  args: ["--wav", wav],
});
const TAKE = readFileSync(wav);
const MAP_STARTS = original.line.time + original.line.words[2].start;

function assertIsTheTake({ line, timeOf, gaps, warnings }) {
  assert.deepEqual(warnings, []);
  assertNear(line.words[2].start, MAP_STARTS, 0.06);
  assertNear(timeOf("b:s:m"), MAP_STARTS, 0.06);
  assert.ok(Math.max(...gaps(MAP_STARTS - 0.7, MAP_STARTS - 0.3)) < 0.02);
  assert.ok(Math.max(...gaps(MAP_STARTS, MAP_STARTS + 0.3)) > 0.2);
}

function assertStoodIn({ line, warnings }, why) {
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], why);
  assert.ok(line.words[2].start < 0.8);
}

describe("a sound file", SLOW, () => {
  it("is aligned with its text, so that a gesture lands on its mark", async () => {
    const played = await render(`${speech(TEXT, 'audio="take.wav"')}<gesture id="g" lexeme="BEAT" stroke="s:m"/>`);
    assertIsTheTake(played);
    assertNear(played.timeOf("b:g:stroke"), MAP_STARTS, 0.06);
  });

  it("moves the mouth with no text", async () => {
    const { line, gaps, warnings } = await render('<speech id="s" audio="take.wav"/>');
    assert.deepEqual([line.words, line.phonemes, warnings], [[], [], []]);
    assert.ok(Math.max(...gaps(MAP_STARTS, MAP_STARTS + 0.4)) > 0.1);
    assert.ok(Math.max(...gaps(MAP_STARTS - 0.5, MAP_STARTS - 0.3)) < 0.02);
  });

  it("takes timings from an attribute or a file, and is aligned if they do not fit", async () => {
    const timings = (last) =>
      JSON.stringify({ words: ["Buy", "my", "map"].map((text, i) => ({ text, start: (i * last) / 2 })) });
    writeFileSync(join(folder, "take.json"), timings(1.25));
    for (const value of [timings(1.25), "take.json"]) {
      const { timeOf, warnings } = await render(speech(TEXT, `audio="take.wav" timings='${value}'`));
      assert.deepEqual(warnings, []);
      assertNear(timeOf("b:s:m"), 1.25, 1e-3);
    }
    for (const [value, why] of [
      [timings(1250), /timings do not fit the audio/],
      ['{"words":3}', /timings are not used: words/],
    ]) {
      const played = await render(speech(TEXT, `audio="take.wav" timings='${value}'`));
      assert.match(played.warnings.pop(), why);
      assertIsTheTake(played);
    }
  });

  it("is never read from outside its folder, and is spoken instead", async () => {
    const outside = scratchFile("outside.wav", TAKE);
    symlinkSync(outside, join(folder, "link.wav"));
    writeFileSync(join(folder, "junk.wav"), "no sound at all");
    for (const name of [outside, `../${outside.split("/").slice(-2).join("/")}`, "link.wav", "junk.wav"])
      assertStoodIn(await render(speech(TEXT, `audio="${name}"`)), /cannot be played, so its text is synthesised/);
  });
});

describe("another language", SLOW, () => {
  const GERMAN = speech('Papa hat 21 <sync id="m"/>Bücher.');

  it("has IPA phonemes that move the lips, and the same sound however it is chosen", async () => {
    const [first, ...others] = await Promise.all([
      render(GERMAN.replace('id="s"', 'id="s" lang="de-DE"')),
      render(GERMAN.replace("<text>", '<text xml:lang="de-DE">'), { attributes: 'xml:lang="fr"' }),
      render(GERMAN, { attributes: 'xml:lang="de-DE"' }),
      render(GERMAN, { config: { speech: { language: "de-DE" } } }),
    ]);
    for (const other of others) assert.ok(other.stdout === first.stdout);
    const { line, gaps, timeOf, warnings } = first;
    assert.deepEqual([line.words.map(({ text }) => text), warnings], [["Papa", "hat", "21", "Bücher"], []]);
    assert.equal(line.phonemes.find(({ start }) => start === line.words[3].start).name, "b");
    assertNear(timeOf("b:s:m"), line.words[3].start, 1e-3);
    const [, , p, a] = line.phonemes;
    assert.ok(p.name === "p" && Math.min(...gaps(p.start, p.end)) < 0.02 && Math.max(...gaps(a.start, a.end)) > 0.2);
  });

  it("has marks between characters where there are no spaces, in a sound file too", async () => {
    const text = '你好，我们<sync id="m"/>是朋友。';
    const said = await render(speech(`<break time="0.7s"/><prosody rate="0.75">${text}</prosody>`), {
      args: ["--wav", join(folder, "zh.wav")],
    });
    assert.equal(said.line.words.map((word) => word.text).join(" "), "你 好 我 们 是 朋 友");
    assertNear(said.timeOf("b:s:m"), said.line.words[4].start, 1e-3);
    const heard = await render(speech(text, 'audio="zh.wav" lang="zh"'));
    assertNear(heard.timeOf("b:s:m"), said.line.time + said.timeOf("b:s:m"), 0.05);
  });

  it("keeps a break that follows the end of a prosody", async () => {
    const text = '<prosody rate="slow">Hallo</prosody>';
    const [plain, paused] = await Promise.all(
      [text, `${text}<break time="1s"/>`].map((content) => render(speech(content, 'lang="de"'))),
    );
    assertNear(paused.timeOf("b:s:end") - plain.timeOf("b:s:end"), 1, 0.02);
  });

  it("is read as English if eSpeak NG lacks it, or is missing itself", async (t) => {
    assertStoodIn(await render(speech(TEXT, 'lang="qaa"')), /no voice for the language "qaa"/);
    const program = scratchFile("gestus");
    copyFileSync(GESTUS, program);
    const server = await startServer({ program });
    t.after(() => server.stop());
    const { json } = await request(`${server.url}/bml`, { body: block("b", speech("Hallo", 'lang="de"')) });
    assert.match(json.find(({ type }) => type === "warning").message, /gestus-espeak.*read as English/);
  });
});

describe("a command", SLOW, () => {
  const saying = (voice, text = TEXT) => render(speech(text, 'voice="mine"'), { config: { voices: { mine: voice } } });

  it("gets its text on stdin and no secret, and may answer with a WAV or bare samples", async () => {
    const script = 'cat > heard; echo "$1 $GESTUS_LANGUAGE $GESTUS_TOKEN$SPEECH_KEY" >> heard; cat take.wav';
    const voices = {
      mine: { command: ["sh", "-c", script, "sh", "$(a b)"], language: "en-GB" },
      other: { url: "http://never-asked.invalid/", model: "m", voice: "v", keyVariable: "SPEECH_KEY" },
    };
    const env = { GESTUS_TOKEN: KEY, SPEECH_KEY: KEY, GESTUS_LANGUAGE: "inherited" };
    assertIsTheTake(await render(speech(`"${TEXT}\`;`), { config: { voices, speech: { voice: "mine" } }, env }));
    assert.equal(readFileSync(join(folder, "heard"), "utf8"), '"Buy my map.`;\n$(a b) en-GB \n');
    assertIsTheTake(await saying({ command: ["tail", "-c", "+45", "take.wav"], sampleRate: 16000 }));
  });

  for (const [command, why] of [
    [["./no-such-program"], /cannot be started/],
    [["sh", "-c", "cat take.wav; exit 3"], /exited with status 3/],
    [["sh", "-c", "kill -9 $$"], /ended by signal 9/],
    [["echo", "hello"], /not a sound file/],
    [["true"], /holds no sound/],
    [["truncate", "-s", "129M", "/dev/stdout"], /more than 128 MiB/],
  ])
    it(`gives way to the built-in voice: ${command.join(" ")}`, async () =>
      assertStoodIn(await saying({ command }), why));

  it("that hangs is ended with its children", async () => {
    const command = ["sh", "-c", "sleep 600 & echo $! > child; wait"];
    assertStoodIn(await saying({ command, timeout: 2 }), /"mine" failed.*longer than 2 s/);
    const stat = `/proc/${readFileSync(join(folder, "child"), "utf8").trim()}/stat`;
    await eventually(() => !existsSync(stat) || / Z /.test(readFileSync(stat, "utf8")));
  });

  it("is checked with the config", async () => {
    for (const [config, why] of [
      [{ voices: { a: { command: "piper -m x" } } }, /voices\.a\.command: .*array/],
      [{ voices: { a: { url: "file:///x", model: "m", voice: "v" } } }, /http:\/\//],
      [{ voices: { a: {} } }, /"command" or a "url"/],
      [{ voices: { slt: { command: ["true"] } } }, /another voice has this name/],
      [{ voices: { piper: { command: ["true"] } }, speech: { voice: "pipr" } }, /did you mean "piper"/],
    ]) {
      const { status, stdout } = await gestus(["check", configFile(config)]);
      assert.match(stdout, why);
      assert.equal(status, 1);
    }
  });
});

describe("an HTTP service", SLOW, () => {
  const sound = (response) => {
    response.writeHead(200, { "Content-Type": "audio/wav" });
    response.write(Buffer.from(TAKE.subarray(0, 44)).fill(0xff, 4, 8).fill(0xff, 40));
    response.end(TAKE.subarray(44));
  };
  const error = (status, code, headers) => (response) => {
    response.writeHead(status, { "Content-Type": "application/json", ...headers });
    response.end(JSON.stringify({ error: { message: `About the key ${KEY}`, type: "error", param: null, code } }));
  };

  /** The stand-in gives the `answers` in turn, and the last one from then on. */
  async function saying(t, answers, voice, text = TEXT) {
    const requests = [];
    const service = createServer(async (incoming, response) => {
      const pieces = [];
      for await (const piece of incoming) pieces.push(piece);
      const { method, url, headers } = incoming;
      requests.push({ method, url, headers, body: JSON.parse(Buffer.concat(pieces)), time: Date.now() });
      answers[Math.min(requests.length, answers.length) - 1](response);
    }).listen(0, "127.0.0.1");
    await once(service, "listening");
    t.after(() => service.close().closeAllConnections());
    const url = `http://127.0.0.1:${service.address().port}/v1/audio/speech`;
    const voices = { nova: { url, model: "tts-1", voice: "nova", keyVariable: "SPEECH_KEY", ...voice } };
    const played = await render(speech(text, 'voice="nova"'), { config: { voices }, env: { SPEECH_KEY: KEY } });
    return { ...played, requests };
  }

  it("is asked as published, and its streamed answer is aligned", async (t) => {
    const played = await saying(t, [sound]);
    assertIsTheTake(played);
    const [{ method, url, headers, body }] = played.requests;
    assert.deepEqual([method, url, headers.authorization], ["POST", "/v1/audio/speech", `Bearer ${KEY}`]);
    assert.deepEqual(body, { model: "tts-1", voice: "nova", input: "Buy my map.", response_format: "wav" });
  });

  it("may answer with bare samples", async (t) => {
    const voice = { format: "pcm", sampleRate: 16000, speed: 1.5, instructions: "Calm." };
    const played = await saying(t, [(response) => response.end(TAKE.subarray(44))], voice);
    assertIsTheTake(played);
    const { response_format, speed, instructions } = played.requests[0].body;
    assert.deepEqual([response_format, speed, instructions], ["pcm", 1.5, "Calm."]);
  });

  it("is asked again after its Retry-After", async (t) => {
    const played = await saying(t, [error(429, "rate_limit_exceeded", { "Retry-After": 1 }), sound]);
    assertIsTheTake(played);
    assert.ok(played.requests[1].time - played.requests[0].time >= 990);
  });

  it("gets a long text a sentence at a time", async (t) => {
    const sentences = Array.from({ length: 8 }, (_, i) => `This is the sentence that has the number ${i}.`);
    const { requests, line } = await saying(t, [sound], {}, sentences.join(" "));
    assert.deepEqual([requests.map(({ body }) => body.input), line.text], [sentences, sentences.join(" ")]);
  });

  for (const [answer, attempts, why, voice] of [
    [error(401, "invalid_api_key"), 1, /401: it refuses the key/],
    [error(429, "insufficient_quota"), 1, /429: insufficient_quota/],
    [error(429, "rate_limit_exceeded", { "Retry-After": 3600 }), 1, /429: rate_limit_exceeded/],
    [error(503, KEY), 3, /answered 503$/],
    [error(307, null, { Location: "/elsewhere" }), 1, /answered 307/],
    [error(200, null), 1, /text, not sound/],
    [(response) => response.writeHead(200, { "Content-Length": 2 ** 30 }).write("RIFF"), 1, /over 128 MiB/],
    [(response) => response.write(TAKE, () => response.destroy()), 1, /no whole answer/],
    [() => undefined, 1, /took too long/, { timeout: 2 }],
    [sound, 0, /keyVariable names is not set/, { keyVariable: "GESTUS_UNSET_KEY" }],
  ])
    it(`gives way to the built-in voice: ${why.source}`, async (t) => {
      const played = await saying(t, [answer], voice);
      assertStoodIn(played, why);
      assert.equal(played.requests.length, attempts);
    });
});

it("a server caches lines, takes uploads, and records them all for a replay that runs nothing", SLOW, async () => {
  const [recording, calls] = [scratchFile("talk.jsonl"), scratchFile("calls")];
  const voices = {
    mine: { command: ["sh", "-c", 'echo >> "$0"; cat "$1"', calls, wav] },
    broken: { command: ["false"] },
  };
  const config = { voices, server: { limits: { uploadBytes: 2 * TAKE.length } } };
  const server = await startServer({ config, args: ["--record", recording] });
  const client = await connect(server.url);
  const upload = async (body) => fetch(`${server.url}/audio`, { method: "POST", body });
  const { audio } = await (await upload(TAKE)).json();
  assert.equal((await upload(Buffer.concat([TAKE, TAKE, TAKE]))).status, 413);

  client.send({ type: "set", config: { voices: { mine: { command: ["true"] } } } });
  assert.match((await client.until({ type: "warning" })).message, /voices/);
  client.send({ type: "set", character: "c1", config: { speech: { voice: "mine" } } });
  client.send({ type: "set", character: "c6", config: { speech: { language: "de" } } });
  const lines = ['voice="mine"', "", `audio="${audio}"`, 'voice="broken"', 'audio="upload:0"', 'audio="take.wav"', ""];
  for (const [i, attributes] of lines.entries()) {
    client.send(block("b", speech(TEXT, attributes), `characterId="c${i}"`));
    const line = await client.until({ type: "speech", character: `c${i}` });
    const { bytes } = await request(server.url + line.audio);
    assert.equal(bytes.equals(TAKE), i < 3);
    assert.equal(readWav(bytes).rate, i === 6 ? 22050 : 16000);
    assert.equal(client.all({ type: "warning", character: `c${i}` }).length, i >= 3 && i < 6 ? 1 : 0);
  }
  await server.stop();
  await client.closed;

  const [header, ...events] = readFileSync(recording, "utf8").split("\n");
  assert.deepEqual(JSON.parse(header).config.voices, { mine: {}, broken: {} });
  const replayed = parseMessages((await gestus(["render", recording])).stdout);
  const isFeedback = ({ type }) => !["frame", "hello", "target"].includes(type);
  assert.deepEqual(replayed.filter(isFeedback), client.messages.filter(isFeedback));
  const frames = new Set(replayed.map((message) => JSON.stringify(message)));
  assert.ok(client.all({ type: "frame" }).every((frame) => frames.has(JSON.stringify(frame))));

  const firstJob = events.findIndex((line) => line.startsWith('{"type":"job"'));
  const edited = [JSON.stringify({ ...JSON.parse(header), config }), ...events.slice(0, firstJob), ""].join("\n");
  assert.match((await gestus(["render", scratchFile("cut.jsonl", edited), "--fps", "1"])).stdout, /"type":"speech"/);
  assert.equal(readFileSync(calls, "utf8"), "\n");
});
