import { Emitter } from "./events.js";
import type {
  BlockEvent,
  Performed,
  Prediction,
  Progress,
  Speech,
  SpeechStop,
  SpeechWords,
  Warning,
} from "./messages.js";

/** What the server tells of a block. */
export type Feedback = Prediction | Progress | Warning | Speech | SpeechWords | SpeechStop | BlockEvent | Performed;

export interface Outcome {
  /** With "disconnected", the connection was lost or closed first, and the server may still be playing it. */
  reason: NonNullable<Progress["reason"]> | "disconnected";
  /** Its text, up to the word at which it was cut. */
  spoken: string;
  /** The seconds of its sound that were heard, if that was cut. */
  played?: number;
  warnings: Warning[];
}

export interface InterruptOptions {
  /** "word" lets it finish the word first. */
  at?: "now" | "word";
}

/** The server would not take an input, or a connection. */
export class Refusal extends Error {
  override name = "Refusal";

  constructor(readonly warnings: Warning[]) {
    const place = ({ line }: Warning) => (line ? `line ${line}: ` : "");
    super(warnings.map((warning) => place(warning) + warning.message).join("\n") || "the server refused it");
  }
}

export type PlaybackEvents = { [Type in Feedback["type"]]: Extract<Feedback, { type: Type }> };

/** The blocks of one `say`, `audio` or `bml`. Await it for their end. */
export class Playback extends Emitter<PlaybackEvents> implements PromiseLike<Outcome> {
  /** The scene time at which it started, or undefined if it never did. */
  readonly started: Promise<number | undefined>;
  /** Aborted once it is over for any reason, so that whatever feeds it can stop. */
  readonly signal: AbortSignal;
  private readonly over = new AbortController();
  private readonly outcome: Promise<Outcome>;
  private settle!: { resolve(outcome: Outcome): void; reject(error: unknown): void };
  private readonly warnings: Warning[] = [];
  private readonly passed = new Map<string, number>();
  /** A line's texts are in the order told, by the number of their part, which a pause makes come again. */
  private readonly lines = new Map<string, { texts: Map<number | SpeechWords, string>; cut?: SpeechStop }>();

  constructor(
    /** Ends it early. If it has not been sent yet, it never is. */
    readonly interrupt: (options?: InterruptOptions) => void,
  ) {
    super();
    this.signal = this.over.signal;
    this.outcome = new Promise((resolve, reject) => (this.settle = { resolve, reject }));
    this.started = this.sync("start");
  }

  /** The scene time at which a point such as "g1:stroke" was passed, or undefined if the end came first. */
  sync(point: string): Promise<number | undefined> {
    return new Promise((resolve) => {
      const check = () => (this.passed.has(point) || this.signal.aborted) && resolve(this.passed.get(point));
      this.on("progress", check);
      this.over.signal.addEventListener("abort", check);
      check();
    });
  }

  then<Done = Outcome, Failed = never>(
    done?: ((outcome: Outcome) => Done | PromiseLike<Done>) | null,
    failed?: ((error: unknown) => Failed | PromiseLike<Failed>) | null,
  ): Promise<Done | Failed> {
    return this.outcome.then(done, failed);
  }

  catch<Failed>(failed: (error: unknown) => Failed | PromiseLike<Failed>): Promise<Outcome | Failed> {
    return this.outcome.catch(failed);
  }

  finally(always: () => void): Promise<Outcome> {
    return this.outcome.finally(always);
  }

  /** @internal */
  hear(message: Feedback): void {
    if (message.type === "warning") this.warnings.push(message);
    if (message.type === "progress") {
      for (const point of [message.id, message.id.slice(message.id.indexOf(":") + 1)]) {
        if (!this.passed.has(point)) this.passed.set(point, message.time);
      }
    }
    if (message.type === "speech" || message.type === "speechWords" || message.type === "speechStop") {
      const key = `${message.character}\n${message.id}`;
      const line = this.lines.get(key) ?? { texts: new Map(), cut: undefined };
      if (message.type === "speechStop") line.cut = message;
      else line.texts.set(message.type === "speech" ? (message.part ?? 0) : message, message.text);
      if (message.type === "speech") line.cut = undefined;
      this.lines.set(key, line);
    }
    this.emit(message.type, message);
  }

  /** @internal */
  end(reason: Outcome["reason"]): void {
    const lines = [...this.lines.values()];
    const pieces = lines.flatMap(({ texts, cut }) => cut?.spoken ?? [...texts.values()]).map((piece) => piece.trim());
    const played = lines.flatMap(({ cut }) => cut?.played ?? []).at(-1);
    const spoken = pieces.filter(Boolean).join(" ");
    this.settle.resolve({ reason, spoken, ...(played !== undefined && { played }), warnings: this.warnings });
    this.over.abort();
  }

  /** @internal */
  fail(error: unknown): void {
    this.settle.reject(error);
    this.over.abort();
  }
}
