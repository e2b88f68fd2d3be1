// What the public BML realizer test suite (saiba/BMLRealizerTester) asks of a realizer, with inputs of our own.
// Its Persistence test is left out, as the suite itself switches it off for BML 1.0.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { connect } from "../support/client.js";
import { LONG_LINE, NOD, assertNear, block, speech } from "../support/samples.js";
import { startServer } from "../support/server.js";

const TOLERANCE = 1 / 60 + 1e-3; // The suite allows 0.1 s.
const TWO = ["start", "end"];
const MARKED = ["start", "m", "end"];
const FOUR = ["start", "ready", "relax", "end"];
const SEVEN = ["start", "ready", "strokeStart", "stroke", "strokeEnd", "relax", "end"];

const said = (id, text, attributes = "") => `<speech id="${id}" ${attributes}><text>${text}</text></speech>`;
const beat = (id, attributes = "") => `<gesture id="${id}" lexeme="BEAT" ${attributes}/>`;
const gaze = (id, attributes) => `<gaze id="${id}" target="bluebox" influence="NECK" ${attributes}/>`;
const SENTENCE = 'The kettle <sync id="m"/>has boiled.';

/** One scene's feedback. */
function performance(client) {
  const progress = () => client.all({ type: "progress" });
  const clock = (id) => client.all({ type: "progress", id })[0].time;
  return {
    client,
    clock,
    warnings: () => client.all({ type: "warning" }),
    blockEvents: () =>
      progress()
        .map(({ id }) => id)
        .filter((id) => id.split(":").length === 2),

    async play(id, behaviors, attributes) {
      const from = client.messages.length;
      client.send(block(id, behaviors, attributes));
      await client.until({ id: `${id}:end` }, from);
      await client.roundTrip();
    },

    /** Waits on the scene's clock. */
    async reach(time) {
      while ((await client.roundTrip()).time < time) await new Promise((done) => setTimeout(done, 50));
    },

    assertNoRepeats() {
      const ids = progress().map(({ id }) => id);
      assert.deepEqual(ids, [...new Set(ids)]);
    },

    /** The block started and ended once, round all these sync points, which came in order. */
    assertPlayed(id, behaviors) {
      this.assertNoRepeats();
      for (const [behavior, syncs] of Object.entries({ "": [], ...behaviors })) {
        const wanted = [`${id}:start`, ...syncs.map((sync) => `${id}:${behavior}:${sync}`), `${id}:end`];
        const reported = progress().filter((message) => wanted.includes(message.id));
        assert.deepEqual(
          reported.map((message) => message.id),
          wanted,
        );
        assert.ok(reported.every(({ time }, i) => i === 0 || time >= reported[i - 1].time));
      }
    },

    /** Each sync point of block b fell at a number of seconds into it, or at another point plus an offset. */
    assertTimes(times) {
      for (const [sync, wanted] of Object.entries(times)) {
        const [base, offset = 0] = typeof wanted === "number" ? ["start", wanted] : [wanted].flat();
        assertNear(clock(`b:${sync}`) - clock(`b:${base}`), offset, TOLERANCE, sync);
      }
    },
  };
}

const NOD_FROM_MARK = '<head id="h" lexeme="NOD" start="s:m" end="9"/>';
const NOD_TIMES = { "s:start": 6, "h:start": "s:m", "h:end": 9 };

/** Each is one block that must play with no warning: its behaviours, their sync points, and times that must hold. */
const SINGLE_BLOCKS = {
  "an empty block": ["", {}],
  "an untimed face": [
    '<faceLexeme id="f" lexeme="RAISE_BROWS" amount="0.7"/>',
    { f: ["start", "attackPeak", "relax", "end"] },
  ],
  "an untimed beat": [beat("g"), { g: SEVEN }],
  "untimed speech, which starts with its block": [speech("The kettle has boiled."), { s: TWO }, { "s:start": 0 }],
  "speech at a set time, with a mark": [speech(SENTENCE, 'start="6"'), { s: MARKED }, { "s:start": 6 }],
  "a nod from a mark": [speech(SENTENCE, 'start="6"') + NOD_FROM_MARK, { s: MARKED, h: SEVEN }, NOD_TIMES],
  "a nod from a mark, written first": [
    NOD_FROM_MARK + speech(SENTENCE, 'start="6"'),
    { s: MARKED, h: SEVEN },
    NOD_TIMES,
  ],
  "a mark tied to a time by a constraint": [
    `${speech(SENTENCE)}<head id="h" lexeme="NOD" start="s:start"/>
     <constraint id="c"><synchronize><sync ref="s:m"/><sync ref="10"/></synchronize></constraint>`,
    { s: MARKED, h: SEVEN },
    { "s:m": 10, "h:start": "s:start" },
  ],
  "two lines and two beats in a chain": [
    said("s1", "First this.", 'start="g1:stroke"') +
      beat("g1") +
      beat("g2", 'start="s1:end + 3"') +
      said("s2", "Then that.", 'start="g2:end"'),
    { s1: TWO, s2: TWO, g1: SEVEN, g2: SEVEN },
    { "s1:start": "g1:stroke", "g2:start": ["s1:end", 3], "s2:start": "g2:end" },
  ],
  "beats round an opening mark, shifted so that none starts before 0": [
    speech('<sync id="m"/>Tea is ready.') +
      beat("on", 'start="s:m" end="on:start+2"') +
      beat("before", 'start="on:start-2" end="on:start"') +
      beat("after", 'start="on:end+0.5" end="on:end+2.8"'),
    { s: MARKED, on: SEVEN, before: SEVEN, after: SEVEN },
    { "before:start": 0, "before:end": 2, "s:m": 2, "on:start": 2, "on:end": 4, "after:start": 4.5, "after:end": 6.8 },
  ],
  "a long nod": ['<head id="h" lexeme="NOD" start="0" end="5"/>', { h: SEVEN }, { "h:start": 0, "h:end": 5 }],
  "a timed gaze": [gaze("z", 'start="1" end="10"'), { z: FOUR }, { "z:start": 1, "z:end": 10 }],
  "a gaze from the waist, which ends by itself": [
    '<gaze id="z" target="bluebox" influence="WAIST" start="1"/>',
    { z: FOUR },
    { "z:start": 1 },
  ],
  "an untimed gaze shift": ['<gazeShift id="z" target="bluebox" influence="NECK"/>', { z: TWO }],
  "pointing with no mode": [
    '<pointing id="p" target="bluebox" start="1" end="10"/>',
    { p: SEVEN },
    { "p:start": 1, "p:end": 10 },
  ],
  "sitting down": [
    '<postureShift id="p" start="5" end="8"><stance type="SITTING"/></postureShift>',
    { p: TWO },
    { "p:start": 5, "p:end": 8 },
  ],
};

