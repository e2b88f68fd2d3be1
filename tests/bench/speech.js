// How soon each voice starts, what it costs, and how many conversations one core carries: speech.js VOICE...
// PYTHON is one that has piper-tts. PARTS picks from "first waits crowd".
import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../support/client.js";
import { request } from "../support/http.js";
import { PATIENT, fetchPiperVoice } from "../support/piper.js";
import { block, speech } from "../support/samples.js";
import { startServer } from "../support/server.js";
import { processorSeconds } from "./support/processor.js";

const FOLDER = await fetchPiperVoice();
const SENTENCES = readFileSync(new URL("sentences.txt", import.meta.url), "utf8")
  .trim()
  .split("\n");
const WORDS = SENTENCES.join(" ").replace(/[.,?]/g, "").split(" ");
const ROUNDS = 9;

const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const ms = (seconds) => `${Math.round(1000 * seconds)} ms`;
const now = () => performance.now() / 1000;

/** With no cache, so that every line is new. */
function serve(voice, server) {
  const limits = { voiceCacheBytes: 0, scenes: 1000, connections: 1000, requestsPerSecond: 100_000 };
  return startServer({
    config: { speech: { voice }, server: { ...PATIENT.server, ...server, limits } },
    env: { GESTUS_VOICES: FOLDER },
  });
}

async function secondsOf(server, part) {
  const { bytes } = await request(server.url + part.audio);
  return (bytes.length - 44) / bytes.readUInt32LE(28);
}

/** Each part that the client gets from now on, with a promise of its length. */
function measureParts(server, client) {
  const lengths = new Map();
  client.socket.on("message", () => {
    const part = client.messages.at(-1);
    if (part.type === "speech") lengths.set(part, secondsOf(server, part));
  });
  return lengths;
}

/** Gives, once the block is heard, how long that took. */
async function firstSound(server, client, id, text) {
  const start = now();
  client.send(block(id, speech(text), 'composition="REPLACE"'));
  await secondsOf(server, await client.until({ type: "speech", id: `${id}:s` }));
  return now() - start;
}

function startBaseline(voice) {
  const script = new URL("piper_baseline.py", import.meta.url).pathname;
  const child = spawn(process.env.PYTHON, [script, `${FOLDER}/${voice}.onnx`], { stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  const say = async (text) => (child.stdin.write(`${text}\n`), JSON.parse((await answers.next()).value));
  return { say, stop: () => child.stdin.end() };
}

async function first(voice) {
  const server = await serve(voice, { voiceWorkers: 1 });
  const client = await connect(server.url, { frames: "none" });
  const baseline = voice.includes("-") ? startBaseline(voice) : undefined;
  const spent = () => processorSeconds(server.pid, /voice/);
  const [ours, theirs, lengths] = [[], [], measureParts(server, client)];
  for (let i = 0; i <= ROUNDS; i++) {
    const [id, text] = [`b${i}`, `${WORDS.slice(20 * i, 20 * i + 20).join(" ")}.`];
    const before = spent();
    const wait = await firstSound(server, client, id, text);
    const firstCost = spent() - before;
    await client.until({ type: "progress", id: `${id}:s:end` });
    ours.push({ wait, firstCost, cost: spent() - before, seconds: total(await Promise.all(lengths.values())) });
    lengths.clear();
    if (baseline) theirs.push(await baseline.say(text));
  }
  baseline?.stop();
  await server.stop();
  for (const [name, all] of [[voice, ours], ...(baseline ? [["  piper-tts", theirs]] : [])]) {
    const of = (key) => all.slice(1).map((line) => line[key] ?? line.cost); // The first one waits for the model.
    const sound = `first sound ${ms(median(of("wait")))} (least ${ms(Math.min(...of("wait")))}; ${ms(median(of("firstCost")))} of processor time)`;
    console.log(`  ${name.padEnd(24)}${sound}; ${ms(total(of("cost")) / total(of("seconds")))} a second of speech`);
  }
}

async function waits(voice) {
  const server = await serve(voice, {});
  const [short, ...long] = await Promise.all(
    ["a", "b", "c"].map((scene) => connect(server.url, { frames: "none", scene })),
  );
  await Promise.all(long.map((client) => firstSound(server, client, "warm", "Hello.")));
  for (const client of long) client.send(block("long", speech(`${SENTENCES.join(" ")} `.repeat(2).slice(0, 8000))));
  const times = [];
  for (let i = 0; i < ROUNDS; i++) {
    times.push(await firstSound(server, short, `b${i}`, "Yes, of course."));
    await sleep(700);
  }
  await server.stop();
  console.log(`  ${voice.padEnd(24)}median ${ms(median(times))}, most ${ms(Math.max(...times))}`);
}

/** Streams a reply of six sentences as a language model would, and gives its length and how many gaps it had. */
async function converse(server, number, delay) {
  const client = await connect(server.url, { frames: "none", scene: `s${number}` });
  const lengths = measureParts(server, client);
  await sleep(1000 * delay);
  const text = Array.from({ length: 6 }, (_, i) => SENTENCES[(6 * number + i) % SENTENCES.length]).join(" ");
  for (const word of text.split(" ")) {
    client.send({ type: "say", block: "r", text: `${word} `, more: true });
    await sleep(30);
  }
  client.send({ type: "say", block: "r" });
  const ended = await client.until({ type: "progress", id: "r:end" }).catch(() => false);
  const [parts, seconds] = [[...lengths.keys()], await Promise.all(lengths.values())];
  const gaps = parts.filter((part, i) => i > 0 && part.time > parts[i - 1].time + seconds[i - 1] + 0.02).length;
  return { seconds: total(seconds), gaps: ended ? gaps : gaps + 1 };
}

async function trial(voice, count) {
  const server = await serve(voice, { voiceWorkers: 1, sceneThreads: 1 });
  await firstSound(server, await connect(server.url, { frames: "none" }), "warm", "Hello.");
  const workers = execFileSync("pgrep", ["-P", server.pid], { encoding: "utf8" }).trim().split("\n");
  for (const pid of [server.pid, ...workers]) execFileSync("taskset", ["--all-tasks", "--pid", "1", pid]);
  const before = processorSeconds(server.pid);
  const replies = await Promise.all(Array.from({ length: count }, (_, i) => converse(server, i, (3 * i) / count)));
  const cost = (processorSeconds(server.pid) - before) / total(replies.map(({ seconds }) => seconds));
  await server.stop();
  return { cost, gaps: total(replies.map(({ gaps }) => gaps)) };
}

/** Processor time gives a bound, from which the count comes down until no reply has a gap. */
async function crowd(voice) {
  const { cost } = await trial(voice, 4);
  const bound = Math.floor(1 / cost);
  console.log(`  ${voice.padEnd(24)}${ms(cost)} of processor time a second of speech, enough for ${bound}`);
  let count = bound;
  while (count > 0 && (await trial(voice, count)).gaps > 0) count = Math.floor(count * 0.85);
  console.log(`  ${"".padEnd(24)}${count} with no gap`);
}

const PARTS = {
  first: [first, "A new sentence of 20 words:"],
  waits: [waits, "A short line's wait, while two other scenes speak 8,000 bytes:"],
  crowd: [crowd, "Conversations of new streamed lines, all talking, with the whole server on one core:"],
};
for (const name of process.env.PARTS?.split(" ") ?? Object.keys(PARTS)) {
  console.log(PARTS[name][1]);
  for (const voice of process.argv.slice(2)) await PARTS[name][0](voice);
}
