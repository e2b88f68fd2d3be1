// One conversation: takes the user's turns, has the character speak the model's, and lets the user cut in.
import type { Client } from "gestus";
import { streamReply, type ChatMessage, type Endpoint } from "./completions.js";
import { unlessStalled, type Patience } from "./patience.js";
import type { ChatState, Turn } from "./state.js";

const MOST_TURNS = 40;
const EMPTY = "the model's reply was empty. Please ask again.";

export interface Model {
  endpoint: Endpoint;
  patience: Patience;
  /** Who the character is. Gestus adds what it can do. */
  instructions: string;
}

export class Agent {
  private readonly state: ChatState = { history: [], speaking: "", status: "idle", problem: "", cancelled: false };
  /** Whole replies with their tags: a model that sees none in its past replies stops writing them. */
  private readonly written = new WeakMap<Turn, string>();
  private typing = false;
  /** Aborted to end the latest reply, wherever it has got to. */
  private replying?: AbortController;
  /** Resolves once all that has been sent is in the history. */
  private turns = Promise.resolve();

  constructor(
    private readonly client: Client,
    private readonly model: Model,
    private readonly show: (state: ChatState) => void,
  ) {
    show(this.state);
  }

  /** Starting to type is this example's starting to speak: it cuts the character off. */
  setTyping(typing: boolean): void {
    this.typing = typing;
    if (typing) this.stop();
    if (!this.replying) this.rest();
  }

  stop(): void {
    this.replying?.abort();
  }

  /** Takes up the conversation of an earlier run, unless a new one has begun. */
  resume(history: Turn[]): void {
    if (this.state.history.length > 0) return;
    for (const { role, content, interrupted } of history) this.remember({ role, content, interrupted });
    this.show(this.state);
  }

  /** The reply before must end first, since only then is it known how much of it was heard. */
  send(content: string): void {
    this.stop();
    this.typing = false;
    const replying = (this.replying = new AbortController());
    this.turns = this.turns.then(async () => {
      this.remember({ role: "user", content });
      Object.assign(this.state, { problem: "", cancelled: false });
      if (!replying.signal.aborted) await this.reply(replying).catch((error) => this.report(error, replying));
      this.state.cancelled = !this.state.problem && this.state.history.at(-1)?.role === "user";
      replying.abort();
      if (this.replying !== replying) return;
      this.replying = undefined;
      this.rest();
    });
  }

  /** The line is opened by the first words, so a slow or busy model cannot make it time out. */
  private async reply(replying: AbortController): Promise<void> {
    this.setStatus("awaiting");
    const { endpoint, patience, instructions } = this.model;
    const messages = this.messages(`${instructions}\n\n${await this.client.prompt()}`);
    const pieces = unlessStalled(streamReply(endpoint, messages, replying.signal), patience);
    const first = await pieces.next();
    if (first.done) throw new Error(EMPTY);
    if (replying.signal.aborted) return;

    const written = [first.value];
    const line = this.client.say(this.untilFailure(written, pieces, replying));
    replying.signal.addEventListener("abort", () => line.signal.aborted || line.interrupt({ at: "word" }));
    line.on("speech", ({ text }) => {
      this.state.speaking = `${this.state.speaking} ${text}`.trim();
      this.setStatus("speaking");
    });
    // A warning, such as for a tag that the model made up, goes to the terminal alone.
    const { reason, spoken } = await line.finally(() => (this.state.speaking = ""));
    const turn: Turn = { role: "assistant", content: spoken, interrupted: reason !== "done" };
    if (spoken) this.remember(turn);
    if (reason === "done") this.written.set(turn, written.join(""));
    if (reason === "failed" || reason === "disconnected") throw new Error("the reply could not be spoken.");
    if (reason === "done" && !spoken && !this.state.problem) throw new Error("the reply had no words to speak.");
  }

  /** Gives what is `written` so far, and adds the rest to it. What came before a failure is still spoken. */
  private async *untilFailure(written: string[], rest: AsyncIterable<string>, replying: AbortController) {
    yield written.join("");
    try {
      for await (const piece of rest) {
        written.push(piece);
        yield piece;
      }
    } catch (error) {
      this.report(error as Error, replying);
    }
  }

  private report({ message }: Error, replying: AbortController): void {
    if (!replying.signal.aborted) this.show(Object.assign(this.state, { problem: message }));
  }

  private remember(turn: Turn): void {
    this.state.history = [...this.state.history, turn].slice(-MOST_TURNS);
  }

  /** Many models' templates want the user first, and the roles to alternate. */
  private messages(system: string): ChatMessage[] {
    const messages: ChatMessage[] = [{ role: "system", content: system }];
    for (const turn of this.state.history) {
      const [role, content] = [turn.role, this.written.get(turn) ?? turn.content];
      const last = messages[messages.length - 1];
      if (last.role === role) last.content += `\n${content}`;
      else if (last.role !== "system" || role === "user") messages.push({ role, content });
    }
    return messages;
  }

  private rest(): void {
    this.setStatus(this.typing ? "listening" : "idle");
  }

  private setStatus(status: ChatState["status"]): void {
    if (status !== this.state.status)
      this.client.send({
        type: "state",
        character: this.client.character,
        state: status === "speaking" ? "idle" : status,
      });
    this.show(Object.assign(this.state, { status }));
  }
}