describe("a conforming realizer plays", { concurrency: true, timeout: 300_000 }, () => {
  let server;
  before(async () => (server = await startServer({ config: { targets: { bluebox: [1, 1.2, 1.5] } } })));
  after(() => server.stop());

  let scenes = 0;
  const inScene = (name, body) =>
    it(name, async () => {
      const client = await connect(server.url, { scene: `scene${scenes++}`, frames: "none" });
      await body(performance(client)).finally(() => client.close());
    });

  for (const [name, [behaviors, syncs, times = {}]] of Object.entries(SINGLE_BLOCKS)) {
    inScene(name, async (scene) => {
      await scene.play("b", behaviors);
      assert.deepEqual(scene.warnings(), []);
      scene.assertPlayed("b", syncs);
      scene.assertTimes(times);
      if (behaviors.includes("kettle <sync"))
        assert.ok(scene.clock("b:s:start") < scene.clock("b:s:m") && scene.clock("b:s:m") < scene.clock("b:s:end"));
    });
  }

  inScene("nothing for an empty block with no id, and warns once", async (scene) => {
    scene.client.send('<bml xmlns="http://www.bml-initiative.org/bml/bml-1.0"/>');
    await scene.reach((await scene.client.roundTrip()).time + 0.5);
    assert.deepEqual([scene.warnings().length, scene.blockEvents()], [1, []]);
  });

  inScene("a block whose nod lasts ten microseconds", async (scene) => {
    await scene.play("b", '<head id="h" lexeme="NOD" start="0" end="0.00001"/>');
    scene.assertPlayed("b", {});
  });

  inScene("one of two identical gazes, and warns of the other", async (scene) => {
    await scene.play("b", gaze("one", 'start="1" end="10"') + gaze("two", 'start="1" end="10"'));
    assert.equal(scene.warnings().length, 1);
    const kept = { "b:one": "two", "b:two": "one" }[scene.warnings()[0].id];
    scene.assertPlayed("b", { [kept]: FOUR });
    scene.assertTimes({ [`${kept}:start`]: 1, [`${kept}:end`]: 10 });
  });

  inScene("an appended line as the one before ends", async (scene) => {
    scene.client.send(block("a", speech(LONG_LINE)));
    await scene.play("b", speech("And another."), 'composition="APPEND"');
    assert.deepEqual(scene.warnings(), []);
    for (const id of ["a", "b"]) {
      scene.assertPlayed(id, { s: TWO });
      assert.ok(scene.clock(`${id}:s:end`) > scene.clock(`${id}:s:start`));
    }
    assertNear(scene.clock("b:start"), scene.clock("a:end"), TOLERANCE);
    assertNear(scene.clock("b:s:start"), scene.clock("a:s:end"), TOLERANCE);
  });

  inScene("an empty block in place of a long one", async (scene) => {
    scene.client.send(block("a", speech(LONG_LINE.repeat(3)) + NOD));
    await scene.reach((await scene.client.until({ id: "a:start" })).time + 0.7);
    await scene.play("b", "", 'composition="REPLACE"');
    assert.deepEqual(scene.blockEvents(), ["a:start", "a:end", "b:start", "b:end"]);
    assert.equal(scene.client.all({ id: "a:end" })[0].reason, "replaced");
  });

  inScene("blocks again under their old ids, after a replace", async (scene) => {
    const playBoth = () => {
      scene.client.send(block("a", speech("Yes.")));
      return scene.play("b", speech("No."), 'composition="APPEND"');
    };
    await playBoth();
    await scene.reach(scene.clock("a:start") + 3);
    await scene.play("c", "", 'composition="REPLACE"');
    await playBoth();
    assert.deepEqual(
      scene.blockEvents(),
      [..."abcab"].flatMap((id) => [`${id}:start`, `${id}:end`]),
    );
    assert.deepEqual(scene.warnings(), []);
  });
});
