// Reads the little that the bridge needs of the server's own XML feedback, and writes what the server cannot send.
import { xml } from "../../js/src/xml.js";

const CORE = 'xmlns="http://www.bml-initiative.org/bml/bml-1.0"';
const ASAP = 'xmlns:bmla="http://www.asap-project.org/bmla"';

/** The first of that name, still escaped. */
const attribute = (element: string, name: string) => new RegExp(` ${name}="([^"]*)"`).exec(element)?.[1];

export function warningFeedback(type: string, text: string): string {
  return `<warningFeedback ${CORE} id=""` + xml` type="${type}">${text}</warningFeedback>`;
}

/** The blocks that have been predicted and have not ended. */
export class OpenBlocks {
  /** The attributes that name each one's end. */
  private readonly ends = new Set<string>();
  private time = "0";

  hear(feedback: string): void {
    const [id, character] = [attribute(feedback, "id"), attribute(feedback, "characterId")];
    if (feedback.startsWith("<predictionFeedback ")) this.ends.add(`id="${id}:end" characterId="${character}"`);
    if (feedback.startsWith("<blockProgress ")) this.ends.delete(`id="${id}" characterId="${character}"`);
    if (/^<\w+Progress /.test(feedback)) this.time = attribute(feedback, "globalTime") ?? this.time;
  }

  /** An end for each, so that no planner waits for ever. */
  abandon(): string[] {
    const ends = [...this.ends];
    this.ends.clear();
    const rest = `globalTime="${this.time}" bmla:status="FAILED" bmla:posixTime="${Date.now()}"`;
    return ends.map((end) => `<blockProgress ${CORE} ${ASAP} ${end} ${rest}/>`);
  }
}
