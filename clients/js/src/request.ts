import type { Command, Message } from "./messages.js";
import { Playback, type Feedback, type InterruptOptions, type Outcome } from "./playback.js";

const FEEDBACK = new Set([
  "prediction",
  "progress",
  "warning",
  "speech",
  "speechWords",
  "speechStop",
  "event",
  "performance",
]);

export const isFeedback = (message: Message): message is Feedback => FEEDBACK.has(message.type);

function concerns(message: Feedback, block: Block): boolean {
  if (message.character !== block.character) return false;
  if (message.type === "prediction" || message.type === "performance") return message.block === block.id;
  return `${message.id}:`.startsWith(`${block.id}:`);
}

interface Block {
  character: string;
  id: string;
  /** What the answer told of it, as JSON. The socket tells the same again. */
  told: Set<string>;
  /** Until the socket has come to what the answer told, it speaks of an earlier block that had this id. */
  caughtUp: boolean;
  reason?: Outcome["reason"];
}

/**
 * One input on its way to its end. It is posted, since only an HTTP answer says which blocks it made and whether they
 * were refused; and then followed on the socket, since a browser allows few open requests.
 */
export class Request {
  readonly playback = new Playback((options) => this.interrupt(undefined, options));
  state: "waiting" | "posted" | "answered" = "waiting";
  private readonly blocks: Block[] = [];
  /** What the socket brought before the answer came. */
  private early: Feedback[] = [];
  private interruptions: [string | undefined, InterruptOptions][] = [];

  constructor(
    readonly command: Command,
    readonly character: string,
    private readonly send: (command: Command) => void,
    /** Called once the server has taken it. */
    private readonly accepted?: (playback: Playback) => void,
  ) {}

  get isOver(): boolean {
    return this.playback.signal.aborted;
  }

  get characters(): string[] {
    return this.blocks.map(({ character }) => character);
  }

  answer(messages: Message[]): void {
    this.state = "answered";
    const feedback = messages.filter(isFeedback);
    // An open line may be answered before it is predicted.
    const { command } = this;
    if ((command.type === "say" || command.type === "audio") && command.more && command.block)
      this.add(this.character, command.block);
    for (const message of feedback) {
      if (message.type === "prediction") this.add(message.character, message.block);
      if (message.type === "progress" && message.reason) this.add(message.character, message.id.replace(/:end$/, ""));
    }
    for (const message of feedback) {
      const block = this.find(message);
      // A performance goes to its sender alone, so the socket will not repeat it.
      if (block && message.type !== "performance") {
        block.caughtUp = false;
        block.told.add(JSON.stringify(message));
      }
      this.take(block, message);
    }
    for (const message of this.early.splice(0)) this.hear(message);
    for (const [character, options] of this.interruptions.splice(0)) this.interrupt(character, options);
    this.accepted?.(this.playback);
    this.endIfDone();
  }

  /** Takes each piece of feedback that the socket brings. */
  hear(message: Feedback): void {
    if (this.state === "posted") this.early.push(message);
    const block = this.find(message);
    if (!block || block.reason) return;
    if (block.told.delete(JSON.stringify(message))) block.caughtUp = true;
    else if (block.caughtUp) this.take(block, message);
    this.endIfDone();
  }

  /** Ends the blocks of one character, or all. */
  interrupt(character: string | undefined, options: InterruptOptions = {}): void {
    if (this.isOver) return;
    const { command } = this;
    const mayNameOthers = command.type === "bml" && command.xml.includes("characterId");
    if (this.state === "waiting" && (character === undefined || (character === this.character && !mayNameOthers))) {
      return this.playback.end("interrupted");
    }
    if (this.state !== "answered") this.interruptions.push([character, options]);
    for (const block of this.blocks) {
      if (block.reason || (character ?? block.character) !== block.character) continue;
      this.send({ type: "interrupt", character: block.character, block: block.id, at: options.at });
    }
  }

  private add(character: string, id: string): void {
    if (this.blocks.some((block) => block.character === character && block.id === id)) return;
    this.blocks.push({ character, id, told: new Set(), caughtUp: true });
  }

  private find(message: Feedback): Block | undefined {
    return this.blocks.find((block) => concerns(message, block));
  }

  private take(block: Block | undefined, message: Feedback): void {
    if (block && message.type === "progress" && message.reason) block.reason = message.reason;
    this.playback.hear(message);
  }

  private endIfDone(): void {
    const reasons = this.blocks.map(({ reason }) => reason);
    if (reasons.every(Boolean)) this.playback.end(reasons.find((reason) => reason !== "done") ?? "done");
  }
}
