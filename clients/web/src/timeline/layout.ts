// Sorts a schedule into tracks of bars that do not overlap. Times are on the scene's clock.
import type { Block, Part } from "./schedule.js";

const TRACKS: [name: string, kinds: RegExp][] = [
  ["speech", /^speech$/],
  ["gesture", /^(gesture|pointing|reach|animation)$/],
  ["head", /^head/],
  ["gaze", /^gaze/],
  ["face", /^(face|emot)/],
  ["body", /^(posture|locomotion)/],
  ["other", /^/],
];
const MAX_LANES = 6;

export interface Bar {
  block: Block;
  part: Part;
  from: number;
  /** Infinity while it is not known. */
  to: number;
  /** Between its start and its end. */
  points: { name: string; time: number }[];
  words: { text: string; from: number; to: number }[];
}

export interface Track {
  character: string;
  name: string;
  lanes: Bar[][];
}

function wordsOf(block: Block, part: Part): Bar["words"] {
  return block.lines
    .filter(({ speech }) => speech.id === `${block.id}:${part.id}`)
    .flatMap(({ speech, start, stop }) =>
      speech.words
        .map((word) => ({ text: word.text, from: speech.time + word.start, to: speech.time + word.end }))
        // A line that was dropped, and not cut, has a stop before all time.
        .filter(({ from, to }) => to > start && (from < stop || stop === -Infinity)),
    );
}

function barOf(block: Block, part: Part): Bar[] {
  const from = part.syncs.get("start") ?? null;
  const to = Math.min(part.syncs.get("end") ?? Infinity, (block.reason && block.end) || Infinity);
  if (from === null || to < from) return [];
  const points = [...part.syncs].flatMap(([name, time]) =>
    time === null || time > to || name === "start" || name === "end" ? [] : { name, time },
  );
  const words = wordsOf(block, part).flatMap((word) => (word.from < to ? { ...word, to: Math.min(word.to, to) } : []));
  return [{ block, part, from, to, points, words }];
}

function lanesOf(bars: Bar[]): Bar[][] {
  const lanes: Bar[][] = [];
  for (const bar of bars.sort((a, b) => a.from - b.from)) {
    const free = lanes.find((lane) => lane[lane.length - 1].to <= bar.from + 0.001);
    if (free) free.push(bar);
    else if (lanes.length < MAX_LANES) lanes.push([bar]);
    else lanes[MAX_LANES - 1].push(bar);
  }
  return lanes;
}

export function tracksOf(blocks: Block[]): Track[] {
  const bars = blocks.flatMap((block) => block.parts.flatMap((part) => barOf(block, part)));
  const trackOf = ({ part }: Bar) => TRACKS.find(([, kinds]) => kinds.test(part.kind))?.[0];
  return [...new Set(blocks.map(({ character }) => character))].flatMap((character) =>
    TRACKS.flatMap(([name]) => {
      const own = bars.filter((bar) => bar.block.character === character && trackOf(bar) === name);
      return own.length > 0 ? { character, name, lanes: lanesOf(own) } : [];
    }),
  );
}
