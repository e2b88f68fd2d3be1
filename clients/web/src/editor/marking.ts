// Finds the spoken word at the caret, and the mark that a behavior can be timed to. It reads speech as the server does.
import { descendants, freshId, type Outline, unescapeXml } from "./outline.js";

export interface Change {
  from: number;
  insert: string;
}

const UNSPACED = String.raw`\u0E00-\u0EFF\u1000-\u109F\u1780-\u17FF\u3005-\u9FFF\uF900-\uFAFF\u{20000}-\u{3FFFF}`;
const DEPENDENT = String.raw`\p{M}\u0E30-\u0E33\u0EB0-\u0EB3\u30FC`;
const BETWEEN_WORDS = String.raw`\s\u2012-\u2015\u2026\u3000-\u3004\uFF00-\uFF0F\uFF1A-\uFF20\uFF5B-\uFF65`;
/** In a script with no spaces, each character is one. */
const WORD = new RegExp(`[${UNSPACED}][${DEPENDENT}]*|[^${BETWEEN_WORDS}${UNSPACED}]+`, "gu");
const SPOKEN = /[\p{L}\p{N}\p{S}&%]/u;
const PIECE = /<!--.*?-->|<\?.*?\?>|<!\[CDATA\[(.*?)]]>|&#?\w+;|./gs;
const MARKS = ["sync", "mark", "tm"];
/** A mark inside would be lost, or would stop the spelling out, so each of these counts as one word. */
const WHOLE = ["sub", "say-as"];
const PARTING = ["break", "p", "s", "text", "speak"];

/** One UTF-16 unit of what is said. */
interface Letter {
  text: string;
  from: number;
  /** The `text`, `speak`, `description` or `speech` that it stands in. */
  holder: Outline;
  isInCdata?: boolean;
  /** Of an element that counts as one letter. */
  to?: number;
}

interface Word {
  text: string;
  first: Letter;
  last: Letter;
}

function lettersBetween(xml: string, from: number, to: number, holder: Outline): Letter[] {
  return [...xml.slice(from, to).matchAll(PIECE)].flatMap(({ 0: piece, 1: cdata, index }) => {
    if (cdata === undefined && piece.startsWith("<")) return [];
    const isInCdata = cdata !== undefined;
    const start = from + index + (isInCdata ? "<![CDATA[".length : 0);
    return (cdata ?? unescapeXml(piece)).split("").map((text, at) => ({ text, from: start + at, holder, isInCdata }));
  });
}

function lettersOf(xml: string, element: Outline, outer = element): Letter[] {
  const { name, content, children, from, to } = element;
  const holder = name === "text" || name === "speak" ? element : outer;
  if (WHOLE.includes(name)) return [{ text: "\uFFFC", from, to, holder }];
  const inner = children.flatMap((child, index) => [
    ...lettersBetween(xml, children[index - 1]?.to ?? content?.from, child.from, holder),
    ...(child.name === "description" ? [] : lettersOf(xml, child, holder)),
  ]);
  const rest = content ? lettersBetween(xml, children.at(-1)?.to ?? content.from, content.to, holder) : [];
  const space = (from: number) => (PARTING.includes(name) ? [{ text: " ", from, holder }] : []);
  return [...space(from), ...inner, ...rest, ...space(content?.to ?? from)];
}

function wordsOf(letters: Letter[]): Word[] {
  // A dash or an ellipsis, as it is typed.
  const text = letters
    .map((letter) => letter.text)
    .join("")
    .replace(/--+|\.\.+/g, (run) => " ".repeat(run.length));
  return [...text.matchAll(WORD)].flatMap(({ 0: text, index }) =>
    SPOKEN.test(text) ? { text, first: letters[index], last: letters[index + text.length - 1] } : [],
  );
}

/** The word that the caret is in or starts, else the one that it ends, else the next, else the last. */
function wordAt(letters: Letter[], words: Word[], caret: number): Word | undefined {
  const after = letters.find(({ from, to }) => (to ?? from + 1) > caret);
  const before = letters.filter(({ from }) => from < caret).at(-1);
  const holding = (letter?: Letter) =>
    letter && words.find(({ first, last }) => first.from <= letter.from && letter.from <= last.from);
  return holding(after) ?? holding(before) ?? words.find(({ first }) => first.from >= caret) ?? words.at(-1);
}

/** What is spoken in place of a speech's text, if anything is. */
function ssmlOf({ children }: Outline): Outline | undefined {
  const priority = ({ attributes }: Outline) => Number(attributes.get("priority") ?? attributes.get("level")) || 0;
  return children
    .filter(({ name, attributes }) => name === "description" && /ssml/i.test(attributes.get("type") ?? ""))
    .sort((a, b) => priority(b) - priority(a))[0];
}

/** The same word in another wording of the line, else the one that is as far through it. */
function counterpart(word: Word, words: Word[], others: Word[]): Word | undefined {
  const plain = ({ text }: Word) => text.toLowerCase().replace(/\p{P}/gu, "");
  const alike = (all: Word[]) => all.filter((each) => plain(each) === plain(word));
  const share = words.indexOf(word) / words.length;
  return alike(others)[alike(words).indexOf(word)] ?? others[Math.floor(share * others.length)];
}

function newMark(xml: string, { from, holder, isInCdata }: Letter, id: string): Change {
  const prefix = /^<([^\s:>]+:)?/.exec(xml.slice(holder.from))?.[1] ?? "";
  const isSsml = holder.name === "speak" || holder.name === "description";
  const tag = `<${prefix}${isSsml ? "mark name" : "sync id"}="${id}"/>`;
  return { from, insert: isInCdata ? `]]>${tag}<![CDATA[` : tag };
}

/** The sync point of the word at the caret, and what the text needs in order to have it. */
export function markAt(
  xml: string,
  caret: number,
  ancestors: Outline[],
): { reference: string; changes: Change[] } | undefined {
  const speech = ancestors.find(({ name }) => name === "speech");
  if (!speech || (speech === ancestors.at(-1) && speech.children.some(({ name }) => name === "text"))) return undefined;
  const pointed = ancestors.find(({ name }) => name === "description") ?? speech;
  const spoken = ssmlOf(speech) ?? speech;
  const letters = lettersOf(xml, pointed);
  const pointedWords = wordsOf(letters);
  const words = spoken === pointed ? pointedWords : wordsOf(lettersOf(xml, spoken));
  const pointedWord = wordAt(letters, pointedWords, caret);
  const word = pointedWord && counterpart(pointedWord, pointedWords, words);
  if (!word) return undefined;

  const changes: Change[] = [];
  const id = speech.attributes.get("id") || freshId(ancestors, "s");
  if (!speech.attributes.has("id")) {
    changes.push({ from: speech.from + xml.slice(speech.from).search(/[\s>]/), insert: ` id="${id}"` });
  }
  // A second mark between two words would move the first to the end of the earlier word.
  const gapStart = words[words.indexOf(word) - 1]?.last.from ?? spoken.from;
  const existing = descendants(spoken.children.filter(({ name }) => name !== "description"))
    .filter(({ name, from }) => MARKS.includes(name) && gapStart < from && from < word.first.from)
    .flatMap(({ attributes }) => attributes.get("id") ?? attributes.get("name") ?? [])
    .at(-1);
  const mark = existing ?? freshId(ancestors, "m");
  if (!existing) changes.push(newMark(xml, word.first, mark));
  return { reference: `${id}:${mark}`, changes };
}
