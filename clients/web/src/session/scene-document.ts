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

export const fetchScene = (session: Session) => session.fetchJson<SceneDocument>("scene");

/** Throws with the server's reason, and then the scene is as it was. */
export async function restoreScene({ client }: Session, document: SceneDocument): Promise<void> {
  const { accepted, messages } = await client.post(document);
  if (!accepted) throw new Error(messages.flatMap((each) => (each.type === "warning" ? each.message : [])).join("; "));
}
