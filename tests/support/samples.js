// Blocks to send, WAV files, and numbers.
import assert from "node:assert/strict";

export const block = (id, behaviors, attributes = "") => `<bml id="${id}" ${attributes}>${behaviors}</bml>`;
export const speech = (text, attributes = "") => `<speech id="s" ${attributes}><text>${text}</text></speech>`;
export const wait = (seconds) => `<wait id="w" duration="${seconds}"/>`;

export const NOD = '<head id="h" lexeme="NOD"/>';
export const LONG_LINE = "This line goes on for long enough that there is time to cut it off somewhere in the middle.";
export const GREETING = `${speech('Hello <sync id="m"/>there.')}
<gesture id="g" lexeme="BEAT" stroke="s:m"/>`;

/** Enough chained behaviours to be solved away from the ticking thread. They all lie within a second. */
export function chain(count) {
  const link = (i) => `<wait id="w${i}" duration="0.0001" ${i > 0 ? `start="w${i - 1}:end"` : ""}/>`;
  return Array.from({ length: count }, (_, i) => link(i)).join("\n");
}

export const samplesOf = (bytes) => Array.from({ length: bytes.length >> 1 }, (_, i) => bytes.readInt16LE(2 * i));
export const peak = (samples) => samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);

/** Reads a 16-bit mono WAV. `between` gives the samples of a span of seconds. */
export function readWav(bytes) {
  assert.equal(bytes.toString("latin1", 0, 4) + bytes.toString("latin1", 8, 16), "RIFFWAVEfmt ");
  assert.deepEqual([bytes.readUInt16LE(20), bytes.readUInt16LE(22), bytes.readUInt16LE(34)], [1, 1, 16]);
  assert.deepEqual([bytes.readUInt32LE(4), bytes.readUInt32LE(40)], [bytes.length - 8, bytes.length - 44]);
  const rate = bytes.readUInt32LE(24);
  const samples = samplesOf(bytes.subarray(44));
  const between = (start, end) => samples.slice(Math.round(start * rate), Math.round(end * rate));
  return { rate, samples, seconds: samples.length / rate, between };
}

/** A 16-bit WAV whose `frames` each hold a sample for every channel. */
export function writeWav(rate, frames) {
  const channels = frames[0].length;
  const data = Buffer.from(Int16Array.from(frames.flat()).buffer);
  const header = Buffer.from("RIFF....WAVEfmt ....................data....");
  header.writeUInt32LE(36 + data.length, 4);
  header.writeUInt32LE(16, 16);
  header.writeUInt16LE(1, 20);
  header.writeUInt16LE(channels, 22);
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(rate * channels * 2, 28);
  header.writeUInt16LE(channels * 2, 32);
  header.writeUInt16LE(16, 34);
  header.writeUInt32LE(data.length, 40);
  return Buffer.concat([header, data]);
}

export function assertNear(actual, expected, tolerance, what = "the value") {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what} is ${actual}, not ${expected} ± ${tolerance}`);
}

/** Seeded numbers from 0 up to 1. */
export function seededRandom(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}
