// Who speaks in a story, and the config that sets them up.
import { existsSync } from "node:fs";
import { checkConfig } from "../shared/gestus.js";
import { readText, tagValue, type Script } from "./ink.js";

const NARRATOR = "Narrator";

const LONGEST_NAME_BYTES = 64;
/** Up to three words, each with a capital where its script has them. */
const NAME = /^[\p{Lu}\p{Lo}][\p{L}\p{M}\d_.'’-]*( [\p{Lu}\p{Lo}\d][\p{L}\p{M}\d_.'’-]*){0,2}$/u;
const HEADING = /^(act|chapter|day|episode|hint|inventory|note|part|scene|score|tip|warning)\b/i;

/** Those that the config does not describe take these in turn, so that they differ a little. */
const MANNERS: Character[] = [
  { speech: { rate: 0.94 }, gesturing: { style: "expansive" } },
  { speech: { rate: 1.1 }, gesturing: { style: "reserved" } },
  {},
];

interface Character {
  start?: object;
  speech?: object;
  gesturing?: object;
}

export interface Config {
  characters?: Record<string, Character>;
  targets?: object;
}

/** The config that is named, or else the one beside the story. Its `file` need not exist. */
export function readConfig(story: string, named?: string): { file: string; config: Config } {
  const file = named || story.replace(/(\.ink)?(\.json)?$/, ".gestus.json");
  if (!named && !existsSync(file)) return { file, config: {} };
  checkConfig(file);
  return { file, config: JSON.parse(readText(file)) };
}

export class Cast {
  /** In the order in which they first speak in the file. */
  readonly names: string[] = [];
  /** Who reads the narration, if anyone does. */
  readonly narrator?: string;
  /** The story's pieces of text that start with a speaker. */
  private readonly openings: string[] = [];

  constructor(
    { texts, tags }: Script,
    private readonly given: Config,
  ) {
    for (const text of texts) if (this.read(text.trimStart(), []).speaker) this.openings.push(text.trim());
    for (const tag of tags) this.read("", [tag]);
    if (this.names.length === 0 || this.known(NARRATOR)) this.narrator = this.enlist(NARRATOR);
  }

  /** A name that the story makes up as it runs joins the cast here. */
  read(line: string, tags: string[]): { speaker?: string; text: string } {
    const [, name = "", rest = ""] = line.match(/^(.+?)\s*[:：](?!\d\d|\/\/)\s*(.*)$/s) ?? [];
    const tagged = tagValue(tags, "speaker");
    const isName = this.known(name) !== undefined || (!tagged && NAME.test(name) && !HEADING.test(name));
    const speaker = tagged ?? (isName ? name : undefined);
    if (!speaker || Buffer.byteLength(speaker) > LONGEST_NAME_BYTES) return { text: line };
    return { speaker: this.enlist(speaker), text: isName ? rest : line };
  }

  /** Ink prints `* Yes. -> knot` and the knot's first line as one line. Gives that in two, if the knot's is spoken. */
  splitChoice(line: string): [choice: string, spoken: string] | undefined {
    const starts = this.openings.map((opening) => line.indexOf(` ${opening}`)).filter((start) => start > 0);
    const first = Math.min(...starts);
    return starts.length > 0 ? [line.slice(0, first), line.slice(first + 1)] : undefined;
  }

  /** The spelling of the cast or the config. */
  known(name: string): string | undefined {
    const names = [...this.names, ...Object.keys(this.given.characters ?? {})];
    return names.find((each) => each.toLowerCase() === name.toLowerCase());
  }

  /** Whether the config says where this character stands. */
  hasOwnPlace(name: string): boolean {
    return this.given.characters?.[name]?.start !== undefined;
  }

  get config(): Config {
    const manners = Object.fromEntries(this.names.map((name, index) => [name, MANNERS[index % MANNERS.length]]));
    const hasCommonManner = "speech" in this.given || "gesturing" in this.given;
    return {
      ...this.given,
      targets: { user: [0, 1.56, 3], camera: [0, 1.56, 3], ...this.given.targets },
      characters: { ...(hasCommonManner ? {} : manners), ...this.given.characters },
    };
  }

  private enlist(name: string): string {
    const spelling = this.known(name) ?? name;
    if (!this.names.includes(spelling)) this.names.push(spelling);
    return spelling;
  }
}
