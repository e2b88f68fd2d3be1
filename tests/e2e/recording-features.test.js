// One run that uses everything which can change a frame, from several clients at once, and its replay.
import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, before, describe, it } from "node:test";
import { connect } from "../support/client.js";
import { doll, packGlb } from "../support/doll.js";
import { eventually } from "../support/http.js";
import { assertReplays, render } from "../support/replay.js";
import { GREETING, LONG_LINE, NOD, block, chain, speech, writeWav } from "../support/samples.js";
import { gestus, scratchFile, startServer } from "../support/server.js";

const SECRET = "a secret that no recording may hold";
const env = { GESTUS_TOKEN: SECRET };
const tone = Array.from({ length: 4000 }, (_, i) => Math.round(9000 * Math.sin(i / 2)));
const pcm = Buffer.from(Int16Array.from(tone).buffer).toString("base64");
const wav = writeWav(
  8000,
  tone.map((sample) => [sample]),
);

const CONFIG = {
  version: 1,
  targets: { box: [1, 1, 2] },
  clips: { dip: { file: "doll.glb" }, sway: { file: "arms.bvh", loop: true } },
  voices: { hum: { command: ["cat", "hum.wav"] }, hoarse: { command: ["false"] } },
  characters: { doll: { avatar: "doll.glb" }, shy: { freeze: { whenUnwatched: true } } },
  server: { sceneThreads: 2, voiceTimeout: 600 },
};
const FILES = {
  "config.json": JSON.stringify(CONFIG),
  "doll.glb": packGlb(doll("vrm1")),
  "arms.bvh": readFileSync("tests/fuzz/seeds/arms.bvh"),
  "hum.wav": wav,
};

/** Sends the inputs, and waits for the end of the block `id`. */
function play(client, id, ...inputs) {
  for (const input of inputs) client.send(input);
  return client.until({ id: `${id}:end` });
}

async function speak(client, ask) {
  const { audio } = await (await ask("/audio?scene=voices", wav)).json();
  const lines = [`voice="hum"`, `voice="hoarse"`, `lang="de"`, `audio="${audio}"`];
  for (const [i, attributes] of lines.entries())
    await play(client, `v${i}`, block(`v${i}`, speech("[happy]Ja", attributes)));
  const text = (text, more) => ({ type: "say", block: "text", text, more });
  await play(client, "text", text("No, **you** ", true), text("go first. Why", true), text(" me?", false));
  const sound = (members) => ({ type: "audio", block: "sound", rate: 8000, pcm, ...members });
  await play(client, "sound", sound({ more: true }), sound({ text: "Hum" }));
  const apart = { type: "audio", block: "apart", text: "[head:NOD]Hum, [mark:m]hum.", more: true };
  await play(client, "apart", apart, sound({ block: "apart", more: true }), sound({ block: "apart" }));
  client.send({ type: "say", block: "cut", text: LONG_LINE.repeat(3) });
  await client.until({ id: "cut:speech:start" });
  for (const command of [{ type: "pause" }, { type: "resume" }, { type: "interrupt", at: "word" }]) {
    client.send(command);
    await client.roundTrip();
  }
  await client.until({ id: "cut:end" });
}

async function move(client, ask) {
  client.send({ type: "place", position: [1, 0, 0], yaw: 30 });
  client.send({ type: "target", name: "cup", position: [0, 1, 1] });
  client.send({ type: "set", config: { baseClip: "sway", build: { height: 1.5 } } });
  await play(client, "clip", block("clip", '<animation id="a" name="dip"/><pointing id="p" target="cup"/>'));
  client.send({ type: "base", root: [1, 0.8, 0], rotations: { head: [0, 0.26, 0, 0.97] } });
  client.send({ type: "state", state: "listening" });
  await play(client, "feel", block("feel", '<emotion id="m" name="sad" residual="true" end="1"/>'));
  client.send({ type: "base", clear: true });
  client.send({ type: "freeze" });
  await eventually(async () => (await (await ask("/characters?scene=moves")).json())[0].frozen);
  client.send({ type: "thaw" });
  const preplanned = 'xmlns:a="http://www.asap-project.org/bmla" a:preplan="true"';
  client.send(block("later", '<head id="h" lexeme="NOD" stroke="anticipators:door:bang"/>', preplanned));
  const bang = { type: "anticipator", name: "door", sync: "bang", in: 1 };
  await play(client, "later", { type: "activate", block: "later" }, bang);
  client.send(
    block("walk", '<locomotion id="l" target="0,0,3"/><postureShift id="o"><stance type="SITTING"/></postureShift>'),
  );
}

