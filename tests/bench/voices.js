// How soon a server's first audio leaves, and what it costs to align a recording, decoding and synthesis included.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../support/client.js";
import { request } from "../support/http.js";
import { block, speech } from "../support/samples.js";
import { configFile, gestus, scratchFile, startServer } from "../support/server.js";

const WORDS =
  `the people who live near this river often bring fresh bread and small gifts to market before morning light
  while their children play with boats under old bridges or watch busy farmers move sheep along quiet roads`.split(
    /\s+/,
  );

let seed = 1;
function sentence(length) {
  const word = () => WORDS[(seed = (seed * 48271) % 2147483647) % WORDS.length];
  return `${Array.from({ length }, word).join(" ")}.`;
}

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

/** Of the server's threads and its voice workers. */
function processorSeconds(pid) {
  const tasks = readdirSync(`/proc/${pid}/task`).map((task) => `/proc/${pid}/task/${task}`);
  const children = tasks.flatMap((task) => readFileSync(`${task}/children`, "utf8").split(" ").filter(Boolean));
  const paths = [...tasks, ...children.map((child) => `/proc/${child}`)];
  return paths.reduce((sum, path) => sum + parseInt(readFileSync(`${path}/schedstat`, "utf8")) / 1e9, 0);
}

async function firstAudio(voice) {
  const server = await startServer({ config: { speech: { voice } } });
  const client = await connect(server.url, { frames: "none" });
  const [waits, costs] = [[], []];
  for (let i = 0; i < 21; i++) {
    await sleep(100 + i);
    const [cost, from, start] = [processorSeconds(server.pid), client.messages.length, performance.now()];
    client.send(block(`b${i}`, speech(sentence(20)), 'composition="REPLACE"'));
    const { audio } = await client.until({ type: "speech" }, from);
    await request(server.url + audio);
    waits.push(performance.now() - start);
    costs.push(1000 * (processorSeconds(server.pid) - cost));
  }
  await server.stop();
  const [wait, least, cost] = [median(waits), Math.min(...waits), median(costs)].map(Math.round);
  console.log(`  ${voice.padEnd(7)} median ${wait} ms, least ${least} ms; ${cost} ms of processor time`);
}

async function alignment(minutes) {
  const text = Array.from({ length: 16 * minutes }, () => sentence(12)).join(" ");
  const [wav, input] = [scratchFile("take.wav"), scratchFile("take.xml")];
  const config = { limits: { textBytes: 100_000 }, server: { speechFolder: dirname(wav), voiceTimeout: 600 } };
  writeFileSync(input, block("b", speech(text)));
  await gestus(["render", input, "--fps", "1", "--wav", wav, "--config", configFile(config)]);
  const seconds = readFileSync(wav).length / 32000;

  const server = await startServer({ config });
  const [cost, start] = [processorSeconds(server.pid), performance.now()];
  const { json } = await request(`${server.url}/bml`, { body: block("b", speech(text, 'audio="take.wav"')) });
  const [wall, processor] = [(performance.now() - start) / 1000, processorSeconds(server.pid) - cost];
  const peak = readFileSync(`/proc/${server.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1] / 1024;
  await server.stop();
  if (json.some(({ type }) => type === "warning")) throw new Error(JSON.stringify(json));
  const [length, byClock, byProcessor, memory] = [seconds, seconds / wall, seconds / processor, peak].map(Math.round);
  console.log(
    `  ${length} s: ${byClock} times real time, ${byProcessor} by processor time; the server peaks at ${memory} MiB`,
  );
}

console.log("From sending a new 20-word sentence to having all of its audio:");
for (const voice of ["slt", "kal16"]) await firstAudio(voice);
console.log("Aligning a recording with its text:");
for (const minutes of [1, 5, 10]) await alignment(minutes);
