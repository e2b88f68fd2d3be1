import type { Line, Speech } from "../../../js/src/index.js";
import { captionsOf, type Piece } from "./captions.js";
import { element } from "../ui/dom.js";
import type { Session } from "../session/session.js";

const LINGER_SECONDS = 0.7;
const MAX_SPEAKERS = 3;
/** The latest parts of a streamed line that are kept. */
const MAX_PARTS = 500;

interface Shown {
  speaker: string;
  caption: Piece[];
  /** How many of its words are over, and how many have begun. */
  finished: number;
  begun: number;
}

/** Shows what is being said, with the spoken word picked out. A streamed line's parts read as one text. */
export class Subtitles {
  private readonly texts = new WeakMap<Line["run"], { parts: Speech[]; captions?: Piece[][] }>();
  private drawn = "";

  constructor(
    private readonly box: HTMLElement,
    private readonly session: Session,
  ) {
    session.client.on("line", ({ run, speech }) => {
      const parts = this.texts.get(run)?.parts ?? [];
      if (speech.text && !parts.includes(speech)) this.texts.set(run, { parts: [...parts.slice(-MAX_PARTS), speech] });
    });
  }

  update(time: number): void {
    const newest = new Map<string, Line>();
    for (const line of this.session.client.lines.all) {
      const isHeard = line.start <= time && line.stop > line.start && time < line.end + LINGER_SECONDS;
      if (isHeard && line.speech.text) newest.set(line.speech.character, line);
    }
    const shown = [...newest.values()].slice(0, MAX_SPEAKERS).map((line) => this.describe(line, time));
    const key = JSON.stringify(shown);
    if (key !== this.drawn) this.box.replaceChildren(...shown.map((each) => this.paragraph(each)));
    this.drawn = key;
  }

  private describe(line: Line, time: number): Shown {
    const text = this.texts.get(line.run) ?? { parts: [line.speech] };
    const captions = (text.captions ??= captionsOf(text.parts));
    const hasBegun = ({ start }: Piece) => start <= Math.min(time, line.stop);
    const caption = captions.filter(([first]) => hasBegun(first)).at(-1) ?? captions[0];
    const begun = caption.filter(hasBegun).length;
    return {
      speaker: this.session.client.characters.size > 1 ? line.speech.character : "",
      caption,
      finished: time < line.end ? begun - 1 : begun,
      begun,
    };
  }

  private paragraph({ speaker, caption, finished, begun }: Shown): HTMLElement {
    const words = caption.map(({ text }, index) =>
      element("span", index < finished ? "spoken" : index < begun ? "speaking" : "", text),
    );
    return element("p", "", ...(speaker ? [this.session.badge(speaker)] : []), ...words);
  }
}