async function dress(client, ask) {
  await play(client, "hello", block("hello", `${GREETING}<gaze id="z" target="box"/>`, 'characterId="doll"'));
  assert.equal((await ask("/avatar?character=default", packGlb(doll()))).status, 200);
  await play(client, "large", block("large", chain(600), 'characterId="shy"'), "<bml");
  await play(client, "said", { type: "say", block: "said", text: "Not me! 🙂" });
  client.send({ type: "remove", character: "shy" });
}

describe("a recording of every feature", { concurrency: 2, timeout: 600_000 }, () => {
  const file = scratchFile("all.jsonl");
  const scenes = { default: {}, voices: { face: "vrm" }, moves: { overlay: 1 }, late: { face: "arkit+visemes" } };
  const clients = {};
  let server;
  after(() => server?.stop());

  before(async () => {
    const config = scratchFile("config.json");
    for (const [name, bytes] of Object.entries(FILES)) writeFileSync(join(dirname(config), name), bytes);
    server = await startServer({ args: ["--config", config, "--record", file, "--seed", "5"], env });
    const ask = (path, body) =>
      fetch(server.url + path, { method: body ? "POST" : "GET", body, headers: { Authorization: `Bearer ${SECRET}` } });
    const mint = async (...args) => (await gestus(["token", ...args], { env })).stdout.trim();
    async function enter(scene) {
      const token = await mint("--scene", scene, "--seconds", "3600");
      return (clients[scene] = await connect(server.url, { scene, token, ...scenes[scene] }));
    }

    await Promise.all([
      enter("default").then((client) => dress(client, ask)),
      enter("voices").then((client) => speak(client, ask)),
      enter("moves").then((client) => move(client, ask)),
    ]);
    const watcher = await connect(server.url, { frames: "binary", token: await mint("--scene", "default", "--watch") });
    await watcher.until({ type: "binary" });
    await watcher.close();

    writeFileSync(
      config,
      JSON.stringify({ ...CONFIG, speech: { rate: 1.5 }, ambient: { sway: 2 }, build: { arms: 1.1 } }),
    );
    process.kill(server.pid, "SIGHUP");
    await eventually(() => server.output.stderr.includes("was reloaded"));
    await enter("late");
    const again = (client) => play(client, "again", block("again", GREETING + NOD, 'composition="REPLACE"'));
    await Promise.all(Object.values(clients).map(again));
    clients.late.send(block("endless", '<wait id="w" duration="3600"/>'));
    await clients.late.until({ id: "endless:start" });
    await server.stop();
    await Promise.all(Object.values(clients).map(({ closed }) => closed));
    rmSync(dirname(config), { recursive: true });
  });

  it("was of a run in which each feature worked", () => {
    const warnings = Object.values(clients).flatMap((client) => client.all({ type: "warning" }));
    assert.deepEqual(warnings.map(({ id }) => id).sort(), ["", "v1:s"]);
    const dressed = clients.default.all({ type: "character" }).filter(({ avatar }) => avatar);
    assert.deepEqual([...new Set(dressed.map(({ avatar }) => avatar.format))], ["vrm1", "glb"]);
    assert.equal(clients.default.all({ type: "speech", text: "Not me!" }).length, 1);
  });

  const skip = "TSAN_OPTIONS" in process.env && "a replay has one thread";
  for (const [scene, { face = "arkit", overlay }] of Object.entries(scenes))
    it(`replays the scene "${scene}" to identical frames, with none of the files that it used`, { skip }, async () => {
      const { messages } = await render(file, "--scene", scene, "--face", face, ...(overlay ? ["--overlay"] : []));
      assertReplays(messages, clients[scene].messages);
    });

  it("holds no secret and no token", () => {
    assert.doesNotMatch(readFileSync(file, "utf8"), new RegExp(`${SECRET}|"eyJ`));
  });
});
