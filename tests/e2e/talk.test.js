// The talking, listening and waiting body.
import assert from "node:assert/strict";
import { it } from "node:test";
import { Vector3 } from "three";
import { perform } from "../support/motion.js";
import { lines, say } from "../support/say.js";
import { configFile } from "../support/server.js";
import { chestTurn, handDrop, headTurn, meanSpeed, places } from "../support/talk.js";

const TEXT =
  "The ferry leaves at noon, unless the weather turns. Bring a warm coat, and something to read on the way over.";
const speech = (attributes, text = TEXT, beside = "") =>
  `<bml><speech id="s" ${attributes}><text>${text}</text></speech>${beside}<wait id="w" start="s:end" duration="2.5"/></bml>`;
const DURING = [{ start: 1, end: 5.5 }];
const HANGING = 0.45;

const ahead = (turn) => new Vector3(0, 0, 1).applyQuaternion(turn);
const degrees = (radians) => (radians * 180) / Math.PI;
const yawOf = (turn) => degrees(Math.atan2(ahead(turn).x, ahead(turn).z));
const pitchOf = (turn) => degrees(Math.asin(ahead(turn).y));
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const spread = (values) => Math.sqrt(mean(values.map((value) => (value - mean(values)) ** 2)));
const between = (take, from, to) => take.frames.filter(({ time }) => time >= from && time < to);
const drops = (take, side) => places(take).map((place) => handDrop(place, side));

it("raises both hands for a turn, lowers them after it, and keeps the feet planted", async () => {
  const take = await perform(speech('perform="body"'));
  for (const side of ["left", "right"]) {
    assert.ok(mean(drops(take, side).slice(60, 330)) < 0.36);
    assert.ok(drops(take, side).at(-1) > HANGING);
    const foot = places(take).map((place) => place[`${side}Foot`]);
    assert.ok(foot.every((at) => at.distanceTo(foot[0]) < 0.002));
  }
  assert.ok(spread(take.frames.map(({ root }) => root[0])) > 0.02);
});

it("gives plain speech a head and trunk, and no hands but those that are asked for", async () => {
  const take = await perform(speech("", TEXT, '<gesture id="g" lexeme="BEAT" mode="RIGHT_HAND" stroke="2"/>'));
  assert.ok(drops(take, "left").every((drop) => drop > HANGING));
  assert.ok(spread(between(take, 1, 5.5).map((frame) => yawOf(chestTurn(frame)))) > 1);
});

it("is still with --still", async () => {
  const take = await perform(speech('perform="body"'), ["--still"]);
  assert.ok(meanSpeed(take, "hands", DURING) < 0.002 && meanSpeed(take, "head", DURING) < 0.002);
});

it("holds in a pause", async () => {
  const take = await perform(speech('perform="body"', `${TEXT}<sync id="m"/><break time="2s"/>${TEXT}`));
  const pause = take.messages.find(({ type }) => type === "speech").words[20].end + 0.1;
  for (const part of ["head", "hands"])
    assert.ok(meanSpeed(take, part, [{ start: pause, end: pause + 2 }]) < 0.5 * meanSpeed(take, part, DURING), part);
});

it("moves more the livelier it is, and keeps its hands down at 0", async () => {
  const takes = [];
  for (const liveliness of [0, 0.3, 1, 3])
    takes.push(await perform(speech('perform="body"'), ["--config", configFile({ say: { liveliness } })]));
  assert.ok(drops(takes[0], "right").every((drop) => drop > HANGING));
  const [, calm, usual, lively] = takes.map((take) => meanSpeed(take, "hands", DURING));
  assert.ok(usual > 1.25 * calm && lively > 1.25 * usual, `${calm} ${usual} ${lively}`);
});

it("is slower and lower when it is sad", async () => {
  const [sad, happy] = await Promise.all(
    ["sad", "happy"].map((tag) => perform(speech('perform="body"', `[${tag}]${TEXT}`))),
  );
  const lean = (take) => mean(between(take, 2, 5.5).map((frame) => pitchOf(chestTurn(frame))));
  assert.ok(meanSpeed(sad, "hands", DURING) < 0.85 * meanSpeed(happy, "hands", DURING));
  assert.ok(lean(sad) < lean(happy) - 4);
});

