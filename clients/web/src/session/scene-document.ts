// The scene as one document; schemas/scene.schema.json has the meanings.
import type { AvatarInfo } from "../models/index.js";
import type { Session } from "./session.js";

export interface SceneDocument {
  type: "scene";
  version: number;
  characters: { name: string; config?: { avatar?: AvatarInfo | "" } }[];
  targets: Record<string, unknown>;
  props: Record<string, unknown>;
}

export async function fetchScene({ client }: Session): Promise<SceneDocument> {
  const response = await fetch(client.route("scene"), { cache: "no-store" });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.json();
}

/** Throws with the server's reason, and then the scene is as it was. */
export async function restoreScene({ client }: Session, document: SceneDocument): Promise<void> {
  const { accepted, messages } = await client.post(document);
  if (!accepted) throw new Error(messages.flatMap((each) => (each.type === "warning" ? each.message : [])).join("; "));
}
