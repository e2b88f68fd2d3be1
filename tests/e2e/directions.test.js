// The tags by which a text directs its own performance, `after`, and the prompt that tells a model of them.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Vector3 } from "three";
import { request } from "../support/http.js";
import { positions } from "../support/motion.js";
import { wordsOf } from "../support/routes.js";
import { assertNear } from "../support/samples.js";
import { QUICK, compose, render, say, streamed, textOf } from "../support/say.js";
import { startServer } from "../support/server.js";

const config = { speech: QUICK, targets: { painting: [2, 1.7, 1.5], door: [-1.5, 0, 1] } };
const WAYS = { whole: (text, more) => [say(text, more)], streamed };

async function play(commands, options) {
  const take = await render(commands, { config, ...options });
  const words = wordsOf(take.messages);
  const { joints } = take.all("character")[0];
  const frames = take.frames.filter(({ character }) => character === take.all("character")[0].character);
  return {
    ...take,
    said: take
      .all("speech")
      .map(({ text }) => text)
      .join(" ")
      .trim(),
    word: (text) => words.find((word) => word.text === text),
    time: (id) => take.all("progress").find((message) => message.id === id).time,
    place: (time) => positions(joints, frames.find((frame) => frame.time >= time) ?? frames.at(-1)),
  };
}

const degrees = (a, b) => (a.angleTo(b) * 180) / Math.PI;

for (const [way, send] of Object.entries(WAYS))
  describe(`tags in a line that is ${way}`, { concurrency: true }, () => {
    it("points at a target on the word, even the first", async () => {
      for (const text of [
        "Over there you can see [point:painting]her portrait.",
        "[point:painting]her portrait is here.",
      ]) {
        const take = await play(send(text));
        const at = take.place(take.word("her").start + 0.05);
        const toTarget = new Vector3(...config.targets.painting).sub(at.leftIndexProximal);
        assert.ok(degrees(at.leftIndexDistal.clone().sub(at.leftIndexProximal), toTarget) < 5, text);
        assert.equal(take.said, text.replace(/\[.*\]/, ""));
      }
    });

    it("waves and winks on the word", async () => {
      const take = await play(send("It is time to say [gesture:WAVE]goodbye to all of you, my [emote:wink]friends."));
      const { rightHand, rightUpperArm } = take.place(take.word("goodbye").end);
      assert.ok(rightHand.y > rightUpperArm.y);
      const { start, end } = take.word("friends");
      const oneEye = ({ weights }) => Math.abs((weights.eyeBlinkLeft ?? 0) - (weights.eyeBlinkRight ?? 0)) > 0.6;
      assert.ok(take.frames.some((frame) => frame.time > start && frame.time < end && oneEye(frame)));
    });

    it("walks to a target, though the line ends first", async () => {
      const take = await play(send("Come [walk:door]along."));
      const { hips, leftUpperLeg, rightUpperLeg } = take.place(Infinity);
      assert.ok(leftUpperLeg.x > rightUpperLeg.x, "it faces the user");
      assert.ok(Math.hypot(hips.x + 1.5, hips.z - 1) < 0.15, JSON.stringify(hips));
    });

    it("sends events and reaches marks on their words, and another block waits for a mark", async () => {
      const waiter = '<bml id="w" characterId="tom"><event id="e" message="now" start="b:speech:m1"/></bml>';
      const [first, ...rest] = send(
        "One thing first. Now [event:slide2]this slide, and [mark:m1]that one.[event:over]",
      );
      const take = await play([first, { type: "bml", xml: waiter }], rest.length > 0 ? { later: { 0.5: rest } } : {});
      const events = Object.fromEntries(take.all("event").map(({ message, time }) => [message, time]));
      assertNear(events.slide2, take.word("this").start, 0.001);
      assertNear(take.time("b:speech:m1"), take.word("that").start, 0.001);
      assertNear(events.now, take.word("that").start, 0.001);
      assertNear(events.over, take.word("one").end, 0.001);
    });

    it("is silent for a pause or a break, and shows neither", async () => {
      for (const tag of ["[pause:1.5]", '<break time="1500ms"/>']) {
        const take = await play(send(`Wait ${tag} now. ${tag}Then go.`));
        assert.equal(take.said, "Wait now. Then go.");
        assertNear(take.word("now").start - take.word("Wait").end, 1.55, 0.15);
        assertNear(take.word("Then").start - take.word("now").end, 1.75, 0.3);
      }
    });

    it("leaves out what it cannot follow, with a warning each", async () => {
      const text = "Well [laughs] see [dance:salsa]a[i] [1] [point:nowhere]and [pause:long][gestur:WAVE]go [sad:very].";
      const take = await play(send(text), { strict: false });
      assert.equal(take.said, "Well see a[i] [1] and go.");
      const warnings = take.all("warning").filter(({ message }) => !message.includes("voice"));
      assert.deepEqual(new Set(warnings.map(({ id }) => id)), new Set(["b:speech"]));
      const told = warnings.map(({ message }) => message).join("\n");
      for (const wanted of [
        /\[laughs\] is left out/,
        /"dance"/,
        /target "nowhere"/,
        /0 to 10 s/,
        /mean "gesture"/,
        /\[sad:very\]/,
      ])
        assert.match(told, wanted);
    });

    it("never speaks what a model thinks", async () => {
      const take = await play(send("<think>\nHm. [event:no]\n</think>\nYes, <think>or not.</think> the <think> tag."));
      assert.equal(take.said, "Yes, the <think> tag.");
      assert.deepEqual(take.all("event"), []);
    });

    it("takes stage directions out only if it is set to", async () => {
      const text =
        "*waves* Hello. (sighs, then nods) I *do* like it (a lot). *adjusts her hat* See *Sunflowers* there.";
      const staged = await play(send(text), { config: { ...config, say: { stageDirections: true } } });
      assert.equal(staged.said, "Hello. I do like it (a lot). See Sunflowers there.");
      const bml = staged
        .all("performance")
        .map(({ xml }) => xml)
        .join("");
      assert.match(bml, /<gesture id="d1" lexeme="WAVE"/);
      assert.match(bml, /<emote id="d\d" name="disappointed"/);
      assert.equal((await play(send(text))).said, text.replaceAll("*", ""));
    });

    it("makes only the moves of its tags if it is not performed", async () => {
      const take = await play(send("No, never, it is [head:NOD]huge and I thank you for it.", { perform: false }));
      const moves = take.all("performance").flatMap(({ xml }) => xml.match(/<(gesture|head|gaze|faceLexeme) /g) ?? []);
      assert.deepEqual(moves, ["<head "]);
      const at = take.place(take.word("thank").start);
      assert.ok(at.rightHand.y < at.hips.y && at.leftHand.y < at.hips.y);
    });

    it("starts when another character's line ends, or is interrupted", async () => {
      const both = [
        ...send("First I speak, at some length."),
        ...send("Thanks.", { character: "tom", block: "t", after: "b" }),
      ];
      const turns = await play(both);
      assertNear(turns.time("t:speech:start"), turns.time("b:end"), 0.001);
      const cut = await play(both, { later: { 1: { type: "interrupt" } } });
      assertNear(cut.time("t:speech:start"), 1.1, 0.02);
    });
  });

