// Props in a scene: the command, the config, and what clients are told.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { connect } from "../support/client.js";
import { deepestHand, prop, stage } from "../support/props.js";
import { validMessage } from "../support/schemas.js";
import { configFile, gestus, startServer } from "../support/server.js";

const told = ({ messages }) => messages.filter(({ type }) => type === "prop").map(validMessage);
const BRIEF = ["--seconds", "0.2"];

describe("a prop", { concurrency: 2, timeout: 300_000 }, () => {
  it("is announced as it comes, changes and goes, and keeps what a change leaves out", async () => {
    const take = await stage(
      [
        prop("cup", "cylinder", [0, 1, 1], { color: "#c0392b", model: '/a"b.glb' }),
        [0.05, { type: "prop", name: "cup", yaw: 90, model: "" }],
        [0.1, { type: "prop", name: "cup", remove: true }],
        [0.15, { type: "prop", name: "cup", remove: true }],
      ],
      BRIEF,
    );
    const cup = { type: "prop", name: "cup", position: [0, 1, 1], holder: null, shape: "cylinder", color: "#c0392b" };
    assert.deepEqual(told(take), [
      { ...cup, time: 0, rotation: [0, 0, 0, 1], size: [0.08, 0.1, 0.08], model: '/a"b.glb' },
      { ...cup, time: 0.05, rotation: [0, 0.70711, 0, 0.70711], size: [0.08, 0.1, 0.08] },
      { type: "prop", name: "cup", time: 0.1, removed: true },
    ]);
    assert.deepEqual(take.warnings, []);
  });

  it("stands on its position if it is furniture, with its seat or top at its height", async () => {
    const take = await stage(
      [prop("c", "chair", [1, 0, 2], { size: [0.5, 0.3, 0.5] }), prop("t", "table", [0, 0, 2])],
      BRIEF,
    );
    const top = ({ position, size }) => Number((position[1] + size[1] / 2).toFixed(4));
    const [chair, table] = told(take);
    assert.deepEqual(chair.parts.map(top), [0.3, 0.7, 0.26, 0.26, 0.26, 0.26]);
    assert.deepEqual(table.parts.map(top), [0.74, 0.7, 0.7, 0.7, 0.7]);
  });

  it("is a target until it is removed", async () => {
    const look = '<gaze id="z" target="cup" end="0.5"/>';
    const { warnings } = await stage([
      prop("cup", "box", [0, 1.5, 2]),
      look,
      [1, { type: "prop", name: "cup", remove: true }],
      [1, look],
    ]);
    assert.deepEqual(
      warnings.map(({ id, code }) => [id, code]),
      [["b1:z", "NO_SUCH_TARGET"]],
    );
  });

  it("is refused, with the cause, if it is wrong; and the others stay", async () => {
    const wrong = [
      [{ type: "prop", name: "new" }, /needs a "position"/],
      [prop("default", "box", [0, 0, 0]), /is a character/],
      [prop("user", "box", [0, 0, 0]), /another name/],
      [prop("a", "cone", [0, 0, 0]), /shape/],
      [prop("a", "box", [0, 0, 0], { size: [1, 0, 1] }), /size.*0\.005/],
      [prop("a", "box", [0, 0, 0], { color: "red" }), /color/],
      [prop("a", "box", [0, 0, 0], { model: "x".repeat(2049) }), /2048 bytes/],
      [{ type: "target", name: "a", position: [0, 0, 0] }, /is a prop/],
      [{ type: "create", character: "a" }, /is a prop/],
      [prop("b", "box", [0, 0, 0]), /limit of 1 props in a scene \(limits.props\)/],
    ];
    const inputs = [
      { type: "create" },
      prop("a", "box", [1, 1, 1]),
      ...wrong.map(([input], i) => [(i + 1) / 60, input]),
    ];
    const take = await stage(inputs, [...BRIEF, "--config", configFile({ limits: { props: 1 } })]);
    assert.equal(take.warnings.length, wrong.length);
    for (const [i, [, cause]] of wrong.entries()) assert.match(take.warnings[i].message, cause);
    assert.equal(told(take).length, 1);
  });

  it("is checked in a config", async () => {
    for (const [config, cause] of [
      [{ props: { cup: { shape: "box" } } }, /props\.cup.*position/],
      [{ props: { user: { position: [0, 0, 0] } } }, /props\.user: a target or a character/],
      [{ props: { a: { position: [0, 0, 0] }, b: { position: [0, 0, 0] } }, limits: { props: 1 } }, /limits\.props/],
    ]) {
      const { status, stderr } = await gestus(["render", ...BRIEF, "--config", configFile(config)]);
      assert.notEqual(status, 0);
      assert.match(stderr, cause);
    }
  });

  it("is told to a client that joins later, with its holder", async () => {
    const props = { cup: { shape: "cylinder", position: [-0.1, 1, 0.4] }, mat: { position: [3, 0, 3] } };
    const server = await startServer({ config: { props } });
    const first = await connect(server.url);
    first.send('<bml id="b"><reach id="r" target="cup" action="PICK_UP" mode="RIGHT_HAND"/></bml>');
    const held = await first.until(({ holder }) => Boolean(holder));
    const late = await connect(server.url, { character: "someone else" });
    assert.deepEqual({ ...(await late.until({ name: "cup" })), time: 0 }, { ...held, time: 0 });
    assert.deepEqual(held.holder, { character: "default", joint: "rightHand" });
    assert.equal((await late.until({ name: "mat" })).shape, "box");
    assert.deepEqual(late.all({ type: "target", name: "cup" }), []);
    await server.stop();
  });

  it("keeps gesturing hands out", async () => {
    const wall = prop("wall", "box", [0, 1, 0.55], { size: [2, 2, 0.3] });
    const gestures = '<gesture id="a" lexeme="OFFER" mode="BOTH_HANDS"/><pointing target="0,1.4,3" start="a:end"/>';
    const [free, walled] = await Promise.all([stage([gestures]), stage([wall, gestures])]);
    const unseen = free.ticks.map((tick) => ({ ...tick, props: walled.last.props }));
    assert.ok(deepestHand(unseen, "wall").depth > 0.08, "the gestures would go into it");
    assert.ok(deepestHand(walled.ticks, "wall").depth < 0.005, JSON.stringify(deepestHand(walled.ticks, "wall")));
  });
});
