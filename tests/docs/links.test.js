import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pages } from "./pages.js";

function anchorsOf({ prose }) {
  return [...prose.matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

const links = pages.flatMap(({ path, prose }) =>
  [...prose.replace(/`[^`\n]*`/g, "").matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]*))?\)/g)].map(([, file, anchor]) => ({
    from: path,
    file: file ? join(dirname(path), file) : path,
    anchor,
  })),
);

test("every link in the docs leads to a file and a heading that exist", () => {
  const anchors = new Map(pages.map((page) => [page.path, anchorsOf(page)]));
  assert.ok(links.length > pages.length);
  assert.deepEqual(
    links.filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchors.get(file)?.includes(anchor))),
    [],
  );
});

test("the README lists every page of the manual", () => {
  const listed = new Set(links.filter(({ from }) => from === "README.md").map(({ file }) => file));
  assert.deepEqual(
    pages.map(({ path }) => path).filter((path) => path.startsWith("docs/") && !listed.has(path)),
    [],
  );
});
