import { escapeXml } from "../../../js/src/xml.js";
import { type Change, markAt } from "./marking.js";
import { ancestorsAt, freshId, type Outline, outlineOf, prefixFor } from "./outline.js";

const OUR_NAMESPACE = "urn:gestus:1";
const OUR_ELEMENTS = ["emote", "emotion", "animation"];

export interface Behavior {
  element: string;
  attributes: Record<string, string>;
  /** The sync point that should fall on a word. */
  peak: string;
}

export interface Insertion {
  /** In the order of the text, with offsets into it as it was. */
  changes: Change[];
  /** The new element, in the text as it will be. */
  from: number;
  to: number;
  /** To the word at the caret. */
  isTimed?: boolean;
}

function tagOf({ element, attributes }: Behavior, id: string, block?: Outline, more = {}): string {
  const prefix = (OUR_ELEMENTS.includes(element) && prefixFor(block, OUR_NAMESPACE)) || "";
  const written = Object.entries({ id, ...attributes, ...more }).map(
    ([name, value]) => `${name}="${escapeXml(value)}"`,
  );
  return `<${prefix}${element} ${written.join(" ")}/>`;
}

/** The timeline shows a behavior by its id, so that is made from its name. */
function stemOf({ element, attributes }: Behavior): string {
  return /^[a-z]\w{0,31}/i.exec(attributes.lexeme ?? attributes.name)?.[0].toLowerCase() ?? element;
}

/** A block of one behavior. */
export function blockOf(behavior: Behavior): string {
  return `<bml>\n  ${tagOf(behavior, stemOf(behavior))}\n</bml>\n`;
}

/** Adds a behavior after the one at the caret, or last. With the caret in speech, it is timed to that word. */
export function insertion(xml: string, caret: number, behavior: Behavior): Insertion {
  const elements = outlineOf(xml);
  const ancestors = ancestorsAt(elements, caret);
  const block = ancestors[0] ?? elements.at(-1);
  if (!block?.content) {
    const insert = (xml.trim() ? "\n" : "") + blockOf(behavior);
    const [from, to] = [insert.indexOf("  <") + 2, insert.indexOf("/>\n") + 2].map((at) => xml.length + at);
    return { changes: [{ from: xml.length, insert }], from, to };
  }

  const mark = markAt(xml, caret, ancestors);
  const marking = mark?.changes ?? [];
  const previous = block.children.filter(({ from }) => ancestors.length === 0 || from <= caret).at(-1);
  const sibling = previous ?? block.children[0];
  const indent = (sibling && /\n([ \t]*)$/.exec(xml.slice(0, sibling.from))?.[1]) ?? "  ";
  const tag = tagOf(behavior, freshId([block], stemOf(behavior)), block, mark && { [behavior.peak]: mark.reference });
  const at = previous?.to ?? block.content.from;
  const insert = `\n${indent}${tag}${at === block.content.to ? "\n" : ""}`;
  const from = marking.reduce((offset, { insert }) => offset + insert.length, at) + 1 + indent.length;
  return { changes: [...marking, { from: at, insert }], from, to: from + tag.length, isTimed: !!mark };
}
