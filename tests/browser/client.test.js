// The client in Node, against a stand-in server that sends what the real one never would.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { WebSocket, WebSocketServer } from "ws";
import { importSource } from "./support/source.js";

const { Client, Lines, connect: connectClient } = await importSource("js/src/index.ts");
const PATIENCE = { timeout: 60_000 };

const hello = (epoch, time = 0) => ({ type: "hello", protocol: 1, fps: 60, time, epoch });
const ann = { type: "character", character: "ann", joints: [], shapes: [] };
const frame = (time) => ({ type: "frame", character: "ann", time, root: [0, 0, 0], rotations: {}, weights: {} });
const speech = { type: "speech", character: "ann", id: "b:s", time: 0, text: "Hi", words: [], phonemes: [] };

async function connect(t, options = {}, path = "") {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const client = new Client({ url: `http://127.0.0.1:${server.address().port}${path}`, WebSocket, ...options });
  t.after(() => {
    client.close();
    server.close();
  });
  async function accept() {
    const [socket, request] = await once(server, "connection");
    /** Returns when the client has read them all. */
    async function deliver(...messages) {
      for (const message of messages) socket.send(message.type ? JSON.stringify(message) : message);
      socket.send(JSON.stringify({ type: "event" }));
      await client.next("event");
    }
    return { socket, request, deliver };
  }
  return { client, accept, ...(await accept()) };
}

test("it keeps the server's path, and escapes names", PATIENCE, async (t) => {
  const { client, request } = await connect(t, { scene: "a b&c", character: "é" }, "/gestus");
  assert.equal(request.url, "/gestus/ws?scene=a%20b%26c&character=%C3%A9&frames=binary");
  assert.equal(client.audioUrl("/speech/e/1.wav?scene=s").href, `${client.url.origin}/gestus/speech/e/1.wav?scene=s`);
});

test("connect says why no socket could be made", PATIENCE, async () => {
  function Insecure() {
    throw new Error("the page is on https");
  }
  await assert.rejects(connectClient({ WebSocket: Insecure }), /no socket to http:.*: the page is on https/);
});

test("a listener that is added during an event hears only later ones", PATIENCE, async (t) => {
  const { client, deliver } = await connect(t);
  let second;
  client.on("frame", () => (second ??= client.next("frame")));
  await deliver(hello("one"), ann, frame(1), frame(2));
  assert.equal((await second).time, 2);
});

test("a long sound with no words can be stopped after others have spoken, and is forgotten in the end", () => {
  const lines = new Lines();
  const [song] = lines.apply(speech);
  lines.apply({ ...speech, character: "bob", time: 100 });
  lines.apply({ type: "speechStop", character: "ann", id: speech.id, time: 110 });
  assert.equal(song.stop, 110);
  lines.apply({ ...speech, time: 200 });
  assert.ok(!lines.all.includes(song));
});

test("it ignores unknown messages, reports unreadable ones, and goes on", PATIENCE, async (t) => {
  const { client, deliver } = await connect(t);
  const seen = [];
  for (const type of ["status", "error", "line"]) client.on(type, () => seen.push(type));
  const unknown = ["future", "status", "line", "constructor"].map((type) => ({ type }));
  await deliver(hello("one"), ...unknown, "null", "{not json", Buffer.from([1, 2]), ann, frame(1));
  assert.deepEqual(seen, ["status", "error", "error"]);
  assert.equal(client.frame("ann").time, 1);
});

test("a removed character falls silent and has no frames", PATIENCE, async (t) => {
  const { client, deliver } = await connect(t);
  await deliver(hello("one"), ann, frame(1), speech);
  const [line] = client.lines.all;
  await deliver({ type: "removed", character: "ann" });
  assert.deepEqual([client.characters.size, client.frame("ann"), line.stop], [0, undefined, -Infinity]);
});

test("the face comes to rest when the connection goes, or falls silent", PATIENCE, async (t) => {
  const { client, deliver } = await connect(t);
  const speaking = { ...frame(10), rotations: { jaw: [0.6, 0, 0, 0.8] }, weights: { viseme_aa: 0.8, eyeBlinkLeft: 1 } };
  const rest = { ...speaking, rotations: { jaw: [0, 0, 0, 1] }, weights: { viseme_aa: 0, eyeBlinkLeft: 0 } };
  client.time = () => 10;
  await deliver(hello("one", 10), ann, speaking);
  assert.deepEqual(client.frame("ann", 10.5), speaking, "a late frame is waited for");
  assert.deepEqual(client.frame("ann", 12), rest);

  client.close();
  const { viseme_aa } = client.frame("ann", 10.05).weights;
  assert.ok(viseme_aa > 0 && viseme_aa < 0.8, "it eases");
  assert.deepEqual(client.frame("ann", 10.2), rest);
});

test("it reconnects, and tells a new epoch from a dropped connection", PATIENCE, async (t) => {
  const { client, accept, ...first } = await connect(t);
  const seen = [];
  client.on("status", (status) => seen.push(status));
  client.on("restart", ({ epoch }) => seen.push(epoch));
  await first.deliver(hello("one", 5000), ann, frame(5000), speech);

  first.socket.terminate();
  const second = await accept();
  assert.deepEqual(client.lines.all, []);
  await second.deliver(hello("one", 5001), ann, speech);
  assert.equal(client.lines.all.length, 1);

  second.socket.terminate();
  await (await accept()).deliver(hello("two"), ann, frame(0.5));
  assert.deepEqual(seen, ["connected", "reconnecting", "connected", "reconnecting", "two", "connected"]);
  assert.equal(client.frame("ann").time, 0.5);
  assert.ok(client.time() < 100);
});

test("with no frames coming, it keeps time by pings", PATIENCE, async (t) => {
  const { client, socket, deliver } = await connect(t, { frames: "none" });
  const pinged = once(socket, "message");
  await deliver(hello("one"));
  const ping = JSON.parse((await pinged)[0]);
  assert.equal(ping.type, "ping");
  await deliver({ type: "pong", t: ping.t, time: 1000 });
  assert.ok(client.time() > 999);
});
