import { pages } from "../../docs/pages.js";

/** The text of each fenced block of that language in a page. */
export function codeBlocks(page, language) {
  const { blocks } = pages.find(({ path }) => path === page);
  return blocks.filter((block) => block.language === language).map(({ code }) => code.trim());
}

export const shellBlocks = (page) => codeBlocks(page, "sh");