it("does not wait for a block that has ended, and warns of one that never was", async () => {
  const later = {
    3: [say("Two.", { character: "tom", block: "t", after: "b" }), say("Three.", { block: "c", after: "x" })],
  };
  const take = await play([say("One.")], { later, strict: false });
  for (const block of ["t", "c"]) assertNear(take.time(`${block}:start`), 3.1, 0.04);
  assert.deepEqual(
    take.all("warning").map(({ id, code }) => [id, code]),
    [["c", "NO_SUCH_BLOCK"]],
  );
});

it("writes the directions into the line's BML, which plays", async () => {
  const text =
    "[gesture:WAVE]Hi. [happy]Look [point:painting]here, [pause:0.5]then [mark:m][look:door]there.[event:a<b]";
  const [xml] = await compose([text], { config });
  assert.equal(textOf(xml), 'Hi. [happy]Look here, <break time="500ms"/>then there.');
  const take = await play(xml);
  assertNear(take.time("b:d2:stroke"), take.word("here").start, 0.01);
  assertNear(take.time("b:speech:m"), take.word("there").start, 0.01);
  assert.equal(take.all("event")[0].message, "a<b");
});

it("with say.tags off, speaks tags and HTML as text, but for emotions and <br>", async () => {
  const text = "[happy]Hi [event:e] <think>so</think> <td>&amp;<br>[laughs] now.";
  for (const send of Object.values(WAYS)) {
    const take = await play(send(text), { config: { ...config, say: { tags: false } } });
    assert.equal(take.said, "Hi [event:e] <think>so</think> <td>&amp; [laughs] now.");
    assert.deepEqual(take.all("event"), []);
  }
});

it("tells a model the character's own tags and the scene's targets", async (t) => {
  const server = await startServer({ config });
  t.after(() => server.stop());
  const prompt = async (query) => (await request(`${server.url}/prompt?${query}`)).text;
  assert.match(await prompt("scene=hall"), /^\[point:TARGET\].* painting\b/m);
  assert.equal((await request(`${server.url}/characters?scene=hall`)).text, "[]\n");
  const commands = [
    { type: "create", character: "tom" },
    { type: "prop", name: "vase", position: [1, 1, 1] },
    { type: "set", character: "ann", config: { emotions: { smug: { shapes: { mouthSmileLeft: 1 } } } } },
  ];
  for (const command of commands) await request(`${server.url}/command?scene=hall`, { body: JSON.stringify(command) });
  const [ann, tom] = [await prompt("scene=hall&character=ann"), await prompt("scene=hall&character=tom")];
  for (const name of ["WAVE", "NOD", "wink", "smug", "vase", "tom"]) assert.match(ann, new RegExp(` ${name}[,.]`));
  assert.doesNotMatch(tom, /smug| tom[,.]/);
  const untagged = { type: "set", character: "tom", config: { say: { tags: false } } };
  await request(`${server.url}/command?scene=hall`, { body: JSON.stringify(untagged) });
  assert.match(await prompt("scene=hall&character=tom"), /^Your reply is spoken aloud[^[]*$/);
  assert.match((await fetch(`${server.url}/prompt?scene=hall`)).headers.get("content-type"), /^text\/plain/);
});
