// A WebSocket client made of the `ws` package, and a reader of binary frames written from docs/protocol.md.
import assert from "node:assert/strict";
import { once } from "node:events";
import WebSocket from "ws";
import { validCommand, validMessage } from "./schemas.js";

// Only a test that is failing waits this long.
export const PATIENCE_MS = 90_000;

/**
 * Opens /ws with `query`, and waits for the hello. Each message goes into `messages`: JSON parsed, XML as
 * `{type: "xml", xml}` and binary as `{type: "binary", bytes}`. A refusal rejects with its `status` and `body`.
 * Every JSON message, and every command that is sent as an object, is held to its schema.
 */
export async function connect(url, query = {}, options = {}) {
  const socket = new WebSocket(`${url.replace(/^http/, "ws")}/ws?${new URLSearchParams(query)}`, options);
  const messages = [];
  const waiters = new Set();
  let closedWith;

  socket.on("message", (data, isBinary) => {
    if (isBinary) messages.push({ type: "binary", bytes: data });
    else if (data[0] === "<".charCodeAt(0)) messages.push({ type: "xml", xml: String(data) });
    else messages.push(validMessage(JSON.parse(data)));
    for (const check of waiters) check();
  });
  const closed = new Promise((done) => {
    socket.on("close", (code, reason) => {
      closedWith = { code, reason: String(reason) };
      for (const check of waiters) check();
      done(closedWith);
    });
  });

  /** The first message, from index `from` on, that has all the members of `wanted` or passes it as a test. */
  function until(wanted, from = 0) {
    const passes = typeof wanted === "function" ? wanted : (message) => matches(message, wanted);
    const description = typeof wanted === "function" ? String(wanted) : JSON.stringify(wanted);
    return new Promise((done, fail) => {
      const finish = (settle, value) => {
        waiters.delete(check);
        clearTimeout(timer);
        settle(value);
      };
      const giveUp = (why) => {
        const seen = messages.filter((message) => ["progress", "warning"].includes(message.type)).slice(-10);
        finish(fail, new Error(`${why} waiting for ${description}; the last feedback: ${JSON.stringify(seen)}`));
      };
      const check = () => {
        for (; from < messages.length; from++) if (passes(messages[from])) return finish(done, messages[from]);
        if (closedWith) giveUp(`closed with ${closedWith.code}`);
      };
      const timer = setTimeout(() => giveUp("timed out"), PATIENCE_MS);
      waiters.add(check);
      check();
    });
  }

  socket.on("unexpected-response", async (request, response) => {
    let body = "";
    for await (const piece of response) body += piece;
    socket.emit("error", Object.assign(new Error(`refused: ${body}`), { status: response.statusCode, body }));
  });
  await once(socket, "open");
  socket.on("error", () => undefined); // A close follows.

  let pings = 0;
  const send = (input) => socket.send(typeof input === "string" ? input : JSON.stringify(validCommand(input)));
  return {
    socket,
    messages,
    closed,
    hello: await until({ type: "hello" }),
    until,
    send,
    /** `VOICE_LATE` depends on how busy the machine is, so it is given only to a test that names it. */
    all: (wanted) =>
      messages.filter((message) => matches(message, wanted) && (message.code !== "VOICE_LATE" || wanted.code)),

    /** Resolves once the scene has acted on all that was sent before. */
    roundTrip() {
      send({ type: "ping", t: ++pings });
      return until({ type: "pong", t: pings });
    },

    close() {
      socket.close();
      return closed;
    },
  };
}

export function matches(message, wanted) {
  return Object.entries(wanted).every(([key, value]) => message[key] === value);
}

function unpackRotation(packed) {
  const kept = [2, 14, 26].map((shift) => ((Math.floor(packed / 2 ** shift) % 4096) - 2047) / 2047 / Math.SQRT2);
  kept.splice(packed % 4, 0, Math.sqrt(1 - Math.hypot(...kept) ** 2));
  return kept;
}

/** The frames of a binary message, in the form of JSON ones. `describe(name)` gives the `character` message. */
export function decodeFrames(bytes, describe) {
  assert.deepEqual([bytes[0], bytes[1]], [0x47, 1]);
  const time = bytes.readDoubleLE(4);
  let at = 12;
  const take = (length) => bytes.subarray(at, (at += length));
  const isSet = (mask, bit) => (mask[bit >> 3] >> (bit & 7)) & 1;

  const frames = Array.from({ length: bytes.readUInt16LE(2) }, () => {
    const character = String(take(take(1)[0]));
    const { joints, shapes } = describe(character);
    const root = [0, 1, 2].map(() => take(4).readFloatLE());
    const frame = { type: "frame", character, time, root, rotations: {}, weights: {} };
    const jointMask = take(7);
    joints.forEach(({ name }, joint) => {
      frame.rotations[name] = isSet(jointMask, joint) ? unpackRotation(take(5).readUIntLE(0, 5)) : [0, 0, 0, 1];
    });
    assert.equal(take(1)[0], shapes.length);
    const shapeMask = take(Math.ceil(shapes.length / 8));
    shapes.forEach((name, shape) => isSet(shapeMask, shape) && (frame.weights[name] = take(1)[0] / 255));
    return frame;
  });
  assert.equal(at, bytes.length);
  return frames;
}
