import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { degreesBetween } from "../support/motion.js";
import { assertNear, seededRandom } from "../support/samples.js";
import { importSource } from "./support/source.js";

const { FrameBuffer, SceneClock, ShapeDriver } = await importSource("js/src/index.ts");
const { Resolution } = await importSource("web/src/view/resolution.ts");

describe("the scene clock", () => {
  const LOCAL_START = 5000;

  /** Feeds 60 frames a second, in order, and returns how far ahead the estimate is after each. */
  function errors(seconds, delayAt, localRate = 1) {
    const clock = new SceneClock();
    let arrival = 0;
    return Array.from({ length: seconds * 60 }, (_, tick) => {
      arrival = Math.max(arrival, tick / 60 + delayAt(tick / 60));
      clock.observe(tick / 60, LOCAL_START + arrival * localRate);
      return clock.at(LOCAL_START + arrival * localRate) - arrival;
    });
  }

  test("is steady under jitter", () => {
    const random = seededRandom(2);
    const settled = errors(60, () => 0.01 + 0.04 * random()).slice(180);
    for (const [index, error] of settled.entries()) {
      assertNear(error, -0.012, 0.004);
      if (index > 0) assertNear(error, settled[index - 1], 0.0015);
    }
  });

  test("is not pulled back by the backlog of a long stall", () => {
    for (const error of errors(30, (time) => (time >= 5 && time < 20 ? 20 - time : 0))) assertNear(error, 0, 1e-6);
  });

  test("catches up at once after a late first message", () => {
    assertNear(errors(2, (time) => (time === 0 ? 1 : 0))[61], 0, 0.03);
  });

  test("follows a clock that runs fast or slow for half an hour", () => {
    for (const rate of [0.9995, 1.0005]) assertNear(errors(1800, () => 0, rate).at(-1), 0, 0.003);
  });

  test("follows a lasting rise in delay", () => {
    for (const delay of [0.08, 2]) assertNear(errors(20, (time) => (time < 5 ? 0 : delay)).at(-1), -delay, 1e-6);
  });

  test("starts again when reset", () => {
    const clock = new SceneClock();
    clock.observe(900, 10);
    clock.reset();
    clock.observe(0, 11);
    assert.equal(clock.at(12), 1);
  });
});

describe("the frame buffer", () => {
  const turn = (degrees) => [0, Math.sin((degrees * Math.PI) / 360), 0, Math.cos((degrees * Math.PI) / 360)];
  const frame = (time, head, weights = {}) => ({ time, root: [time, 1, 0], rotations: { head }, weights });

  function bufferOf(...frames) {
    const buffer = new FrameBuffer();
    for (const each of frames) buffer.push(each);
    return buffer;
  }

  test("interpolates, the short way round whatever the quaternions' signs", () => {
    const flipped = turn(20).map((value) => -value);
    const buffer = bufferOf(frame(1, turn(10), { jawOpen: 0.25, smile: 1 }), frame(2, flipped, { jawOpen: 0.75 }));
    const { root, rotations, weights } = buffer.at(1.25);
    assert.deepEqual([root, weights], [[1.25, 1, 0], { jawOpen: 0.375, smile: 0.75 }]);
    assertNear(degreesBetween(rotations.head, turn(12.5)), 0, 0.01);
    assertNear(Math.hypot(...rotations.head), 1, 1e-9);
  });

  test("holds the nearest frame beyond its ends, and ignores one that is out of date", () => {
    const buffer = bufferOf(frame(1, turn(0)), frame(2, turn(0)), frame(0.5, turn(0)));
    assert.deepEqual([buffer.at(0).time, buffer.at(9).time, new FrameBuffer().at(0)], [1, 2, undefined]);
  });

  test("forgets old frames though nobody reads it, as in a hidden tab", () => {
    const buffer = bufferOf(...Array.from({ length: 6000 }, (_, tick) => frame(tick / 60, turn(0))));
    assertNear(buffer.at(0).time, 98, 0.1);
  });
});

test("a shape that stops being driven is zeroed once, then left alone", () => {
  const calls = [];
  const driver = new ShapeDriver((shape, weight) => calls.push(`${shape}=${weight}`));
  for (const weights of [{ jaw: 0.5, smile: 1 }, { jaw: 0.2 }, { jaw: 0.1 }]) driver.apply(weights);
  assert.deepEqual(calls, ["jaw=0.5", "smile=1", "smile=0", "jaw=0.2", "jaw=0.1"]);
});

describe("the resolution", () => {
  /** Draws on a 60 Hz display whose pixel ratio is 2, and returns each frame's ratio. */
  function ratios(resolution, frames, secondsAt) {
    return Array.from({ length: frames }, (_, index) => {
      resolution.record(Math.max(1 / 60, secondsAt(resolution.ratio(2), index)), 2);
      return resolution.ratio(2);
    });
  }

  test("comes down until frames are quick, and goes back up when it can", () => {
    const resolution = new Resolution();
    const cost = (ratio) => 0.05 * ratio ** 2;
    assertNear(cost(ratios(resolution, 100, cost).at(-1)), 0.03, 0.006);
    assert.equal(ratios(resolution, 3000, () => 0).at(-1), 2);
  });

  test("stays up through single stalls, and on a display held at 30 Hz", () => {
    assert.equal(Math.min(...ratios(new Resolution(), 600, (_, index) => (index % 50 === 0 ? 3 : 0))), 2);
    assert.equal(Math.min(...ratios(new Resolution(), 600, () => 1 / 30)), 2);
  });
});
