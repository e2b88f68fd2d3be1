// Each of the corpus's avatars, in the real viewer on the real server.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { launchChromium } from "../../scripts/chromium.js";
import { openViewer } from "../browser/support/viewer.js";
import { assertMouthMoves, pointAndSpeak } from "../support/avatars-in-page.js";
import { startServer } from "../support/server.js";
import { sources } from "./shared.js";

/** The file's own morph that says "ah", as three.js knows it: by its number in the two VRMs. */
const OPENERS = {
  "coolloops-vrm1.vrm": "15",
  "godette-vrm0.vrm": "5",
  "mannequin-apose-nomorph.glb": null,
  "rpm-arkit-oculus.glb": "jawOpen",
};

describe("the corpus's avatars", { timeout: 900_000 }, () => {
  let browser;
  before(async () => (browser = await launchChromium()));
  after(() => browser?.close());

  it("are those that this test knows", () => {
    assert.deepEqual(
      sources("avatars")
        .map(({ file }) => file)
        .sort(),
      Object.keys(OPENERS),
    );
  });

  for (const { file, location } of sources("avatars")) {
    it(`${file} points within 5 degrees${OPENERS[file] ? ", and moves its mouth with the speech" : ""}`, async (t) => {
      const server = await startServer({ args: ["--avatar", location] });
      const viewer = await openViewer(
        t,
        { browser, server },
        { query: { bare: 1, mute: 1 }, sound: false, viewport: { width: 200, height: 200 } },
      );
      t.after(() => server.stop());
      const seen = await pointAndSpeak(viewer);
      t.diagnostic(`${file}: at most ${Math.max(...seen.degrees).toFixed(1)} degrees off`);
      assert.ok(Math.max(...seen.degrees) < 5, String(seen.degrees));
      if (!OPENERS[file]) return;
      assertMouthMoves(seen, 0.003);
      for (const { morphs } of seen.open) assert.ok(morphs[OPENERS[file]] > 0.25, JSON.stringify(morphs));
      for (const { morphs } of seen.silent) assert.ok(morphs[OPENERS[file]] < 0.02, JSON.stringify(morphs));
    });
  }
});
