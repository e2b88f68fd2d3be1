// Imports point one way. OBJECTS is the folder of the compiled objects, whose symbols show which file calls which.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";
import ts from "typescript";

import { circlesOf, graphOf } from "./graph.js";

const OBJECTS = process.env.OBJECTS ?? "build/obj";

// A folder may use those before it. A file belongs to the longest name that its path starts with.
const ORDER = `
  bml/base bml/math bml/rig bml/props bml/speech bml/parse bml/face bml/assets/clip bml/assets/avatar bml/body
  bml/timeline bml/perform bml/config bml/exchange bml/speaker bml/scene bml/wire bml/gestus
  server/system server/draco server/espeak server/piper server/sound server/avatars server/uploads server/audio server/voice
  server/config server/record server/export server/table server/film server/live server/vmc server/net server/cli server/offline
  server/commands server/main.c
`
  .trim()
  .split(/\s+/);

const filesIn = (folder) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === "node_modules") return [];
    return entry.isDirectory() ? filesIn(join(folder, entry.name)) : [join(folder, entry.name)];
  });

const C_FILES = ["bml", "server"].flatMap(filesIn).filter((file) => /\.[ch]$/.test(file));

const includes = C_FILES.flatMap((file) =>
  [...readFileSync(file, "utf8").matchAll(/^#include "(.+)"/gm)].map(([, header]) => [
    file,
    header.includes("/") ? header : join(dirname(file), header),
    "includes",
  ]),
);

/** Each use of a function or a table that another file defines. */
function readCalls() {
  const sources = C_FILES.filter((file) => file.endsWith(".c"));
  const objects = sources.map((file) => join(OBJECTS, file.replace(/c$/, "o")));
  const listing = execFileSync("nm", ["-A", "-P", "-g", ...objects], { encoding: "utf8", maxBuffer: 1 << 26 });
  const symbols = [...listing.matchAll(/^(.+): (\S+) (\w)/gm)].map(([, object, name, type]) => ({
    file: sources[objects.indexOf(object)],
    name,
    isUse: type === "U",
  }));
  const owners = new Map(symbols.filter(({ isUse }) => !isUse).map(({ name, file }) => [name, file]));
  return symbols
    .filter(({ isUse, name }) => isUse && owners.has(name))
    .map(({ file, name }) => [file, owners.get(name), name]);
}

function readModuleImports() {
  const modules = filesIn("clients").filter((file) => file.endsWith(".ts"));
  return modules.flatMap((file) =>
    ts
      .preProcessFile(readFileSync(file, "utf8"))
      .importedFiles.filter(({ fileName }) => fileName.startsWith("."))
      .map(({ fileName }) => [file, join(dirname(file), fileName).replace(/(\.[jt]s)?$/, ".ts"), "imports"]),
  );
}

function rankOf(file) {
  const [name] = ORDER.filter((start) => file.startsWith(start)).sort((a, b) => b.length - a.length);
  assert.ok(name, `${file} is in no folder of ORDER`);
  return ORDER.indexOf(name);
}

function assertNoCircle(edges) {
  assert.ok(edges.length > 100, "too little was read");
  assert.deepEqual(circlesOf(graphOf(edges)), []);
}

describe("imports point one way", () => {
  const calls = readCalls();

  it("a folder includes and calls only the folders before it", () => {
    const backward = [...includes, ...calls].filter(([from, to]) => rankOf(from) < rankOf(to));
    assert.deepEqual(
      backward.map(([from, to, why]) => `${from} -(${why})-> ${to}`),
      [],
    );
  });

  it("no headers include each other in a circle", () => assertNoCircle(includes));
  it("no C files call each other in a circle", () => assertNoCircle(calls));
  it("no TypeScript modules import each other in a circle", () => assertNoCircle(readModuleImports()));

  it("a circle would be found", () => {
    const edges = ["ab", "bc", "cd", "db", "ad"].map(([from, to]) => [from, to, "f"]);
    assert.deepEqual(circlesOf(graphOf(edges)), ["d -(f)-> b -(f)-> c -(f)-> d"]);
  });
});

it("no two headers define a type of the same name", () => {
  const types = C_FILES.filter((file) => file.endsWith(".h")).flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(/^(?:typedef .*\}|\}|struct) (\w+)(?:;$| \{)/gm)]
      .filter(([line]) => !/^struct \w+;/.test(line))
      .map(([, name]) => name),
  );
  assert.ok(types.length > 100, "too little was read");
  assert.deepEqual(
    types.filter((name, index) => types.indexOf(name) !== index),
    [],
  );
});
