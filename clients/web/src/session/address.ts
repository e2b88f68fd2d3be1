import { isShot, type Shot } from "../view/camera.js";

/** What the page's address asks for; docs/viewer.md has the arguments. */
export interface Address {
  scene?: string;
  character?: string;
  token?: string;
  mayDrive: boolean;
  isBare: boolean;
  shot: Shot;
  /** "studio", "transparent", or a CSS colour. */
  background: string;
  hasSubtitles: boolean;
  isMuted: boolean;
  /** Arguments that were passed over, and why. */
  mistakes: string[];
}

/** What a signed token says of itself. The server is the judge; this only spares the user controls that would fail. */
function claimsOf(token = ""): { scene?: unknown; scope?: unknown } {
  try {
    const bytes = atob(token.split(".")[1].replace(/-/g, "+").replace(/_/g, "/"));
    return JSON.parse(new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)))) ?? {};
  } catch {
    return {};
  }
}

export function readAddress(search: string): Address {
  const query = new URLSearchParams(search);
  const mistakes: string[] = [];
  const read = (name: string, isValid: (value: string) => boolean, expected: string) => {
    const value = query.get(name) ?? undefined;
    if (value === undefined || isValid(value)) return value;
    mistakes.push(`In the address, ${name} takes ${expected}, not "${value.slice(0, 40)}".`);
    return undefined;
  };
  const flag = (name: string, usual: boolean) =>
    (read(name, (value) => /^[01]?$/.test(value), "0 or 1") ?? String(Number(usual))) !== "0";

  const token = query.get("token") || undefined;
  const { scene, scope } = claimsOf(token);
  const isBare = flag("bare", false);
  const background =
    read(
      "background",
      (value) => /^(studio|transparent|[\da-fA-F]{6})$/.test(value),
      "studio, transparent or RRGGBB",
    ) ?? (isBare ? "transparent" : "studio");
  return {
    scene: query.get("scene") || (typeof scene === "string" && scene !== "*" ? scene : undefined),
    character: query.get("character") || undefined,
    token,
    mayDrive: scope !== "watch",
    isBare,
    shot: (read("shot", isShot, "face, upper, full, side or wide") as Shot | undefined) ?? "upper",
    background: /^(studio|transparent)$/.test(background) ? background : `#${background}`,
    hasSubtitles: flag("subtitles", !isBare),
    isMuted: flag("mute", false),
    mistakes,
  };
}
