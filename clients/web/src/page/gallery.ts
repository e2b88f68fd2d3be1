import thumbnails from "../../static/thumbnails.json";
import { button, element, icon } from "../ui/dom.js";
import type { Behavior } from "../editor/insertion.js";
import type { Entry } from "../session/catalog.js";
import { rove } from "../ui/roving.js";

export interface Card extends Entry {
  behavior: Behavior;
}

export interface CardGroup {
  title: string;
  cards: Card[];
}

type Action = (behavior: Behavior) => void;

/** As the server compares names. */
const folded = (text: string) => text.toLowerCase().replace(/[\s_-]/g, "");

/** The default library has pictures, on one sheet. Anything else gets its initial. */
function picture({ name, behavior }: Card): HTMLElement {
  const index = thumbnails.names.indexOf(`${behavior.element} ${name}`);
  if (index < 0) return element("span", "picture", [...name][0] ?? "");
  const node = element("span", "picture drawn");
  const { columns } = thumbnails;
  const rows = Math.ceil(thumbnails.names.length / columns);
  node.style.backgroundSize = `${100 * columns}%`;
  node.style.backgroundPosition = `${(100 * (index % columns)) / (columns - 1)}% ${(100 * Math.floor(index / columns)) / (rows - 1)}%`;
  return node;
}

/** Cards to search through, each to try or to insert. */
export class Gallery {
  private groups: CardGroup[] = [];
  private readonly refocus: (change: () => void) => void;

  constructor(
    private readonly box: HTMLElement,
    private readonly search: HTMLInputElement,
    private readonly actions: { play: Action; insert: Action },
  ) {
    this.refocus = rove(box, ".card");
    search.addEventListener("input", () => this.draw());
  }

  show(groups: CardGroup[]): void {
    if (JSON.stringify(groups) === JSON.stringify(this.groups)) return;
    this.groups = groups;
    this.draw();
  }

  private draw(): void {
    const wanted = folded(this.search.value);
    const matches = ({ name, about = "", aliases = [] }: Card) =>
      [name, about, ...aliases].some((text) => folded(text).includes(wanted));
    const nodes = this.groups.flatMap(({ title, cards }) => {
      const shown = cards.filter(matches).map((card) => this.card(card, title));
      return shown.length > 0 ? [element("h2", "", title), element("ul", "", ...shown)] : [];
    });
    if (nodes.length === 0) nodes.push(element("h2", "", `Nothing matches “${this.search.value}”.`));
    this.refocus(() => this.box.replaceChildren(...nodes));
  }

  private card(card: Card, group: string): HTMLElement {
    const { name, about, behavior } = card;
    const what = `${behavior.element} ${name}`;
    const label = element("span", "label", name);
    const play = button("try", `Try ${what}`, () => this.actions.play(behavior), picture(card), label);
    const insert = button("insert", `Insert ${what}`, () => this.actions.insert(behavior), icon("plus"));
    play.title = about ? `${name}: ${about}` : name;
    insert.title = "Insert into the editor";
    const node = element("li", "card", play, insert);
    node.dataset.key = `${group} ${name}`;
    return node;
  }
}
