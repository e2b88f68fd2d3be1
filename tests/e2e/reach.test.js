// <reach>, measured on the frames.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Vector3 } from "three";
import { connect } from "../support/client.js";
import { distanceTo, largestJump, nearestPalm, palm, prop, stage } from "../support/props.js";
import {
  BUILDS,
  ERRANDS,
  JUMP,
  PALM,
  PICK_UP,
  TABLE,
  assertErrand,
  assertGives,
  cup,
  storm,
} from "../support/reaches.js";
import { assertReplays, render } from "../support/replay.js";
import { configFile, scratchFile, startServer } from "../support/server.js";

const AT_HAND = cup(-0.1, 1, 0.4);
const SBM = 'xmlns:sbm="http://ict.usc.edu"';
const height = (tick, side) => palm(tick.bodies.default, side).y;
const realised = ({ messages }, id) =>
  messages
    .filter(({ type }) => type === "prediction")
    .flatMap(({ behaviors }) => behaviors)
    .findLast((behavior) => behavior.id === id)?.realised;

describe("a reach", { concurrency: 2, timeout: 600_000 }, () => {
  for (const [name, build] of Object.entries(BUILDS)) {
    const flags = ["--config", configFile({ build })];
    for (const [what, errand] of Object.entries(ERRANDS))
      it(`picks up and puts down ${what}, on the ${name} build`, () => assertErrand(errand, flags));
    it(`gives a cup to another, on the ${name} build`, () => assertGives(flags, name !== "reference"));
  }

  it("closes the fingers round what it picks up", async () => {
    const { last } = await stage([AT_HAND, PICK_UP]);
    for (const finger of ["Index", "Middle", "Ring", "Thumb"]) {
      const gap = distanceTo(last.props.cup, last.bodies.default[`right${finger}Distal`].position);
      assert.ok(gap > 0 && gap < 0.025, `${finger} is ${gap} m from it`);
    }
  });

  it("makes its contact at a stroke that the author gives, after a walk too", async () => {
    const take = await stage([cup(1, 1, 2), '<reach id="r" target="cup" action="PICK_UP" stroke="6"/>']);
    assert.deepEqual(take.warnings, []);
    assert.equal(take.at("b0:r:stroke").time, 6);
    assert.ok(Math.abs(take.messages.find(({ holder }) => holder).time - 6) < 0.02);
  });

  it("says so when a stroke comes too soon, and reports the real one", async () => {
    const take = await stage([AT_HAND, '<reach id="r" target="cup" start="0" stroke="0.1"/>']);
    assert.deepEqual([...new Set(take.warnings.map(({ code }) => code))], ["TIME_NOT_MET"]);
    const { bodies, props } = take.at("b0:r:stroke");
    assert.ok(nearestPalm(bodies.default, props.cup) < PALM);
  });

  it("steps back from what is too near", async () => {
    const take = await stage([cup(0, 0.05, 0.1), PICK_UP]);
    assert.deepEqual(take.warnings, []);
    assert.ok(take.last.props.cup.holder && take.last.bodies.default.hips.position.z < -0.15);
  });

  it("takes two things at once, if each hand is named", async () => {
    const both = ["RIGHT", "LEFT"].map(
      (side) => `<reach id="${side}" target="${side}" mode="${side}_HAND" action="PICK_UP" stroke="1.5"/>`,
    );
    const take = await stage([
      prop("RIGHT", "cylinder", [-0.2, 1, 0.4]),
      prop("LEFT", "sphere", [0.2, 1, 0.4]),
      both.join(""),
    ]);
    assert.deepEqual(take.warnings, []);
    assert.deepEqual(
      Object.values(take.last.props).map(({ holder }) => holder.joint),
      ["rightHand", "leftHand"],
    );
  });

  it("leans from a seat, and does not get up", async () => {
    const room = [prop("chair", "chair", [0, 0, 0]), prop("table", "table", [0, 0, 0.68]), cup(-0.2, 0.79, 0.62)];
    const sit = '<postureShift id="p"><stance type="SITTING" target="chair"/></postureShift>';
    const take = await stage([...room, sit + PICK_UP.replace("0.2", "p:end")]);
    assert.deepEqual(take.warnings, []);
    const since = take.ticks.filter(({ time }) => time >= take.at("b0:p:end").time);
    assert.ok(since.every(({ bodies }) => bodies.default.hips.position.y < 0.65));
    assert.ok(take.last.props.cup.holder);
  });

  it("puts a thing down beside what is there", async () => {
    const take = await stage([
      TABLE,
      prop("plate", "cylinder", [-0.15, 0.75, 0.5], { size: [0.25, 0.02, 0.25] }),
      AT_HAND,
      `${PICK_UP}<reach id="down" target="table" action="PUT_DOWN" start="up:end"/>`,
    ]);
    const { cup, plate } = take.last.props;
    assert.equal(cup.position.y, 0.79);
    assert.ok(Math.hypot(cup.position.x - plate.position.x, cup.position.z - plate.position.z) > 0.165);
  });

  it("carries through a walk, and leaves the gestures to the other hand", async () => {
    const then =
      '<locomotion id="w" target="1,0,2" start="up:end"/><gesture id="g" lexeme="WAVE" mode="RIGHT_HAND" start="w:end"/>';
    const take = await stage([AT_HAND, PICK_UP + then]);
    assert.deepEqual(take.warnings, []);
    assert.ok(largestJump(take.ticks, "cup") < JUMP);
    const waving = take.at("b0:g:stroke");
    assert.ok(height(waving, "left") > 1.25 && height(waving, "right") < 1.15);
    assert.equal(realised(take, "g"), "approximately");
  });

  it("talks with the free hand", async () => {
    const say = { type: "say", text: "This is a really fine cup, and I would never give it to anybody at all." };
    const { ticks } = await stage([AT_HAND, PICK_UP, [2.5, say]]);
    const range = (side) => {
      const heights = ticks.filter(({ time }) => time > 2.5).map((tick) => height(tick, side));
      return Math.max(...heights) - Math.min(...heights);
    };
    assert.ok(range("left") > 0.15 && range("right") < 0.06, `${range("left")} and ${range("right")}`);
  });

  it("hands the trunk from one hand to the other without a bounce", async () => {
    const take = await stage(
      [
        prop("a", "sphere", [0.25, 0.5, 0.5]),
        prop("b", "sphere", [-0.25, 0.5, 0.5]),
        `<reach id="l" target="a" mode="LEFT_HAND" walk="false"/>
         <reach id="r" target="b" mode="RIGHT_HAND" walk="false" start="l:relax" speed="1.5"/>`,
      ],
      ["--still"],
    );
    assert.deepEqual(take.warnings, []);
    const jump = largestJump(
      take.ticks.map(({ bodies }) => ({ props: bodies.default })),
      "head",
    );
    assert.ok(jump < 0.006, `the head's motion changes by ${jump} m in a tick`);
  });

  it("is what REACH does, to a prop or a point", async () => {
    const point = [0.5, 1.2, 0.9];
    const take = await stage([
      TABLE,
      `<gesture id="a" lexeme="grab" target="table"/><gesture id="b" lexeme="REACH" target="${point}" start="a:end"/>`,
    ]);
    assert.deepEqual(take.warnings, []);
    assert.ok(nearestPalm(take.at("b0:a:stroke").bodies.default, take.last.props.table) < PALM);
    const body = take.at("b0:b:stroke").bodies.default;
    assert.ok(["left", "right"].some((side) => palm(body, side).distanceTo(new Vector3(...point)) < PALM));
  });

  it("is what a gesture of the user's does, if it says that it reaches", async () => {
    const poke = { ready: { at: "chest" }, stroke: { offset: [0.3, 0, 0.6] } };
    const gap = async (POKE) => {
      const flags = ["--config", configFile({ gestures: { POKE } })];
      const take = await stage([TABLE, '<gesture id="g" lexeme="POKE" target="table"/>'], flags);
      return nearestPalm(take.at("b0:g:stroke").bodies.default, take.last.props.table);
    };
    assert.ok((await gap({ ...poke, reaches: true })) < PALM);
    assert.ok((await gap(poke)) > 4 * PALM);
  });

  const FAILURES = {
    "too high": [[cup(0, 2.6, 0.5), PICK_UP], /too high/],
    "too far, with no walk": [[cup(0, 1, 2), PICK_UP.replace("start", 'walk="false" start')], /too far/],
    furniture: [[prop("cup", "chair", [0, 0, 1]), PICK_UP], /furniture/],
    "no prop": [[{ type: "target", name: "cup", position: [0, 1, 0.4] }, PICK_UP], /only a prop/],
    "not held": [[TABLE, '<reach id="up" target="table" action="PUT_DOWN"/>'], /holds nothing/],
    "removed on the way": [[AT_HAND, PICK_UP, [0.8, { type: "prop", name: "cup", remove: true }]], /removed/],
    "moved away on the way": [[AT_HAND, PICK_UP, [0.8, cup(0, 1, 5)]], /too far/],
  };
  for (const [what, [inputs, cause]] of Object.entries(FAILURES))
    it(`warns of what is ${what}, and takes nothing`, async () => {
      const take = await stage(inputs);
      assert.deepEqual(
        take.warnings.map(({ id, code }) => [id, code]),
        [["b0:up", "TARGET_NOT_MET"]],
      );
      assert.match(take.warnings[0].message, cause);
      // As for any behavior, one that is refused outright keeps its place in time.
      assert.ok(/furniture|no prop/.test(what) || !take.at("b0:up:stroke"), "a stroke was reported");
      assert.ok(!take.messages.some(({ holder }) => holder));
      assert.ok(height(take.last, "right") < 0.95, "the hand has come back");
    });

  it("follows a prop that is moved a little on the way", async () => {
    const take = await stage([AT_HAND, PICK_UP, [0.9, cup(-0.3, 1.1, 0.35)]]);
    const { bodies, props } = take.at("b0:up:stroke");
    assert.ok(props.cup.holder && nearestPalm(bodies.default, props.cup) < PALM);
  });

  it("keeps what the other has no hand for", async () => {
    const box = prop("box", "box", [0.9, 1, 0.4], { size: [0.3, 0.2, 0.2] });
    const take = await stage([
      AT_HAND,
      box,
      { type: "create" },
      '<bml characterId="tom"><reach target="box" action="PICK_UP"/></bml>',
      `${PICK_UP}<reach id="give" target="tom" action="GIVE" start="up:end"/>`,
    ]);
    assert.match(take.warnings[0].message, /does not take it/);
    assert.equal(take.last.props.cup.holder.character, "default");
  });

  it("lets a prop fall when its holder leaves", async () => {
    const take = await stage([
      AT_HAND,
      { type: "create" },
      { type: "create", character: "tom" },
      PICK_UP,
      [2.5, { type: "remove" }],
    ]);
    assert.equal(take.last.props.cup.holder, null);
    assert.equal(take.last.props.cup.position.y, 0.05);
  });

  it("is done unseen in a freeze", async () => {
    const take = await stage([AT_HAND, { type: "freeze" }, [1, PICK_UP], [4, { type: "thaw" }]], ["--seconds", "5"]);
    assert.deepEqual(take.warnings, []);
    assert.ok(nearestPalm(take.last.bodies.default, take.last.props.cup) < PALM);
  });

  it("plays SmartBody's reach, which stays until it is finished", async () => {
    const sbm = (id, content) => `<bml id="${id}" ${SBM}>${content}</bml>`;
    const take = await stage([
      AT_HAND,
      sbm("touch", '<sbm:reach id="r" sbm:action="touch" target="cup" sbm:reach-type="left"/>'),
      [3, sbm("finish", '<sbm:reach id="r" sbm:reach-finish="true"/>')],
      [
        4.5,
        sbm(
          "up",
          '<sbm:reach id="r" sbm:action="pick-up" target="cup" sbm:reach-duration="0.2" sbm:use-locomotion="true"/>',
        ),
      ],
      [
        7,
        sbm("down", '<sbm:reach id="r" sbm:action="put-down" sbm:target-pos="0.2 1.2 0.4" sbm:reach-duration="0.2"/>'),
      ],
      [10, sbm("grab", '<sbm:grab id="r" sbm:attach-pawn="cup" sbm:source-joint="l_wrist"/>')],
      [13, sbm("point", '<sbm:reach id="r" sbm:action="point-at" target="user" sbm:reach-duration="1"/>')],
    ]);
    assert.deepEqual(take.warnings, []);
    const gap = ({ bodies, props }) => distanceTo(props.cup, palm(bodies.default, "left"));
    assert.ok(take.at("touch:end").time < 2.5 && gap(take.at("finish:start")) < PALM);
    assert.ok(gap(take.at("up:start")) > 0.15);
    assert.deepEqual(take.at("down:end").props.cup.position.toArray(), [0.2, 1.2, 0.4]);
    assert.equal(take.last.props.cup.holder.joint, "leftHand");
    assert.ok(take.at("point:r:stroke"));
  });

  for (const seed of [1, 3])
    it(`leaves nothing stuck after storm ${seed}, and gives the same twice`, async () => {
      const names = ["default", "tom"];
      const calm = [
        ...["cup", "ball", "table"].map((name) => [20, { type: "prop", name, remove: true }]),
        ...names.map((name) => [
          20,
          `<bml characterId="${name}" composition="APPEND"><reach action="RETURN"/><wait duration="1"/></bml>`,
        ]),
      ];
      const inputs = [...storm(seed, 20), ...calm];
      const [take, again] = await Promise.all([stage(inputs, ["--still"]), stage(inputs, ["--still"])]);
      assert.equal(take.stdout, again.stdout);
      const ids = (sync) =>
        take.messages.filter(({ type, id }) => type === "progress" && new RegExp(`^s\\d+:${sync}$`).test(id));
      assert.equal(ids("end").length, inputs.filter((input) => /^<bml id="s/.test(input[1])).length);
      assert.ok(take.messages.some(({ holder }) => holder) && take.last.time < 45);
      for (const body of Object.values(take.last.bodies)) {
        assert.ok(body.hips.position.y > 0.9 && body.head.position.y > 1.44, "it stands straight");
        for (const side of ["left", "right"]) assert.ok(palm(body, side).y < 0.87, "its arms hang");
      }
    });

  it("replays from a recording", async () => {
    const file = scratchFile("reach.jsonl");
    const server = await startServer({ args: ["--record", file] });
    const client = await connect(server.url);
    for (const input of storm(4, 8)) {
      client.send(Array.isArray(input) ? input[1] : input);
      await client.roundTrip();
    }
    for (const character of ["default", "tom"]) client.send({ type: "interrupt", character });
    client.send(prop("last", "cylinder", [0, 1, -0.45]));
    client.send('<bml id="last" characterId="ann"><reach target="last" action="PICK_UP"/></bml>');
    await client.until({ id: "last:end" });
    await server.stop();
    await client.closed;
    const isPong = ({ type }) => type === "pong";
    assertReplays(
      (await render(file)).messages.filter((m) => !isPong(m)),
      client.messages.filter((m) => !isPong(m)),
    );
  });
});
