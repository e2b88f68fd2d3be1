import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { degreesBetween } from "../support/motion.js";
import { assertNear } from "../support/samples.js";
import { startServer } from "../support/server.js";
import { LONG_TEXT, openViewer, useServerAndBrowser } from "./support/viewer.js";

// A constraint keeps the line in one piece, which a slow page cannot miss.
const WHOLE = '<constraint><after ref="s:start"><sync ref="s:end"/></after></constraint>';
const LONG_BLOCK = `<bml id="b"><speech id="s"><text>${LONG_TEXT}</text></speech>${WHOLE}</bml>`;

/** Runs in the page: keeps the extremes of the mouth and the right hand, as the avatar itself has them. */
function watchAvatar() {
  const avatar = window.gestus.avatars.get("default");
  const hand = avatar.bones.get("rightHand");
  const motion = (window.seen.motion = { mouth: [], hand: [] });
  (function sample() {
    motion.mouth.push(avatar.measure().mouthOpening);
    motion.hand.push(hand.getWorldPosition(hand.position.clone()).y);
    requestAnimationFrame(sample);
  })();
}

describe("a performance in the browser", () => {
  const world = useServerAndBrowser();

  test("a block sent over HTTP is reported in order, heard on time, and moves the jaw and the hand", async (t) => {
    const { page, post, message, soundOf, audible, until } = await openViewer(t, world);
    await page.evaluate(watchAvatar);
    await until(() => window.seen.motion.hand.length > 5); // The first frames wait for their shaders.
    await post(`<bml id="b">
      <speech id="s"><text>Hello father, <sync id="far"/>far and wide. Father saw a large barn on our farm,
        a dark car parked in the yard, a calm calf, a jar of hot sauce on top of a box, a large dog on a log,
        and a tall pot of <sync id="water"/>water by the far wall.</text></speech>
      <gesture id="g" lexeme="WAVE" mode="RIGHT_HAND" stroke="s:far" relax="s:water"/>
    </bml>`);
    const speech = await message({ type: "speech", id: "b:s" });
    const sound = await soundOf(speech);
    assert.ok(sound.duration >= speech.words.at(-1).end - 0.01);
    await audible();
    assert.equal((await message({ id: "b:end" })).reason, "done");

    const { messages, motion } = await page.evaluate(() => window.seen);
    const progress = messages.filter(({ type }) => type === "progress");
    const milestones = ["b:start", "b:s:start", "b:g:stroke", "b:g:relax", "b:s:end", "b:end"];
    const [ids, times] = [progress.map(({ id }) => id), progress.map(({ time }) => time)];
    assert.equal(messages[0].type, "prediction");
    assert.deepEqual(
      ids.filter((id) => milestones.includes(id)),
      milestones,
    );
    assert.deepEqual(
      times,
      [...times].sort((a, b) => a - b),
    );
    assertNear(times[ids.indexOf("b:g:stroke")], speech.time + speech.words[2].start, 1 / 30, "the stroke's time");
    assertNear(times[ids.indexOf("b:s:start")], speech.time, 1 / 30, "the speech's time");

    assert.ok(
      Math.max(...motion.mouth) - motion.mouth[0] > 0.004,
      `the mouth opened to ${Math.max(...motion.mouth)} m`,
    );
    assert.ok(Math.max(...motion.hand) - motion.hand[0] > 0.3, `the hand rose to ${Math.max(...motion.hand)} m`);
    await until(({ mouth, hand }) => {
      const { motion } = window.seen;
      return motion.mouth.at(-1) < mouth[0] + 0.002 && motion.hand.at(-1) < hand[0] + 0.05;
    }, motion);

    await until(() => document.querySelector("#log").textContent.includes("b:end"));
    assert.deepEqual(await page.locator("#log :is(.sync, .block) code").allTextContents(), ids);
  });

  test("the moment shown trails the newest frame by the playout delay", async (t) => {
    const { until } = await openViewer(t, world, { sound: false });
    await until(() => {
      const { client } = window.gestus;
      return client.delay < 0.1 && Math.abs(window.seen.frameTime - client.time() - client.delay) < 0.02;
    });
  });

  test("the server's binary frames decode to its JSON frames", async (t) => {
    const { page, scene, post } = await openViewer(t, world, { sound: false });
    await post(
      `<bml><gesture id="g" lexeme="WAVE" relax="30"/><speech id="s"><text>${LONG_TEXT}</text></speech></bml>`,
    );
    const [json, binary] = await page.evaluate((scene) => {
      const { client, hold } = window.gestus;
      hold();
      const other = new client.constructor({ url: client.url, scene, frames: "json" });
      const firstAt = new Map();
      return new Promise((resolve) => {
        for (const source of [other, client]) {
          source.on("frame", (frame) => {
            if (!(frame.weights.jawOpen > 0.1)) return;
            const tick = Math.round(frame.time * 60);
            if (!firstAt.has(tick)) firstAt.set(tick, frame);
            else resolve(source === other ? [frame, firstAt.get(tick)] : [firstAt.get(tick), frame]);
          });
        }
      });
    }, scene);
    assert.equal(Object.keys(binary.rotations).length, 55);
    assert.deepEqual(Object.keys(binary.weights).sort(), Object.keys(json.weights).sort());
    json.root.forEach((value, axis) => assertNear(binary.root[axis], value, 0.001));
    for (const [shape, weight] of Object.entries(json.weights)) assertNear(binary.weights[shape], weight, 0.004, shape);
    for (const [joint, rotation] of Object.entries(json.rotations)) {
      assertNear(degreesBetween(binary.rotations[joint], rotation), 0, 0.1, joint);
    }
  });

  test("an interrupt silences the sound within 100 ms of scene time", async (t) => {
    const { page, post, message, audible, silent } = await openViewer(t, world);
    await page.evaluate(() => window.gestus.hold()); // Software GL would keep the page from reading the message.
    await post(LONG_BLOCK);
    await audible();
    await post({ type: "interrupt" });
    const stop = await message({ type: "speechStop", id: "b:s" });
    const sound = await page.evaluate(() => window.seen.sounds.at(-1));
    // A starved machine may deliver the message after its time; then the cut must come at once.
    assert.ok(sound.stop < stop.time + 0.1 || sound.notice < 0.02, JSON.stringify({ sound, stop }));
    await silent();
    assert.equal((await message({ id: "b:end" })).reason, "interrupted");
  });

  test("a paused line falls silent, and resumes from the same place", async (t) => {
    const { post, message, soundOf, audible, silent } = await openViewer(t, world);
    await post(LONG_BLOCK);
    const first = await message({ type: "speech" });
    await audible();
    await post({ type: "pause" });
    const stop = await message({ type: "speechStop" });
    await silent();
    await post({ type: "resume" });
    const second = await message({ type: "speech" }, 1);
    assertNear(second.from, stop.time - first.time, 1 / 30, "the place");
    assert.ok((await soundOf(second)).offset >= second.from - 1e-6);
    await audible();
    await post({ type: "interrupt" });
  });

  test("a late joiner is asked to turn on sound, and then hears the line from where it is", async (t) => {
    const early = await openViewer(t, world, { sound: false });
    await early.page.evaluate(() => window.gestus.hold());
    await early.post(LONG_BLOCK.replace(LONG_TEXT, LONG_TEXT.repeat(2)));
    await early.message({ id: "b:s:start" });

    const { page, post, message, soundOf, audible } = await openViewer(t, world, {
      query: { scene: early.scene },
      sound: false,
    });
    const speech = await message({ type: "speech", id: "b:s" });
    await page.locator("#subtitles .speaking").waitFor();
    assert.deepEqual(await page.evaluate(() => window.seen.sounds), []);
    const clickedAt = await page.evaluate(() => window.gestus.client.time());
    await page.getByRole("button", { name: "Turn on sound" }).click();
    assert.ok((await soundOf(speech)).offset > clickedAt - speech.time - 0.1);
    await audible();
    await page.locator("#unblock").waitFor({ state: "hidden" });
    await post({ type: "interrupt" });
  });

  test("the page comes back by itself after the server restarts", async (t) => {
    let server = await startServer();
    t.after(() => server.stop());
    const { page, post, message, soundOf, audible, silent, until } = await openViewer(t, { ...world, server });
    await post(LONG_BLOCK);
    await audible();

    await server.stop();
    await page.getByRole("status").getByText("No connection").waitFor();
    await silent();
    await page.click("#play");
    await page.locator("#problems").getByText("cannot be reached").waitFor();

    server = await startServer({ args: ["--port", new URL(server.url).port] });
    await page.getByRole("status").getByText("Connected").waitFor();
    await page.locator("#log").getByText("started again").waitFor({ state: "attached" });
    await until(() => window.gestus.client.frame("default"));
    await page.evaluate(watchAvatar);
    await post(LONG_BLOCK.replace('"b"', '"again"'));
    await soundOf(await message({ type: "speech", id: "again:s" }));
    // The first samples may show the mouth as the old server left it, so look for any rise.
    await until(() => {
      let least = Infinity;
      return window.seen.motion.mouth.some((opening) => opening > (least = Math.min(least, opening)) + 0.004);
    });
  });
});
