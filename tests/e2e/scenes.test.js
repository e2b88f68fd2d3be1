// A scene as a document: saving, restoring and closing it, and how characters start.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { connect } from "../support/client.js";
import { doll, packGlb } from "../support/doll.js";
import { eventually, metric, request } from "../support/http.js";
import { follow, palm } from "../support/props.js";
import { render } from "../support/replay.js";
import { block } from "../support/samples.js";
import { validator } from "../support/schemas.js";
import { gestus, scratchFile, startServer } from "../support/server.js";

const fits = validator("scene");
const TABLE = { shape: "table", position: [0, 0, 2] };
const CHAIR = { shape: "chair", position: [0, 0, 2.7], yaw: 180 };
const ROOM = {
  type: "scene",
  version: 1,
  characters: [
    { name: "tom", variant: 3, start: { seat: "chair" }, state: "listening", config: { figure: "man" } },
    { name: "2", start: { position: [1, 0, 0], yaw: -30, poses: { LEFT_ARM: "ARMS_AKIMBO" } } },
  ],
  targets: { door: [3, 1, 0] },
  props: {
    table: TABLE,
    chair: CHAIR,
    cup: { shape: "cylinder", position: [1, 1, 0], holder: { character: "2", joint: "rightHand" } },
  },
};

const file = (name, ...values) => scratchFile(name, values.map((value) => JSON.stringify(value)).join("\n"));

/** A held prop's place in the scene sways with its holder. */
function settled(document) {
  const copy = structuredClone(document);
  for (const prop of Object.values(copy.props)) if (prop.holder) prop.position = prop.yaw = null;
  return copy;
}

describe("a served scene", { timeout: 300_000 }, () => {
  const recording = scratchFile("scenes.recording", "");
  let server;
  before(async () => {
    const config = { props: { lamp: { position: [5, 1, 5] } }, server: { sceneTimeout: 3600 } };
    server = await startServer({ config, args: ["--record", recording] });
  });
  after(() => server.stop());

  const post = (scene, body, route = "scene") => request(`${server.url}/${route}?scene=${scene}&wait=1`, { body });
  async function save(scene) {
    const { status, json, text } = await request(`${server.url}/scene?scene=${scene}`);
    assert.equal(status, 200);
    assert.ok(fits(json), JSON.stringify(fits.errors));
    assert.equal(text.trim().split("\n").length, 1);
    return json;
  }

  it("is given as the config has it before it exists, and is not created by that", async () => {
    const scenes = await metric(server.url, "scenes");
    const { characters, targets, props } = await save("unborn");
    assert.deepEqual([characters, Object.keys(targets), Object.keys(props)], [[], ["user", "camera"], ["lamp"]]);
    assert.equal(await metric(server.url, "scenes"), scenes);
  });

  it("keeps all that was done to it, and another scene becomes the same", async () => {
    assert.equal((await post("first", ROOM)).status, 200);
    await request(`${server.url}/avatar?scene=first&character=doll`, { body: packGlb(doll("vrm1")) });
    const moves = `<locomotion id="w" target="-1,0,0.5" facing="90"/><postureShift start="w:end">
      <stance type="CROUCHING"/><pose part="ARMS" lexeme="ARMS_CROSSED"/></postureShift>`;
    await post("first", block("b", moves, 'characterId="doll"'), "bml");
    const saved = await save("first");
    const [tom, second, worn] = saved.characters;
    assert.deepEqual([tom.start.stance, tom.start.seat, tom.state, tom.variant], ["SITTING", "chair", "listening", 3]);
    assert.deepEqual(tom.config, { figure: "man" });
    assert.deepEqual(second.start, { ...ROOM.characters[1].start, stance: "STANDING" });
    assert.deepEqual([worn.start.yaw, worn.start.stance], [90, "CROUCHING"]);
    assert.deepEqual(worn.start.poses, { LEFT_ARM: "ARMS_CROSSED", RIGHT_ARM: "ARMS_CROSSED" });
    assert.ok(Math.hypot(worn.start.position[0] + 1, worn.start.position[2] - 0.5) < 0.03);
    assert.deepEqual(
      [saved.targets.door, Object.keys(saved.props)],
      [
        [3, 1, 0],
        ["table", "chair", "cup"],
      ],
    );
    assert.equal(saved.props.cup.holder.joint, "rightHand");

    const watcher = await connect(server.url, { scene: "second", frames: "none" });
    watcher.send({ type: "target", name: "old", position: [1, 1, 1] });
    watcher.send(block("long", '<wait duration="600"/>'));
    await watcher.until({ id: "long:start" });
    assert.equal((await post("second", saved)).status, 200);
    assert.deepEqual(settled(await save("second")), settled(saved));
    await watcher.roundTrip();
    assert.equal(watcher.all({ id: "long:end" })[0].reason, "interrupted");
    assert.deepEqual(
      watcher.all({ removed: true }).map(({ name }) => name),
      ["lamp", "old"],
    );
    assert.equal(watcher.all({ type: "character", character: "doll" }).at(-1).avatar.id, worn.config.avatar.id);
    await watcher.close();
  });

  it("refuses a wrong document whole, and names the place", async () => {
    await post("kept", ROOM);
    const before = settled(await save("kept"));
    const cast = (...characters) => ({ ...ROOM, props: { chair: CHAIR }, characters });
    const held = (holder) => ({ ...ROOM, props: { ...ROOM.props, pen: { position: [0, 1, 0], holder } } });
    for (const [document, message] of [
      [{ ...ROOM, version: 2, lights: {} }, /^version: .*version 1 alone/],
      [cast({ name: "a" }, { name: "a" }), /^characters\[1\]: another .* "a"/],
      [cast({ name: "chair" }), /^characters\[0\]: another .* "chair"/],
      [cast({ name: "a", start: { seat: "sofa" } }), /^characters\[0\]\.start: .*"sofa"/],
      [cast({ name: "a", start: { stance: "SITING" } }), /^characters\[0\]\.start: .*did you mean "SITTING"/],
      [cast(...["a", "b"].map((name) => ({ name, start: { seat: "chair" } }))), /two characters sit on "chair"/],
      [cast({ name: "a", config: { speech: { rate: 9 } } }), /^characters\[0\]\.config\.speech\.rate/],
      [cast({ name: "a", config: { voices: {} } }), /^characters\[0\]\.config.*voices/],
      [{ ...ROOM, props: { user: TABLE } }, /^props\.user/],
      [{ ...ROOM, props: { box: {} } }, /^props\.box.*position/],
      [{ ...ROOM, targets: { far: [1e9, 0, 0] } }, /^targets\.far/],
      [held({ character: "nobody", joint: "leftHand" }), /^props\.pen\.holder: .*"nobody"/],
      [held({ character: "2", joint: "rightHand" }), /^props\.pen\.holder: .*another prop/],
    ]) {
      const { status, json } = await post("kept", document);
      assert.equal(status, 400);
      assert.match(json[0].message, message);
    }
    assert.deepEqual(settled(await save("kept")), before);
  });

  it("ends at close: blocks end, sockets close, and its name starts a new scene", async () => {
    const scenes = await metric(server.url, "scenes");
    const watcher = await connect(server.url, { scene: "closing" });
    watcher.send(ROOM);
    watcher.send(block("long", '<wait duration="600"/>', 'characterId="tom"'));
    await watcher.until({ id: "long:start" });
    assert.equal((await post("closing", { type: "close" }, "command")).status, 200);
    assert.deepEqual(await watcher.closed, { code: 1000, reason: "the scene was closed" });
    assert.equal(watcher.all({ id: "long:end" })[0].reason, "interrupted");
    assert.deepEqual(await save("closing"), await save("unborn"));
    await eventually(async () => (await metric(server.url, "scenes")) === scenes);
    const next = await connect(server.url, { scene: "closing", frames: "none" });
    assert.notEqual(next.hello.epoch, watcher.hello.epoch);
    await next.close();

    await server.stop();
    const replayed = (await render(recording, "--scene", watcher.hello.epoch)).messages;
    const ofTom = ({ type, character }) => type === "frame" && character === "tom";
    const frames = new Map(replayed.filter(ofTom).map((frame) => [frame.time, frame]));
    assert.ok(watcher.messages.some(ofTom));
    for (const frame of watcher.messages.filter(ofTom)) assert.deepEqual(frames.get(frame.time), frame);
  });
});

