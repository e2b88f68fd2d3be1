// Avatars' files, to and from the server.
import type { Client } from "../../../js/src/index.js";
import { avatarOf, type AvatarInfo } from "./description.js";

/** The server's limits, in MiB. They are checked here too, to spare the upload. */
const MOST = { model: 128, map: 1 };

function checkSize({ name, size }: File, kind: keyof typeof MOST): void {
  if (size > MOST[kind] * 2 ** 20) throw new Error(`${name} is past the limit of ${MOST[kind]} MiB for a ${kind}`);
}

async function reasonOf(response: Response): Promise<string> {
  const text = await response.text();
  if (!response.headers.get("Content-Type")?.includes("json")) return text.trim().slice(0, 300);
  const messages = [JSON.parse(text) as { message?: string }].flat();
  return messages.flatMap(({ message }) => message ?? []).join("; ");
}

async function fetchBytes(url: string | URL): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(await reasonOf(response));
  return response.arrayBuffer();
}

export const fetchAvatarFile = (client: Client, avatar: AvatarInfo) =>
  fetchBytes(client.route(`avatars/${encodeURIComponent(avatar.id)}`));

/** `model` is a prop's. The token goes to the server alone. */
export const fetchPropFile = (client: Client, model: string) => fetchBytes(client.audioUrl(model));

async function readMap(file: File): Promise<object> {
  checkSize(file, "map");
  let map: unknown;
  try {
    map = JSON.parse(await file.text());
  } catch (error) {
    throw new Error(`${file.name}: ${(error as Error).message}`, { cause: error });
  }
  if (typeof map !== "object" || map === null || Array.isArray(map)) throw new Error(`${file.name} is not a map`);
  return map;
}

/**
 * Has a character wear an avatar, in every viewer. `files` are a .vrm or .glb, a .json map, or both; a map alone is
 * for the avatar that it wears. Throws with the server's reason.
 */
export async function sendAvatar(client: Client, character: string, files: readonly File[]): Promise<void> {
  const maps = files.filter(({ name }) => /\.json$/i.test(name));
  const models = files.filter((file) => !maps.includes(file));
  if (maps.length > 1 || models.length > 1) throw new Error("give one avatar, and at most one map");
  const map = maps.length > 0 ? await readMap(maps[0]) : {};
  const worn = avatarOf(client.characters.get(character));
  const model =
    models.at(0) ?? (worn && maps.length > 0 ? new File([await fetchAvatarFile(client, worn)], worn.name) : undefined);
  if (!model)
    throw new Error(`${maps.length > 0 ? `${maps[0].name} is a map, with no avatar: ` : ""}give a .vrm or .glb file`);
  checkSize(model, "model");

  const response = await fetch(client.route("avatar", { character }), {
    method: "POST",
    headers: { Accept: "application/json" },
    body: new Blob([JSON.stringify({ ...map, file: model.name }), "\n", model]),
  });
  if (response.ok) return;
  const reason = await reasonOf(response);
  // The server opens its reason with the place of the fault, which in a map is one of its keys.
  const isInMap = maps.length > 0 && (reason.startsWith("unknown key") || Object.hasOwn(map, reason.split(/[.:[]/)[0]));
  throw new Error(`${isInMap ? maps[0].name : model.name}: ${reason}`);
}

/** Goes back to the built-in figure. */
export async function removeAvatar(client: Client, character: string): Promise<void> {
  const { accepted, messages } = await client.post({ type: "set", config: { avatar: "" } }, character);
  if (!accepted) throw new Error(messages.flatMap((each) => (each.type === "warning" ? each.message : [])).join("; "));
}
