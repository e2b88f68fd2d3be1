// Avatars on a running server: who wears which, how viewers get the files, and that it all replays.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { describe, it } from "node:test";
import { promisify } from "node:util";
import { pages } from "../docs/pages.js";
import { FACES, makeAvatar } from "../support/avatars.js";
import { connect } from "../support/client.js";
import { rawExchange, rawRequest, request } from "../support/http.js";
import { perform } from "../support/motion.js";
import { seededRandom } from "../support/samples.js";
import { parseMessages } from "../support/schemas.js";
import { GESTUS, configFile, gestus, scratchFile, startServer } from "../support/server.js";

const idOf = (bytes) => createHash("sha256").update(bytes).digest("hex");
const TALL = makeAvatar({ body: { leg: 1.1 }, ...FACES.visemes });
const SHORT = makeAvatar({ body: { leg: 0.4 }, vrm: 1, ...FACES.presets });
const PLAIN = makeAvatar();
const wearing = (character, bytes) => (message) =>
  message.type === "character" && message.character === character && message.avatar?.id === (bytes && idOf(bytes));

describe("a server with avatars", { timeout: 300_000, concurrency: 2 }, () => {
  it("serves those that it was given, to those with the token, and no other file", async (t) => {
    const [path, config] = [
      scratchFile("tall.glb", TALL),
      { characters: { ada: { avatar: scratchFile("s.vrm", SHORT) }, bob: { avatar: "" } } },
    ];
    const server = await startServer({ args: ["--avatar", path], config, env: { GESTUS_TOKEN: "secret" } });
    t.after(() => server.stop());
    const client = await connect(server.url, { token: "secret", frames: "none" });
    for (const character of ["ada", "bob"]) client.send({ type: "create", character });
    const [tall] = await Promise.all(
      [wearing("default", TALL), wearing("ada", SHORT), wearing("bob")].map((test) => client.until(test)),
    );
    assert.equal(tall.avatar.name, "tall.glb");
    assert.ok(!JSON.stringify(client.messages).includes(path), "no path of the server's is told");

    const get = (name, options) => request(`${server.url}/avatars/${name}?token=secret`, options);
    for (const bytes of [TALL, SHORT]) assert.deepEqual((await get(idOf(bytes))).bytes, bytes);
    assert.equal((await get(idOf(TALL), { method: "HEAD" })).headers["content-length"], String(TALL.length));
    assert.equal((await request(`${server.url}/avatars/${idOf(TALL)}`)).status, 401);
    assert.equal((await request(`${server.url}/avatar`, { body: PLAIN })).status, 401);
    for (const name of ["tall.glb", encodeURIComponent(path), idOf(PLAIN), ""])
      assert.equal((await get(name)).status, 404);

    for (const avatar of [path, { file: path }]) {
      const { status, text } = await request(`${server.url}/command?token=secret`, {
        body: { type: "set", config: { avatar } },
      });
      assert.equal(status, 400);
      assert.match(text, /only a config file may name an avatar's file/);
    }
  });

  it("changes a character's avatar in the middle of a gesture, and replays that without the files", async () => {
    const recording = scratchFile("talk.jsonl");
    const path = scratchFile("tall.glb", TALL);
    const server = await startServer({ args: ["--avatar", path, "--record", recording] });
    const client = await connect(server.url, { fps: 10 });
    client.send(
      '<bml id="b"><gesture id="g" lexeme="ME" relax="2"/><speech id="s"><text>Far away.</text></speech></bml>',
    );
    await client.until({ id: "b:g:stroke" });
    const map = Buffer.from(JSON.stringify({ file: "/any/where/short.vrm", shapes: { blink: null } }));
    assert.equal((await request(`${server.url}/avatar`, { body: Buffer.concat([map, SHORT]) })).status, 200);
    const { avatar, shapes } = await client.until(wearing("default", SHORT));
    assert.deepEqual([avatar.name, shapes.slice(52)], ["short.vrm", ["aa", "ih", "ou", "ee", "oh", "happy"]]);
    assert.ok(!("viseme_aa" in avatar.shapes), "nothing is left of the avatar before");
    assert.deepEqual((await request(`${server.url}/avatars/${avatar.id}`)).bytes, SHORT);

    const refused = await request(`${server.url}/avatar`, { body: TALL.subarray(0, 999) });
    assert.deepEqual([refused.status, /cut short/.test(refused.text)], [400, true]);
    await client.until({ id: "b:end" });
    client.send({ type: "set", config: { avatar: "" } });
    assert.equal((await client.until(wearing("default"))).shapes.length, 52);
    await server.stop();
    await client.closed;

    writeFileSync(path, "");
    const { status, stdout, stderr } = await gestus(["render", recording]);
    assert.equal(status, 0, stderr);
    const replayed = parseMessages(stdout);
    assert.deepEqual(
      replayed.filter(({ type }) => type === "character"),
      client.all({ type: "character" }),
    );
    const frames = new Map(replayed.filter(({ type }) => type === "frame").map((frame) => [frame.time, frame]));
    assert.ok(client.all({ type: "frame" }).length > 5);
    for (const frame of client.all({ type: "frame" })) assert.deepEqual(frames.get(frame.time), frame);
  });

  it("keeps uploads within its limit, and over a reload", async (t) => {
    const config = { server: { limits: { avatarBytes: TALL.length + SHORT.length, messageBytes: 1000 } } };
    const path = configFile(config);
    const server = await startServer({ args: ["--config", path] });
    t.after(() => server.stop());
    const client = await connect(server.url, { frames: "none" });
    const held = () =>
      Promise.all(
        [TALL, SHORT, PLAIN].map(async (bytes) => (await request(`${server.url}/avatars/${idOf(bytes)}`)).status),
      );
    for (const body of [TALL, SHORT, PLAIN])
      assert.equal((await request(`${server.url}/avatar`, { body })).status, 200);
    assert.deepEqual(await held(), [404, 200, 200]);
    const declare = (length) => rawExchange(server.url, rawRequest("POST /avatar", [`Content-Length: ${length}`]));
    assert.match(await declare(1 << 20), /^HTTP\/1.1 413 [^]*server.limits.avatarBytes/);
    assert.match(await declare(129 << 20), /^HTTP\/1.1 413 [^]*limited to 128 MiB/);

    const characters = {
      default: { avatar: scratchFile("tall.glb", TALL) },
      ada: { avatar: scratchFile("tall.glb", TALL) },
    };
    writeFileSync(path, JSON.stringify({ ...config, characters, targets: { box: [1, 1, 1] } }));
    process.kill(server.pid, "SIGHUP");
    await client.until({ type: "target", name: "box" });
    client.send({ type: "create", character: "ada" });
    await client.until(wearing("ada", TALL));
    assert.ok(wearing("default", PLAIN)(client.all({ type: "character", character: "default" }).at(-1)));
    assert.deepEqual([await held(), client.all({ type: "warning" })], [[200, 200, 200], []]);
  });
});

it("moves in finite numbers, or refuses, whatever measures a client claims", { timeout: 600_000 }, async () => {
  const { messages } = await perform('<bml id="b"/>', ["--avatar", scratchFile("a.glb", PLAIN), "--seconds", "0"]);
  const { avatar } = messages.find(({ type }) => type === "character");
  const random = seededRandom(2);
  const warp = (value) =>
    typeof value !== "number"
      ? Array.isArray(value)
        ? value.map(warp)
        : Object.fromEntries(Object.entries(value).map(([key, each]) => [key, warp(each)]))
      : random() < 0.85
        ? value
        : [0, value * 8, value / 8, 8 * random() - 4][Math.floor(random() * 4)];
  const behaviors = `<gesture lexeme="FACEPALM"/><pointing target="1 1 1" mode="LEFT_HAND"/><gaze target="-2 0 1"/>
    <locomotion target="1 0 1" end="1.5"/><posture start="1.5"><stance type="SITTING"/></posture>`;
  const input = Array.from({ length: 150 }, (_, i) => [
    { type: "set", character: `c${i}`, config: { avatar: { ...avatar, physique: warp(avatar.physique) } } },
    { type: "bml", character: `c${i}`, xml: `<bml>${behaviors}</bml>` },
  ])
    .flat()
    .map((command) => JSON.stringify(command));
  const { stdout, stderr } = await gestus(["render", "-", "--seconds", "3", "--fps", "1"], { input: input.join("\n") });
  assert.ok(stdout.endsWith("\n"), stderr.slice(-2000));
  const seen = parseMessages(stdout); // A number that is not finite is written as null, which the schema refuses.
  assert.ok(seen.filter(({ type, avatar }) => type === "character" && avatar).length > 20);
  assert.ok(seen.some(({ type, message }) => type === "warning" && /avatar.physique/.test(message)));
});

it("does what its manual's commands, config and map say", { timeout: 300_000 }, async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const client = await connect(server.url, { frames: "none" });
  const { blocks } = pages.find(({ path }) => path === "docs/avatars.md");
  const jsonWith = (key) => blocks.find(({ language, code }) => language === "json" && key in JSON.parse(code)).code;
  const [config, map] = [jsonWith("avatar"), jsonWith("file")];
  const ada = makeAvatar({ morphs: { Mund: "lips", Lachen: "pout" } });
  const cwd = dirname(scratchFile("ada.glb", ada));
  for (const [name, text] of Object.entries({ "ada.json": map, "bob.json": map, "settings.json": config })) {
    writeFileSync(join(cwd, name), text);
  }
  symlinkSync(resolve("config"), join(cwd, "config"));
  const env = { ...process.env, GESTUS_TOKEN: "", PATH: `${dirname(GESTUS)}:${process.env.PATH}` };
  for (const { code } of blocks.filter(({ language }) => language === "sh")) {
    await promisify(execFile)("sh", ["-ec", code.replaceAll("localhost:7480", server.url)], { cwd, env });
  }
  assert.ok(parseMessages(readFileSync(join(cwd, "take.jsonl"), "utf8")).some(wearing("default", ada)));
  await client.until(({ avatar }) => avatar?.mouth === "jaw");
  await client.until(({ avatar }) => avatar?.mouth === "arkit" && avatar.physique.height === 1.62);
  assert.deepEqual(await gestus(["check", join(cwd, "settings.json")]), { status: 0, stdout: "", stderr: "" });
});
