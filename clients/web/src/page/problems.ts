import type { Warning } from "../client/index.js";
import { element } from "./dom.js";
import type { Editor } from "./editor/editor.js";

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

  /** A repeat is dropped: a warning may come both in the answer and over the socket. */
  add({ message, line, column }: Problem, kind: "warning" | "error"): void {
    const key = `${line} ${message}`;
    if (this.shown.has(key) || this.shown.size >= MAX_PROBLEMS) return;
    this.shown.add(key);
    if (!line) return this.list.append(element("li", kind, element("p", "", message)));

    const button = element("button", "", element("b", "", `Line ${line}`), " ", element("span", "", message));
    button.addEventListener("click", this.editor.mark(line, column, kind, message));
    this.list.append(element("li", kind, button));
  }
}
