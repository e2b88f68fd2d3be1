// One recording, as each route would send it.
import { readFileSync } from "node:fs";
import { readWav } from "./samples.js";
import { lines } from "./say.js";
import { scratchFile } from "./server.js";

/** The rate and the bytes of the samples of a WAV file that Gestus wrote. */
export function soundOf(file) {
  const bytes = readFileSync(file);
  return { rate: readWav(bytes).rate, pcm: bytes.subarray(44) };
}

export const chunk = (members = {}) => ({ type: "audio", block: "b", more: true, ...members });
export const CLOSE = { type: "audio", block: "b" };

/** Chunks of so many seconds, each with the time at which its first sample is due. */
export function chunksOf({ rate, pcm }, seconds, members = {}) {
  const size = 2 * Math.round(seconds * rate);
  return Array.from({ length: Math.ceil(pcm.length / size) }, (_, i) => [
    i * seconds,
    chunk({ rate, pcm: pcm.subarray(i * size, (i + 1) * size).toString("base64"), ...(i === 0 ? members : {}) }),
  ]);
}

/** Arguments for `render` that send each of [time, command] at its time, and then close the line. */
export function inputsOf(timed) {
  const byTick = new Map();
  const last = Math.max(...timed.map(([time]) => time));
  for (const [time, command] of [...timed, [last, CLOSE]]) {
    const tick = Math.round(60 * Math.max(time, 0));
    byTick.set(tick, [...(byTick.get(tick) ?? []), command]);
  }
  return [...byTick].map(
    ([tick, commands]) => `${scratchFile("chunks.jsonl", lines(commands))}@${(tick / 60).toFixed(4)}`,
  );
}

/** So many times faster than it plays. */
export const hurried = (timed, times) => timed.map(([time, command]) => [time / times, command]);

/** Every word of some messages, with its times on the scene's clock. */
export const wordsOf = (messages) =>
  messages
    .filter(({ type }) => type === "speech" || type === "speechWords")
    .flatMap(({ time, words }) =>
      words.map(({ text, start, end }) => ({ text, start: time + start, end: time + end })),
    );
