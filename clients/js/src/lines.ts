import type { Speech, SpeechStop, SpeechVolume, SpeechWords } from "./messages.js";

/** As long as the server keeps a line's audio. */
const KEEP_SECONDS = 60;

/**
 * One stretch of speech. A line that is paused and resumed is two of these, and a streamed one has one for each part.
 * Times are on the scene's clock.
 */
export class Line {
  readonly start: number;
  /** When it was cut short. */
  stop = Infinity;
  /** The volume runs straight from each of these to the next. */
  volumes: { time: number; volume: number }[];

  /** Parts that follow one another share their run, whose time is that of the first. */
  constructor(
    readonly speech: Speech,
    readonly run = { time: speech.time },
  ) {
    this.start = speech.time + (speech.from ?? 0);
    this.volumes = [{ time: speech.time, volume: speech.volume ?? 1 }];
  }

  /** When its last word ends or is cut. */
  get end(): number {
    const { time, words, phonemes } = this.speech;
    return Math.min(this.stop, time + (words.at(-1)?.end ?? phonemes.at(-1)?.end ?? 0));
  }

  volumeAt(time: number): number {
    const next = this.volumes.findIndex((point) => point.time > time);
    if (next <= 0) return this.volumes[next === 0 ? 0 : this.volumes.length - 1].volume;
    const [a, b] = [this.volumes[next - 1], this.volumes[next]];
    return a.volume + ((b.volume - a.volume) * (time - a.time)) / (b.time - a.time);
  }

  ramp({ time, volume, seconds }: SpeechVolume): void {
    const earlier = this.volumes.filter((point) => point.time < time);
    this.volumes = [...earlier, { time, volume: this.volumeAt(time) }, { time: time + seconds, volume }];
  }
}

/** What is being said in a scene, for sound and for subtitles. */
export class Lines {
  private lines: Line[] = [];

  get all(): readonly Line[] {
    return this.lines;
  }

  /** Returns the lines that the message added or changed. */
  apply(message: Speech | SpeechWords | SpeechStop | SpeechVolume): Line[] {
    if (message.type === "speech" || message.type === "speechWords") {
      // Words that come after their sound was announced are a further part, with no sound.
      const speech: Speech =
        message.type === "speech" ? message : { ...message, type: "speech", reading: message.text, phonemes: [] };
      const line = new Line(
        speech,
        message.type === "speechWords" || speech.part ? this.partBefore(speech)?.run : undefined,
      );
      // Sound with no words has no known end, so only its own character's next line shows that it is over.
      const isOld = ({ speech, end }: Line) =>
        speech.character === message.character && end <= message.time - KEEP_SECONDS;
      this.lines = [...this.lines.filter((old) => !isOld(old)), line];
      return [line];
    }
    const named = this.lines.filter(
      ({ speech, stop }) => speech.character === message.character && speech.id === message.id && stop > message.time,
    );
    for (const line of named) {
      if (message.type === "speechStop") line.stop = message.time;
      else line.ramp(message);
    }
    return named;
  }

  /** Stops and forgets a character's lines, or everyone's, and returns them. */
  drop(character?: string): Line[] {
    const dropped = new Set(this.lines.filter(({ speech }) => (character ?? speech.character) === speech.character));
    for (const line of dropped) line.stop = -Infinity;
    this.lines = this.lines.filter((line) => !dropped.has(line));
    return [...dropped];
  }

  private partBefore({ character, id }: Speech): Line | undefined {
    const last = this.lines.filter(({ speech }) => speech.character === character && speech.id === id).at(-1);
    return last?.stop === Infinity ? last : undefined;
  }
}
