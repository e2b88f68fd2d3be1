import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { connect } from "../support/client.js";
import { eventually, metric, rawExchange, rawRequest, request } from "../support/http.js";
import { NOD, block, wait } from "../support/samples.js";
import { gestus, scratchFile, startServer } from "../support/server.js";

const PING = { type: "ping", t: 1 };

async function serverFor(t, options) {
  const server = await startServer(options);
  t.after(() => server.stop());
  return server;
}

/** The addresses, as the kernel writes them, on which the server's port listens. */
function listeningAddresses({ url }) {
  const port = Number(new URL(url).port).toString(16).toUpperCase().padStart(4, "0");
  const table = readFileSync("/proc/net/tcp", "utf8") + (hasIpv6() ? readFileSync("/proc/net/tcp6", "utf8") : "");
  return [...table.matchAll(new RegExp(`: (\\w+):${port} \\S+ 0A `, "g"))].map((match) => match[1]);
}

function hasIpv6() {
  try {
    return /^0{31}1 /m.test(readFileSync("/proc/net/if_inet6", "utf8"));
  } catch {
    return false;
  }
}

describe("listening", { concurrency: 2, timeout: 300_000 }, () => {
  for (const args of [[], ["--host", "localhost"]]) {
    it(`binds IPv4 loopback alone with [${args}]`, async (t) => {
      const server = await serverFor(t, { args });
      assert.match(server.url, /^http:\/\/127\.0\.0\.1:\d+$/);
      assert.deepEqual(listeningAddresses(server), ["0100007F"]);
    });
  }

  it("binds IPv6 loopback alone with --host ::1", { skip: !hasIpv6() }, async (t) => {
    const server = await serverFor(t, { args: ["--host", "::1"] });
    assert.deepEqual(listeningAddresses(server), [`${"0".repeat(24)}01000000`]);
    await (await connect(server.url)).close();
    assert.equal((await gestus(["send", "-", "--url", server.url], { input: block("b", NOD) })).status, 0);
  });

  it("says that a port is in use, and leaves the recording alone", async (t) => {
    const { port } = new URL((await serverFor(t)).url);
    const recording = scratchFile("earlier.jsonl", "precious");
    const { status, stdout, stderr } = await gestus(["serve", "--port", port, "--record", recording]);
    assert.deepEqual([status, stdout, readFileSync(recording, "utf8")], [1, "", "precious"]);
    assert.match(stderr, new RegExp(`port ${port} .* in use.*--port`));
  });

  it("will not leave loopback without a token", async () => {
    for (const host of ["0.0.0.0", "::"]) {
      const { status, stderr } = await gestus(["serve", "--port", "0", "--host", host]);
      assert.equal(status, 1);
      assert.match(stderr, /GESTUS_TOKEN/);
    }
  });
});

describe("guards", { concurrency: 2, timeout: 300_000 }, () => {
  it("asks for the token on all but /healthz and the viewer", async (t) => {
    const env = { GESTUS_TOKEN: "s3cret+/=" };
    const { url } = await serverFor(t, { env });
    for (const path of ["/characters", "/metrics", "/speech/0/1.wav", "/metrics?token=s3cret", "/metrics?token="])
      assert.equal((await request(url + path)).status, 401, path);
    for (const path of ["/bml", "/say", "/command"])
      assert.equal((await request(url + path, { body: PING, headers: { Authorization: "Bearer no" } })).status, 401);
    await assert.rejects(connect(url), { status: 401 });
    assert.equal((await request(`${url}/healthz`)).status, 200);
    assert.notEqual((await request(url)).status, 401);

    const headers = { Authorization: `Bearer ${env.GESTUS_TOKEN}` };
    assert.match((await request(`${url}/metrics`, { headers })).text, /^gestus_scenes 0$/m);
    await (await connect(url, {}, { headers })).close();
    await (await connect(url, { token: env.GESTUS_TOKEN })).close();
    assert.equal((await gestus(["say", "Hi", "--url", url], { env })).status, 0);
    assert.match((await gestus(["say", "Hi", "--url", url])).stderr, /401.*token/);
  });

  it("turns away other origins, unless the config allows them", async (t) => {
    const { url } = await serverFor(t, { config: { server: { allowedOrigins: ["https://app.example"] } } });
    for (const Origin of ["https://other.example", "null", "http://127.0.0.1:1", "https://app.example.other.example"]) {
      const reply = await request(`${url}/command`, { body: PING, headers: { Origin } });
      assert.deepEqual([reply.status, reply.headers["access-control-allow-origin"]], [403, undefined]);
      await assert.rejects(connect(url, {}, { origin: Origin }), { status: 403, body: /allowedOrigins/ });
    }
    assert.equal(await metric(url, "scenes"), 0);
    for (const Origin of [url, "https://app.example"]) {
      const reply = await request(`${url}/command`, { body: PING, headers: { Origin } });
      assert.deepEqual([reply.status, reply.headers["access-control-allow-origin"]], [200, Origin]);
      const preflight = await request(`${url}/bml`, { method: "OPTIONS", headers: { Origin } });
      assert.match(preflight.headers["access-control-allow-headers"], /Content-Type/);
      await (await connect(url, {}, { origin: Origin })).close();
    }
  });

  it("turns away other names for its host, unless the config allows them", async (t) => {
    const { url } = await serverFor(t, { config: { server: { allowedHosts: ["stage.example"] } } });
    const statusFor = async (Host) => (await request(`${url}/healthz`, { headers: { Host } })).status;
    for (const host of ["localhost:1", "LOCALHOST", "[::1]:80", "127.0.0.1", "stage.example:8080"])
      assert.equal(await statusFor(host), 200, host);
    for (const host of ["other.example", "localhost.other.example", "127.0.0.1.other.example:80"]) {
      assert.equal(await statusFor(host), 403, host);
      const options = { headers: { Host: host }, origin: `http://${host}` };
      await assert.rejects(connect(url, {}, options), { status: 403, body: /allowedHosts/ });
    }
    assert.match(await rawExchange(url, "GET /healthz HTTP/1.1\r\n\r\n"), / 400 /);
    const twoHosts = "GET /healthz?%0AHost:localhost:1 HTTP/1.1\r\nHost: other.example\r\n\r\n";
    assert.match(await rawExchange(url, twoHosts), / 40[03] /);
  });
});

