// The Godot add-on on the skeletons of other people's avatars, built from the files' nodes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { it } from "node:test";
import { Matrix4, Quaternion, Vector3 } from "three";
import { POINTING, missOf, startGodot } from "../clients/support/godot.js";
import { connect } from "../support/client.js";
import { startServer } from "../support/server.js";
import { sources } from "./shared.js";

function modelOf(location) {
  const bytes = readFileSync(location);
  const { nodes, extensions } = JSON.parse(bytes.subarray(20, 20 + bytes.readUInt32LE(12)));
  const bones = nodes.map(({ name, matrix, translation = [], rotation = [], scale = [1, 1, 1] }, index) => ({
    name:
      (name ?? `node ${index}`).replace(/[:/]/g, "_") + (nodes[index].mesh === undefined ? "" : ` mesh end ${index}`),
    parent: nodes.findIndex(({ children }) => children?.includes(index)),
    matrix:
      matrix ??
      new Matrix4().compose(new Vector3(...translation), new Quaternion(...rotation), new Vector3(...scale)).toArray(),
  }));
  const target = extensions?.VRM ? [-2, 1.9, -1.5] : [2, 1.9, 1.5];
  return { bones, target, matrix: new Matrix4().toArray(), shapes: [], play: [POINTING] };
}

it("finds the bones that the server finds, and points with them", { timeout: 600_000 }, async (t) => {
  const avatars = sources("avatars").map(({ location }) => [basename(location), location]);
  const characters = Object.fromEntries(avatars.map(([name, avatar]) => [name, { avatar }]));
  const server = await startServer({ config: { characters } });
  t.after(() => server.stop());
  const models = avatars.flatMap(([name, location]) => [
    { ...modelOf(location), name, settings: { character: name } },
    { ...modelOf(location), name: `guessed ${name}`, settings: {} },
  ]);
  const godot = startGodot(t, server.url, models);
  for (const [name] of avatars) {
    const [known, guessed] = [await godot.tells(name, "pose"), await godot.tells(`guessed ${name}`, "pose")];
    const watcher = await connect(server.url, { scene: name, character: name, frames: "none" });
    const { avatar } = await watcher.until({ type: "character" });
    assert.deepEqual(Object.keys(known.bones).sort(), Object.keys(avatar.bones).sort());
    for (const [joint, bone] of Object.entries(known.bones)) {
      // Some fingers have names that say nothing.
      if (guessed.bones[joint] || !/Index|Middle|Ring|Little/.test(joint))
        assert.equal(guessed.bones[joint], bone, name);
    }
    const { target } = models.find((model) => model.name === name);
    const [miss, blindMiss] = [known, { ...guessed, bones: known.bones }].map((pose) => missOf(pose, target));
    t.diagnostic(`${name}: off by ${miss.toFixed(1)} degrees, and by ${blindMiss.toFixed(1)} without --avatar`);
    assert.ok(miss < 5, name);
  }
});
