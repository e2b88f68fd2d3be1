// A scene for each visitor: those who have left cost nothing, and those who stay lose nothing.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { describe, it } from "node:test";
import { makeAvatar } from "../support/avatars.js";
import { connect } from "../support/client.js";
import { eventually, metric, rawPost, rawSocket, request } from "../support/http.js";
import { parseMessages } from "../support/schemas.js";
import { gestus, scratchFile, startServer } from "../support/server.js";

const SLOW = { timeout: 300_000 };
const WAIT = '<wait duration="5000"/>';

async function serve(t, limits, more = {}, args = []) {
  const server = await startServer({ args, config: { speech: { voice: "kal16" }, server: { limits, ...more } } });
  t.after(() => server.stop());
  const post = (path, scene, body) => request(`${server.url}/${path}?scene=${scene}`, { body });
  return {
    ...server,
    post,
    join: (scene) => connect(server.url, { scene, frames: "none" }),
    visit: async (scene) => (await post("command", scene, { type: "create" })).status,
    has: async (scene) => (await request(`${server.url}/characters?scene=${scene}`)).json.length > 0,
    /** Resolves once the server has seen all but this many clients go. */
    settle: (staying = 0) => eventually(async () => (await metric(server.url, "connections")) === staying + 1),
  };
}

describe("a scene", SLOW, () => {
  it("makes way if it has been idle longest, and never while it is watched or playing", async (t) => {
    const server = await serve(t, { scenes: 5 });
    await server.visit("default");
    await server.join("watched");
    await server.post("bml", "playing", `<bml>${WAIT}</bml>`);
    for (const scene of ["first", "second", "first", "third"]) {
      assert.equal(await server.visit(scene), 200);
      await server.settle(1);
    }
    const scenes = ["default", "watched", "playing", "first", "second", "third"];
    assert.deepEqual(await Promise.all(scenes.map(server.has)), [true, true, true, true, false, true]);

    await Promise.all([server.join("first"), server.join("third")]);
    assert.equal(await server.visit("fourth"), 503);
  });

  const LEFT_BEHIND = {
    "a pause in a line": [{ type: "say", text: "This line goes on for a good while yet." }, { type: "pause" }],
    "a pause in a stream": [{ type: "pause" }, { type: "say", block: "s", text: "Well", more: true }],
    "a pause before a block": [{ type: "pause" }, '<bml><speech id="s">Hello.</speech></bml>'],
    "an open stream": [
      { type: "set", config: { stream: { timeout: 1 } } },
      { type: "say", block: "s", text: "Well", more: true },
    ],
    "a one-way emote": ['<bml><emote name="joy" mode="oneway"/></bml>'],
    "a preplanned block, and one after it": [
      '<bml id="a" preplan="true"><speech id="s">Hello.</speech></bml>',
      `<bml id="b" appendAfter="a">${WAIT}</bml>`,
    ],
    "a wait for an anticipator": [
      { type: "set", config: { timeline: { waitTimeout: 1 } } },
      '<bml><gaze target="user" end="anticipators:door:opens"/></bml>',
    ],
  };

  it("expires whatever its visitor left behind, unless it is the default, and all of it replays", async (t) => {
    const recording = scratchFile("visits.jsonl");
    const server = await serve(t, {}, { sceneTimeout: 0.1 }, ["--record", recording]);
    await server.visit("default");
    for (const [what, inputs] of Object.entries(LEFT_BEHIND)) {
      const client = await server.join("visitor");
      inputs.forEach(client.send);
      await client.roundTrip();
      assert.deepEqual(client.all({ type: "warning" }), [], what);
      await client.close();
      await t.test(what, () => eventually(async () => (await metric(server.url, "scenes")) === 1));
    }
    assert.ok(await server.has("default"));
    await server.stop();
    const { status, stdout, stderr } = await gestus(["render", recording, "--scene", "visitor", "--fps", "1"]);
    assert.equal(status, 0, stderr);
    assert.ok(parseMessages(stdout).some(({ reason }) => reason === "interrupted"));
  });

  it("expires when a request that waited for its block hangs up", async (t) => {
    const server = await serve(t, {}, { sceneTimeout: 0.1 });
    const waiting = await rawSocket(server.url);
    waiting.write(rawPost("/bml?wait=1&scene=visitor", `<bml preplan="true">${WAIT}</bml>`));
    await eventually(() => server.has("visitor"));
    waiting.socket.destroy();
    await eventually(async () => (await metric(server.url, "scenes")) === 0);
  });
});