describe("limits", { concurrency: 2, timeout: 300_000 }, () => {
  const limited = (t, limits, more) => serverFor(t, { config: { server: { limits, ...more } } });

  it("on the size of a message", async (t) => {
    const { url } = await limited(t, { messageBytes: 1000 });
    const ping = (size) => JSON.stringify(PING).padEnd(size);
    assert.equal((await request(`${url}/command`, { body: ping(1000) })).status, 200);
    for (const size of [1001, 3_000_000])
      assert.match((await request(`${url}/command`, { body: ping(size) })).text, /1000 bytes.*messageBytes/);
    const huge = rawRequest("POST /bml", ["Content-Length: 99999999999999999999", "Expect: 100-continue"]);
    assert.match(await rawExchange(url, huge), /^HTTP\/1.1 413 /);
    const client = await connect(url);
    client.send(ping(1000));
    await client.until({ type: "pong" });
    client.send(ping(1001));
    assert.deepEqual(await client.closed, {
      code: 1009,
      reason: "a message is over 1000 bytes (server.limits.messageBytes)",
    });
  });

  it("on connections", async (t) => {
    const { url } = await limited(t, { connections: 2 });
    const clients = [await connect(url), await connect(url)];
    await assert.rejects(connect(url), { status: 503, body: /limits.connections/ });
    assert.equal((await request(`${url}/healthz`)).status, 503);
    await clients[0].close();
    await eventually(async () => (await request(`${url}/healthz`)).status === 200);
    await clients[1].roundTrip();
  });

  it("on scenes, of which only the idle and unwatched expire", async (t) => {
    const { url } = await limited(t, { scenes: 3 }, { sceneTimeout: 0.1 });
    const watched = await connect(url, { scene: "watched", frames: "none" });
    await request(`${url}/bml?scene=busy`, { body: block("b", wait(1000)) });
    const first = await connect(url, { scene: "idle", frames: "none" });
    await assert.rejects(connect(url, { scene: "more" }), { status: 503, body: /limits.scenes/ });
    assert.equal((await request(`${url}/command?scene=more`, { body: PING })).status, 503);

    await first.close();
    await eventually(async () => (await metric(url, "scenes")) === 2);
    const second = await connect(url, { scene: "idle", frames: "none" });
    assert.notEqual(second.hello.epoch, first.hello.epoch);
    assert.equal((await request(`${url}/characters?scene=busy`)).json[0].blocks, 1);
    await watched.roundTrip();
  });

  it("on the sound that is kept, where the oldest gives way", async (t) => {
    const { url } = await limited(t, { speechBytes: 65536 });
    const client = await connect(url, { frames: "none" });
    const lines = [];
    for (const character of ["ann", "bob"]) {
      client.send({ type: "say", character, text: "A line of well over a second." });
      lines.push(await client.until({ type: "speech", character }));
    }
    const replies = await Promise.all(lines.map(({ audio }) => request(url + audio)));
    assert.deepEqual(
      replies.map(({ status }) => status),
      [404, 200],
    );
  });
});
