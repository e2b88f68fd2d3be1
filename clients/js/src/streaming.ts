import type { Transcript } from "./messages.js";
import type { Playback } from "./playback.js";

/** Mono sound: floats from -1 to 1, 16-bit samples, or their little-endian bytes, which may be split anywhere. */
export type Samples = Float32Array | Int16Array | Uint8Array | ArrayBuffer;

/** A piece of a line of sound: any of its samples, its text and its timings. */
export type SoundChunk = { sound?: Samples } & Transcript;

export type SoundPiece = Samples | string | SoundChunk;

/** What one command of an open line carries. */
export type Chunk = { pcm?: string; rate?: number } & Transcript;

const HALF_A_CHARACTER = /[\ud800-\udbff]$/;
const MOST_CHUNK_BYTES = 1 << 16;
const MOST_ARGUMENTS = 1 << 13;

/** Other clients may be speaking through the same character. */
export const newBlockId = (kind: string) => `${kind}-${Math.random().toString(36).slice(2, 12)}`;

export const isSamples = (value: unknown): value is Samples =>
  ArrayBuffer.isView(value) || value instanceof ArrayBuffer;

function bytesOf(samples: Samples): Uint8Array {
  if (samples instanceof ArrayBuffer || samples instanceof Uint8Array) return new Uint8Array(samples);
  const isFloat = samples instanceof Float32Array;
  if (!isFloat && !(samples instanceof Int16Array))
    throw new TypeError("sound is a Float32Array, an Int16Array or bytes");
  const view = new DataView(new ArrayBuffer(samples.length * 2));
  samples.forEach((sample: number, index: number) =>
    view.setInt16(index * 2, isFloat ? Math.round(Math.max(-1, Math.min(1, sample)) * 32767) : sample, true),
  );
  return new Uint8Array(view.buffer);
}

export function encodePcm(samples: Samples): string {
  const bytes = bytesOf(samples);
  let text = "";
  for (let at = 0; at < bytes.length; at += MOST_ARGUMENTS) {
    text += String.fromCharCode(...bytes.subarray(at, at + MOST_ARGUMENTS));
  }
  return btoa(text);
}

/** Gives a function that holds back half a character until the rest of it comes. */
function wholeCharacters(): (piece: string) => string {
  let held = "";
  return (piece) => {
    const text = held + piece;
    held = HALF_A_CHARACTER.exec(text)?.[0] ?? "";
    return text.slice(0, text.length - held.length);
  };
}

export async function* textChunks(pieces: AsyncIterable<string>): AsyncGenerator<Chunk> {
  const whole = wholeCharacters();
  for await (const piece of pieces) {
    if (typeof piece !== "string") throw new TypeError(`say takes pieces of text, and got ${typeof piece}`);
    yield { text: whole(piece) };
  }
}

export async function* soundChunks(
  pieces: Iterable<SoundPiece> | AsyncIterable<SoundPiece>,
  rate: number,
): AsyncGenerator<Chunk> {
  const whole = wholeCharacters();
  for await (const piece of pieces) {
    if (typeof piece === "string") {
      yield { text: whole(piece) };
    } else if (isSamples(piece)) {
      const bytes = bytesOf(piece);
      for (let at = 0; at < bytes.length; at += MOST_CHUNK_BYTES) {
        yield { rate, pcm: encodePcm(bytes.subarray(at, at + MOST_CHUNK_BYTES)) };
      }
    } else {
      if (typeof piece !== "object") throw new TypeError(`audio takes sound, text and chunks, and got ${typeof piece}`);
      // It is kept whole, since its text and timings are of all its sound.
      const { sound, ...said } = piece;
      yield sound ? { ...said, rate, pcm: encodePcm(sound) } : said;
    }
  }
}

/** Sends the chunks of an open line and closes it. It stops reading as soon as the line is over. */
export async function streamLine(
  chunks: AsyncIterable<Chunk>,
  playback: Playback,
  send: (chunk: Chunk & { more: boolean }) => void,
): Promise<void> {
  let open = true;
  function close(): void {
    if (open) send({ more: false });
    open = false;
  }
  playback.signal.addEventListener("abort", close);
  try {
    for await (const chunk of chunks) {
      if (!open) break;
      if (Object.values(chunk).some(Boolean)) send({ ...chunk, more: true });
    }
  } catch (error) {
    playback.fail(error);
  }
  close();
}
