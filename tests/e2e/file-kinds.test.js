// A file that is refused is named for what it is, by whichever reader it is given to.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";
import { request } from "../support/http.js";
import { block, NOD, writeWav } from "../support/samples.js";
import { configFile, gestus, scratchFile, startServer } from "../support/server.js";

const FBX = Buffer.from("Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0", "latin1");
const TEXT_FBX = "; FBX 7.4.0 project file\nFBXHeaderExtension:  {\n}\n";
const BVH = "HIERARCHY\r\nROOT Hips\r\n{\r\n";
const COMMANDS = '{"type":"create"}\r\n{"type":"interrupt"}\r\n';
const IS_FBX = /this is an FBX file; convert it to GLB/;
const IS_WIDE_JSON = /this is JSON in UTF-16; save it as UTF-8/;

/** In both byte orders, with and without a byte order mark. */
const inUtf16 = (text) =>
  [`\ufeff${text}`, text].flatMap((form) => [Buffer.from(form, "utf16le"), Buffer.from(form, "utf16le").swap16()]);

async function assertRefusedOnce(args, cause) {
  const { status, stdout, stderr } = await gestus(args);
  const lines = (stdout + stderr).trim().split("\n");
  assert.deepEqual([status, lines.length], [1, 1], stdout + stderr);
  assert.match(lines[0], cause);
}

describe("a refused file", { concurrency: 2 }, () => {
  it("is named by `check`, whatever its extension", async () => {
    const cases = [
      ["man.fbx", FBX, IS_FBX],
      ["man.fbx", TEXT_FBX, IS_FBX],
      ["man.glb", FBX, IS_FBX],
      ["man.json", TEXT_FBX, IS_FBX],
      ["walk.bvh", BVH, /this is a BVH file; .*"clips"/],
      ["line.wav", writeWav(8000, [[0]]), /this is a sound or video file/],
      ["config.json", inUtf16('{"version":1}')[0], IS_WIDE_JSON],
      ["talk.jsonl", inUtf16('{"type":"recording","version":1,"seed":"0"}\n')[0], IS_WIDE_JSON],
      ["walk.bvh", inUtf16(BVH)[0], /this is a BVH file in UTF-16/],
      ...inUtf16(COMMANDS).map((bytes) => ["commands.jsonl", bytes, IS_WIDE_JSON]),
    ];
    for (const [name, bytes, cause] of cases) await assertRefusedOnce(["check", scratchFile(name, bytes)], cause);
  });

  it("is named as a clip", async () => {
    for (const [bytes, cause] of [[FBX, IS_FBX], ...inUtf16(BVH).map((wide) => [wide, /a BVH file in UTF-16/])])
      await assertRefusedOnce(["check", configFile({ clips: { walk: { file: scratchFile("walk", bytes) } } })], cause);
  });

  it("is named as timings", async () => {
    const timings = scratchFile("hi.json", inUtf16('{"words":[]}')[0]);
    writeFileSync(join(dirname(timings), "hi.wav"), writeWav(8000, Array(800).fill([0])));
    const script = join(dirname(timings), "hi.xml");
    writeFileSync(script, block("b", '<speech id="s" audio="hi.wav" timings="hi.json"/>'));
    assert.match((await gestus(["check", script])).stdout, IS_WIDE_JSON);
  });

  it("is named as an upload", async (t) => {
    const server = await startServer();
    t.after(() => server.stop());
    const { status, text } = await request(`${server.url}/avatar`, { body: FBX });
    assert.equal(status, 400);
    assert.match(text, IS_FBX);
  });

  it("keeps its own error if it is of the right kind", async () => {
    const wide = inUtf16(block("b", NOD).replace("</bml>", ""))[0];
    assert.doesNotMatch((await gestus(["check", scratchFile("b.xml", wide)])).stdout, /this is/);
  });
});
