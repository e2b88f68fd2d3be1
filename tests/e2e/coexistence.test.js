// The overlay, composed by the JavaScript client, against what the server makes of the same base.
import assert from "node:assert/strict";
import { it } from "node:test";
import { importSource } from "../browser/support/source.js";
import { connect } from "../support/client.js";
import { eventually, request } from "../support/http.js";
import { parseMessages } from "../support/schemas.js";
import { gestus, scratchFile, startServer } from "../support/server.js";

const { compose, decodeFrames, FrameBuffer } = await importSource("js/src/index.ts");
const SLOW = { timeout: 300_000 };

function turn(x, y, z) {
  const degrees = Math.hypot(x, y, z);
  const half = (degrees * Math.PI) / 360;
  return [...[x, y, z].map((part) => (Math.sin(half) * part) / (degrees || 1)), Math.cos(half)];
}

function degreesApart(a, b) {
  const distance = Math.min(...[1, -1].map((sign) => Math.hypot(...a.map((value, i) => value - sign * b[i]))));
  return (4 * Math.asin(distance / 2) * 180) / Math.PI;
}

function assertSamePose(actual, expected, tolerance) {
  for (const [joint, rotation] of Object.entries(expected.rotations)) {
    const apart = degreesApart(actual.rotations[joint], rotation);
    assert.ok(apart <= tolerance(joint), `${joint} is ${apart} degrees off at ${expected.time} s`);
  }
  assert.ok(Math.hypot(...actual.root.map((value, axis) => value - expected.root[axis])) < 0.001);
}

function unrotate([x, y, z, w], vector) {
  const cross = ([a, b, c]) => [z * b - y * c, x * c - z * a, y * a - x * b];
  const [once, twice] = [cross(vector), cross(cross(vector))];
  return vector.map((value, axis) => value + 2 * (w * once[axis] + twice[axis]));
}

/** The point in the joint's own frame. */
function seenBy({ joints }, pose, index, point) {
  const { name, parent, offset } = joints[index];
  const [outer, origin] = parent < 0 ? [point, pose.root] : [seenBy({ joints }, pose, parent, point), offset];
  return unrotate(
    pose.rotations[name],
    outer.map((value, axis) => value - origin[axis]),
  );
}

/** Bent and twisted, with the head turned away. */
function baseFor({ joints }) {
  const rotations = Object.fromEntries(joints.map(({ name }) => [name, turn(0, 0, 0)]));
  Object.assign(rotations, { spine: turn(12, 10, 0), chest: turn(5, 10, 6), head: turn(0, 25, 0) });
  Object.assign(rotations, { leftUpperArm: turn(0, 0, -65), rightUpperArm: turn(0, 0, 65) });
  return { root: [0, 0.93, 0], rotations };
}

const PERFORMANCE = `<bml id="b"><gaze id="g" target="-1 1.4 1.5" influence="HEAD" start="0.3" ready="0.8" relax="3"/>
  <head id="h" lexeme="NOD" start="1.8"/><gesture id="w" lexeme="WAVE" mode="LEFT_HAND" start="0.2" stroke="1" relax="3"/></bml>`;

