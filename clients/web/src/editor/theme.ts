// The editor's look. It lives in a shadow root, which the page's style sheets reach only through their variables.
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: tags.tagName, color: "#7fd6cb" },
  { tag: tags.attributeName, color: "#9db4d6" },
  { tag: [tags.attributeValue, tags.character], color: "#e6c392" },
  { tag: [tags.comment, tags.angleBracket, tags.definitionOperator, tags.processingInstruction], color: "#808c9b" },
]);

const marked = (kind: string) => ({
  [`.cm-line:has(.cm-lintRange-${kind}, .cm-lintPoint-${kind})`]: {
    background: `color-mix(in srgb, var(--${kind}) 11%, transparent)`,
  },
  [`.cm-lintRange-${kind}`]: { background: "none", textDecoration: `underline wavy var(--${kind}) 1px` },
  [`.cm-lint-marker-${kind}`]: { content: "normal", background: `var(--${kind})` },
  [`.cm-diagnostic-${kind}`]: { borderLeft: `3px solid var(--${kind})` },
});

const frame = EditorView.theme(
  {
    "&": { height: "100%", color: "var(--text)", fontSize: "var(--code-size)" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { font: "1em/1.6 var(--mono)", fontVariantLigatures: "none", scrollbarWidth: "thin" },
    ".cm-content": { padding: "10px 0", caretColor: "var(--accent)" },
    ".cm-line::selection, .cm-line ::selection": { background: "#5fd0c345" },
    ".cm-gutters": { border: "0", background: "var(--well)", color: "#6b7684" },
    ".cm-lineNumbers .cm-gutterElement": { minWidth: "34px", padding: "0" },
    ".cm-gutter-lint": { width: "14px" },
    ".cm-gutter-lint .cm-gutterElement": { padding: "0.55em 0 0 5px" },
    ".cm-lint-marker": { width: "6px", height: "6px", borderRadius: "50%" },
    ".cm-lintRange": { paddingBottom: "0", textUnderlineOffset: "3px" },
    ".cm-activeLine": { background: "none" },
    "&.cm-focused .cm-activeLine": { background: "#ffffff08" },
    "&.cm-focused .cm-matchingBracket": { background: "#ffffff14" },
    ".cm-placeholder": { color: "var(--quiet)", textIndent: "0" },
    ...marked("warning"),
    ...marked("error"),
    ".cm-tooltip": {
      overflow: "hidden",
      border: "1px solid var(--edge)",
      borderRadius: "10px",
      background: "var(--raised)",
      boxShadow: "0 10px 30px #0008",
    },
    ".cm-diagnostic": { maxWidth: "min(32em, 80vw)", padding: "7px 10px", fontFamily: "var(--sans)" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul": {
      minWidth: "200px",
      maxWidth: "min(400px, 86vw)",
      maxHeight: "16em",
      padding: "4px",
      fontFamily: "var(--mono)",
      scrollbarWidth: "thin",
    },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "4px 8px", borderRadius: "6px" },
    ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "#5fd0c326", color: "#fff" },
    ".cm-completionMatchedText": { color: "var(--accent)", textDecoration: "none" },
    ".cm-completionDetail": { marginLeft: "1em", color: "var(--quiet)", font: "12px var(--sans)" },
  },
  { dark: true },
);

export const theme = [frame, syntaxHighlighting(colours)];
