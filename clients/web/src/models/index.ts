// Other people's avatars. The server analyses a file and describes it; this draws the file as described.
import type { Client } from "../../../js/src/index.js";
import type { Character, Joint } from "../../../js/src/messages.js";
import { avatarOf, type AvatarInfo } from "./description.js";
import type { Model } from "./model.js";
import type { PropModel } from "./read.js";
import { fetchAvatarFile } from "./transfer.js";

export { avatarOf, type AvatarInfo } from "./description.js";
export type { Model } from "./model.js";
export type { PropModel } from "./read.js";
export { fetchAvatarFile, fetchPropFile, removeAvatar, sendAvatar } from "./transfer.js";

/** `avatar` and `joints` are those of a `character` message, and `bytes` the file that it describes. */
export async function loadModel(bytes: ArrayBuffer, avatar: AvatarInfo, joints: readonly Joint[]): Promise<Model> {
  const { readModel } = await import("./read.js"); // The loaders are large, and most pages need none.
  return readModel(bytes, avatar, joints);
}

export async function loadPropModel(bytes: ArrayBuffer): Promise<PropModel> {
  return (await import("./read.js")).readPropModel(bytes);
}

/** Fetches the avatar of a `character` message from the server. */
export async function fetchModel(client: Client, character: Character): Promise<Model> {
  const avatar = avatarOf(character);
  if (!avatar) throw new Error(`"${character.character}" has no avatar`);
  return loadModel(await fetchAvatarFile(client, avatar), avatar, character.joints);
}
