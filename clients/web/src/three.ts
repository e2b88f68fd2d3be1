// Draws a client's characters in a three.js scene.
import type { Object3D } from "three";
import type { Client } from "../../js/src/index.js";
import { AvatarGroup } from "./view/avatar-group.js";

export { avatarOf, fetchModel, loadModel, removeAvatar, sendAvatar } from "./models/index.js";
export type { AvatarInfo, Model } from "./models/index.js";

export interface BindOptions {
  /** Hears of an avatar that did not load, or has broken textures. By default, `console.error`. */
  onProblem?: (text: string) => void;
}

export interface Binding {
  /** Holds the characters, at their places in the server's scene. */
  readonly object: Object3D;
  /** Poses them for the moment that is being heard. Call it before each render. */
  update(): void;
  /** A joint such as "head" or "leftHand", once the character is drawn. Whatever is added to it moves with it. */
  joint(name: string, character?: string): Object3D | undefined;
  dispose(): void;
}

/** Each character appears as the avatar that the server has for it, or else as the built-in figure. */
export function bindThree(client: Client, parent: Object3D, options: BindOptions = {}): Binding {
  const group = new AvatarGroup(client, client.character);
  if (options.onProblem) group.onProblem = options.onProblem;
  parent.add(group.object);
  return {
    object: group.object,
    update: () => group.pose(client.time()),
    joint: (name, character = client.character) => group.avatars.get(character)?.bones.get(name),
    dispose: () => group.dispose(),
  };
}
