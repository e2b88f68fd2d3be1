// Finds the project's Markdown pages, and the fenced blocks in them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const GENERATED = new Set(["build", "dist", "node_modules"]);

function findPages(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith(".") && !GENERATED.has(name))
    .flatMap((entry) => (entry.isDirectory() ? findPages(join(folder, entry.name)) : [join(folder, entry.name)]))
    .filter((path) => path.endsWith(".md"));
}

const FENCE = /^(?: *<!-- (run by|save as) (\S+) -->\n+)?( *)```(\w*)\n([^]*?)^\3```$/gm;

/** A comment before a block may name the test that runs it (`runBy`), or the file that the reader saves it in (`saveAs`). */
function readPage(path) {
  const text = readFileSync(path, "utf8");
  const blocks = [...text.matchAll(FENCE)].map(({ 1: mark, 2: file, 3: indent, 4: language, 5: body, index }) => ({
    place: `${path}:${text.slice(0, index).split("\n").length}`,
    language,
    code: body.replace(new RegExp(`^${indent}`, "gm"), ""),
    runBy: mark === "run by" ? file : undefined,
    saveAs: mark === "save as" ? file : undefined,
  }));
  return { path, blocks, prose: text.replace(FENCE, "") };
}

export const pages = findPages(".").sort().map(readPage);
