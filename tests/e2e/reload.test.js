// SIGHUP.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { open, writeFile } from "node:fs/promises";
import { describe, it } from "node:test";
import { promisify } from "node:util";
import { startReloadable } from "../support/abuse.js";
import { connect } from "../support/client.js";
import { eventually, metric, request } from "../support/http.js";
import { GREETING, LONG_LINE, NOD, block, chain, speech, wait, writeWav } from "../support/samples.js";
import { parseMessages } from "../support/schemas.js";
import { GESTUS, gestus, scratchFile, startServer } from "../support/server.js";

async function serverFor(t, config, options) {
  const server = await startReloadable(config, options);
  t.after(() => server.stop());
  return server;
}

const settingsOf = async ({ url }, character) => (await request(`${url}/config?character=${character}`)).json;

const BOW = scratchFile("bow.bvh", readFileSync(new URL("../fuzz/seeds/arms.bvh", import.meta.url)));

describe("a reload", { concurrency: 2, timeout: 300_000 }, () => {
  it("that is asked for during start-up waits for it", async (t) => {
    const pipe = scratchFile("slow.json", "");
    rmSync(pipe);
    execFileSync("mkfifo", [pipe]);
    let pid;
    const starting = startServer({ args: ["--config", pipe], onLaunch: (child) => (pid = child.pid) });
    const config = await open(pipe, "w"); // Once the server is reading it.
    process.kill(pid, "SIGHUP");
    await config.writeFile('{"version": 1}');
    await config.close();
    const server = await starting;
    t.after(() => server.stop());
    await writeFile(pipe, '{"version": 1, "speech": {"rate": 1.5}}');
    await eventually(async () => (await settingsOf(server, "ann")).speech.rate === 1.5);
  });

  it("reaches running characters, under what `set` changed, and their blocks go on", async (t) => {
    const server = await serverFor(t, {
      characters: { ann: { speech: { rate: 0.8 } } },
      targets: { box: [1, 1, 1], cup: [2, 2, 2] },
    });
    const client = await connect(server.url, { character: "ann", frames: "none" });
    client.send({ type: "set", config: { speech: { lead: 0.3 } } });
    client.send({ type: "target", name: "cup", position: [3, 3, 3] });
    client.send(block("long", `${wait(1000)}<gaze id="z" target="box" start="0" end="1000"/>`));
    await client.until({ id: "long:z:start" });

    const from = client.messages.length;
    const next = { build: { height: 2 }, speech: { lead: 0.5 }, characters: { ann: { speech: { rate: 1.5 } } } };
    assert.match(await server.reload({ ...next, targets: { box: [0, 1, 1], cup: [2, 2, 2] } }), /was reloaded$/);
    const taller = await client.until({ type: "character" }, from);
    assert.ok(taller.joints[0].offset[1] > client.all({ type: "character" })[0].joints[0].offset[1] * 1.1);
    const { speech: ann } = await settingsOf(server, "ann");
    assert.deepEqual([ann.rate, ann.lead, (await settingsOf(server, "bob")).speech.lead], [1.5, 0.3, 0.5]);
    await client.roundTrip();
    const moved = client.messages.slice(from).filter(({ type }) => type === "target");
    assert.deepEqual(
      moved.map(({ name, position }) => [name, position]),
      [["box", [0, 1, 1]]],
    );
    assert.deepEqual([client.all({ id: "long:end" }), client.all({ type: "warning" })], [[], []]);
  });

  it("undoes a `set` that no longer fits, and says so", async (t) => {
    const server = await serverFor(t, { voices: { old: { command: ["true"] } } });
    const client = await connect(server.url, { frames: "none" });
    client.send({ type: "set", config: { speech: { voice: "old" } } });
    await client.roundTrip();
    await server.reload({});
    assert.match((await client.until({ type: "warning" })).message, /does not fit the new config.*"old"/);
    assert.equal((await settingsOf(server, "default")).speech.voice, "auto");
  });

  it("changes guards, limits and voices, keeps uploads, and names what needs a restart", async (t) => {
    const sound = (seconds) => writeWav(8000, Array(8000 * seconds).fill([1000]));
    const voices = (seconds) => ({ canned: { command: ["cat", scratchFile("line.wav", sound(seconds))] } });
    const server = await serverFor(t, { voices: voices(1) });
    const { url } = server;
    const lasts = async (attributes) => {
      const { json } = await request(`${url}/bml`, {
        body: block("b", speech("Hi", attributes), 'composition="REPLACE"'),
      });
      const { start, end } = json.find(({ type }) => type === "prediction").behaviors[0].syncs;
      return Math.round(end - start);
    };
    const { audio } = await (await fetch(`${url}/audio`, { method: "POST", body: sound(3) })).json();
    const fromApp = async () =>
      (await request(`${url}/characters`, { headers: { Origin: "https://app.example" } })).status;
    assert.deepEqual([await lasts('voice="canned"'), await fromApp()], [1, 403]);

    const settings = {
      allowedOrigins: ["https://app.example"],
      voiceWorkers: 5,
      limits: { scenes: 1, connections: 1 },
    };
    assert.match(
      await server.reload({ voices: voices(2), limits: { behaviors: 2 }, server: settings }),
      /reloaded, but these need a restart: server.voiceWorkers, server.limits.connections$/,
    );
    assert.deepEqual([await lasts('voice="canned"'), await lasts(`audio="${audio}"`), await fromApp()], [2, 3, 200]);
    assert.match((await request(`${url}/bml`, { body: block("c", chain(3)) })).text, /limits.behaviors/);
    await connect(url, { frames: "none" });
    await assert.rejects(connect(url, { scene: "more" }), { body: /limits.scenes/ });
  });

  it("that fails says where, and the old config stays", async (t) => {
    const server = await serverFor(t, { speech: { rate: 1.25 } });
    const failures = [
      ['{"version": 1,\n"speech": }', /config.json:2: invalid JSON/],
      [{ speach: {} }, /did you mean "speech"/],
      [{ server: { limits: { scenes: 0 } } }, /server.limits.scenes/],
      [{ clips: { bow: { file: "missing.bvh" } } }, /missing.bvh/],
    ];
    for (const [config, reason] of failures) {
      assert.match(await server.reload(config), /not reloaded; the old one stays/);
      assert.match(server.output.stderr, reason);
    }
    rmSync(server.file);
    process.kill(server.pid, "SIGHUP");
    await eventually(async () => (await metric(server.url, "failed_reloads_total")) === failures.length + 1);
    assert.equal((await settingsOf(server, "default")).speech.rate, 1.25);
  });

  it("is not what SIGHUP means once the terminal has closed", async () => {
    const script = `import os, pty, sys
pid, terminal = pty.fork()
if pid == 0: os.execv(sys.argv[1], [sys.argv[1], "serve", "--port", "0"])
os.read(terminal, 100)
os.close(terminal)
print(os.waitpid(pid, 0)[1])`;
    const { stdout } = await promisify(execFile)("python3", ["-c", script, GESTUS]);
    assert.equal(stdout, "0\n");
  });

  it("is recorded, and scenes from before it and after it replay to the very frames", async (t) => {
    const file = scratchFile("run.jsonl");
    const server = await serverFor(t, { clips: { bow: { file: BOW } }, baseClip: "bow" }, { args: ["--record", file] });
    const early = await connect(server.url, { scene: "early" });
    early.send({ type: "set", character: "ann", config: { ambient: { sway: 2 } } });
    early.send(
      block(
        "one",
        `${speech(LONG_LINE)}<animation id="a" name="bow" start="0" end="9"/><emote id="e" name="smile" start="0" end="9"/>`,
      ),
    );
    await early.until({ id: "one:s:start" });
    await server.reload({ build: { height: 1.4 }, blink: { perMinute: 60 }, limits: { behaviors: 2 } });
    await server.reload({
      build: { height: 1.4 },
      blink: { perMinute: 60 },
      limits: { behaviors: 2 },
      server: { sceneTimeout: 9 },
    });
    const late = await connect(server.url, { scene: "late" });

    // These are on their way through the parser while the limit that decides on them changes.
    const racing = (async () => {
      for (let i = 0; i < 30; i++) early.send(block(`race${i}`, `${chain(3)}<!--${" ".repeat(400_000)}-->`));
      await early.roundTrip();
    })();
    await server.reload({ build: { height: 1.9 }, targets: { user: [1, 1, 1] } });
    await racing;
    late.send(block("two", GREETING + NOD));
    await late.until({ id: "two:end" });
    await server.stop();

    assert.equal(readFileSync(file, "utf8").match(/^\{"type":"config"/gm).length, 2);
    for (const [scene, client] of Object.entries({ early, late })) {
      await client.closed;
      const { status, stdout, stderr } = await gestus(["render", file, "--scene", scene]);
      assert.equal(status, 0, stderr);
      const replayed = parseMessages(stdout);
      const isFeedback = ({ type }) => ["prediction", "progress", "warning"].includes(type);
      assert.deepEqual(replayed.filter(isFeedback), client.messages.filter(isFeedback));
      const frames = new Map(
        replayed.map((message) => [`${message.type} ${message.character} ${message.time}`, message]),
      );
      assert.ok(client.all({ type: "frame" }).length > 10);
      for (const frame of client.all({ type: "frame" }))
        assert.deepEqual(frames.get(`frame ${frame.character} ${frame.time}`), frame);
    }
  });
});
