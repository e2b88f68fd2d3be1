// One party fails, and the others play on.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { FAULTS, frameHeader, processStatus, rawWebSocket, serverForFault, workerOf } from "../support/abuse.js";
import { connect } from "../support/client.js";
import { eventually, metric, request } from "../support/http.js";
import { LONG_LINE, NOD, block, chain, speech, wait } from "../support/samples.js";
import { gestus, scratchFile, startServer } from "../support/server.js";

async function serverFor(t, settings) {
  const server = await startServer({ config: { server: settings } });
  t.after(() => server.stop());
  return server;
}

async function assertFramesKeepComing(client) {
  const { time } = await client.roundTrip();
  await client.until((message) => message.type === "frame" && message.time > time);
}

async function assertSpeaks(client, id) {
  client.send(block(id, speech("Hello.")));
  await client.until({ type: "speech", id: `${id}:s` });
}

describe("a well-behaved client plays on", { concurrency: 2, timeout: 900_000 }, () => {
  for (const [name, fault] of Object.entries(FAULTS)) {
    it(`when ${name}`.replace(/^when a flood/, "in a flood"), async (t) => {
      const server = await serverForFault(fault);
      t.after(() => server.stop({ status: fault.status }));
      const good = await connect(server.url, { character: "good", fps: 20 });
      const end = await fault.begin(server);
      try {
        good.send(block("meanwhile", wait(0.5)));
        const { time } = await good.until({ id: "meanwhile:end", reason: "done" });
        await good.until((message) => message.type === "frame" && message.time > time);
      } finally {
        await end();
      }
      await assertFramesKeepComing(good);
      assert.deepEqual(good.all({ type: "warning" }), []);
    });
  }
});

describe("voices", { concurrency: 2, timeout: 300_000 }, () => {
  it("loses one line to a worker that is killed, and none if it was idle", async (t) => {
    const server = await serverFor(t, { voiceWorkers: 1, voiceTimeout: 600 });
    const client = await connect(server.url);
    const first = await workerOf(server);
    process.kill(first, "SIGSTOP");
    client.send(block("lost", speech("Never heard.") + NOD));
    await client.roundTrip();
    await eventually(async () => (await metric(server.url, "voice_queue")) === 0);
    await assertFramesKeepComing(client);
    process.kill(first, "SIGKILL");
    assert.match((await client.until({ type: "warning" })).message, /ended before it answered/);
    await client.until({ id: "lost:h:end" });
    await assertSpeaks(client, "next");

    const second = await workerOf(server, first);
    await client.until({ id: "next:end" });
    process.kill(second, "SIGKILL");
    await eventually(() => processStatus(second).state === "Z");
    await assertSpeaks(client, "last");
    assert.equal(await metric(server.url, "voice_failures_total"), 1);
  });

  it("replaces a worker that hangs", async (t) => {
    const server = await serverFor(t, { voiceWorkers: 1, voiceTimeout: 0.5 });
    const client = await connect(server.url);
    const hung = await workerOf(server);
    process.kill(hung, "SIGSTOP");
    client.send(block("lost", speech("Never heard.")));
    assert.match((await client.until({ type: "warning" })).message, /longer than 0.5 s.*voiceTimeout/);
    await client.until({ id: "lost:end" });
    await workerOf(server, hung);
    assert.equal(processStatus(hung), undefined);
  });

  it("refuses lines past the queue's limit, and stops without waiting for a hung worker", async (t) => {
    const server = await serverFor(t, { voiceWorkers: 1, voiceTimeout: 600, limits: { voiceQueue: 1 } });
    const client = await connect(server.url, { frames: "none" });
    const hung = await workerOf(server);
    process.kill(hung, "SIGSTOP");
    for (const character of ["a", "b", "c"]) client.send({ type: "say", character, text: "Hello." });
    assert.match((await client.until({ type: "warning" })).message, /voiceQueue/);
    await server.stop();
    assert.equal(processStatus(hung), undefined);
  });

  it("take turns among scenes, so that one's backlog delays no other", async (t) => {
    const server = await serverFor(t, { voiceWorkers: 1, voiceTimeout: 600, sceneThreads: 1 });
    const [greedy, modest] = await Promise.all(
      ["a", "b"].map((scene) => connect(server.url, { scene, frames: "none" })),
    );
    const worker = await workerOf(server);
    process.kill(worker, "SIGSTOP");
    for (let i = 0; i < 200; i++) greedy.send(block(`b${i}`, speech(`${i} ${LONG_LINE}`), 'composition="APPEND"'));
    await greedy.roundTrip();
    modest.send(block("b", speech("Hello.")));
    await modest.roundTrip();
    process.kill(worker, "SIGCONT");
    await modest.until({ type: "speech" });
    assert.ok((await metric(server.url, "voice_queue")) > 0);
  });

  it("loses only the line offline too", async () => {
    const config = scratchFile("c.json", '{"version":1,"server":{"voiceTimeout":0.1}}');
    const input = block("b", speech(LONG_LINE.repeat(60)) + NOD);
    const { stdout, stderr } = await gestus(["render", "-", "--config", config, "--fps", "1"], { input });
    assert.match(stderr, /^<stdin>:1: .*voiceTimeout/);
    assert.match(stdout, /"b:h:end"/);
  });
});

