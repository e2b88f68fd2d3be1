// Other projects' files, and the checkers, which lie beside the checkout and are no part of it.
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";

export const SHARED = resolve(process.env.GESTUS_SHARED ?? "../shared");
if (!existsSync(`${SHARED}/corpus`)) throw new Error(`there is no corpus in ${SHARED}; set GESTUS_SHARED`);

/** The rows of a corpus folder's SOURCES.tsv, each with the full `location` of its file. */
export function sources(folder) {
  const [names, ...rows] = readFileSync(`${SHARED}/corpus/${folder}/SOURCES.tsv`, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split("\t"));
  return rows.map((row) => ({
    ...Object.fromEntries(names.map((name, i) => [name, row[i]])),
    location: `${SHARED}/corpus/${folder}/${row[0]}`,
  }));
}

/** A BML file's markup, without its comments. */
export const markupOf = (location) => readFileSync(location, "latin1").replace(/<!--.*?-->/gs, "");
