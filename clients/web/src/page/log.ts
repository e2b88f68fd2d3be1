import { element } from "../ui/dom.js";
import type { Session } from "../session/session.js";

const MAX_ENTRIES = 300;
const FLUSH_MS = 50;

interface Entry {
  kind: "prediction" | "block" | "sync" | "speech" | "stop" | "event" | "warning" | "note";
  time?: number | null;
  character?: string;
  id?: string;
  detail?: string;
}

/** The scene's feedback, newest last. It follows the end unless the user has scrolled away. */
export class Log {
  /** Batched, since a busy scene reports far faster than a page can lay out. */
  private pending: Entry[] = [];
  private timer?: number;

  constructor(
    private readonly list: HTMLElement,
    private readonly session: Session,
  ) {
    const { client } = session;
    client.on("prediction", ({ character, block, start, end }) => {
      const detail = start === null || end === null ? "planned, end unknown" : `planned, ${(end - start).toFixed(2)} s`;
      this.add({ kind: "prediction", character, id: block, detail });
    });
    client.on("progress", (message) => {
      this.add({ ...message, kind: message.id.split(":").length > 2 ? "sync" : "block", detail: message.reason });
    });
    client.on("speech", (message) => {
      this.add({ ...message, kind: "speech", time: message.time + (message.from ?? 0), detail: `“${message.text}”` });
    });
    client.on("speechStop", (message) => {
      const detail = message.spoken ? `stopped after “${message.spoken}”` : "stopped before a word";
      this.add({ ...message, kind: "stop", detail });
    });
    client.on("event", (message) => this.add({ ...message, kind: "event", detail: message.message }));
    client.on("warning", ({ character, id, code, message }) => {
      this.add({ kind: "warning", character, id, detail: `${code}: ${message}` });
    });
    client.on("restart", () => this.note("The scene has started again."));
    client.on("error", (error) => this.note(error.message));
  }

  note(detail: string): void {
    this.add({ kind: "note", detail });
  }

  clear(): void {
    this.pending = [];
    this.list.replaceChildren();
  }

  private add(entry: Entry): void {
    if (this.pending.push(entry) > MAX_ENTRIES) this.pending.shift();
    this.timer ??= window.setTimeout(() => this.flush(), FLUSH_MS);
  }

  private flush(): void {
    this.timer = undefined;
    const { list } = this;
    const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 24;
    list.append(...this.pending.splice(0).map((entry) => this.row(entry)));
    while (list.childElementCount > MAX_ENTRIES) list.firstElementChild?.remove();
    if (atEnd) list.scrollTop = list.scrollHeight;
  }

  private row({ kind, time, character, id, detail }: Entry): HTMLElement {
    const text = element("span", "");
    if (character && this.session.client.characters.size > 1) text.append(this.session.badge(character), " ");
    if (id) text.append(element("code", "", id), " ");
    if (detail) text.append(detail);
    return element("div", kind, element("time", "", time?.toFixed(2) ?? ""), text);
  }
}