describe("a client that stops reading", { concurrency: 2, timeout: 300_000 }, () => {
  it("skips frames, but gets all its feedback", async (t) => {
    const { url } = await serverFor(t, {});
    const other = await connect(url, { character: "c0", fps: 10 });
    for (let i = 1; i < 10; i++) other.send({ type: "create", character: `c${i}` });
    const slow = await connect(url);
    slow.socket.pause();
    await eventually(async () => (await metric(url, "dropped_frames_total")) > 1200);
    other.send(block("b", NOD));
    const { time: end } = await other.until({ id: "b:end" });
    await assertFramesKeepComing(other);

    slow.socket.resume();
    await slow.until(({ type, character, time }) => type === "frame" && character === "c9" && time > end);
    assert.deepEqual(slow.all({ type: "progress" }), other.all({ type: "progress" }));
    const times = slow.all({ type: "frame", character: "c9" }).map(({ time }) => time);
    assert.ok(times.every((time, i) => i === 0 || time > times[i - 1]));
    assert.ok(times.some((time, i) => time - times[i - 1] > 1));
  });

  it("is cut off once its feedback piles up", async (t) => {
    const { url } = await serverFor(t, { limits: { feedbackBytes: 200_000 } });
    const other = await connect(url, { character: "other" });
    const slow = await connect(url, { character: "busy", frames: "none" });
    slow.socket.pause();
    while ((await metric(url, "slow_clients_total")) === 0)
      assert.equal(
        (await request(`${url}/bml?character=busy&wait=1`, { body: `<bml>${chain(200)}</bml>` })).status,
        200,
      );
    await eventually(async () => (await metric(url, "connections")) === 2);
    await assertFramesKeepComing(other);
    slow.socket.terminate();
  });
});

describe("stopping", { concurrency: 2, timeout: 300_000 }, () => {
  for (const signal of ["SIGINT", "SIGTERM"]) {
    it(`ends every block on ${signal}, tells those who wait, and closes cleanly`, async (t) => {
      const server = await serverFor(t, {});
      const client = await connect(server.url);
      const stalled = await rawWebSocket(server.url, "frames=json");
      stalled.write(`${frameHeader(100)}<bml`);
      stalled.socket.pause();
      t.after(() => stalled.socket.destroy());
      client.send(block("talk", speech(LONG_LINE.repeat(4))));
      client.send(block("queued", NOD, 'composition="APPEND"'));
      const waiting = request(`${server.url}/bml?wait=1&character=ann`, { body: block("paused", wait(1000)) });
      await Promise.all([client.until({ id: "talk:s:start" }), client.until({ id: "paused:start" })]);
      client.send({ type: "pause", character: "ann" });
      await client.roundTrip();

      await server.stop({ signal });
      assert.equal((await client.closed).code, 1001);
      for (const id of ["talk", "queued", "paused"])
        assert.equal(client.all({ id: `${id}:end`, reason: "interrupted" }).length, 1, id);
      assert.equal(client.all({ type: "speechStop" }).length, 1);
      assert.ok(client.all({ type: "frame" }).at(-1).time >= client.all({ id: "talk:end" })[0].time);
      assert.equal((await waiting).json.at(-1).reason, "interrupted");
      assert.equal(server.output.stderr, "");
    });
  }
});
