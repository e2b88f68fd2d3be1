const BUILT_IN_VOICES = ["auto", "auto-male", "slt", "rms", "awb", "kal16", "espeak"];

export interface Entry {
  name: string;
  about?: string;
  aliases?: string[];
}

interface Definition {
  description?: string;
  aliases?: string[];
  types?: object;
  emotes?: Record<string, Definition>;
}

type Section = Record<string, Definition | undefined>;

const entriesOf = (section: Section = {}): Entry[] =>
  Object.entries(section).map(([name, each]) => ({
    name,
    about: each?.description?.replaceAll("`", ""),
    aliases: each?.aliases,
  }));

/** The names in a character's config: all that it can be asked to play. */
export class Catalog {
  private readonly config: Record<string, Section | undefined>;

  constructor(config: object = {}) {
    this.config = config as Record<string, Section | undefined>;
  }

  section(name: string): Entry[] {
    return entriesOf(this.config[name]);
  }

  /** The library's gestures, and what the gesture map adds to them. */
  lexemes(): Entry[] {
    const mapped = Object.keys(this.config.gestureMap ?? {}).filter((name) => !this.config.gestures?.[name]);
    return [...this.section("gestures"), ...mapped.map((name) => ({ name, about: "from the gesture map" }))];
  }

  typesOf(lexeme: string): string[] {
    const lines = this.config.gestureMap?.[lexeme];
    const mapped = Array.isArray(lines) ? lines.flatMap(({ type }: { type?: string }) => type ?? []) : [];
    return [...new Set([...Object.keys(this.config.gestures?.[lexeme]?.types ?? {}), ...mapped])];
  }

  emotes(): (Entry & { emoter: string })[] {
    return Object.entries(this.config.emoters ?? {}).flatMap(([emoter, each]) =>
      entriesOf(each?.emotes).map((entry) => ({ ...entry, emoter })),
    );
  }

  voices(): Entry[] {
    return [...this.section("voices"), ...BUILT_IN_VOICES.map((name) => ({ name, about: "built in" }))];
  }
}
