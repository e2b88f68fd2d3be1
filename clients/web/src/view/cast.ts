import { Group } from "three";
import type { Avatar } from "../avatar/index.js";
import type { Client } from "../client/index.js";
import { Puppet } from "./puppet.js";

/** A scene may hold thousands, which no browser could draw. */
export const MAX_DRAWN = 8;

interface Member {
  puppet: Puppet;
  variant: number;
  rig: string;
}

/** Keeps an avatar for each of a client's characters, the lead before all others. */
export class Cast {
  readonly object = new Group();
  readonly avatars = new Map<string, Avatar>();
  private readonly members = new Map<string, Member>();
  private changed = false;

  constructor(
    private readonly client: Client,
    private leadName: string,
  ) {
    // Not on "hello": avatars outlast a reconnection, since building one is slow and the stage would blink.
    client.on("character", () => (this.changed = true));
    client.on("removed", () => (this.changed = true));
  }

  get lead(): string {
    return this.leadName;
  }

  set lead(name: string) {
    this.leadName = name;
    this.changed = true;
  }

  puppet(name: string): Puppet | undefined {
    return this.members.get(name)?.puppet;
  }

  /** Those that have been posed. */
  get puppets(): Puppet[] {
    return [...this.members.values()].map(({ puppet }) => puppet).filter(({ avatar }) => avatar.object.visible);
  }

  get leadPuppet(): Puppet | undefined {
    return this.members.get(this.lead)?.puppet ?? this.puppets[0];
  }

  pose(time: number): void {
    if (this.changed) this.recast();
    for (const [name, { puppet }] of this.members) {
      const frame = this.client.frame(name, time);
      if (!frame) continue;
      puppet.apply(frame);
      puppet.avatar.object.visible = true;
    }
  }

  private recast(): void {
    this.changed = false;
    const chosen = [...this.client.characters.values()]
      .sort((a, b) => Number(b.character === this.lead) - Number(a.character === this.lead))
      .slice(0, MAX_DRAWN);
    const rigs = new Map(chosen.map(({ character, joints }) => [character, JSON.stringify(joints)]));
    for (const [name, { puppet, rig }] of this.members) {
      if (rigs.get(name) === rig) continue;
      this.object.remove(puppet.avatar.object);
      puppet.avatar.dispose();
      this.members.delete(name);
      this.avatars.delete(name);
    }
    for (const { character, joints } of chosen.filter(({ character }) => !this.members.has(character))) {
      const variant = this.unusedVariant();
      const puppet = new Puppet(joints, variant);
      puppet.avatar.object.visible = false; // Until its first frame, so that the T-pose is never seen.
      this.object.add(puppet.avatar.object);
      this.members.set(character, { puppet, variant, rig: JSON.stringify(joints) });
      this.avatars.set(character, puppet.avatar);
    }
  }

  private unusedVariant(): number {
    const used = new Set([...this.members.values()].map((member) => member.variant));
    let variant = 0;
    while (used.has(variant)) variant++;
    return variant;
  }
}
