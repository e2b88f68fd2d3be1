// Runs every shell block of the docs as written, page by page, in a folder that looks like the project's root.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { GESTUS, scratchFile, startServer } from "../support/server.js";
import { pages } from "./pages.js";

function makeWorkspace() {
  const folder = scratchFile("project");
  mkdirSync(join(folder, "build"), { recursive: true });
  for (const name of readdirSync(".")) if (name !== "build") symlinkSync(resolve(name), join(folder, name));
  for (const name of ["gestus", "make"]) {
    const script = `#!/bin/sh\nexec node "$DOCS_ROOT/tests/docs/stand-in.js" ${name} "$@"\n`;
    writeFileSync(join(folder, "build", name), script, { mode: 0o755 });
  }
  // curl exits 0 on an HTTP error unless it is told otherwise.
  writeFileSync(join(folder, ".curlrc"), "fail-with-body\nsilent\nshow-error\n");
  return folder;
}

async function runBlock(block, folder, url) {
  const env = {
    ...process.env,
    PATH: `${join(folder, "build")}:${process.env.PATH}`,
    CURL_HOME: folder,
    GESTUS_TOKEN: "",
    GESTUS,
    DOCS_ROOT: resolve("."),
    DOCS_PATH: process.env.PATH,
    DOCS_URL: url,
  };
  const code = block.code.replace(/(localhost|127\.0\.0\.1):7480/g, new URL(url).host);
  await promisify(execFile)("bash", ["-euo", "pipefail", "-c", code], { cwd: folder, env, maxBuffer: 1 << 28 }).catch(
    (error) => assert.fail(`${block.place} exited with ${error.code}:\n${error.stderr}${error.stdout.slice(-2000)}`),
  );
}

for (const { path, blocks } of pages) {
  const commands = blocks.filter((block) => block.language === "sh");

  for (const { place, runBy } of commands.filter((block) => block.runBy)) {
    test(`${place} is read by ${runBy}`, () => assert.ok(readFileSync(runBy, "utf8").includes(basename(path))));
  }

  if (commands.every((block) => block.runBy)) continue;
  test(`the commands of ${path} work`, { timeout: 900_000 }, async (t) => {
    const server = await startServer();
    t.after(() => server.stop());
    const folder = makeWorkspace();
    for (const block of blocks) {
      if (block.saveAs) writeFileSync(join(folder, block.saveAs), block.code);
      else if (block.language === "sh" && !block.runBy) await runBlock(block, folder, server.url);
    }
  });
}

test("no command hides in a block of another name", () => {
  const hidden = pages
    .flatMap((page) => page.blocks)
    .filter(({ language }) => language !== "sh")
    .filter(({ code }) => /^(\$ |(build\/)?gestus |make |curl |npm |pip |sudo )/m.test(code));
  assert.deepEqual(
    hidden.map((block) => block.place),
    [],
  );
});
