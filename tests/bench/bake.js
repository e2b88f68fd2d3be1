// How fast a game's recorded lines bake, and in how much memory. Usage: bake.js [LINES [AVATAR]]
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { linkSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { doll, packGlb } from "../support/doll.js";
import { GESTUS, scratchFile } from "../support/server.js";

const LINES = Number(process.argv[2] ?? 1000);
const AVATAR = process.argv[3] ?? scratchFile("doll.glb", packGlb(doll()));
const SENTENCES = readFileSync(new URL("sentences.txt", import.meta.url), "utf8")
  .split("\n")
  .filter((line) => /^[A-Z]/.test(line))
  .slice(0, LINES);
const TICKS_PER_SECOND = Number(execFileSync("getconf", ["CLK_TCK"]));

/** Flite's voice, at a studio's 48 kHz. */
function record(text) {
  const [spoken, file] = [scratchFile("spoken.wav"), scratchFile("line.wav")];
  execFileSync("flite", ["-voice", "rms", "-t", text, "-o", spoken]);
  execFileSync("ffmpeg", ["-v", "error", "-i", spoken, "-ar", "48000", file]);
  return { text, file, seconds: readFileSync(file).length / 96000 };
}

function script(recordings, count) {
  const folder = scratchFile("game");
  mkdirSync(join(folder, "voices"), { recursive: true });
  let [table, seconds] = ["id,text\n", 0];
  for (let i = 0; i < count; i++) {
    const recording = recordings[i % recordings.length];
    linkSync(recording.file, join(folder, `voices/line${i}.wav`));
    table += `line${i},"${recording.text.replaceAll('"', '""')}"\n`;
    seconds += recording.seconds;
  }
  writeFileSync(join(folder, "lines.csv"), table);
  return { folder, seconds };
}

/** Of the children that have ended, and of theirs. */
function childSeconds() {
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ");
  return (Number(fields[13]) + Number(fields[14])) / TICKS_PER_SECOND;
}

async function bake({ folder }) {
  const [table, voices, out] = ["lines.csv", "voices", "out"].map((name) => join(folder, name));
  const [cost, start] = [childSeconds(), performance.now()];
  const child = spawn(GESTUS, ["bake", table, "--audio", voices, "--avatar", AVATAR, "--out", out], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  let [peak, errors] = [0, ""];
  child.stderr.on("data", (text) => (errors += text));
  const watch = setInterval(() => {
    peak = Number(readFileSync(`/proc/${child.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)?.[1] ?? peak);
  }, 20);
  const [status] = await once(child, "exit");
  clearInterval(watch);
  if (status !== 0) throw new Error(errors);
  return { wall: (performance.now() - start) / 1000, processor: childSeconds() - cost, mebibytes: peak / 1024 };
}

const recordings = SENTENCES.map(record);
console.log(`Baking recorded lines onto an avatar, on ${availableParallelism()} cores:`);
for (const count of [Math.ceil(LINES / 10), LINES]) {
  const game = script(recordings, count);
  const [first, second] = [await bake(game), await bake(game)];
  const [length, byClock, byProcessor, memory] = [
    game.seconds,
    game.seconds / first.wall,
    game.seconds / first.processor,
    first.mebibytes,
  ].map(Math.round);
  console.log(
    `  ${count} lines, ${length} s of speech: ${byClock} times real time, ${byProcessor} by processor time;` +
      ` it peaks at ${memory} MiB; a second run takes ${second.wall.toFixed(1)} s`,
  );
}
