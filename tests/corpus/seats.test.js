// Each build and each of the corpus's avatars walks round a table, sits at it, moves to a stool and leaves.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { distanceTo, follow, palm } from "../support/props.js";
import { render } from "../support/replay.js";
import { configFile, scratchFile } from "../support/server.js";
import { assertNoMotionFaults } from "./checkers.js";
import { sources } from "./shared.js";

const PROPS = {
  table: { shape: "table", size: [1.6, 0.74, 0.8], position: [0, 0, 1.5] },
  chair: { shape: "chair", position: [0, 0, 2.2], yaw: 180 },
  stool: { shape: "cylinder", size: [0.36, 0.6, 0.36], position: [1.8, 0.3, 2.5], yaw: -60 },
};
const SEATS = { chair: 0.45, stool: 0.6 };
const sit = (seat, start) =>
  `<postureShift id="${seat}" start="${start}"><stance type="SITTING" target="${seat}"/></postureShift>`;
const BML = `<bml id="b">${sit("chair", 0)}${sit("stool", "chair:end+3")}
  <locomotion id="away" target="0,0,0" via="2,0,1" facing="table" start="stool:end+0.5"/></bml>`;

const BODIES = [
  ["the reference build", {}],
  ["a short build", { build: { height: 1.45, legs: 0.92 } }],
  ["a tall, broad build", { build: { height: 2, shoulders: 1.15, girth: 1.2 } }],
  ...sources("avatars").map(({ file, location }) => [file, { avatar: location }]),
];

// The table is at their shoulders, so a hand may have to stay in the lap.
const CARTOONS = ["coolloops-vrm1.vrm", "godette-vrm0.vrm"];

const after = (moment) => (tick) => tick.time >= moment;

describe("walking and sitting", { concurrency: 2 }, () => {
  for (const [name, settings] of BODIES) {
    it(`${name} lands on each seat, and walks into nothing`, async (t) => {
      const config = configFile({ ...settings, props: PROPS, targets: { user: [0, 1.2, -1] } });
      const { messages, stdout } = await render(scratchFile("seats.xml", BML), "--strict", "--config", config);
      const ticks = follow(messages);
      const reported = (id) => messages.find((message) => message.id === id).time - 1e-4;
      const body = (id) => ticks.find(after(reported(id))).bodies.default;
      for (const [seat, top] of Object.entries(SEATS)) {
        const { hips, leftUpperLeg } = body(`b:${seat}:end`);
        const [x, , z] = PROPS[seat].position;
        const [off, above] = [Math.hypot(hips.position.x - x, hips.position.z - z), leftUpperLeg.position.y - top];
        t.diagnostic(`${name}, ${seat}: ${off.toFixed(3)} m off, with the hip joints ${above.toFixed(3)} m above it`);
        assert.ok(off < 0.03 && above > 0 && above < 0.13);
      }
      const palms = ["left", "right"].map((side) => palm(body("b:stool:start"), side).y - 0.74);
      t.diagnostic(`${name}: palms ${palms.map((height) => height.toFixed(3))} m above the table`);
      for (const height of CARTOONS.includes(name) ? [] : palms) assert.ok(height > 0 && height < 0.07);
      for (const { bodies, props, time } of ticks)
        assert.ok(distanceTo(props.table, bodies.default.hips.position.clone().setY(0.72)) > 0.1, `at ${time}`);
      await assertNoMotionFaults(scratchFile("frames.jsonl", stdout));
    });
  }
});
