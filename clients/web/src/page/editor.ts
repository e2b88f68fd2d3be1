import { element } from "./dom.js";
import { highlight, type Token } from "./highlight.js";

/** A transparent textarea over a coloured, numbered copy of its text; the two wrap alike. */
export class Editor {
  /** One for each row of the copy, so that an edit redraws only the rows that it changed. */
  private keys: string[] = [];

  constructor(
    readonly textarea: HTMLTextAreaElement,
    private readonly copy: HTMLElement,
  ) {
    textarea.addEventListener("input", () => this.redraw());
    textarea.addEventListener("keydown", (event) => this.keepIndent(event));
    this.redraw();
  }

  get text(): string {
    return this.textarea.value;
  }

  set text(text: string) {
    this.textarea.value = text;
    this.redraw();
    this.copy.parentElement?.parentElement?.scrollTo(0, 0);
  }

  /** Marks a line, counted from 1, and returns its row. The mark moves with the line, and goes when it is edited. */
  mark(line: number, kind: "warning" | "error"): Element | undefined {
    const row = this.copy.children.item(line - 1);
    row?.classList.add(kind);
    return row ?? undefined;
  }

  clearMarks(): void {
    for (const row of this.copy.querySelectorAll(".warning, .error")) row.classList.remove("warning", "error");
  }

  /** The line that a marked row has moved to, if it is still there. */
  lineOf(row: Element | undefined): number | undefined {
    return row?.isConnected ? [...this.copy.children].indexOf(row) + 1 : undefined;
  }

  reveal(line: number): void {
    this.copy.children.item(line - 1)?.scrollIntoView({ block: "nearest" });
  }

  goTo(line: number, column?: number): void {
    const lines = this.text.split("\n");
    const text = lines[line - 1] ?? "";
    const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    const caret = start + (column ? Math.min(column - 1, text.length) : text.length - text.trimStart().length);
    this.textarea.setSelectionRange(caret, caret);
    this.textarea.focus({ preventScroll: true });
    this.reveal(line);
  }

  private redraw(): void {
    const lines = highlight(this.text);
    const [old, keys] = [this.keys, lines.map((tokens) => JSON.stringify(tokens))];
    const shorter = Math.min(old.length, keys.length);
    let [head, tail] = [0, 0];
    while (head < shorter && old[head] === keys[head]) head++;
    while (head + tail < shorter && old.at(-1 - tail) === keys.at(-1 - tail)) tail++;

    for (const row of [...this.copy.children].slice(head, old.length - tail)) row.remove();
    const rows = document.createDocumentFragment();
    for (const tokens of lines.slice(head, keys.length - tail)) rows.append(rowOf(tokens));
    this.copy.insertBefore(rows, this.copy.children.item(head));
    this.keys = keys;
    this.textarea.scrollTop = 0; // It scrolls to its caret in the moment before the copy has made room.
  }

  private keepIndent(event: KeyboardEvent): void {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
    const before = this.text.slice(0, this.textarea.selectionStart);
    const line = before.slice(before.lastIndexOf("\n") + 1);
    const indent = line.slice(0, line.length - line.trimStart().length);
    // Deprecated, but still the only way to insert text that Undo can take back.
    if (indent && document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
  }
}

function rowOf(tokens: Token[]): HTMLElement {
  const row = element("div", "row");
  for (const [kind, text] of tokens) row.append(kind ? element("span", kind, text) : text);
  return row;
}
