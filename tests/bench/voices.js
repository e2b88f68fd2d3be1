// What it costs to align a recording, decoding and synthesis included.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { request } from "../support/http.js";
import { block, speech } from "../support/samples.js";
import { configFile, gestus, scratchFile, startServer } from "../support/server.js";
import { processorSeconds } from "./support/processor.js";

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

console.log("Aligning a recording with its text:");
for (const minutes of [1, 5, 10]) await alignment(minutes);
