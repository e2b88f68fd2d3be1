import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";
import { startReloadable } from "../support/abuse.js";
import { connect } from "../support/client.js";
import { metric, rawExchange, request } from "../support/http.js";
import { NOD, block, speech, writeWav } from "../support/samples.js";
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

  it("lets the allowed origins frame the viewer, and no text of the config into its headers", async (t) => {
    const allowing = (origin) => ({ server: { allowedOrigins: [origin, "null"] } });
    const server = await startReloadable(allowing("https://app.example"));
    t.after(() => server.stop());
    assert.match(await server.reload(allowing("https://a\r\nX:1")), /old one stays/);
    const policy = (await request(server.url)).headers["content-security-policy"];
    assert.match(policy, /frame-ancestors 'self' https:\/\/app.example$/);
  });

  it("reads no file outside the speech folder, by any attribute or link", async (t) => {
    const sound = writeWav(8000, Array(800).fill([1000]));
    const outside = dirname(scratchFile("private.wav", sound));
    const folder = join(outside, "lines");
    for (const path of [folder, `${folder}-private`]) mkdirSync(path);
    for (const path of [`${folder}/public`, `${folder}-private/near`, `${outside}/private`]) {
      writeFileSync(`${path}.wav`, sound);
      writeFileSync(
        `${path}.bml`,
        '<bml><speech><text>Hi</text></speech><lips viseme="open" start="0" end="0.1"/></bml>',
      );
      writeFileSync(`${path}.json`, '{"words":[{"text":"Hi","start":0,"end":0.1}]}');
    }
    for (const type of ["wav", "bml", "json"]) symlinkSync(`../private.${type}`, `${folder}/link.${type}`);
    symlinkSync("..", `${folder}/up`);
    symlinkSync(`${folder}-private`, `${folder}/beside`);

    const { url } = await serverFor(t, { config: { server: { speechFolder: folder } } });
    const isKeptOut = async (attributes) => {
      const { text } = await request(`${url}/bml`, {
        body: block("b", speech("Hi", attributes), 'composition="REPLACE"'),
      });
      return /in the speech folder/.test(text);
    };
    for (const name of ["public", "../private", `${outside}/private`, "link", "up/private", "beside/near"])
      for (const attributes of [`audio="${name}.wav"`, `ref="${name}"`, `audio="public.wav" timings="${name}.json"`])
        assert.equal(await isKeptOut(attributes), name !== "public", attributes);

    for (const config of [
      { clips: { a: { file: "a.bvh" } } },
      { voices: { a: { command: ["true"] } } },
      { server: {} },
    ])
      assert.equal((await request(`${url}/command`, { body: { type: "set", config } })).status, 400);
  });

  it("keeps users' text as text in feedback, the log and the metrics", async (t) => {
    const server = await startReloadable();
    t.after(() => server.stop());
    const name = `"}\\ <b a='&'>%s%n{x="1"} 9`;
    const query = new URLSearchParams({ scene: name, character: name });
    const body = { type: "say", block: name, text: "Hi" };
    const { json } = await request(`${server.url}/command?${query}`, { body });
    assert.deepEqual([json[0].character, json[0].block], [name, name]);
    const xml = await request(`${server.url}/command?${query}`, {
      body: { type: name },
      headers: { Accept: "text/xml" },
    });
    assert.match(xml.text, /&lt;b a=/);
    assert.doesNotMatch(xml.text, /<b /);
    const refused = await request(`${server.url}/characters?fps=%3Cb%3E`);
    assert.deepEqual(
      [refused.headers["content-type"], refused.headers["x-content-type-options"]],
      ["text/plain; charset=utf-8", "nosniff"],
    );
    assert.doesNotMatch((await request(`${server.url}/metrics`)).text, /%s|<b/);
    await server.reload({ "a\nforged line\u001b[2J%n": 1 });
    assert.match(server.output.stderr, /^.*a forged line \[2J%n.*\ngestus: the config was not reloaded.*\n$/);
  });
});
