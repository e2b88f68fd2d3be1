import { RangeSetBuilder } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

/** Deeper than this would leave a phone no room. */
const DEEPEST = 10;

const hangingIndent = EditorView.decorations.compute(["doc"], ({ doc }) => {
  const lines = new RangeSetBuilder<Decoration>();
  for (let number = 1; number <= doc.lines; number++) {
    const { from, text } = doc.line(number);
    const depth = Math.min(text.search(/[^ ]|$/), DEEPEST) + 2;
    lines.add(from, from, Decoration.line({ attributes: { style: `--hang: ${depth}ch` } }));
  }
  return lines.finish();
});

/** Long lines wrap, and go on a little deeper than they began. */
export const wrapping = [
  EditorView.lineWrapping,
  hangingIndent,
  EditorView.theme({
    ".cm-line": { padding: "0 12px 0 calc(4px + var(--hang))", textIndent: "calc(-1 * var(--hang))" },
  }),
];