describe("a rendered scene", { timeout: 300_000 }, () => {
  function assertAtTable({ bodies }) {
    assert.ok(Math.hypot(bodies.tom.hips.position.x, bodies.tom.hips.position.z - 2.7) < 0.03);
    assert.ok(Math.abs(bodies.tom.leftUpperLeg.position.y - 0.535) < 0.02);
    for (const side of ["left", "right"]) assert.ok(Math.abs(palm(bodies.tom, side).y - 0.78) < 0.025);
  }

  it("begins with a document, on the first line of its commands or in a file of its own", async () => {
    const walk = { type: "bml", character: "2", xml: block("b", '<locomotion id="w" target="door"/>') };
    const spread = scratchFile("room.json", `\uFEFF${JSON.stringify(ROOM, null, 2).replaceAll("\n", "\r\n")}\r\n`);
    const one = await render(file("both.jsonl", ROOM, walk), "--fps", "5");
    const two = await render(spread, file("walk.json", walk), "--fps", "5");
    assert.equal(one.stdout, two.stdout);
    const ticks = follow(one.messages);
    assert.deepEqual(Object.keys(ticks[0].bodies).sort(), ["2", "tom"]);
    assertAtTable(ticks[0]);
    assert.ok(ticks.at(-1).props.cup.position.x > 2.5);
  });

  it("has a character seated from its first frame, by the config or by create", async () => {
    const [props, start] = [{ table: TABLE, chair: CHAIR }, { seat: "chair" }];
    const create = { type: "create", character: "tom" };
    for (const [config, command] of [
      [{ props, characters: { tom: { start } } }, create],
      [{ props }, { ...create, start }],
    ]) {
      const args = [file("create.json", command), "--config", file("config.json", config), "--seconds", "0.5"];
      follow((await render(...args)).messages).forEach(assertAtTable);
    }
  });

  it("says what is wrong with a start", async () => {
    const config = file("config.json", { props: { chair: CHAIR }, characters: { ann: { start: { seat: "chiar" } } } });
    const commands = ["ann", "tom", "bob"].map((character, i) => ({
      type: "create",
      character,
      start: i > 0 ? { seat: "chair" } : undefined,
    }));
    const { stderr } = await gestus([
      "render",
      file("create.jsonl", ...commands),
      "--config",
      config,
      "--seconds",
      "0",
    ]);
    assert.match(stderr, /"start" is not used: unknown seat "chiar"; did you mean "chair"/);
    assert.match(stderr, /create\.jsonl:3: "tom" is already sitting on "chair"/);
  });
});
