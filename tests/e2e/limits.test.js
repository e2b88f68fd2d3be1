// Past each limit, the refusal names it, and the server goes on.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { dense, frameHeader, rawWebSocket, startReloadable } from "../support/abuse.js";
import { connect } from "../support/client.js";
import { eventually, metric, rawExchange, rawPost, rawRequest, rawSocket, request } from "../support/http.js";
import { LONG_LINE, NOD, block, chain, speech, wait, writeWav } from "../support/samples.js";
import { parseMessages } from "../support/schemas.js";
import { configFile, gestus } from "../support/server.js";

const PING = { type: "ping", t: 1 };

async function serverFor(t, config, options) {
  const server = await startReloadable(config, options);
  t.after(() => server.stop());
  return server;
}

it("has every limit in the manual", () => {
  const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
  const defaults = JSON.parse(read("config/defaults.json"));
  const limits = { ...defaults.limits, ...defaults.server.limits };
  const manual = read("docs/serving.md");
  for (const [key, value] of Object.entries(limits)) {
    const [, number, unit] =
      manual.match(new RegExp(`^\\| \`${key}\` \\| ([\\d,]+)( MiB| GiB)?`, "m")) ?? assert.fail(key);
    assert.equal(number.replaceAll(",", "") * ({ " MiB": 2 ** 20, " GiB": 2 ** 30 }[unit] ?? 1), value, key);
  }
});

it("plays an input at each of the engine's limits, and refuses one past it", { timeout: 300_000 }, async (t) => {
  const limits = {
    behaviors: 3,
    textBytes: 30,
    blocks: 4,
    depth: 5,
    attributes: 6,
    seconds: 7,
    audioSeconds: 2,
    characters: 3,
    targets: 4,
  };
  const { url } = await serverFor(t, { limits });
  const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
  const upload = async (seconds) => {
    const body = writeWav(4000, Array(4000 * seconds).fill([0]));
    return (await (await fetch(`${url}/audio`, { method: "POST", body })).json()).audio;
  };
  const bml = (behaviors) => [`<bml>${behaviors}</bml>`];
  const cases = [
    ["behaviors", (n) => bml(chain(n))],
    ["textBytes", (n) => bml(speech("Hi".padEnd(n, "!")))],
    ["textBytes", (n) => times(n, () => ({ type: "say", block: "b", text: "!", more: true }))],
    [
      "blocks",
      (n) =>
        times(n, (i) =>
          block(
            `b${i}`,
            '<wait id="w" end="anticipators:a:b"/>',
            'xmlns:a="http://www.asap-project.org/bmla" a:preplan="true"',
          ),
        ),
    ],
    ["blocks", (n) => [bml(NOD)[0].repeat(n)]],
    ["depth", (n) => bml("<required>".repeat(n - 1) + "</required>".repeat(n - 1) + NOD)],
    ["attributes", (n) => bml(`<wait ${times(n, (i) => `a${i}="1"`).join(" ")}/>`)],
    ["seconds", (n) => bml(wait(n))],
    ["seconds", (n) => bml(`<head lexeme="NOD" start="${n}"/>`)],
    ["seconds", (n) => bml(`${NOD}<constraint><after ref="bml:start+${n}"><sync ref="h:start"/></after></constraint>`)],
    ["audioSeconds", (n) => [{ type: "audio", rate: 4000, pcm: Buffer.alloc(8000 * n).toString("base64") }]],
    ["audioSeconds", async (n) => bml(speech("", `audio="${await upload(n)}"`))],
    ["audioSeconds", (n) => bml(speech(`Hi<break time="${n * n - 3}s"/>you`))],
    ["characters", (n) => times(n, (i) => ({ type: "create", character: `c${i}` }))],
    ["targets", (n) => times(n - 2, (i) => ({ type: "target", name: `t${i}`, position: [0, 0, 0] }))],
  ];
  assert.deepEqual(new Set(cases.map(([key]) => key)), new Set(Object.keys(limits)));
  let scenes = 0;
  for (const [key, make] of cases) {
    for (const size of [limits[key], limits[key] + 1]) {
      let text = "";
      const route = `${url}/command?scene=s${scenes++}`;
      for (const body of await make(size)) text += (await request(route, { body })).text;
      assert.equal(text.includes(`limits.${key}`), size > limits[key], `${make} of ${size}: ${text}`);
    }
  }
});