it("composes an overlay, JSON or binary, into the pose that streaming the base gives", SLOW, async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const [json, binary, plain] = await Promise.all(
    [{ overlay: 1 }, { overlay: 1, frames: "binary" }, {}].map((query) => connect(server.url, query)),
  );
  const character = await json.until({ type: "character" });
  const base = baseFor(character);
  json.send({ type: "set", config: { coexistence: { baseTimeout: 0 } } });
  json.send({ type: "base", ...base });
  const { time: sent } = await json.roundTrip();
  await json.until(({ type, time }) => type === "frame" && time > sent + 0.7);
  json.send(PERFORMANCE);
  const { time: start } = await json.until({ id: "b:start" });
  await json.until({ id: "b:end" });

  const characters = new Map([["default", character]]);
  const decoded = binary
    .all({ type: "binary" })
    .flatMap(({ bytes }) => decodeFrames(Uint8Array.from(bytes).buffer, characters));
  for (const [frames, error] of [
    [json.all({ type: "frame" }), 0.01],
    [decoded, 0.2],
  ]) {
    const played = frames.filter(({ time }) => time >= start);
    assert.ok(played.some(({ overlay }) => overlay.look.head === 1 && overlay.joints.leftHand?.weight === 1));
    for (const frame of played) {
      // Nothing of the server's own composition may show through.
      const bare = { ...frame, root: [9, 9, 9], rotations: {} };
      assertSamePose(compose(character, bare, base), frame, (joint) => error + (joint.endsWith("Eye") ? 1.2 : 0));
    }
  }
  assert.ok(plain.all({ type: "frame" }).every((frame) => !("overlay" in frame)));
});

async function render(inputs, ...flags) {
  const files = inputs.map((text, i) => scratchFile(`input${i}`, text));
  const { status, stdout, stderr } = await gestus(["render", ...files, "--seconds", "5", ...flags]);
  assert.equal(status, 0, stderr);
  const messages = parseMessages(stdout);
  return { character: messages[1], frames: messages.filter(({ type }) => type === "frame") };
}

it("holds a look over a base that the server never sees", SLOW, async () => {
  const { character, frames } = await render([PERFORMANCE], "--overlay", "--still", "--fps", "25");
  const base = baseFor(character);
  const streamed = await render([JSON.stringify({ type: "base", ...base }), PERFORMANCE], "--still", "--fps", "25");
  const eye = character.joints.findIndex(({ name }) => name === "leftEye");
  const buffer = new FrameBuffer();
  const isSettled = (time) => (time > 1.5 && time < 3) || time > 4.5;
  frames.forEach((frame, i) => {
    buffer.push(frame);
    if (!isSettled(frame.time)) return;
    const composed = compose(character, frame, base);
    // A server that knows the base aims the head from 10 cm further on.
    assertSamePose(composed, streamed.frames[i], (joint) => (joint.endsWith("Eye") ? Infinity : 2));
    const [x, y, z] = seenBy(character, composed, eye, [-1, 1.4, 1.5]);
    if (frame.time < 3) assert.ok(Math.atan2(Math.hypot(x, y), z) < Math.PI / 180, `off target at ${frame.time} s`);
    else assertSamePose(composed, streamed.frames[i], () => 1);
    const between = compose(character, buffer.at(frame.time - 1e-4), base);
    assertSamePose(between, composed, () => 0.2);
  });
  const held = frames.find(({ time }) => time >= 2);
  assert.deepEqual(compose(character, held, base, { animatedEyes: true }).rotations.leftEye, base.rotations.leftEye);
});

it("freezes a character that nobody watches, and replays that exactly", SLOW, async () => {
  const recording = scratchFile("session.jsonl");
  const server = await startServer({ args: ["--record", recording], config: { freeze: { whenUnwatched: true } } });
  const listener = await connect(server.url, { frames: "none" });
  const isFrozen = async () => (await request(`${server.url}/characters`)).json[0]?.frozen;
  await eventually(isFrozen);
  await listener.roundTrip();
  await listener.roundTrip();

  const watcher = await connect(server.url, { character: "default" });
  const first = await watcher.until({ type: "frame" });
  await watcher.until(({ type, time }) => type === "frame" && time > first.time + 0.7);
  await server.stop();

  const { stdout } = await gestus(["render", recording]);
  const replayed = new Map(parseMessages(stdout).flatMap((m) => (m.type === "frame" ? [[m.time, m]] : [])));
  for (const frame of watcher.all({ type: "frame" })) assert.deepEqual(replayed.get(frame.time), frame);
  assert.ok(replayed.size < Math.max(...replayed.keys()) * 60, "the replay has a gap where it was frozen");
});
