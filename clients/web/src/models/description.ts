// What the server found in an avatar's file; schemas/avatar.schema.json has the meanings.
import type { Character, Quat, Vec3 } from "../../../js/src/messages.js";

export interface BoneInfo {
  node: number;
  name: string;
  /** In the T-pose, in the scene's axes. */
  rotation: Quat;
  /** In the T-pose, relative to its parent node. */
  local: Quat;
}

export type Bind =
  { mesh: number; morph: number; name: string; weight: number } | { expression: string; weight: number };

export interface AvatarInfo {
  id: string;
  name: string;
  format: "glb" | "vrm0" | "vrm1";
  mouth: "none" | "arkit" | "visemes" | "vowels" | "jaw";
  eyes: "none" | "bones" | "shapes" | "lookAt";
  /** What could not be mapped, as sentences of plain text. */
  notes: string[];
  rotation: Quat;
  scale: number;
  position: Vec3;
  hipsShift: Vec3;
  bones: Record<string, BoneInfo | undefined>;
  reparent: [node: number, parent: number][];
  shapes: Record<string, Bind[]>;
  physique: { height: number; skullRadius: number; skull: Vec3; mouth: Vec3 };
}

/** Undefined for the built-in figure. */
export function avatarOf(character: Character | undefined): AvatarInfo | undefined {
  return (character as { avatar?: AvatarInfo } | undefined)?.avatar;
}
