// A language model's reply, from its tokens to the bones of the figures on the page. Only the scene's times are judged.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertNear } from "../support/samples.js";
import { LONG_TEXT, openViewer, useServerAndBrowser } from "./support/viewer.js";

const EXHIBIT = [-1.6, 1.7, 1.2];
const REPLY =
  "Welcome to the east wing of our museum. You must see [point:painting]this painting. [look:tom]Tom knows it best.";

/** Runs in the page: Ann's reply comes three letters at a time, and Tom is cut off once he has said two words. */
async function converse([reply, answer]) {
  const { client } = window.gestus;
  const frames = (window.seen.frames = []);
  client.on("frame", (frame) => frames.push(frame));
  async function* tokens(text) {
    for (const token of text.match(/.{1,3}/g)) yield token;
  }
  const ann = client.say(tokens(reply), { character: "ann", block: "r1" });
  const tom = client.say(tokens(answer), { character: "tom", block: "r2", after: "r1" });
  const { time, words } = await tom.next("speech");
  await client.next("frame", (frame) => frame.time > time + words[1].end);
  client.interrupt({ character: "tom" });
  const outcomes = await Promise.all([ann, tom]);
  const end = await tom.sync("end");
  await client.next("frame", (frame) => frame.time > end + 1);
  return outcomes;
}

/** Runs in the page: shows a past moment again, and measures a figure as it is drawn. */
function measure([name, time, exhibit]) {
  const { client, avatars, hold } = window.gestus;
  client.frame = (character) => window.seen.frames.find((each) => each.character === character && each.time >= time);
  hold(time);
  const avatar = avatars.get(name);
  const at = (joint) => avatar.bones.get(joint).getWorldPosition(avatar.object.position.clone());
  const degreesOff = (side) => {
    const [knuckle, tip] = [at(`${side}IndexProximal`), at(`${side}IndexDistal`)];
    return (tip.sub(knuckle).angleTo(knuckle.clone().fromArray(exhibit).sub(knuckle)) * 180) / Math.PI;
  };
  return { off: Math.min(degreesOff("left"), degreesOff("right")), mouth: avatar.measure().mouthOpening };
}

describe("an agent's reply in the browser", () => {
  const world = useServerAndBrowser();

  test("points at an exhibit on the tagged word, hands over to a second character, and is interrupted", async (t) => {
    const { page, post, until } = await openViewer(t, world, { webgl: false, sound: false, query: { bare: "1" } });
    await post({ type: "prop", name: "painting", size: [0.8, 0.6, 0.04], position: EXHIBIT });
    for (const [character, x] of Object.entries({ ann: -0.6, tom: 0.7 })) {
      await post({ type: "place", character, position: [x, 0, 0] });
      await post({ type: "set", character, config: { stream: { timeout: 600 } } });
    }
    await post({ type: "remove", character: "default" });
    await until(() => ["ann", "tom"].every((name) => window.gestus.avatars.get(name)?.object.visible));

    const [ann, tom] = await page.evaluate(converse, [REPLY, LONG_TEXT]);
    const messages = await page.evaluate(() => window.seen.messages);
    const timeOf = (id) => messages.find((each) => each.type === "progress" && each.id === id).time;
    const wordsOf = (id) =>
      messages
        .filter((each) => each.type === "speech" && each.id === id)
        .flatMap(({ time, words }) =>
          words.map(({ text, start, end }) => ({ text, start: time + start, end: time + end })),
        );
    const drawn = (name, time) => page.evaluate(measure, [name, time, EXHIBIT]);

    assert.deepEqual(ann, { reason: "done", spoken: REPLY.replace(/\[.*?\]/g, ""), warnings: [] });
    const tagged = wordsOf("r1:speech").find(({ text }) => text === "this");
    const { off } = await drawn("ann", (tagged.start + tagged.end) / 2);
    assert.ok(off < 5, `on the word, the finger is ${off} degrees off`);
    assert.ok((await drawn("ann", timeOf("r1:speech:start"))).off > 20, "it pointed from the start");

    assert.ok(timeOf("r2:speech:start") >= timeOf("r1:speech:end"), "Tom talks over Ann");
    const stop = messages.find(({ type }) => type === "speechStop");
    assert.deepEqual([tom.reason, stop.id, tom.spoken], ["interrupted", "r2:speech", stop.spoken]);
    assert.ok(tom.spoken.startsWith("Father saw") && LONG_TEXT.startsWith(tom.spoken), tom.spoken);
    const begun = wordsOf("r2:speech").filter(({ start }) => start < stop.time);
    assertNear(tom.spoken.split(" ").length, begun.length, 1, "the number of words heard");
    const [father] = begun;
    const [talking, quiet] = [
      await drawn("tom", father.start + 0.4 * (father.end - father.start)),
      await drawn("tom", stop.time + 0.6),
    ];
    assert.ok(talking.mouth - quiet.mouth > 0.003, `Tom's mouth went from ${talking.mouth} m to ${quiet.mouth} m`);
  });
});