it("gives up on a block that takes too long to solve, on the scene's thread or off it", async () => {
  const inputs = [block("small", dense(100)), block("large", dense(1000)), block("easy", chain(500))];
  const config = configFile({ limits: { solverSteps: 10_000 } });
  const { stdout } = await gestus(["render", "-", "--config", config, "--fps", "1"], { input: inputs.join("") });
  const messages = parseMessages(stdout);
  const ending = (id) => messages.find((message) => message.id === `${id}:end`).reason;
  assert.deepEqual(["small", "large", "easy"].map(ending), ["failed", "failed", "done"]);
  assert.match(messages.find(({ id }) => id === "large").message, /10000 steps .limits.solverSteps/);
});

describe("the server's limits", { concurrency: 2, timeout: 300_000 }, () => {
  const limited = (t, limits, more) => serverFor(t, { server: { limits, ...more } });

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

  it("on the connections of one scene, which leaves room for others", async (t) => {
    const { url } = await limited(t, { sceneConnections: 1 });
    await connect(url, { frames: "none" });
    await assert.rejects(connect(url), { status: 503, body: /limits.sceneConnections/ });
    await connect(url, { scene: "other", frames: "none" });
  });

  it("on the time that a message takes to arrive, which a silent socket does not use up", async (t) => {
    const { url } = await limited(t, { messageSeconds: 0.5 });
    const silent = await connect(url, { frames: "none" });
    const [post, socket, head] = [await rawSocket(url), await rawWebSocket(url), await rawSocket(url)];
    post.write(rawPost("/bml", " ".repeat(100_000)).slice(0, 100));
    socket.write(frameHeader(100_000));
    head.write("GET /");
    const timer = setInterval(() => [post, socket, head].forEach((raw) => raw.write("x")), 100);
    t.after(() => clearInterval(timer));
    await post.until(/ 408 .*limits.messageSeconds/s);
    await socket.until(/\xf0a message took over 0.5 s .*limits.messageSeconds/); // The low byte of 1008
    await Promise.all([post.ended, head.ended]);
    await silent.roundTrip();
  });

  it("on all that is arriving, where the slowest gives way to a newcomer", async (t) => {
    const { url } = await limited(t, { inputBytes: 250_000, messageSeconds: 600 });
    const half = " ".repeat(100_000);
    const [post, socket] = [await rawSocket(url), await rawWebSocket(url)];
    post.write(rawPost("/bml", half + half).slice(0, -half.length));
    socket.write(frameHeader(200_000) + half);
    await eventually(async () => (await metric(url, "input_bytes")) === 200_000);
    const body = JSON.stringify(PING).padEnd(1_000_000);
    assert.equal((await request(`${url}/command`, { body })).status, 200);
    await post.until(/ 503 .*limits.inputBytes/s);
    await socket.until(/\xf5over .*limits.inputBytes/); // The low byte of 1013
    await eventually(async () => (await metric(url, "input_bytes")) === 0);
  });

  for (const [key, value, behaviors] of [
    ["sceneInputBytes", 65536, chain(3000)],
    ["solveQueue", 1, dense(1000)],
  ]) {
    it(`on a scene's backlog, which other scenes do not share: ${key}`, async (t) => {
      const { url } = await limited(t, { [key]: value });
      const client = await connect(url, { frames: "none" });
      const body = block("b", behaviors, 'composition="REPLACE"');
      const { message } = await eventually(async () => {
        for (let i = 0; i < 5; i++) client.send(body);
        await client.roundTrip();
        return client.all({ code: "LIMIT_EXCEEDED" })[0];
      });
      assert.match(message, new RegExp(`server.limits.${key}`));
      assert.equal((await request(`${url}/bml?scene=other`, { body: block("b", chain(500)) })).status, 200);
    });
  }

  it("on the rate of a socket, which is told, slowed down, and loses nothing", async (t) => {
    const { url } = await limited(t, { inputsPerSecond: 50 });
    const [client, other] = [await connect(url, { frames: "none" }), await connect(url, { frames: "none" })];
    let sent = 0;
    const { message } = await eventually(() => {
      for (let i = 0; i < 60; i++) client.send(JSON.stringify({ type: "ping", t: sent++ }).padEnd(1000));
      return client.until({ type: "pong", t: sent - 1 }).then(() => client.all({ code: "LIMIT_EXCEEDED" })[0]);
    });
    assert.match(message, /50 inputs a second .server.limits.inputsPerSecond/);
    for (let i = 0; i < 50; i++) client.send(JSON.stringify({ type: "ping", t: sent++ }).padEnd(1000));
    await client.until({ type: "pong", t: sent - 1 });
    const pongs = client.all({ type: "pong" });
    assert.deepEqual(
      pongs.map((pong) => pong.t),
      [...Array(sent).keys()],
    );
    assert.ok(pongs.at(-1).time > pongs[0].time + 0.1);
    await other.roundTrip();
    assert.deepEqual(other.all({ type: "warning" }), []);
  });

  it("on the rate of requests to a scene", async (t) => {
    const { url } = await limited(t, { requestsPerSecond: 2 });
    const refused = await eventually(async () => {
      const replies = await Promise.all(Array.from({ length: 10 }, () => request(`${url}/characters?scene=a`)));
      return replies.find(({ status }) => status === 429);
    });
    assert.match(refused.text, /limits.requestsPerSecond/);
    assert.equal(refused.headers["retry-after"], "1");
    assert.equal((await request(`${url}/characters?scene=b`)).status, 200);
    assert.ok((await metric(url, "rate_limited_total")) > 0);
    await eventually(async () => (await request(`${url}/characters?scene=a`)).status === 200);
  });

  it("on memory, past which what plays goes on, and room can be made", async (t) => {
    // The sanitizer would hold on to what is freed.
    const env = { ASAN_OPTIONS: "quarantine_size_mb=0:thread_local_quarantine_size_kb=0" };
    const server = await serverFor(t, {}, { env });
    const { url } = server;
    const client = await connect(url, { character: "good", fps: 5 });
    client.send(block("long", wait(10_000)));
    await client.until({ id: "long:start" });
    const memoryBytes = (await metric(url, "resident_bytes")) + 60 * 2 ** 20;
    await server.reload({ server: { limits: { memoryBytes } } });

    const pcm = Buffer.alloc(1_500_000).toString("base64");
    const hoarders = [];
    const refusal = await eventually(async () => {
      const character = `hoarder${hoarders.length >> 3}`;
      hoarders.push(character);
      const reply = await request(`${url}/command`, { body: { type: "audio", character, rate: 4000, pcm } });
      return reply.status !== 200 && reply.text;
    });
    assert.match(refusal, /limits.memoryBytes/);

    await server.reload({ server: { limits: { memoryBytes: 2 ** 20 } } });
    await eventually(async () => (await request(`${url}/healthz`)).status === 503);
    await assert.rejects(connect(url), { status: 503, body: /limits.memoryBytes/ });
    client.send(block("more", speech(LONG_LINE)));
    assert.match((await client.until({ code: "LIMIT_EXCEEDED" })).message, /limits.memoryBytes/);
    for (const character of new Set(hoarders))
      assert.equal((await request(`${url}/command`, { body: { type: "remove", character } })).status, 200);
    const { time } = await client.roundTrip();
    await client.until((message) => message.type === "frame" && message.time > time);

    await server.reload({ server: { limits: { memoryBytes } } });
    await eventually(async () => (await request(`${url}/bml`, { body: block("b", NOD) })).status === 200);
    assert.deepEqual(client.all({ id: "long:end" }), []);
  });
});

it("takes heavy real use from one socket under the default limits", { timeout: 300_000 }, async (t) => {
  const { url } = await serverFor(t, { freeze: { whenUnwatched: true, blend: 0 } });
  const client = await connect(url, { character: "c0", frames: "none" });
  const rotations = { hips: [0, 0.1, 0, 0.99], spine: [0, 0, 0, 1], head: [0.1, 0, 0, 0.99] };
  for (let i = 0; i < 2000; i++) client.send(block("b", wait(0), `characterId="c${i}"`));
  for (let tick = 0; tick < 60; tick++)
    for (let i = 0; i < 100; i++) client.send({ type: "base", character: `c${i}`, root: [i, 1, 0], rotations });
  for (let i = 0; i < 1000; i++) client.send({ type: "say", block: "reply", text: "la ", more: true });
  await client.roundTrip();
  assert.deepEqual(client.all({ type: "warning" }), []);
  assert.equal((await request(`${url}/characters`)).json.length, 2000);
});
