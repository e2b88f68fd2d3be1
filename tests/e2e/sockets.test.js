import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { connect, decodeFrames } from "../support/client.js";
import { request } from "../support/http.js";
import { degreesBetween } from "../support/motion.js";
import { GREETING, LONG_LINE, NOD, assertNear, block, chain, speech, wait } from "../support/samples.js";
import { startServer } from "../support/server.js";

const tickOf = ({ time }) => Math.round(time * 60);
const namesOf = (messages) => [...new Set(messages.map(({ character }) => character))].sort();

describe("WebSockets", { concurrency: 4, timeout: 300_000 }, () => {
  let server;
  before(async () => (server = await startServer({ config: { server: { sceneThreads: 2 } } })));
  after(() => server.stop());

  /** A test with a scene of its own, whose sockets are closed after it. */
  let scenes = 0;
  const inScene = (name, body) =>
    it(name, async () => {
      const scene = `scene${scenes++}`;
      const clients = [];
      const join = async (query) => (clients[clients.length] = await connect(server.url, { scene, ...query }));
      await body(join, scene).finally(() => Promise.all(clients.map((client) => client.close())));
    });

  inScene("greets, describes the default character, then sends its frames", async (join, scene) => {
    const client = await join();
    const frame = await client.until({ type: "frame" });
    const [hello, character] = client.messages.filter(({ type }) => type !== "target");
    assert.deepEqual([hello.type, hello.scene, hello.fps], ["hello", scene, 60]);
    assert.deepEqual([character.character, character.joints.length, character.shapes.length], ["default", 55, 52]);
    assert.deepEqual(
      Object.keys(frame.rotations),
      character.joints.map(({ name }) => name),
    );
    const late = await join({ frames: "none" });
    assert.ok(late.hello.time > frame.time);
    assert.equal(late.hello.epoch, hello.epoch);
  });

  inScene("sends a character's news to those who watch it or the scene, and to the sender", async (join) => {
    const [ann, bob, all] = [await join({ character: "ann" }), await join({ character: "bob" }), await join()];
    const carl = await join({ character: "carl" });
    bob.send(block("b", NOD, 'characterId="ann"'));
    for (const client of [ann, bob, all]) {
      await client.until({ id: "b:end", character: "ann" });
      assert.equal(client.all({ id: "b:start" }).length, 1);
    }
    await carl.roundTrip();
    assert.deepEqual(carl.all({ type: "progress" }), []);
    assert.deepEqual(namesOf(bob.all({ type: "frame" })), ["bob"]);
    assert.deepEqual(namesOf(all.all({ type: "frame" })), ["ann", "bob", "carl"]);
    assert.deepEqual(namesOf(all.all({ type: "character" })), ["ann", "bob", "carl"]);
  });

  inScene("keeps refusals and pongs for the sender, and scenes apart", async (join, scene) => {
    const [sender, other] = [await join({ frames: "none" }), await join({ frames: "none" })];
    const elsewhere = await join({ scene: `${scene}-other`, frames: "none" });
    sender.send("<bml");
    sender.socket.send(Buffer.from("<bml/>"));
    sender.send({ type: "ping", t: 7.5 });
    sender.send(block("b", ""));
    await Promise.all([sender.until({ type: "pong", t: 7.5 }), other.until({ id: "b:end" })]);
    await elsewhere.roundTrip();
    assert.equal(sender.all({ type: "warning" }).length, 2);
    assert.deepEqual([other.all({ type: "warning" }), other.all({ type: "pong" })], [[], []]);
    assert.deepEqual(elsewhere.all({ type: "progress" }), []);
  });

  inScene("gives the same poses in binary, all characters in one message", async (join) => {
    const director = await join({ character: "Zoë", frames: "none" });
    director.send({ type: "create", character: "bob" });
    await director.roundTrip();
    const [json, binary] = [await join(), await join({ frames: "binary" })];
    director.send(block("b", GREETING));
    await Promise.all([json, binary].map((client) => client.until({ id: "b:end" })));

    const sent = new Map(json.all({ type: "frame" }).map((frame) => [frame.character + tickOf(frame), frame]));
    let widestJaw = 0;
    for (const { bytes } of binary.all({ type: "binary" })) {
      const frames = decodeFrames(bytes, (character) => binary.all({ type: "character", character })[0]);
      assert.deepEqual(namesOf(frames), ["Zoë", "bob"]);
      for (const frame of frames) {
        const twin = sent.get(frame.character + tickOf(frame));
        if (!twin) continue; // Either client may miss a frame.
        frame.root.forEach((value, axis) => assertNear(value, twin.root[axis], 1e-5));
        for (const [joint, rotation] of Object.entries(twin.rotations))
          assertNear(degreesBetween(rotation, frame.rotations[joint]), 0, 0.1, joint);
        assert.deepEqual(Object.keys(frame.weights), Object.keys(twin.weights));
        for (const [shape, weight] of Object.entries(twin.weights)) assertNear(frame.weights[shape], weight, 0.0021);
        widestJaw = Math.max(widestJaw, frame.weights.jawOpen ?? 0);
      }
    }
    assert.ok(widestJaw > 0.05);
    assert.deepEqual([binary.all({ type: "frame" }), director.all({ type: "frame" })], [[], []]);
  });

  inScene("sends fewer frames, and other shapes, on request", async (join) => {
    const slow = await join({ fps: 10, face: "vrm" });
    await slow.until(({ type, time }) => type === "frame" && time > 1);
    assert.equal(slow.hello.fps, 10);
    assert.ok(slow.all({ type: "frame" }).every((frame) => tickOf(frame) % 6 === 0));
    assert.ok(slow.all({ type: "character" })[0].shapes.includes("aa"));
    for (const face of ["arkit+visemes", "arkit visemes"])
      assert.ok((await (await join({ face })).until({ type: "character" })).shapes.includes("viseme_PP"));
    for (const query of [{ fps: 0 }, { fps: 61 }, { fps: "x" }, { face: "round" }, { frames: "xml" }, { feedback: 1 }])
      await assert.rejects(join(query), { status: 400, body: new RegExp(Object.keys(query)[0]) });
  });

  inScene("sends feedback as XML on request, and the rest as JSON", async (join) => {
    const client = await join({ feedback: "xml", frames: "none" });
    client.send(block("b", GREETING));
    client.send("<bml");
    await client.until(({ xml }) => xml?.includes('"b:end"'));
    assert.deepEqual([...new Set(client.all({ type: "xml" }).map(({ xml }) => xml.match(/^<(\w+)/)[1]))].sort(), [
      "blockProgress",
      "predictionFeedback",
      "syncPointProgress",
      "warningFeedback",
    ]);
    assert.deepEqual([client.all({ type: "speech" }).length, client.all({ type: "progress" }).length], [1, 0]);
  });

  inScene("tells a late joiner of targets and of the line in progress", async (join) => {
    const first = await join({ frames: "none" });
    first.send({ type: "target", name: "box", position: [1, 1, 1] });
    first.send(block("b", speech(LONG_LINE.repeat(4))));
    const line = await first.until({ type: "speech" });
    const late = await join({ character: "default", frames: "none" });
    assert.deepEqual(await late.until({ type: "speech" }), line);
    await late.until({ type: "target", name: "box" });
    assert.equal((await request(server.url + line.audio)).status, 200);
  });

  inScene("keeps a connection's inputs in order, large or small", async (join) => {
    const client = await join({ frames: "none" });
    client.send(block("large", `${wait(1000)}<!--${" ".repeat(1_500_000)}-->`));
    client.send({ type: "interrupt", block: "large" });
    assert.equal((await client.until({ id: "large:end" })).reason, "interrupted");
    for (let t = 0; t < 3000; t++) client.send(`{"type":"ping","t":${t}${" ".repeat(t % 100 === 0 ? 9000 : 0)}}`);
    await client.until({ type: "pong", t: 2999 });
    assert.deepEqual(
      client.all({ type: "pong" }).map(({ t }) => t),
      [...Array(3000).keys()],
    );
  });

  inScene("plays a block that is solved on another thread", async (join) => {
    const client = await join({ frames: "none" });
    client.send(block("b", chain(2000)));
    assert.equal((await client.until({ id: "b:end" })).reason, "done");
    assert.equal(client.all({ type: "progress" }).length, 4002);
  });

  inScene("keeps each of many watchers to its own character, form and rate while others leave", async (join) => {
    const faces = ["arkit", "vrm", "arkit+visemes"];
    const watchers = [];
    for (let i = 0; i < 24; i++) {
      const query = { character: `c${i >> 1}`, frames: "binary", face: faces[i % 3], fps: i % 4 === 0 ? 20 : 60 };
      watchers.push({ ...query, client: await join(query) });
    }
    const director = await join({ character: "director", frames: "none" });
    for (const { client } of watchers.splice(0, 6)) await client.close();
    for (const character of ["c0", "c2"]) director.send({ type: "remove", character });
    for (let i = 3; i < 12; i++) director.send(block(`b${i}`, NOD, `characterId="c${i}"`));

    for (const { character, fps, client } of watchers) {
      const end = await client.until({ id: `b${character.slice(1)}:end` });
      await client.until({ type: "binary" }, client.messages.indexOf(end));
      const [description] = client.all({ type: "character" });
      const frames = client.all({ type: "binary" }).flatMap(({ bytes }) => decodeFrames(bytes, () => description));
      assert.deepEqual(namesOf([...frames, ...client.all({ type: "progress" })]), [character]);
      assert.equal(client.all({ id: end.id }).length, 1);
      assert.ok(frames.every((frame) => tickOf(frame) % (60 / fps) === 0));
    }
  });

  inScene("follows its character as others, and it, come and go", async (join) => {
    const ann = await join({ character: "ann", frames: "none" });
    const bob = await join({ character: "bob" });
    const nextFrame = async () => bob.until({ type: "frame" }, bob.messages.indexOf(await bob.roundTrip()));
    ann.send({ type: "remove" });
    await ann.until({ type: "removed", character: "ann" });
    await nextFrame();
    bob.send({ type: "remove" });
    bob.send({ type: "create", character: "carl" });
    const removed = bob.messages.indexOf(await bob.until({ type: "removed" }));
    await bob.roundTrip();
    bob.send({ type: "create" });
    await nextFrame();
    assert.equal(bob.messages.slice(removed + 1).find(({ type }) => type !== "pong").type, "character");
    assert.deepEqual(namesOf(bob.all({ type: "frame" })), ["bob"]);
  });
});
