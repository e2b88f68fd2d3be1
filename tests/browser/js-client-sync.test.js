// Lips against sound for half an hour of simulated time. tests/bench/js-client-sync.js measures a real browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { World } from "../support/js-client-world.js";

const SECONDS = 1800;
const STEP = 1 / 120;
/** A picture reaches the eye this long after it is drawn. */
const DISPLAY_LAG = 1 / 60;
/** Beside the speakers' latency. */
const RECOVERY = 0.2;

/** Each holds from its time, for its seconds or for good. */
const TROUBLES = [
  { at: 100, seconds: 0.3, set: { cardStalled: true } },
  { at: 200, seconds: 2, set: { networkStalled: true } },
  { at: 300, set: { latency: 0.25 } },
  { at: 500, seconds: 700, set: { hidden: true } },
  { at: 700, seconds: 0.06, set: { cardStalled: true } },
  { at: 900, set: { latency: 0.02 } },
  { at: 1195, seconds: 3, set: { cardStalled: true } },
  { at: 1500, seconds: 5, set: { networkStalled: true } },
];

/** Returns whether sound and picture have an excuse to be apart. A hidden tab is none. */
function applyTroubles(world) {
  Object.assign(world, { cardStalled: false, networkStalled: false, hidden: false });
  let excused = false;
  for (const { at, seconds, set } of TROUBLES.filter(({ at }) => at <= world.time)) {
    if (world.time < at + (seconds ?? Infinity)) Object.assign(world, set);
    excused ||= !set.hidden && world.time < at + (seconds ?? 0) + world.latency + RECOVERY;
  }
  return excused;
}

for (const clocks of [
  { serverRate: 1.0002, cardRate: 0.9997, timestamps: true },
  { serverRate: 0.9998, cardRate: 1.0003, timestamps: true },
  { serverRate: 1.0002, cardRate: 0.9997, timestamps: false },
]) {
  test(`lips stay within 45 ms of what is heard, with ${JSON.stringify(clocks)}`, async (t) => {
    const world = new World(clocks);
    let [nextLine, lines, starts, heardSteps, worst] = [1, 0, 0, 0, 0];
    world.player.on("scheduled", () => starts++);
    for (let step = 0; world.time < SECONDS; step++) {
      const excused = applyTroubles(world);
      // Short lines, and one of twenty minutes that runs through the hidden spell.
      if (world.time >= nextLine) {
        const seconds = lines++ === 40 ? 1200 : 6;
        world.speak(seconds);
        nextLine += seconds + 0.5;
      }
      world.step(STEP);
      if (step % 12 === 0) await new Promise(setImmediate);
      const heard = world.heard();
      if (heard === undefined || excused || step % 2 !== 0) continue;
      const lag = heard + DISPLAY_LAG - world.client.frame().time;
      assert.ok(Math.abs(lag) <= 0.045, `the lips are ${lag} s late at ${world.time} s`);
      worst = Math.max(worst, Math.abs(lag));
      heardSteps += 2;
    }
    assert.ok(heardSteps * STEP > 0.95 * SECONDS, `only ${heardSteps * STEP} s were heard`);
    // The drift alone is 0.6 s, and the long stall of the card is mended every 0.1 s.
    assert.ok(starts - lines < 90, `the sound skipped ${starts - lines} times`);
    t.diagnostic(`at worst ${Math.round(worst * 1000)} ms, with ${starts - lines} skips`);
  });
}
