import type { Client, Line } from "../client/index.js";
import { captionsOf, type Piece } from "./captions.js";
import { element } from "./dom.js";

const LINGER_SECONDS = 0.7;
const MAX_SPEAKERS = 3;

interface Shown {
  speaker: string;
  caption: Piece[];
  /** How many of its words are over, and how many have begun. */
  finished: number;
  begun: number;
}

/** Shows what is being said, with the spoken word picked out. */
export class Subtitles {
  private readonly captions = new WeakMap<Line, Piece[][]>();
  private drawn = "";

  constructor(
    private readonly box: HTMLElement,
    private readonly client: Client,
  ) {}

  update(time: number): void {
    const newest = new Map<string, Line>();
    for (const line of this.client.lines.all) {
      const isHeard = line.start <= time && line.stop > line.start && time < line.end + LINGER_SECONDS;
      if (isHeard && line.speech.text) newest.set(line.speech.character, line);
    }
    const shown = [...newest.values()].slice(0, MAX_SPEAKERS).map((line) => this.describe(line, time));
    const key = JSON.stringify(shown);
    if (key !== this.drawn) this.box.replaceChildren(...shown.map(paragraph));
    this.drawn = key;
  }

  private describe(line: Line, time: number): Shown {
    const captions = this.captions.get(line) ?? captionsOf(line.speech);
    this.captions.set(line, captions);
    const elapsed = Math.min(time, line.stop) - line.speech.time;
    const caption = captions.filter(([first]) => first.start <= elapsed).at(-1) ?? captions[0];
    const begun = caption.filter((piece) => piece.start <= elapsed).length;
    return {
      speaker: this.client.characters.size > 1 ? line.speech.character : "",
      caption,
      finished: time < line.end ? begun - 1 : begun,
      begun,
    };
  }
}

function paragraph({ speaker, caption, finished, begun }: Shown): HTMLElement {
  const words = caption.map(({ text }, index) =>
    element("span", index < finished ? "spoken" : index < begun ? "speaking" : "", text),
  );
  return element("p", "", ...(speaker ? [element("b", "", speaker)] : []), ...words);
}
