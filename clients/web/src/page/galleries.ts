import { find } from "../ui/dom.js";
import { type Behavior, blockOf } from "../editor/insertion.js";
import { type Card, Gallery } from "./gallery.js";
import type { Entry, Catalog } from "../session/catalog.js";
import type { Session } from "../session/session.js";

/** The emoter whose emotes need no `emoter` to be found. */
const USUAL_EMOTER = "expressions";

function card(entry: Entry, element: string, attribute: string, peak: string, more = {}): Card {
  return { ...entry, behavior: { element, attributes: { [attribute]: entry.name, ...more }, peak } };
}

/** The Gestures and Emotes tabs. */
export class Galleries {
  private readonly gestures: Gallery;
  private readonly emotes: Gallery;
  private tried?: { character: string; block: string };
  /** One at a time, so that each knows which to end. */
  private queue = Promise.resolve();

  constructor(
    private readonly session: Session,
    insert: (behavior: Behavior) => void,
  ) {
    const hand = find<HTMLSelectElement>("hand");
    const handed = (behavior: Behavior) =>
      behavior.element === "gesture" && hand.value
        ? { ...behavior, attributes: { ...behavior.attributes, mode: hand.value } }
        : behavior;
    const actions = {
      play: (behavior: Behavior) => (this.queue = this.queue.then(() => this.play(handed(behavior)))),
      insert: (behavior: Behavior) => insert(handed(behavior)),
    };
    this.gestures = new Gallery(find("gesture-cards"), find("find-gesture"), actions);
    this.emotes = new Gallery(find("emote-cards"), find("find-emote"), actions);
    session.client.on("restart", () => (this.tried = undefined));
  }

  show(catalog: Catalog): void {
    const cards = (section: string, element: string, attribute: string, peak: string) =>
      catalog.section(section).map((entry) => card(entry, element, attribute, peak));
    this.gestures.show([
      { title: "Hands", cards: cards("gestures", "gesture", "lexeme", "stroke") },
      { title: "Head", cards: cards("headMoves", "head", "lexeme", "stroke") },
      { title: "Clips", cards: cards("clips", "animation", "name", "stroke") },
    ]);
    const group = (emoter: string, title: string, more = {}) => ({
      title,
      cards: catalog
        .emotes()
        .flatMap((each) => (each.emoter === emoter ? card(each, "emote", "name", "attackPeak", more) : [])),
    });
    const others = catalog.section("emoters").filter(({ name }) => name !== USUAL_EMOTER);
    this.emotes.show([
      group(USUAL_EMOTER, "Emotes"),
      { title: "Emotions", cards: cards("emotions", "emotion", "name", "attackPeak") },
      ...others.map(({ name }) => group(name, `Emotes of ${name}`, { emoter: name })),
    ]);
  }

  /** Ends the last one tried, which would otherwise keep its hand; whatever else is playing goes on. */
  private async play(behavior: Behavior): Promise<void> {
    const { session, tried } = this;
    if (tried && session.client.characters.has(tried.character)) {
      await session.client.post({ type: "interrupt", block: tried.block }, tried.character).catch(() => undefined);
    }
    const answer = await session.send(blockOf(behavior));
    this.tried = answer?.messages.find((message) => message.type === "prediction");
  }
}
