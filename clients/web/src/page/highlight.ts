export type Token = [kind: "" | "comment" | "tag" | "attribute" | "value" | "mark", text: string];

const MARKUP = /(<!--[^]*?(?:-->|$)|<[^<>]*>?)/;
const TAG_PARTS = /^(<[/?!]?)([^\s/>]*)|("[^"]*"?|'[^']*'?)|([^\s"'=/>?]+)|[^]/g;

function* tokens(xml: string): Generator<Token> {
  for (const piece of xml.split(MARKUP)) {
    if (piece.startsWith("<!--")) yield ["comment", piece];
    else if (!piece.startsWith("<")) yield ["", piece];
    else {
      for (const [text, opening, name, value, attribute] of piece.matchAll(TAG_PARTS)) {
        if (opening) yield ["mark", opening];
        yield opening ? ["tag", name] : [value ? "value" : attribute ? "attribute" : "mark", text];
      }
    }
  }
}

/** Splits XML, well-formed or not, into lines of tokens. Joined again they are the input. */
export function highlight(xml: string): Token[][] {
  const lines: Token[][] = [[]];
  for (const [kind, text] of tokens(xml)) {
    text.split("\n").forEach((part, index) => {
      if (index > 0) lines.push([]);
      if (part) lines[lines.length - 1].push([kind, part]);
    });
  }
  return lines;
}
