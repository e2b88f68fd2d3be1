// No gesture, pair of gestures or storm of blocks makes a motion that no body makes.
// A seeded sample is checked. GESTUS_EXHAUSTIVE=1 checks all.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { describe, it } from "node:test";
import { degreesBetween } from "../support/motion.js";
import { configFile, gestus, scratchFile } from "../support/server.js";
import { assertNoMotionFaults } from "./checkers.js";

const ALL = process.env.GESTUS_EXHAUSTIVE !== undefined;
const NAMES = Object.keys(JSON.parse(readFileSync("config/gestures.json", "utf8")).gestures);
const MODES = ["LEFT_HAND", "RIGHT_HAND", "BOTH_HANDS"];
const [STORMS, STORM_SECONDS, CALM_SECONDS] = [ALL ? 24 : 2, 14, 16];
const LONGEST_CHAIN = 60;

function generator(seed) {
  let state = (2654435761 * (seed + 1)) % 2147483647;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  return { random, pick: (items) => items[Math.floor(random() * items.length)] };
}

const sample = (items, count, seed) => {
  const { pick } = generator(seed);
  return ALL ? items : Array.from({ length: count }, () => pick(items));
};

/** Renders, holds the frames to the checker, and gives them as lines. */
async function check(args) {
  const out = scratchFile("frames.jsonl");
  const { status, stderr } = await gestus(["render", ...args, "--out", out]);
  assert.equal(status, 0, stderr);
  await assertNoMotionFaults(out);
  const lines = readFileSync(out, "utf8").split("\n");
  rmSync(out);
  return lines.filter((line) => line.includes('"type":"frame"'));
}

/** Each gesture starts at the sync point `after` of the one before. */
function checkChain(gestures, after) {
  const behaviors = gestures.map(
    (attributes, i) => `<gesture id="g${i}" ${attributes} start="${i > 0 ? `g${i - 1}:${after}` : 0}"/>`,
  );
  // A gesture that loses its hand to the next says so.
  const flags = after === "end" ? ["--strict"] : [];
  return check([scratchFile("chain.xml", `<bml id="b">${behaviors.join("\n")}</bml>`), ...flags]);
}

/** Chains in which, taken together, every gesture follows every gesture. */
function chainsOfAllPairs() {
  const tour = NAMES.flatMap((first, i) => [first, ...NAMES.slice(i + 1).flatMap((second) => [first, second])]);
  tour.push(NAMES[0]);
  assert.equal(new Set(tour.slice(1).map((name, i) => `${tour[i]} ${name}`)).size, NAMES.length ** 2);
  const count = Math.ceil((tour.length - 1) / LONGEST_CHAIN);
  return Array.from({ length: count }, (_, i) => tour.slice(i * LONGEST_CHAIN, (i + 1) * LONGEST_CHAIN + 1));
}

function stormBehavior({ random, pick }, id) {
  const start = random();
  const times = pick([
    "",
    `start="${start}"`,
    `stroke="${start}"`,
    `start="${start}" end="${start + 2 * random()}"`,
    `start="${start}" ready="${start}" strokeStart="${start}" stroke="${start + random()}" relax="3"`,
  ]);
  const target = `target="${6 * random() - 3},${3 * random()},${4 * random() - 1}"`;
  const manner = pick([
    "",
    "",
    target,
    `style="energetic"`,
    `emotion="angry"`,
    `speed="${0.5 + 3 * random()}"`,
    `amount="${2 * random()}"`,
    `additive="true"`,
    `jointRange="l_shoulder r_elbow r_wrist spine1" scale="0.2"`,
  ]);
  const gesture = `<gesture id="${id}" lexeme="${pick(NAMES)}" mode="${pick(MODES)}" ${manner} ${times}/>`;
  const pose = pick(["ARMS_CROSSED", "ARMS_AKIMBO", "LEANING_FORWARD", "LEGS_CROSSED"]);
  const stance = pick(["", "", `<stance type="SITTING"/>`]);
  return pick([
    gesture,
    gesture,
    gesture,
    gesture,
    gesture,
    `<pointing id="${id}" ${target} ${times}/>`,
    `<head id="${id}" lexeme="${pick(["NOD", "SHAKE"])}" ${times}/>`,
    `<gaze id="${id}" ${target} start="${start}" end="${start + 2}"/>`,
    `<posture id="${id}" end="3">${stance}<pose part="WHOLEBODY" lexeme="${pose}"/></posture>`,
  ]);
}

/** Arguments that send blocks and commands at random times from 1 s on, and thaw at the end. */
function storm(seed) {
  const dice = generator(seed);
  const inputs = [`${scratchFile("create.jsonl", '{"type":"create","character":"default"}')}@0`];
  const send = (content, time) => inputs.push(`${scratchFile("input", content)}@${time.toFixed(3)}`);
  for (let time = 1, count = 0, frozen = false; time < STORM_SECONDS; time += 0.7 * dice.random()) {
    const kind =
      frozen && dice.random() < 0.6
        ? "thaw"
        : dice.pick(["freeze", "interrupt", "REPLACE", "MERGE", "MERGE", "MERGE", "MERGE", "MERGE"]);
    if (kind === kind.toLowerCase()) send(JSON.stringify({ type: kind }), time);
    else
      send(
        `<bml id="b${count++}" composition="${kind}">${stormBehavior(dice, "x")}${stormBehavior(dice, "y")}</bml>`,
        time,
      );
    frozen = kind === "freeze" || (frozen && kind !== "thaw");
  }
  send('{"type":"thaw"}', STORM_SECONDS);
  const config = configFile({ gesturing: { autoTransition: seed % 2 === 1 } });
  return [
    ...inputs,
    "--config",
    config,
    "--seed",
    `${seed}`,
    "--still",
    "--seconds",
    `${STORM_SECONDS + CALM_SECONDS}`,
  ];
}

describe("motion-check on gestures", { concurrency: 2 }, () => {
  for (const [seed, mode] of MODES.entries()) {
    it(`each alone, as ${mode}`, () =>
      checkChain(
        sample(NAMES, 4, seed).map((name) => `name="${name}" mode="${mode}"`),
        "end+0.6",
      ));
  }

  for (let seed = 0; seed < STORMS; seed++) {
    it(`storm ${seed}, which leaves nothing behind`, async () => {
      const frames = await check(storm(seed));
      const [before, after] = [frames[55], frames.at(-1)].map((line) => JSON.parse(line));
      assert.ok(Math.hypot(...before.root.map((x, i) => x - after.root[i])) < 0.02);
      for (const [joint, rotation] of Object.entries(before.rotations)) {
        const off = degreesBetween(rotation, after.rotations[joint]);
        // A foot that is nearly in place does not step.
        assert.ok(off < (/Leg|Foot|Toes/.test(joint) ? 10 : 1.5), `${joint} is ${off} degrees from rest`);
      }
    });
  }

  for (const [how, after, length] of [
    ["overlapping", "stroke-0.1", 40],
    ["back to back", "end", 12],
  ]) {
    const { pick } = generator(length);
    for (const [i, names] of (ALL ? chainsOfAllPairs() : [sample(NAMES, length, length)]).entries()) {
      // One hand is common to all, so that each gesture takes it from the last.
      const gestures = names.map((name) => `name="${name}" mode="${pick([MODES[i % 2], MODES[i % 2], MODES[2]])}"`);
      it(`${how}: chain ${i}, from ${names[0]} and ${names[1]}`, () => checkChain(gestures, after));
    }
  }
});
