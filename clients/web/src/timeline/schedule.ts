import type { Line, Prediction, Progress } from "../../../js/src/index.js";

/** A block that starts this long after all others have ended clears them away. */
const PAUSE_BETWEEN_TAKES = 1;
const MAX_BLOCKS = 32;
const MAX_BEHAVIORS = 300;
const MAX_LINES = 300;
/** Progress comes on ticks, so it may be this far from a prediction that still holds. */
const ON_TIME = 0.035;

export interface Part {
  id: string;
  kind: string;
  line?: number;
  isSilent: boolean;
  /** On the scene's clock; null until it is known. */
  syncs: Map<string, number | null>;
}

export interface Block {
  character: string;
  id: string;
  start: number | null;
  end: number | null;
  /** Set once it has ended. */
  reason?: Progress["reason"];
  /** From its first prediction. One that we joined midway has none, and we know only its speech. */
  key?: string;
  parts: Part[];
  /** Behaviors past the limit. */
  omitted: number;
  lines: Line[];
}

/** Ids are used again, so it takes the start too to tell blocks apart. */
const keyOf = ({ character, block, start }: Pick<Prediction, "character" | "block" | "start">) =>
  JSON.stringify([character, block, start]);

/** The blocks of the present performance: as predicted, and corrected by what has happened. */
export class Schedule {
  blocks: Block[] = [];
  /** Goes up with each change. */
  version = 0;
  /** Apart from the blocks, since they may come before the socket tells of those. */
  private readonly names = new Map<string, Map<string, string>>();

  clear(): void {
    this.blocks = [];
    this.version++;
  }

  predict({ character, block: id, start, end, behaviors }: Prediction, now: number): void {
    // Stop sends a block that is over as it starts, which must not clear away what it stopped.
    if (behaviors.length === 0 && end !== null && end === start && !this.playing(character, id)) return;
    const block = this.playing(character, id) ?? this.add(character, id, start ?? now);
    block.key ??= keyOf({ character, block: id, start });
    const room = MAX_BEHAVIORS - this.blocks.reduce((sum, each) => sum + (each === block ? 0 : each.parts.length), 0);
    const parts = behaviors.slice(0, Math.max(room, MAX_BEHAVIORS / 10)).map(({ id, kind, line, realised, syncs }) => {
      const times = Object.entries(syncs).map(
        ([name, time]) => [name, start === null || time === null ? null : start + time] as const,
      );
      return { id, kind, line, isSilent: realised === "silently", syncs: new Map(times) };
    });
    Object.assign(block, { start, end, parts, omitted: behaviors.length - parts.length });
    this.version++;
  }

  progress({ character, id, time, reason }: Progress): void {
    const block = this.holder(character, id);
    if (!block) return;
    const point = id.slice(block.id.length + 1);
    if (point === "end") {
      Object.assign(block, { end: time, reason: reason ?? "done" });
      this.version++;
    }
    const part = block.parts.find((each) => point.startsWith(`${each.id}:`));
    const sync = point.slice((part?.id.length ?? 0) + 1);
    if (!part || Math.abs((part.syncs.get(sync) ?? Infinity) - time) < ON_TIME) return;
    part.syncs.set(sync, time);
    this.version++;
  }

  /** Gives a block's behaviors their lexemes, by their ids. */
  name(prediction: Prediction, names: Map<string, string>): void {
    this.names.set(keyOf(prediction), names);
    for (const key of [...this.names.keys()].slice(0, -MAX_BLOCKS)) this.names.delete(key);
    this.version++;
  }

  nameOf({ key = "" }: Block, { id }: Part): string | undefined {
    return this.names.get(key)?.get(id);
  }

  /** A line was announced or cut. One that we joined midway comes with no prediction. */
  hear(line: Line): void {
    this.version++;
    if (line.stop !== Infinity || this.blocks.some(({ lines }) => lines.includes(line))) return;
    const { character, id } = line.speech;
    const cut = id.lastIndexOf(":");
    const block = this.holder(character, id) ?? this.add(character, id.slice(0, cut), line.start);
    if (block.lines.push(line) > MAX_LINES) block.lines.shift();
    if (block.key) return;
    const syncs = new Map(Object.entries({ start: block.start ?? line.start, end: line.end }));
    Object.assign(block, Object.fromEntries(syncs));
    block.parts = [{ id: id.slice(cut + 1), kind: "speech", isSilent: false, syncs }];
  }

  /** Ends what a character was playing, or everyone, when no word of its end will come. */
  abandon(time: number, character?: string): void {
    for (const block of this.blocks) {
      if (block.reason || block.character !== (character ?? block.character)) continue;
      Object.assign(block, { end: Math.min(time, block.end ?? time), reason: "interrupted" });
    }
    this.version++;
  }

  private playing(character: string, id: string): Block | undefined {
    return this.blocks.find((each) => !each.reason && each.character === character && each.id === id);
  }

  private holder(character: string, id: string): Block | undefined {
    return this.blocks.find((each) => !each.reason && each.character === character && id.startsWith(`${each.id}:`));
  }

  private add(character: string, id: string, start: number): Block {
    const isOver = ({ reason, end }: Block) =>
      reason && (reason !== "done" || (end ?? 0) + PAUSE_BETWEEN_TAKES < start);
    const last = this.blocks.at(-1);
    if (last && isOver(last) && this.blocks.every(({ reason }) => reason)) this.blocks = [];
    if (this.blocks.length >= MAX_BLOCKS) {
      const firstEnded = this.blocks.findIndex(({ reason }) => reason);
      this.blocks.splice(Math.max(firstEnded, 0), 1);
    }
    const block: Block = {
      character,
      id,
      start: null,
      end: null,
      parts: [],
      omitted: 0,
      lines: [],
    };
    this.blocks.push(block);
    return block;
  }
}