describe("an uploaded avatar", SLOW, () => {
  const AVATARS = Array.from({ length: 12 }, (_, i) => makeAvatar({ body: { leg: 0.7 + i / 50 } }));
  const roomFor = (count) => ({ avatarBytes: Math.ceil((count + 0.5) * AVATARS[0].length) });
  const idOf = (bytes) => createHash("sha256").update(bytes).digest("hex");
  const wear = async (server, scene, index) => (await server.post("avatar", scene, AVATARS[index])).status;
  async function held({ url }) {
    const replies = await Promise.all(AVATARS.map((bytes) => request(`${url}/avatars/${idOf(bytes)}`)));
    return replies.flatMap(({ status }, index) => (status === 200 ? index : []));
  }

  it("stays while it is worn, and goes when it is replaced or its character is removed", async (t) => {
    const server = await serve(t, roomFor(3));
    await Promise.all(["a", "b", "c"].map(server.join));
    assert.deepEqual([await wear(server, "default", 0), await wear(server, "a", 1)], [200, 200]);
    for (const index of [2, 3, 4]) assert.equal(await wear(server, "b", index), 200);
    assert.deepEqual(await held(server), [0, 1, 4]);

    for (const scene of ["c", "b&character=other"]) {
      const { status, json } = await server.post("avatar", scene, AVATARS[5]);
      assert.deepEqual([status, json[0].code], [503, "LIMIT_EXCEEDED"]);
      assert.match(json[0].message, /server.limits.avatarBytes/);
    }
    assert.equal(await wear(server, "c", 1), 200, "one that is held needs no room");
    await server.post("command", "a", { type: "remove" });
    assert.equal(await wear(server, "a", 5), 503, "c still wears it");
    await server.post("command", "c", { type: "set", config: { avatar: "" } });
    assert.equal(await wear(server, "a", 5), 200);
    assert.deepEqual(await held(server), [0, 4, 5]);
  });

  it("of a visitor who has left makes way, together with its scene", async (t) => {
    const server = await serve(t, roomFor(2));
    for (const index of [0, 1, 2]) {
      assert.equal(await wear(server, `v${index}`, index), 200);
      await server.settle();
    }
    assert.deepEqual(await held(server), [1, 2]);
    assert.deepEqual(await Promise.all(["v0", "v1", "v2"].map(server.has)), [false, true, true]);
  });

  it("waits its turn among many that are far more than may be arriving", async (t) => {
    const server = await serve(t, { inputBytes: 100_000 });
    const padded = (bytes) => Buffer.concat([Buffer.from(`{${" ".repeat(400_000)}}`), bytes]);
    const stalled = await rawSocket(server.url);
    stalled.write(rawPost("/avatar", " ".repeat(1_000_000)).slice(0, 200_000));
    await eventually(async () => (await metric(server.url, "input_bytes")) > 190_000);
    const replies = Promise.all(AVATARS.map((bytes, index) => server.post("avatar", `v${index}`, padded(bytes))));
    await server.settle(AVATARS.length + 1);
    assert.equal(await server.visit("other"), 200);
    assert.ok((await metric(server.url, "input_bytes")) < 1_000_000);
    stalled.socket.destroy();
    assert.deepEqual(
      (await replies).map(({ status }) => status),
      AVATARS.map(() => 200),
    );
    assert.equal((await held(server)).length, AVATARS.length);
  });
});

describe("an uploaded sound", SLOW, () => {
  const FILE = Buffer.alloc(20_000);
  async function serveWithRoomFor(t, count) {
    const server = await serve(t, { uploadBytes: count * FILE.length });
    const send = (scene) => fetch(`${server.url}/audio?scene=${scene}`, { method: "POST", body: FILE });
    return {
      ...server,
      send,
      upload: async (scene) => (await (await send(scene)).json()).audio,
      /** A file that is there is then refused for being no sound. */
      async finds(scene, audio) {
        const { text } = await server.post("bml", scene, `<bml><speech audio="${audio}">Hi.</speech></bml>`);
        assert.match(text, /cannot be played/);
        return !text.includes("no such upload");
      },
    };
  }

  it("outlasts another scene's flood, whether its own scene is watched or idle", async (t) => {
    const server = await serveWithRoomFor(t, 5);
    await server.join("watched");
    const [watched, idle] = [await server.upload("watched"), await server.upload("idle")];
    const flood = [];
    for (let i = 0; i < 8; i++) flood.push(await server.upload("flood"));
    assert.deepEqual([await server.finds("watched", watched), await server.finds("idle", idle)], [true, true]);
    assert.deepEqual([await server.finds("flood", flood[4]), await server.finds("flood", flood[5])], [false, true]);
  });

  it("makes way once its visitor has left, unless a scene in use has played it", async (t) => {
    const server = await serveWithRoomFor(t, 2);
    await Promise.all(["player", "new"].map(server.join));
    const [shared, own] = [await server.upload("gone"), await server.upload("gone")];
    assert.ok(await server.finds("player", shared));
    await server.upload("new");
    assert.deepEqual([await server.finds("player", shared), await server.finds("player", own)], [true, false]);
    const refused = await server.send("late");
    assert.equal(refused.status, 503);
    assert.match(await refused.text(), /server.limits.uploadBytes/);
  });
});
