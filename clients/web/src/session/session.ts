import { Emitter } from "../../../js/src/events.js";
import { type Answer, Client, type Command, type Message, type Prediction } from "../../../js/src/index.js";
import type { Address } from "./address.js";
import { element } from "../ui/dom.js";
import { recall, store } from "./storage.js";

/** In the order of the built-in figure's blouses. */
const COLOURS = ["#2bb3b8", "#b99cf7", "#9cc45a", "#f0708a", "#6f9df5", "#a5e0c4", "#f0a35e", "#d9cf6a"];
const UNREACHABLE = "the server cannot be reached";

/** `fetch` says no more of a failed connection than that it is a TypeError. */
export const reasonOf = (error: Error): string => (error instanceof TypeError ? UNREACHABLE : error.message);

/** Such a message is out of date once the page has connected again. */
export const blamesConnection = (message: string): boolean => message.endsWith(UNREACHABLE);

/** The BML that a `say` was asked to give back. */
export function madeBy(answer: Answer | undefined): string | undefined {
  const messages: Message[] = answer?.messages ?? [];
  return messages.find((message) => message.type === "performance")?.xml;
}

interface Events {
  /** Another character has been chosen. */
  choose: string;
  /** Something that the user asked for was not done. */
  failure: string;
  /** A block came from this page, and from this text. */
  source: Prediction & { xml: string };
}

/** The page's link to its scene, and the character that its controls act on. */
export class Session extends Emitter<Events> {
  readonly client: Client;
  chosen: string;
  private readonly colours = new Map<string, string>();
  /** Who was chosen before a reload. In the address it would be created again, had it been removed since. */
  private remembered?: string;

  constructor(readonly address: Address) {
    super();
    const { scene, character, token, mayDrive } = address;
    this.chosen = character ?? "default";
    if (mayDrive && !address.isBare) {
      const key = `chosen ${JSON.stringify([scene, character])}`;
      this.remembered = recall(key);
      this.on("choose", (name) => store(key, name));
    }
    const create = mayDrive ? character : undefined;
    this.client = new Client({ url: new URL(".", location.href), scene, token, create });
    this.client.on("character", ({ character }) => this.colourOf(character));
    this.client.on("removed", ({ character }) => this.colours.delete(character));
    this.client.on("hello", () => this.client.send({ type: "ping", t: 0 }));
    // By the first frame, or the pong of a scene that has none, the server has named all who are there.
    for (const event of ["frame", "pong", "removed"] as const) this.client.on(event, () => this.chooseSomeonePresent());
  }

  choose(name: string): void {
    if (name !== this.chosen) this.emit("choose", (this.chosen = name));
  }

  colourOf(name: string): string {
    const used = new Set(this.colours.size < 2 * COLOURS.length ? this.colours.values() : COLOURS);
    const colour =
      this.colours.get(name) ?? COLOURS.find((each) => !used.has(each)) ?? COLOURS[this.colours.size % COLOURS.length];
    this.colours.set(name, colour);
    return colour;
  }

  /** A character's name, with its colour. */
  badge(name: string): HTMLElement {
    const badge = element("b", "badge", name);
    badge.style.setProperty("--colour", this.colourOf(name));
    return badge;
  }

  /** With "" it takes the last message back. */
  fail(message: string): void {
    this.emit("failure", message);
  }

  async post(input: string | Command, character: string): Promise<Answer> {
    this.fail("");
    const answer = await this.client.post(input, character);
    const xml = typeof input === "string" ? input : madeBy(answer);
    for (const message of answer.messages)
      if (xml && message.type === "prediction") this.emit("source", { ...message, xml });
    return answer;
  }

  /** Posts to a character, and tells the user of a warning. Undefined if it was not accepted. */
  async send(input: string | Command, character = this.chosen): Promise<Answer | undefined> {
    try {
      const answer = await this.post(input, character);
      for (const message of answer.messages) if (message.type === "warning") this.fail(message.message);
      return answer.accepted ? answer : undefined;
    } catch (error) {
      this.fail(`Not sent: ${reasonOf(error as Error)}`);
      return undefined;
    }
  }

  fetchConfig(character = this.chosen): Promise<object> {
    return this.fetchJson("config", { character });
  }

  async fetchJson<Result>(path: string, parameters?: Record<string, string>): Promise<Result> {
    const response = await fetch(this.client.route(path, parameters), { cache: "no-store" });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return response.json();
  }

  private chooseSomeonePresent(): void {
    const { characters } = this.client;
    const [first] = characters.keys();
    const wanted = this.address.mayDrive ? this.remembered : this.address.character;
    this.remembered = undefined;
    // A page that only watches waits for the character in its address.
    if (wanted !== undefined && characters.has(wanted)) this.choose(wanted);
    else if (first !== undefined && !characters.has(this.chosen)) this.choose(first);
  }
}
