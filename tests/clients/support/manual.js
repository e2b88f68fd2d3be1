import { readFileSync } from "node:fs";

/** The text of each fenced block of that language in a page. */
export function codeBlocks(page, language) {
  const blocks = readFileSync(page, "utf8").matchAll(/^```(\w*)\n(.*?)\n```$/gms);
  return [...blocks].filter(([, kind]) => kind === language).map(([, , text]) => text);
}

export const shellBlocks = (page) => codeBlocks(page, "sh");
