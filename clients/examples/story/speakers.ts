// Two characters on a stage: who looks at whom, who listens, and who speaks.
import { xml, type Client, type Playback } from "gestus";

/** They stand a little turned to each other, as actors do, so that the reader still sees their faces. */
const PLACES = {
  Odile: { position: [-0.5, 0, 0], yaw: 30 },
  Bea: { position: [0.5, 0, 0], yaw: -30 },
} satisfies Record<string, { position: [number, number, number]; yaw: number }>;

export const CONFIG = {
  targets: { shelf: [1.6, 3.4, 1], user: [0, 1.56, 3], camera: [0, 1.56, 3] },
  characters: {
    Odile: { speech: { rate: 0.94 }, gesturing: { style: "expansive" } },
    Bea: { speech: { rate: 1.12 }, gesturing: { style: "reserved" }, build: { height: 1.76 } },
  },
};

export type Actor = keyof typeof PLACES;
export const ACTORS = Object.keys(PLACES) as Actor[];

export interface Cue {
  speaker: Actor;
  text: string;
  toReader: boolean;
  /** A target to point at as it starts. */
  point?: string;
}

export class Speakers {
  private playing: Playback[] = [];

  constructor(private readonly client: Client) {}

  async takePlaces(): Promise<void> {
    for (const character of ACTORS) await this.client.command({ type: "place", character, ...PLACES[character] });
  }

  /** Resolves when the line is over. It waits behind the speaker's turn of the head, which makes a natural pause. */
  async perform({ speaker, text, toReader, point }: Cue): Promise<void> {
    const [listener] = ACTORS.filter((actor) => actor !== speaker);
    await this.client.command({ type: "state", character: speaker, state: "idle" });
    await this.client.command({ type: "state", character: listener, state: "listening" });
    const looks = [this.lookAt(listener, speaker), this.lookAt(speaker, toReader ? undefined : listener)];
    const line = this.client.say(text, { character: speaker, target: toReader ? "user" : listener });
    this.playing = [line];
    if (point && (await line.started) !== undefined) this.playing.push(...this.pointOut(speaker, listener, point));
    await Promise.all([...looks, ...this.playing]);
  }

  /** Both turn to the reader, and wait for an answer. */
  async awaitReader(): Promise<void> {
    for (const character of ACTORS) await this.client.command({ type: "state", character, state: "awaiting" });
    await Promise.all(ACTORS.map((actor) => this.lookAt(actor)));
  }

  skip(): void {
    for (const playback of this.playing) playback.interrupt({ at: "word" });
  }

  /** With no target the gaze is let go: it comes to rest on the reader, and `say` may glance away from there. */
  private lookAt(character: Actor, target?: Actor): Playback {
    const bml = target
      ? xml`<bml><gazeShift id="look" target="${target}"/></bml>`
      : `<bml id="rest" composition="REPLACE"/>`;
    return this.client.bml(bml, { character });
  }

  /** These merge with the line, whose own gestures give way. */
  private pointOut(speaker: Actor, listener: Actor, target: string): Playback[] {
    const pointing = xml`<bml><pointing id="p" target="${target}" start="0" relax="2"/><gaze id="z" target="${target}" start="0" relax="1.4"/></bml>`;
    const glance = xml`<bml><gaze id="z" target="${target}" start="0.7" relax="2.2"/></bml>`;
    return [this.client.bml(pointing, { character: speaker }), this.client.bml(glance, { character: listener })];
  }
}
