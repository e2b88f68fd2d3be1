// The tags of `say` are for the character, and any other word in brackets is for the reader.
import type { Client } from "gestus";

const DIRECTION = /^(pause$|(gesture|head|emote|point|look|walk|event|mark|pause):)/;

const plain = (name: string) => name.toLowerCase().replace(/[ _-]/g, "");

async function emotionsOf(client: Client, character: string): Promise<string[]> {
  const response = await fetch(client.route("config", { character }));
  const { emotions = {} } = (await response.json()) as { emotions?: Record<string, { aliases?: string[] } | null> };
  return ["neutral", ...Object.entries(emotions).flatMap(([name, each]) => [name, ...(each?.aliases ?? [])])].map(
    plain,
  );
}

export async function withoutTags(client: Client, character: string, text: string): Promise<string> {
  const emotions = text.includes("[") ? await emotionsOf(client, character) : [];
  const isTag = (inside: string) => DIRECTION.test(inside) || emotions.includes(inside.replace(/:[\d.]+$/, ""));
  return text.replace(/\[([^[\]]+)\]/g, (whole, inside) => (isTag(plain(inside)) ? "" : whole)).trim();
}
