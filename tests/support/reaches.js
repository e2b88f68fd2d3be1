// Things to pick up and put down, and what must hold whoever does it.
import assert from "node:assert/strict";
import { Vector3 } from "three";
import { deepestHand, largestJump, nearestPalm, prop, stage } from "./props.js";
import { seededRandom } from "./samples.js";

/** Metres: of a palm from its prop at the stroke; of the change in a prop's motion in one tick; of a hand in a table. */
export const [PALM, JUMP, SUNK] = [0.03, 0.015, 0.012];

export const BUILDS = {
  reference: {},
  child: { height: 1.2, head: 1.25, arms: 0.95, legs: 0.9 },
  broad: { height: 2.1, shoulders: 1.2, girth: 1.2 },
};

export const TABLE = prop("table", "table", [0, 0, 0.75]);
export const cup = (x, y, z) => prop("cup", "cylinder", [x, y, z]);
export const PICK_UP = '<reach id="up" target="cup" action="PICK_UP" start="0.2"/>';
const putDown = (target) => `<reach id="down" target="${target}" action="PUT_DOWN" start="up:end"/>`;

/** Each has the props, the place that the thing is put, and the height at which its centre then rests. */
export const ERRANDS = {
  "a cup on a table": [[TABLE, cup(-0.1, 0.79, 0.48)], "0.25,0.75,0.47", 0.79],
  "a cup on the floor, some steps away": [[prop("table", "table", [1.6, 0, 1]), cup(0.1, 0.05, 1.2)], "table", 0.79],
  "a ball": [[TABLE, prop("cup", "sphere", [0.1, 0.775, 0.47], { size: [0.07, 0.07, 0.07] })], "table", 0.775],
  "a box, in both hands": [[TABLE, prop("cup", "box", [0, 0.865, 0.5], { size: [0.3, 0.25, 0.25] })], "table", 0.865],
};

const tiltOf = ({ rotation }) => new Vector3(0, 1, 0).applyQuaternion(rotation).angleTo(new Vector3(0, 1, 0));

export async function assertErrand([props, place, height], flags) {
  const take = await stage([...props, PICK_UP + putDown(place)], flags);
  assert.deepEqual(take.warnings, []);
  for (const id of ["up", "down"]) {
    const { bodies, props } = take.at(`b0:${id}:stroke`);
    const gap = nearestPalm(bodies.default, props.cup);
    assert.ok(gap < PALM && gap > 0, `the palm is ${gap} m from it at ${id}:stroke`);
    assert.equal(props.cup.holder?.character, id === "up" ? "default" : undefined);
  }
  assert.ok(tiltOf(take.at("b0:up:end").props.cup) < 0.35, "it is carried upright");
  assert.ok(largestJump(take.ticks, "cup") < JUMP, `it jumps by ${largestJump(take.ticks, "cup")} m`);
  const { position } = take.last.props.cup;
  assert.ok(Math.abs(position.y - height) < 0.001 && tiltOf(take.last.props.cup) < 1e-3, `it rests at ${position.y}`);
  assert.ok(deepestHand(take.ticks, "table").depth < SUNK, JSON.stringify(deepestHand(take.ticks, "table")));
  return take;
}

export async function assertGives(flags, sits) {
  const start = sits ? { seat: "chair" } : { position: [1, 0, 1.5], yaw: 180 };
  const take = await stage(
    [
      cup(-0.1, 0.85, 0.35),
      prop("chair", "chair", [1, 0, 2], { yaw: 180 }),
      { type: "create", character: "tom", start },
      `${PICK_UP}<reach id="give" target="tom" action="GIVE" start="up:end+1"/>`,
    ],
    flags,
  );
  assert.deepEqual(take.warnings, []);
  const { bodies, props } = take.at("b0:give:stroke");
  for (const name of ["default", "tom"]) assert.ok(nearestPalm(bodies[name], props.cup) < PALM, `${name} is not on it`);
  assert.equal(props.cup.holder.character, "tom");
  assert.ok(largestJump(take.ticks, "cup") < JUMP);
  assert.ok(nearestPalm(take.last.bodies.tom, take.last.props.cup) < PALM);
  assert.ok(nearestPalm(take.last.bodies.default, take.last.props.cup) > 0.15, "the giver has let go");
  return take;
}

/** Reaches of two characters, among commands that move, reshape and remove their props, and stop or move them. */
export function storm(seed, seconds) {
  const random = seededRandom(seed);
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const between = (low, high) => Number((low + random() * (high - low)).toFixed(3));
  const place = () =>
    pick([between(-0.4, 0.9), 0.79, between(0.45, 0.6)], [between(-0.6, 1.4), pick(0.05, 1, 1.3), between(-0.6, 0.2)]);
  const thing = () => pick("cup", "cup", "ball");
  const add = (name) => prop(name, name === "cup" ? "cylinder" : "sphere", place());
  const table = (x) => prop("table", "table", [x, 0, 0.78], { size: [1.6, 0.74, 0.8] });
  const inputs = [{ type: "create" }, { type: "create", character: "tom" }, table(0.3), add("cup"), add("ball")];
  for (let time = 0.1, count = 0; time < seconds; time += between(0.1, 1.1)) {
    const [character, other] = pick(["default", "tom"], ["tom", "default"]);
    const block = (content) => `<bml id="s${count++}" characterId="${character}">${content}</bml>`;
    const manner = pick(
      "",
      "",
      "",
      'mode="LEFT_HAND"',
      'mode="BOTH_HANDS"',
      'speed="2"',
      'stroke="0.2"',
      'walk="false"',
    );
    const reach = (action, target) => block(`<reach id="r" action="${action}" target="${target}" ${manner}/>`);
    const input = pick(
      ...Array(3).fill(() => reach("PICK_UP", thing())),
      () => reach("TOUCH", pick(thing(), "table", other)),
      () => reach("PUT_DOWN", pick("table", place().join())),
      () => reach("GIVE", other),
      () => block(`<reach id="r" target="${thing()}" stay="true"/>`),
      () => block(pick('<gesture lexeme="WAVE"/>', `<locomotion target="${between(-1, 1)},0,-0.5"/>`)),
      ...Array(2).fill(() => add(thing())),
      () => ({ type: "prop", name: thing(), remove: true }),
      () => pick(table(between(0.2, 0.4)), { type: "interrupt", character }),
    )();
    inputs.push([time.toFixed(2), input]);
  }
  return inputs;
}
