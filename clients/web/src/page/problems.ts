import type { Warning } from "../../../js/src/index.js";
import { element, reveal } from "../ui/dom.js";
import type { Editor } from "../editor/editor.js";

const MAX_PROBLEMS = 100;

type Problem = Pick<Warning, "message" | "line" | "column">;

/** The warnings about the editor's text, each of which leads to its line. */
export class Problems {
  private readonly shown = new Set<string>();

  constructor(
    private readonly list: HTMLElement,
    private readonly editor: Editor,
  ) {}

  clear(): void {
    this.shown.clear();
    this.list.replaceChildren();
    this.editor.clearMarks();
  }

  /** Takes back the problems that have no line and whose message passes the test. */
  retract(test: (message: string) => boolean): void {
    for (const note of this.list.querySelectorAll("p")) {
      if (test(note.textContent) && this.shown.delete(`0 ${note.textContent}`)) note.parentElement?.remove();
    }
  }

  /** A repeat is dropped: a warning may come both in the answer and over the socket. */
  add({ message, line = 0, column }: Problem, kind: "warning" | "error"): void {
    const key = `${line} ${message}`;
    if (this.shown.has(key) || this.shown.size >= MAX_PROBLEMS) return;
    this.shown.add(key);
    this.list.append(element("li", kind, line ? this.link(message, line, column, kind) : element("p", "", message)));
    if (this.shown.size === 1) reveal(this.list);
  }

  private link(message: string, line: number, column: number | undefined, kind: "warning" | "error"): HTMLElement {
    const button = element("button", "", element("b", "", `Line ${line}`), " ", element("span", "", message));
    button.addEventListener("click", this.editor.mark(line, column, kind, message));
    return button;
  }
}
