// deploy/haproxy.cfg as it is shipped, in front of three servers, started as docs/serving.md says.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { after, before, describe, it } from "node:test";
import { eventually, metric, request } from "../support/http.js";
import { importPackage } from "../support/js-package.js";
import { NOD, block, readWav, wait } from "../support/samples.js";
import { startServer } from "../support/server.js";

/** HAProxy cannot pick a port itself, so it inherits a socket that listens on a free one. */
async function startProxy(servers) {
  const manual = readFileSync(new URL("../../docs/serving.md", import.meta.url), "utf8");
  const [program, ...args] = manual.match(/^haproxy .*/m)[0].split(" ");
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const url = `http://127.0.0.1:${listener.address().port}`;
  const env = { PATH: `${process.env.PATH}:/usr/sbin`, GESTUS_LISTEN: "fd@3" };
  servers.forEach((server, i) => (env[`GESTUS_${i + 1}`] = new URL(server.url).host));
  const child = spawn(program, args, { env, stdio: ["ignore", "ignore", "pipe", listener._handle.fd] });
  listener.close();
  process.on("exit", () => child.kill("SIGKILL"));
  const proxy = { url, log: "", stop: () => (child.kill(), once(child, "close")) };
  child.stderr.on("data", (text) => (proxy.log += text));
  await once(child, "spawn");
  return proxy;
}

describe("three servers behind HAProxy", { timeout: 300_000 }, () => {
  let servers, proxy, connect;
  const clients = [];
  before(async () => {
    ({ connect } = await importPackage());
    servers = await Promise.all([1, 2, 3].map(() => startServer()));
    proxy = await startProxy(servers);
  });
  after(async () => {
    for (const client of clients) client.close();
    await Promise.all([proxy.stop(), ...servers.map((server) => server.stop())]);
  });

  async function join(scene, options) {
    const client = await connect({ url: proxy.url, scene, fps: 10, ...options });
    const seen = { client, statuses: [], ends: [], frames: 0 };
    client.on("status", (status) => seen.statuses.push(status));
    client.on("progress", ({ id, reason }) => reason && seen.ends.push(`${id} ${reason}`));
    client.on("frame", () => seen.frames++);
    clients.push(client);
    return seen;
  }

  async function hostsOf(scene, among = servers) {
    const lists = await Promise.all(
      among.map(({ url }) => request(`${url}/characters?scene=${encodeURIComponent(scene)}`)),
    );
    return among.filter((_, i) => lists[i].json.length > 0);
  }

  it("send every spelling of a scene to one server", async () => {
    const spellings = {
      default: ["", "scene=", "scene=default", "scene=%64efault", "xscene=other", "scene&fps=1"],
      "a b": ["scene=a+b", "scene=a%20b", "fps=1&scene=%61%20b&wait=0", "scene=a+b&scene=c"],
      "Zoë/1&2": ["scene=Zo%C3%AB%2F1%262", "scene=Zo%c3%ab/1%262"],
      "1+1=2": ["scene=1%2B1%3D2", "scene=1%2b1%3d2"],
    };
    for (const [scene, queries] of Object.entries(spellings)) {
      for (const [i, query] of queries.entries())
        await request(`${proxy.url}/command?${query}`, { body: { type: "create", character: `c${i}` } });
      const { json } = await request(`${proxy.url}/characters?${queries[0]}`);
      assert.deepEqual([json.length, (await hostsOf(scene)).length], [queries.length, 1], scene);
    }
  });

  it("keep a scene's senders and watchers together, also when one is killed and comes back", async () => {
    const scenes = [];
    for (let i = 0; new Set(scenes.map(({ host }) => host)).size < 3 || i < 9; i++) {
      const name = `room ${i}`;
      const [watcher, sender] = [await join(name), await join(name, { frames: "none" })];
      const hosts = await hostsOf(name);
      assert.equal(hosts.length, 1);
      scenes.push({ name, watcher, sender, host: hosts[0] });
      assert.ok(i < 100, "one server gets no scene");
    }
    const everyScenePlays = (id) =>
      Promise.all(
        scenes.map(async ({ name, watcher, sender }) => {
          const [line, frames] = [watcher.client.next("speech"), watcher.frames];
          await sender.client.say("Hi.", { block: id });
          const { status, bytes } = await request(watcher.client.audioUrl((await line).audio));
          assert.ok(status === 200 && readWav(bytes).seconds > 0);
          await request(`${proxy.url}/bml?${new URLSearchParams({ scene: name })}`, { body: block(`${id}-nod`, NOD) });
          await eventually(() => watcher.ends.includes(`${id}-nod:end done`) && watcher.frames > frames);
        }),
      );
    await everyScenePlays("before");

    const victim = scenes[0].host;
    const [moved, spared] = [true, false].map((isMoved) => scenes.filter(({ host }) => (host === victim) === isMoved));
    const lost = moved[0].sender.client.bml(block("lost", wait(1000), 'characterId="ann"'));
    const kept = spared[0].sender.client.bml(block("kept", wait(1000), 'characterId="ann"'));
    await Promise.all([lost.started, kept.started]);
    await victim.stop({ signal: "SIGKILL", status: "SIGKILL" });
    assert.equal((await lost).reason, "disconnected");
    for (const { statuses } of moved.flatMap(({ watcher, sender }) => [watcher, sender]))
      await eventually(() => statuses.at(-1) === "connected");
    await everyScenePlays("after");

    await eventually(() => /is DOWN/.test(proxy.log));
    const returned = await startServer({ args: ["--port", new URL(victim.url).port] });
    servers[servers.indexOf(victim)] = returned;
    await eventually(() => /is UP/.test(proxy.log));
    await everyScenePlays("later");
    assert.equal(await metric(returned.url, "scenes"), 0);
    for (const { name } of scenes) assert.equal((await hostsOf(name)).length, 1);

    for (const { watcher, sender } of spared) assert.deepEqual([...watcher.statuses, ...sender.statuses], []);
    kept.interrupt();
    assert.equal((await kept).reason, "interrupted");
  });
});
