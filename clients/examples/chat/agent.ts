// One conversation: takes the user's turns, has the character speak the model's, and lets the user cut in.
import type { Client } from "gestus";
import { streamReply, type ChatMessage, type Endpoint } from "./completions.js";
import type { ChatState, Turn } from "./state.js";

const MOST_TURNS = 40;
const FIRST_WORD_SECONDS = 120;

export class Agent {
  private readonly state: ChatState = { history: [], speaking: "", status: "idle", problem: "" };
  private typing = false;
  /** Aborted to end the latest reply, wherever it has got to. */
  private replying?: AbortController;
  /** Resolves once all that has been sent is in the history. */
  private turns = Promise.resolve();

  constructor(
    private readonly client: Client,
    private readonly endpoint: Endpoint,
    private readonly instructions: string,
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

  /** The reply before must end first, since only then is it known how much of it was heard. */
  send(content: string): void {
    this.stop();
    this.typing = false;
    const replying = (this.replying = new AbortController());
    this.turns = this.turns.then(async () => {
      this.remember({ role: "user", content });
      this.state.problem = "";
      if (!replying.signal.aborted) await this.reply(replying).catch((error) => this.report(error, replying));
      replying.abort();
      if (this.replying !== replying) return;
      this.replying = undefined;
      this.rest();
    });
  }

  /** The line is opened by the first words, so a slow or busy model cannot make it time out. */
  private async reply(replying: AbortController): Promise<void> {
    this.setStatus("awaiting");
    const pieces = streamReply(this.endpoint, this.messages(), replying.signal);
    const patience = setTimeout(() => {
      this.report(new Error(`the service said nothing for ${FIRST_WORD_SECONDS} s`), replying);
      replying.abort();
    }, FIRST_WORD_SECONDS * 1000);
    const first = await pieces.next().finally(() => clearTimeout(patience));
    if (first.done) throw new Error("the reply was empty");
    if (replying.signal.aborted) return;

    const line = this.client.say(this.untilFailure(first.value, pieces, replying));
    replying.signal.addEventListener("abort", () => line.signal.aborted || line.interrupt({ at: "word" }));
    line.on("speech", ({ text }) => {
      this.state.speaking = `${this.state.speaking} ${text}`.trim();
      this.setStatus("speaking");
    });
    const { reason, spoken, warnings } = await line.finally(() => (this.state.speaking = ""));
    if (spoken) this.remember({ role: "assistant", content: spoken, interrupted: reason !== "done" });
    if (warnings.length > 0) throw new Error(warnings[0].message);
  }

  /** What came before a failure is still spoken. */
  private async *untilFailure(first: string, rest: AsyncIterable<string>, replying: AbortController) {
    yield first;
    try {
      yield* rest;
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
  private messages(): ChatMessage[] {
    const messages: ChatMessage[] = [{ role: "system", content: this.instructions }];
    for (const { role, content } of this.state.history) {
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
