// Avatars' files in the viewer.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { assertMouthMoves, pointAndSpeak } from "../support/avatars-in-page.js";
import { FACES, makeAvatar } from "../support/avatars.js";
import { request } from "../support/http.js";
import { openViewer, useServerAndBrowser } from "./support/viewer.js";

const SMALL = { query: { bare: 1, mute: 1 }, sound: false, viewport: { width: 160, height: 160 } };

describe("the viewer", { timeout: 600_000 }, () => {
  const world = useServerAndBrowser();
  const wear = async (viewer, body) => {
    const { status, text } = await request(`${world.server.url}/avatar?scene=${viewer.scene}`, { body });
    assert.equal(status, 200, text);
  };

  it("performs on an avatar that someone else sends, takes it off, and stands in for one that fails", async (t) => {
    const viewer = await openViewer(t, world, SMALL);
    await wear(viewer, makeAvatar({ vrm: 0, ...FACES.presets, body: { leg: 0.45, arm: 0.35, head: 0.4 } }));
    const seen = await pointAndSpeak(viewer);
    assert.ok(Math.max(...seen.degrees) < 5, String(seen.degrees));
    assertMouthMoves(seen, 0.005);

    await viewer.page.evaluate(() => window.gestus.release());
    await viewer.post({ type: "set", config: { avatar: "" } });
    await viewer.until(() => {
      const avatar = window.gestus.avatars.get("default");
      return avatar.object.visible && !avatar.nodes;
    });

    await viewer.page.evaluate(() => (window.first = window.gestus.avatars.get("default")));
    // The server has no use for materials, so only a renderer finds this one missing.
    const edit = ({ meshes }) => (meshes[0].primitives[0].material = 5);
    await wear(viewer, makeAvatar({ body: { leg: 0.4 }, edit }));
    const hips = await viewer.until(() => {
      const avatar = window.gestus.avatars.get("default");
      return avatar !== window.first && avatar.object.visible && !avatar.nodes && avatar.bones.get("hips").position.y;
    });
    assert.ok(Math.abs(hips - 0.53) < 0.03, `its hips are at ${hips}`);
  });
});
