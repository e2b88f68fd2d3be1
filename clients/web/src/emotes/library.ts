import type { Command } from "../../../js/src/index.js";
import { reasonOf, type Session } from "../session/session.js";

export interface Component {
  shape?: string;
  bone?: string;
  max?: number | number[];
  delay?: number;
  on?: number;
  hold?: number;
  off?: number;
}

export interface Emote {
  components: Component[];
  random?: boolean;
  emphasizer?: boolean;
  repeater?: { enabled?: boolean };
}

export interface Settings {
  emoters?: Record<string, { emotes?: Record<string, Emote> }>;
  emphasis?: { emoter?: string };
}

/** The keys that lead from the top of the config to a setting. */
export type Path = readonly string[];

export interface EmoteName {
  emoter: string;
  name: string;
}

export function pathOf({ emoter, name }: EmoteName): Path {
  return ["emoters", emoter, "emotes", name];
}

function emoteBlock(emotes: (EmoteName & { mode: string })[]): string {
  const bml = new Document().createElement("bml");
  emotes.forEach((emote, index) => {
    const node = bml.appendChild(bml.ownerDocument.createElement("emote"));
    const attributes = { id: `e${index}`, ...emote, exact: String(emote.mode === "oneway") };
    for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  });
  return new XMLSerializer().serializeToString(bml);
}

/** A character's emoters as the server has them, and the means to play and change them. */
export class Library {
  settings: Settings = {};
  previewed?: EmoteName;
  /** One request at a time, since two could overtake each other. */
  private queue = Promise.resolve();
  /** It follows the chosen character only in its turn, so that what was asked of one never goes to another. */
  private character: string;

  constructor(
    private readonly session: Session,
    /** Called after each request, with its failure or "". */
    private readonly settled: (failure: string) => void,
  ) {
    this.character = session.chosen;
    session.on("choose", (name) => {
      // Naming a character that has left would bring it back.
      if (!session.client.characters.has(this.character)) this.previewed = undefined;
      this.preview();
      this.queue = this.queue.then(() => void (this.character = name));
    });
  }

  get(path: Path): unknown {
    const step = (at: unknown, key: string) =>
      at instanceof Object && Object.hasOwn(at, key) ? (at as Record<string, unknown>)[key] : undefined;
    return path.reduce(step, this.settings);
  }

  load(): void {
    this.enqueue(() => this.fetchSettings());
  }

  /** `value` may be a function of the setting as it is once earlier changes have been made. */
  change(path: Path, value: unknown): void {
    this.enqueue(async () => {
      const wanted: unknown = value instanceof Function ? value(this.get(path)) : value;
      const config = path.reduceRight((inner, key) => ({ [key]: inner }), wanted) as object;
      await this.post({ type: "set", config }).finally(() => this.fetchSettings());
      if (this.previewed) await this.post(emoteBlock([{ ...this.previewed, mode: "oneway" }]));
    });
  }

  /** Holds one emote fully on, in place of the last; or none. */
  preview(emote?: EmoteName): void {
    const steps = this.previewed ? [{ ...this.previewed, mode: "off" }] : [];
    if (emote) steps.push({ ...emote, mode: "oneway" });
    this.previewed = emote;
    if (steps.length > 0) this.enqueue(() => this.post(emoteBlock(steps)));
  }

  play(emote: EmoteName): void {
    this.preview();
    this.enqueue(() => this.post(emoteBlock([{ ...emote, mode: "roundtrip" }])));
  }

  /** For a page that is closing, and cannot wait for its turn. */
  abandonPreview(): void {
    if (!this.previewed) return;
    this.session.client.send({
      type: "bml",
      xml: emoteBlock([{ ...this.previewed, mode: "off" }]),
      character: this.character,
    });
    this.previewed = undefined;
  }

  /** A config file that gives any character these emoters, once the changes that are on their way have been made. */
  async file(): Promise<string> {
    await this.queue;
    const { emoters, emphasis } = this.settings;
    return `${JSON.stringify({ version: 1, emphasis, emoters }, null, 2)}\n`;
  }

  private async fetchSettings(): Promise<void> {
    this.settings = await this.session.fetchConfig(this.character);
  }

  private async post(input: string | Command): Promise<void> {
    const { messages } = await this.session.client.post(input, this.character);
    for (const message of messages) if (message.type === "warning") throw new Error(message.message);
  }

  private enqueue(work: () => Promise<void>): void {
    this.queue = this.queue.then(work).then(
      () => this.settled(""),
      (error: Error) => this.settled(reasonOf(error)),
    );
  }
}
