import type { Speech } from "../../../js/src/index.js";

const LONGEST_CAPTION = 60;
const SHORTEST_CAPTION = 20;
/** How far past the last word to look for the next. A voice may say words that the text spells otherwise. */
const REACH = 40;
const NEEDS_NO_SPACE = /[\s\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Thai}！？，]|[,.;:!?]$/u;

type Part = Pick<Speech, "time" | "text" | "words">;

/** A word and what surrounds it in the text, and when it starts. */
export interface Piece {
  start: number;
  text: string;
}

const isWordCharacter = (character = "") => /[\p{Lu}\p{Ll}\p{N}]/u.test(character);

function findWord(text: string, word: string, from: number): number {
  for (let at = from; at < Math.min(from + REACH, text.length); at++) {
    const splitsWord = at > from && isWordCharacter(text[at - 1]) && isWordCharacter(text[at]);
    if (!splitsWord && text.slice(at, at + word.length).toLowerCase() === word.toLowerCase()) return at;
  }
  return -1;
}

/** Cuts the text where its timed words begin, so that the pieces joined are the text as it was written. */
function piecesOf({ text, words }: Part): Piece[] {
  const cuts = [{ start: 0, at: 0 }];
  let next = 0;
  for (const word of words) {
    const found = word.text ? findWord(text, word.text, next) : -1;
    if (found < 0) continue;
    // An opening quote or bracket belongs to the word after it.
    const space = text.lastIndexOf(" ", found);
    const at = space >= next ? space + 1 : next === 0 ? 0 : found;
    if (at === 0) cuts[0].start = word.start;
    else cuts.push({ start: word.start, at });
    next = found + word.text.length;
  }
  return cuts.map(({ start, at }, index) => ({ start, text: text.slice(at, cuts[index + 1]?.at) }));
}

/** A streamed line comes in parts, whose texts may have lost the space between them. */
function piecesOfParts(parts: Part[]): Piece[] {
  const pieces: Piece[] = [];
  for (const part of parts.filter(({ text }) => text)) {
    const last = pieces.at(-1);
    if (last && !NEEDS_NO_SPACE.test(last.text.slice(-1) + part.text[0])) last.text += " ";
    pieces.push(...piecesOf(part).map(({ start, text }) => ({ start: part.time + start, text })));
  }
  return pieces;
}

/** Groups a line's words into captions short enough to read, breaking after sentences where it can. */
export function captionsOf(parts: Part[]): Piece[][] {
  const captions: Piece[][] = [[]];
  let length = 0;
  for (const piece of piecesOfParts(parts)) {
    const before = captions[captions.length - 1].at(-1)?.text.trimEnd() ?? "";
    const endsSentence = /[.!?。！？]["'”’)]?$/.test(before) && length >= SHORTEST_CAPTION;
    const endsClause = /[,;:]$/.test(before) && length >= LONGEST_CAPTION / 2;
    if (before && (endsSentence || endsClause || length + piece.text.length > LONGEST_CAPTION)) {
      captions.push([]);
      length = 0;
    }
    captions[captions.length - 1].push(piece);
    length += piece.text.length;
  }
  return captions;
}
