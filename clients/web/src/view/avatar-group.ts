import { Group } from "three";
import type { Avatar } from "../avatar/index.js";
import { REFERENCE_JOINTS } from "../avatar/reference.js";
import type { Client } from "../../../js/src/index.js";
import type { Character, Joint } from "../../../js/src/messages.js";
import { avatarOf, fetchModel, fetchPropFile, type Model } from "../models/index.js";
import { Figure } from "./figure.js";
import { PropGroup } from "./prop-group.js";

/** A scene may hold thousands, which no browser could draw. */
export const MAX_DRAWN = 8;
const MAX_NAMED = 5;

interface Wanted {
  look: string;
  /** It is tried again on the next connection. */
  hasFailed?: boolean;
}

/** The built-in figure cannot take every avatar's proportions, but it can stand on the same floor. */
function standIn(joints: readonly Joint[]): Joint[] {
  const scale = joints[0].offset[1] / REFERENCE_JOINTS[0].offset[1];
  return REFERENCE_JOINTS.map(({ offset: [x, y, z], ...joint }) => ({
    ...joint,
    offset: [scale * x, scale * y, scale * z],
  }));
}

/** Keeps an avatar for each of a client's characters, the lead before all others, and draws the props. */
export class AvatarGroup {
  readonly object = new Group();
  readonly avatars = new Map<string, Avatar>();
  readonly props = new PropGroup((model) => fetchPropFile(this.client, model));
  /** Is told of an avatar or a model that could not be loaded, and of broken textures. */
  onProblem: (text: string) => void = console.error;
  private readonly wanted = new Map<string, Wanted>();
  private readonly members = new Map<string, Figure>();
  private readonly subscriptions: (() => void)[];
  private changed = true;

  constructor(
    private readonly client: Client,
    private leadName: string,
  ) {
    this.props.onProblem = (text) => this.onProblem(text);
    this.object.add(this.props.object);
    // Not on "hello": avatars outlast a reconnection, since building one is slow and the stage would blink.
    // A scene that is empty by then announces no character, and has only pongs.
    const change = () => (this.changed = true);
    this.subscriptions = [
      ...(["character", "removed", "pong"] as const).map((event) => client.on(event, change)),
      client.on("hello", () => this.wanted.forEach((request) => request.hasFailed && (request.look = ""))),
    ];
  }

  get lead(): string {
    return this.leadName;
  }

  set lead(name: string) {
    this.leadName = name;
    this.changed = true;
  }

  figure(name: string): Figure | undefined {
    return this.members.get(name);
  }

  /** Those that have been posed. */
  get figures(): Figure[] {
    return [...this.members.values()].filter(({ avatar }) => avatar.object.visible);
  }

  get leadFigure(): Figure | undefined {
    return this.members.get(this.lead) ?? this.figures[0];
  }

  pose(time: number): void {
    if (this.changed) this.regroup();
    for (const [name, figure] of this.members) {
      const frame = this.client.frame(name, time);
      if (!frame) continue;
      figure.apply(frame);
      figure.avatar.object.visible = true;
    }
    this.props.show(this.client.propsAt(time).filter(({ holder }) => !holder || this.members.has(holder.character)));
  }

  dispose(): void {
    for (const unsubscribe of this.subscriptions) unsubscribe();
    for (const name of this.members.keys()) this.dismiss(name);
    this.wanted.clear();
    this.props.show([]);
    this.changed = false;
    this.object.removeFromParent();
  }

  private regroup(): void {
    this.changed = false;
    const chosen = [...this.client.characters.values()]
      .sort((a, b) => Number(b.character === this.lead) - Number(a.character === this.lead))
      .slice(0, MAX_DRAWN);
    const names = new Set(chosen.map(({ character }) => character));
    for (const name of [...this.wanted.keys()].filter((name) => !names.has(name))) {
      this.wanted.delete(name);
      this.dismiss(name);
    }
    for (const character of chosen) {
      const look = JSON.stringify([character.joints, avatarOf(character) ?? character.figure]);
      if (this.wanted.get(character.character)?.look === look) continue;
      const request = { look };
      this.wanted.set(character.character, request);
      if (avatarOf(character)) void this.load(character, request);
      else this.enter(character, character.joints);
    }
  }

  /** Whatever the character wore stays on until its new avatar is ready. */
  private async load(character: Character, request: Wanted): Promise<void> {
    const isWanted = () => this.wanted.get(character.character) === request;
    try {
      const model = await fetchModel(this.client, character);
      if (!isWanted()) return model.dispose();
      this.enter(character, character.joints, model);
      if (model.brokenTextures.length > 0) {
        const names = model.brokenTextures.slice(0, MAX_NAMED).join(", ");
        const more = model.brokenTextures.length > MAX_NAMED ? " and more" : "";
        this.onProblem(`${model.info.name} is drawn without textures that cannot be read: ${names}${more}`);
      }
    } catch (error) {
      if (!isWanted()) return;
      request.hasFailed = true;
      this.onProblem(`${avatarOf(character)?.name} did not load: ${(error as Error).message}`);
      this.enter(character, standIn(character.joints));
    }
  }

  private enter({ character: name, figure: settings }: Character, joints: readonly Joint[], model?: Model): void {
    this.dismiss(name);
    const figure = new Figure(joints, settings, model);
    figure.avatar.object.visible = false; // Until its first frame, so that the T-pose is never seen.
    this.object.add(figure.avatar.object);
    this.members.set(name, figure);
    this.avatars.set(name, figure.avatar);
  }

  private dismiss(name: string): void {
    const avatar = this.avatars.get(name);
    avatar?.object.removeFromParent();
    avatar?.dispose();
    this.members.delete(name);
    this.avatars.delete(name);
  }
}