it("leaves an arm where a pose has it", async () => {
  const akimbo = '<postureShift id="p"><pose part="LEFT_ARM" lexeme="ARMS_AKIMBO"/></postureShift>';
  const take = await perform(speech('perform="body" start="p:end"', TEXT, akimbo));
  assert.ok(spread(drops(take, "left").slice(120, 360)) < 0.25 * spread(drops(take, "right").slice(120, 360)));
});

it("talks with one hand while it walks, and with both once it has arrived", async () => {
  const walk = '<locomotion id="l" target="0,0,5" end="5.5"/>';
  const take = await perform(speech('perform="body"', `${TEXT} ${TEXT}`, walk));
  const raised = (from, to) =>
    ["left", "right"].filter((side) => mean(drops(take, side).slice(60 * from, 60 * to)) < 0.38).length;
  assert.equal(raised(2, 4.5), 1);
  assert.equal(raised(7.5, 10), 2);
});

it("keeps its talking hand close while it walks", async () => {
  const walk = '<locomotion id="l" target="0,0,14" end="13"/>';
  const reaches = [];
  for (const seed of ["1", "2", "3"]) {
    const take = await perform(speech('perform="body"', `${TEXT} ${TEXT}`, walk), ["--seed", seed]);
    for (const place of places(take).slice(120, 660))
      reaches.push(Math.hypot(place.rightHand.x - place.rightUpperArm.x, place.rightHand.z - place.rightUpperArm.z));
  }
  assert.ok(mean(reaches) < 0.32, `${mean(reaches)} m from under the shoulder`);
});

it("turns to whom it addresses, who turns to it and nods as its phrases end", async () => {
  const text =
    "The ferry leaves at noon. Bring a warm coat. The crossing takes an hour. We can eat on board. It is quite good.";
  const { messages } = await perform(
    lines([
      { type: "place", character: "ann", position: [0, 0, 0], yaw: 0 },
      { type: "place", character: "bob", position: [1.5, 0, 0], yaw: 0 },
      say(text, { character: "ann", target: "bob" }),
    ]),
  );
  const of = (name) => ({ frames: messages.filter(({ type, character }) => type === "frame" && character === name) });
  assert.ok(mean(between(of("ann"), 2, 6).map((frame) => yawOf(chestTurn(frame)))) > 55);
  assert.ok(mean(between(of("bob"), 2, 6).map((frame) => yawOf(headTurn(frame)))) < -70);

  const pitch = of("bob").frames.map((frame) => pitchOf(headTurn(frame)));
  const nods = of("bob").frames.filter((_, i) => i > 90 && pitch[i] < Math.min(pitch[i - 12], pitch[i + 12]) - 1.5);
  const ends = messages
    .filter(({ type }) => type === "speech")
    .flatMap(({ time, text, words }) =>
      words.filter((word) => new RegExp(`\\b${word.text}\\.`).test(text)).map(({ end }) => time + end),
    );
  assert.ok(nods.length > 0);
  for (const { time } of nods)
    assert.ok(
      ends.some((end) => time > end - 0.2 && time < end + 1.3),
      `${time} ${ends}`,
    );
});

it("looks about while it waits, and leans in while it listens", async () => {
  const still = (state) =>
    perform(`<bml><conversation id="c" state="${state}"/><wait id="w" duration="60"/></bml>`, ["--fps", "5"]);
  const [waits, listens] = await Promise.all([still("idle"), still("listening")]);
  const yaws = (take) => spread(take.frames.map((frame) => yawOf(headTurn(frame))));
  const lean = (take) => mean(take.frames.map((frame) => pitchOf(chestTurn(frame))));
  assert.ok(yaws(waits) > 10 && yaws(listens) < 5, `${yaws(waits)} ${yaws(listens)}`);
  assert.ok(lean(listens) < lean(waits) - 2);
});
