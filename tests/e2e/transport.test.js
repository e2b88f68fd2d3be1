// Requests that libwebsockets, left to itself, would drop, stall on or hang on.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../support/client.js";
import { eventually, metric, rawExchange, rawPost, rawRequest, rawSocket, request } from "../support/http.js";
import { startServer } from "../support/server.js";

const PING = '{"type":"ping","t":1}';
const OK = /^HTTP\/1.1 200 /;
const waitFor = (seconds) => `<bml><wait id="w" duration="${seconds}"/></bml>`;

describe("transport", { timeout: 300_000 }, () => {
  let server;
  before(async () => (server = await startServer()));
  after(() => server.stop());

  const GET = rawRequest("GET /healthz");
  const LIST = rawRequest("GET /characters");
  const POST = rawPost("/command", PING);
  const EMPTY = rawPost("/bml", "");
  const PIPELINES = {
    "GET, GET": [GET, GET],
    "GET, POST": [GET, POST],
    "POST, POST": [POST, POST],
    "POST, GET": [POST, GET],
    "POST, junk": [POST, "\r\n\x01junk"],
    "a GET that waits for the scene, POST": [LIST, POST],
    "an empty POST, POST": [EMPTY, POST],
    "a refused POST, POST": [rawPost("/nowhere", PING), POST],
    "a GET with a body, POST": [rawRequest("GET /characters", ["Content-Length: 2"], "hi"), POST],
  };
  for (const [name, [first, second]] of Object.entries(PIPELINES)) {
    it(`answers the first of a pipeline, then closes: ${name}`, async () => {
      await request(`${server.url}/command`, { body: PING });
      for (const cut of [0, first.length - 2, first.length]) {
        const raw = await rawSocket(server.url);
        raw.write((first + second).slice(0, cut));
        await sleep(cut ? 3 : 0);
        raw.write((first + second).slice(cut));
        const reply = await raw.ended;
        assert.equal(reply.match(/HTTP\/1.1 \d+/g)?.length, 1, reply);
        assert.match(reply, /Connection: close/);
      }
      assert.equal((await request(`${server.url}/healthz`)).status, 200);
    });
  }

  it("gives up on a long wait behind which more is pipelined, and serves others meanwhile", async () => {
    const raw = await rawSocket(server.url);
    raw.write(rawPost("/bml?wait=1&scene=surplus", waitFor(1000)) + POST);
    assert.equal((await request(`${server.url}/command`, { body: PING })).status, 200);
    assert.match(await raw.ended, / 400 .*more bytes followed the body/s);
  });

  it("refuses a chunked body, and one with no length, without waiting for it", async () => {
    assert.match(
      await rawExchange(server.url, rawRequest("POST /bml", ["Transfer-Encoding: chunked"], "5\r\n")),
      / 411 /,
    );
    assert.match(await rawExchange(server.url, rawRequest("POST /bml")), / 411 .*Content-Length/s);
  });

  it("refuses a length that is not a number", async () => {
    for (const length of ["-5", "five", "1e3"])
      assert.match(await rawExchange(server.url, rawRequest("POST /bml", [`Content-Length: ${length}`])), / 400 /);
  });

  it("answers an empty POST and an empty PUT", async () => {
    assert.match(await rawExchange(server.url, EMPTY), / 400 /);
    assert.match(await rawExchange(server.url, rawRequest("PUT /bml", ["Content-Length: 0"])), / 405 .*Allow: POST/s);
  });

  it("tells a client that expects 100-continue to go on", async () => {
    const raw = await rawSocket(server.url);
    raw.write(rawRequest("POST /command", [`Content-Length: ${PING.length}`, "Expect: 100-continue"]));
    await raw.until(/^HTTP\/1.1 100 Continue\r\n\r\n$/);
    raw.write(PING);
    assert.match(await raw.ended, /HTTP\/1.1 200 .*"pong"/s);
  });

  it("stays on HTTP/1.1 when offered h2c", async () => {
    const offer = ["Connection: Upgrade, HTTP2-Settings", "Upgrade: h2c", "HTTP2-Settings: AAMAAABkAAQCAAAAAAIAAAAA"];
    assert.match(await rawExchange(server.url, rawPost("/command", PING, offer)), /^HTTP\/1.1 200 .*"pong"/s);
  });

  it("takes the large cookies that other programs on localhost leave", async () => {
    assert.match(await rawExchange(server.url, rawRequest("GET /healthz", [`Cookie: a=${"b".repeat(12000)}`])), OK);
  });

  it("takes a request that comes a byte at a time", async () => {
    const raw = await rawSocket(server.url);
    for (const byte of POST) await new Promise((done) => raw.socket.write(byte, done)).then(() => sleep(1));
    assert.match(await raw.ended, OK);
  });

  it("joins the pieces and fragments of a WebSocket message", async () => {
    const client = await connect(server.url, { frames: "none" });
    client.socket.send('{"type":"ping",', { fin: false });
    client.socket.send(" ".repeat(300_000), { fin: false });
    client.socket.ping();
    client.socket.send('"t":1}');
    await client.until({ type: "pong", t: 1 });
    assert.deepEqual(client.all({ type: "warning" }), []);
    await client.close();
  });

  it("closes a WebSocket whose text is not UTF-8", async () => {
    const client = await connect(server.url, { frames: "none" });
    client.socket.send(Buffer.from([0x3c, 0xff, 0xfe]), { binary: false });
    assert.equal((await client.closed).code, 1007);
  });

  it("explains a subprotocol that it does not know", async () => {
    const headers = { "Sec-WebSocket-Protocol": "chat" };
    await assert.rejects(connect(server.url, {}, { headers }), { status: 400, body: /subprotocol/ });
  });

  it("forgets clients that vanish part-way", async () => {
    const client = await connect(server.url);
    client.socket.send("<bml", { fin: false });
    client.socket.terminate();
    for (const text of [POST.slice(0, 20), POST.slice(0, -3), rawPost("/bml?wait=1", waitFor(100))]) {
      const raw = await rawSocket(server.url);
      raw.write(text);
      await sleep(30);
      raw.socket.destroy();
    }
    await eventually(async () => (await metric(server.url, "connections")) === 1);
  });
});
