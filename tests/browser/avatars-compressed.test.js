// Compressed avatars wherever they are drawn: under the viewer's policy, in a film, and from the package.
import { build } from "esbuild";
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { describe, it } from "node:test";
import { FACES, makeAvatar } from "../support/avatars.js";
import { KTX2, withDraco, withMeshoptAndKtx2 } from "../support/compress.js";
import { request } from "../support/http.js";
import { gestus, scratchFile } from "../support/server.js";
import { openViewer, useServerAndBrowser } from "./support/viewer.js";

const SMALL = { query: { bare: 1, mute: 1 }, sound: false, viewport: { width: 160, height: 160 } };
const AVATARS = {
  "Draco and ETC1S": withDraco(makeAvatar({ vrm: 1, ...FACES.presets, ktx2: KTX2.etc1s })),
  "meshopt and UASTC": withMeshoptAndKtx2(FACES.arkit, KTX2.uastc),
};
const QUADRANTS = "100 010 001 110";

/** Runs in the page. */
function inspect(model = window.gestus.avatars.get("default")) {
  if (!model?.nodes) return undefined;
  const { geometry, material } = model.scene.getObjectByProperty("isSkinnedMesh", true);
  const { data, width } = material.map.image;
  const colour = ([x, y]) => [0, 1, 2].map((part) => Math.round(data[4 * (y * width + x) + part] / 255)).join("");
  const quadrants = [8, 24].flatMap((y) => [8, 24].map((x) => colour([x, y])));
  return { corners: geometry.index.count, quadrants: quadrants.join(" ") };
}

describe("a compressed avatar", { timeout: 600_000 }, () => {
  const world = useServerAndBrowser();
  const WHOLE = { corners: 58 * 36, quadrants: QUADRANTS };

  for (const [name, body] of Object.entries(AVATARS)) {
    it(`with ${name} is decoded in the viewer`, async (t) => {
      const viewer = await openViewer(t, world, SMALL);
      const { status, text } = await request(`${world.server.url}/avatar?scene=${viewer.scene}`, { body });
      assert.equal(status, 200, text);
      await viewer.until(() => window.gestus.avatars.get("default")?.nodes !== undefined);
      assert.deepEqual(await viewer.page.evaluate(inspect), WHOLE);
    });

    it(`with ${name} shows its colours in a film`, async () => {
      const [out, avatar] = [scratchFile("a.mp4"), scratchFile("a.glb", body)];
      const look = ["--size", "96x96", "--camera", "full", "--background", "#808080", "--fps", "5"];
      const input = '<bml><wait duration="0.2"/></bml>';
      const { status, stderr } = await gestus(["film", "-", "--avatar", avatar, "--out", out, ...look], { input });
      assert.equal(status, 0, stderr);
      const rgb = execFileSync("ffmpeg", [
        "-v",
        "error",
        "-i",
        out,
        ..."-frames:v 1 -f rawvideo -pix_fmt rgb24 -".split(" "),
      ]);
      const seen = new Set();
      for (let at = 0; at < rgb.length; at += 3) {
        const pixel = [...rgb.subarray(at, at + 3)];
        const [least, most] = [Math.min(...pixel), Math.max(...pixel)];
        if (most - least > 80) seen.add(pixel.map((part) => Number(part > (least + most) / 2)).join(""));
      }
      for (const colour of QUADRANTS.split(" ")) assert.ok(seen.has(colour), `${colour} is not in ${[...seen]}`);
    });
  }

  it("is decoded by a worker that may make no request", async () => {
    const policy = (await request(`${world.server.url}/decoders.js`)).headers["content-security-policy"];
    assert.match(policy, /^default-src 'none'; script-src 'unsafe-eval'; frame-ancestors/);
  });

  it("loads from the package, in an application that serves no decoder", async (t) => {
    execFileSync("node", ["clients/js/build.js"]);
    const bundle = await build({
      entryPoints: ["clients/js/dist/three.js"],
      bundle: true,
      write: false,
      globalName: "app",
    });
    const page = await world.browser.newPage();
    t.after(() => page.close());
    await page.addScriptTag({ content: bundle.outputFiles[0].text });
    for (const body of Object.values(AVATARS)) {
      const args = ["render", "-", "--seconds", "0", "--avatar", scratchFile("a.glb", body)];
      const lines = (await gestus(args, { input: '{"type":"create","character":"a"}' })).stdout.split("\n");
      const { avatar, joints } = JSON.parse(lines.find((line) => line.includes('"joints"')));
      const load = ([bytes, ...rest]) => window.app.loadModel(Uint8Array.from(bytes).buffer, ...rest);
      const model = await page.evaluateHandle(load, [[...body], avatar, joints]);
      assert.deepEqual(await page.evaluate(inspect, model), WHOLE);
    }
  });
});
