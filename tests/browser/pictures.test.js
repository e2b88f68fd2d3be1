import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { before, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { launchChromium } from "../../scripts/chromium.js";
import { gestus, scratchFile } from "../support/server.js";

const fromRoot = (file) => fileURLToPath(new URL(`../../${file}`, import.meta.url));
const run = (script, args, input) =>
  spawnSync(process.execPath, [fromRoot(script), ...args], { input, encoding: "utf8" });
const sheet = (args, input) => run("scripts/contact-sheet.js", args, input);

function sizeOf(file) {
  const png = fs.readFileSync(file);
  return [png.readUInt32BE(16), png.readUInt32BE(20)];
}

/** The share of pixels that differ between the first two cells of a sheet. */
async function cellDifference(file, size) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    const compare = async ([bytes, size]) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(bytes)]));
      const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
      pen.drawImage(image, 0, 0);
      const [a, b] = [0, size + 2].map((x) => new Uint32Array(pen.getImageData(x, 0, size, size).data.buffer));
      return a.filter((pixel, index) => pixel !== b[index]).length / a.length;
    };
    return await page.evaluate(compare, [[...fs.readFileSync(file)], size]);
  } finally {
    await browser.close();
  }
}

describe("the picture scripts", () => {
  const [take, out] = [scratchFile("wave.jsonl"), scratchFile("out.png")];
  before(async () => {
    const input = '<bml id="b"><gesture id="g" lexeme="WAVE"/></bml>';
    const { status, stderr } = await gestus(["render", "-", "--still", "--out", take], { input });
    assert.equal(status, 0, stderr);
  });

  test("a contact sheet has a row for each input and view, and shows the motion", async () => {
    const args = ["--times", "0", "--at", "stroke", "--view", "front,side", "--size", "100", "--out", out];
    const { status, stderr } = sheet([take, "-", ...args], fs.readFileSync(take));
    assert.equal(status, 0, stderr);
    assert.deepEqual(sizeOf(out), [2 * 102 - 2, 4 * 122 - 2]);
    const difference = await cellDifference(out, 100);
    assert.ok(difference > 0.02 && difference < 0.6, `${difference} of the pixels differ`);
  });

  test("a contact sheet's scene shot has the props and the other characters", async () => {
    const takeOf = async (...commands) => {
      const input = ['{"type":"create"}', ...commands.map((command) => JSON.stringify(command))].join("\n");
      const file = scratchFile("take.jsonl");
      await gestus(["render", scratchFile("input.jsonl", input), "--still", "--fps", "1", "--out", file]);
      return file;
    };
    const others = [
      { type: "create", character: "tom" },
      { type: "prop", name: "table", shape: "table", position: [0, 0, 1] },
    ];
    for (const other of others) {
      const args = [
        "--times",
        "0",
        "--shot",
        "scene",
        "--view",
        "20:20",
        "--size",
        "64",
        "--columns",
        "2",
        "--out",
        out,
      ];
      const { status, stderr } = sheet([await takeOf(), await takeOf(other), ...args]);
      assert.equal(status, 0, stderr);
      assert.ok((await cellDifference(out, 64)) > 0.02, other.type);
    }
  });

  test("bad usage and bad input are named", () => {
    for (const [args, input, status, message] of [
      [[take, "--view", "under"], "", 2, /--view takes one of front, three-quarter, side, .* not "under"/],
      [[take, "--every", "soon"], "", 2, /--every takes a number/],
      [[take, "--colour"], "", 2, /--colour/],
      [[take, "--at", "never"], "", 1, /no moment/],
      [[take, "--every", "0.001"], "", 1, /at most 1000 pictures/],
      [[take, "--character", "nobody"], "", 1, /for "nobody"/],
      [[], "{}\n<bml/>", 1, /stdin:2: this is not JSON/],
    ]) {
      const result = sheet([...args, "--out", out], input);
      assert.match(result.stderr, message);
      assert.equal(result.status, status);
    }
  });

  test("the page's picture is taken mid-performance, or it says why not", () => {
    const picture = (...args) => run("scripts/viewer-picture.js", [...args, "--size", "640x360", "--out", out]);
    const { status, stderr } = picture(fromRoot("config/examples/hello.xml"));
    assert.equal(status, 0, stderr);
    assert.deepEqual(sizeOf(out), [640, 360]);

    const nod = scratchFile("nod.xml", '<bml><head id="h" lexeme="NOD"/></bml>');
    assert.match(picture(nod, "--at", "never").stderr, /nothing ends in "never"/);
  });
});
