// The characters on the stage: where they stand, who looks at whom, who listens, and who speaks.
import { xml, type Client, type Playback } from "gestus";
import type { Cast } from "./cast.js";

const MOST_ON_STAGE = 6;
const READER = "user";

/** On an arc, a little turned to each other as actors are, so that the reader still sees their faces. */
function placeOf(index: number, count: number): { position: [number, number, number]; yaw: number } {
  const side = count > 1 ? (2 * index) / (count - 1) - 1 : 0;
  const [halfWidth, depth] = [0.1 + 0.4 * (count - 1), 0.2 * Math.max(count - 2, 0)];
  return { position: [side * halfWidth, 0, depth * (side * side - 1)], yaw: -30 * side };
}

export interface Cue {
  speaker: string;
  text: string;
  /** A character, or "reader". Without it, the line answers whoever spoke before. */
  to?: string;
  /** A target to point at as it starts. */
  point?: string;
}

export class Speakers {
  private playing: Playback[] = [];
  /** From left to right. */
  private readonly onStage: string[];
  /** The same, from the last to speak to the one who has been silent for longest. */
  private byTurn: string[];

  constructor(
    private readonly client: Client,
    private readonly cast: Cast,
  ) {
    this.onStage = cast.names.slice(0, MOST_ON_STAGE);
    this.byTurn = [...this.onStage];
  }

  async takePlaces(): Promise<void> {
    for (const [index, character] of this.onStage.entries()) {
      await this.client.command({ type: "create", character });
      if (!this.cast.hasOwnPlace(character))
        await this.client.command({ type: "place", character, ...placeOf(index, this.onStage.length) });
    }
  }

  /** On a full stage, a newcomer takes the place of whoever has been silent for longest. */
  async bringOn(speaker: string): Promise<void> {
    if (this.onStage.includes(speaker)) return;
    const leaving = this.onStage.length === MOST_ON_STAGE ? this.byTurn.pop() : undefined;
    if (leaving) await this.client.command({ type: "remove", character: leaving });
    this.onStage[leaving ? this.onStage.indexOf(leaving) : this.onStage.length] = speaker;
    this.byTurn.push(speaker);
    await this.takePlaces();
  }

  /** Resolves when the line is over. It waits behind the speaker's turn of the head, which makes a natural pause. */
  async perform({ speaker, text, to, point }: Cue): Promise<void> {
    const listeners = this.byTurn.filter((name) => name !== speaker);
    this.byTurn = [speaker, ...listeners];
    const addressee = to ? listeners.find((name) => name === this.cast.known(to)) : listeners.at(0);
    const states = this.byTurn.map((character) =>
      this.client.command({ type: "state", character, state: character === speaker ? "idle" : "listening" }),
    );
    const looks = [...listeners.map((name) => this.lookAt(name, speaker)), this.lookAt(speaker, addressee)];
    const line = this.client.say(text, { character: speaker, target: addressee ?? READER });
    this.playing = [line];
    // A line that is refused, as one with no word in it is, has been named on the console and is still read.
    const done = Promise.allSettled([...states, ...looks, line]);
    if (point && (await line.started) !== undefined) this.playing.push(...this.pointOut(speaker, listeners, point));
    await Promise.allSettled([done, ...this.playing]);
  }

  /** All turn to the reader, and wait for an answer. */
  async awaitReader(): Promise<void> {
    for (const character of this.onStage) await this.client.command({ type: "state", character, state: "awaiting" });
    await Promise.all(this.onStage.map((name) => this.lookAt(name)));
  }

  skip(): void {
    for (const playback of this.playing) playback.interrupt({ at: "word" });
  }

  /** With no target the gaze is let go: it comes to rest on the reader, and `say` may glance away from there. */
  private lookAt(character: string, target?: string): Playback {
    const bml = target
      ? xml`<bml><gazeShift id="look" target="${target}"/></bml>`
      : `<bml id="rest" composition="REPLACE"/>`;
    return this.client.bml(bml, { character });
  }

  /** These merge with the line, whose own gestures give way. */
  private pointOut(speaker: string, listeners: string[], target: string): Playback[] {
    const pointing = xml`<bml><pointing id="p" target="${target}" start="0" relax="2"/><gaze id="z" target="${target}" start="0" relax="1.4"/></bml>`;
    const glance = xml`<bml><gaze id="z" target="${target}" start="0.7" relax="2.2"/></bml>`;
    return [
      this.client.bml(pointing, { character: speaker }),
      ...listeners.map((character) => this.client.bml(glance, { character })),
    ];
  }
}
