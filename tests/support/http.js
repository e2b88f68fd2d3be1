// HTTP for tests: through Node's client, which unlike fetch sends any header, and through a bare socket.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { PATIENCE_MS } from "./client.js";
import { validMessage } from "./schemas.js";

/** Gives `{status, headers, bytes, text}`, and `json` if that is the type. With a `body` it is a POST. */
export async function request(url, { body, method = body === undefined ? "GET" : "POST", headers } = {}) {
  const outgoing = httpRequest(url, { method, headers, agent: false });
  outgoing.end(typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
  const [response] = await once(outgoing, "response");
  outgoing.on("error", () => undefined); // The server need not read a body that it refuses.
  const pieces = [];
  for await (const piece of response) pieces.push(piece);
  const bytes = Buffer.concat(pieces);
  const text = String(bytes);
  const json = response.headers["content-type"] === "application/json" && text ? JSON.parse(text) : undefined;
  if (method === "POST") json?.forEach(validMessage);
  return { status: response.statusCode, headers: response.headers, bytes, text, json };
}

/** Polls until `check` gives something true, and returns that. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(25)) {
    const result = await check();
    if (result) return result;
  }
  assert.fail(`never came true: ${check}`);
}

export async function metric(url, name) {
  const { text } = await request(`${url}/metrics`);
  return Number(text.match(new RegExp(`^gestus_${name} (.*)$`, "m"))[1]);
}

/** A TCP connection to the server. `ended` gives all that was received, one character a byte, once it closes. */
export async function rawSocket(url) {
  const { hostname, port } = new URL(url);
  const socket = connect({ host: hostname.replace(/^\[|\]$/g, ""), port: Number(port), noDelay: true });
  await once(socket, "connect");
  let received = "";
  socket.on("data", (bytes) => (received += bytes.toString("latin1")));
  socket.on("error", () => undefined); // A close follows.
  return {
    socket,
    write: (text) => socket.write(text, "latin1"),
    until: (pattern) => eventually(() => pattern.test(received) && received),
    ended: new Promise((done) => socket.on("close", () => done(received))),
  };
}

export async function rawExchange(url, text) {
  const raw = await rawSocket(url);
  raw.write(text);
  return raw.ended;
}

export function rawRequest(line, headers = [], body = "") {
  return [`${line} HTTP/1.1`, "Host: localhost", ...headers, "", body].join("\r\n");
}

export function rawPost(path, body, headers = []) {
  return rawRequest(`POST ${path}`, [`Content-Length: ${body.length}`, ...headers], body);
}
