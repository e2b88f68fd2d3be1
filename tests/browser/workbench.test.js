// The panel, the timeline and the say box. They need no picture, so these pages draw none.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { doll, packGlb } from "../support/doll.js";
import { assertNear } from "../support/samples.js";
import { openViewer, useServerAndBrowser } from "./support/viewer.js";

const MARKUP = '<u>"x"&</u>';

describe("the workbench", () => {
  const world = useServerAndBrowser();
  const open = (t, options) =>
    openViewer(t, world, { sound: false, webgl: false, viewport: { width: 900, height: 600 }, ...options });
  const tab = (page, name) => page.getByRole("tab", { name }).click();
  const labelled = (page, name) => page.getByLabel(name, { exact: true });

  test("a behavior is written by completion alone, from the schema, the server and the block", async (t) => {
    const { page, post, write, text, message } = await open(t);
    await post({ type: "target", name: MARKUP, position: [1, 1, 1] });
    await post({
      type: "set",
      config: { gestureMap: { MINE: [{ gesture: "POINT" }] }, emotions: { mine: { shapes: { jawOpen: 1 } } } },
    });
    await write('<bml id="b"><speech id="s"><text>Look <sync id="there"/>there.</text></speech></bml>');
    await labelled(page, "Try emotion mine").waitFor({ state: "attached" }); // The page has the new config.
    await page.keyboard.press("Control+End");
    for (let step = 0; step < "</bml>".length; step++) await page.keyboard.press("ArrowLeft");
    async function complete(typed, label) {
      await page.keyboard.type(typed);
      await page.locator("[aria-selected] > .cm-completionLabel").getByText(label, { exact: true }).waitFor();
      // The list ignores keys in its first moment, but not the pointer.
      await page.locator(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled) [aria-selected]").click();
    }
    await complete("<gest", "gesture");
    await complete("MINE", "MINE");
    await complete(" mod", "mode");
    await complete("LE", "LEFT_HAND");
    await complete(" targ", "target");
    await complete("u>", MARKUP);
    await complete(" strokeS", "strokeStart");
    await complete("s:th", "s:there");
    const target = "&lt;u&gt;&quot;x&quot;&amp;&lt;/u&gt;";
    const expected = `<gesture id="g1" lexeme="MINE" mode="LEFT_HAND" target="${target}" strokeStart="s:there"/></bml>`;
    assert.equal((await text()).split("</speech>")[1], expected);
    await page.keyboard.press("Control+Enter");
    await message({ id: "b:g1:stroke" });
    assert.equal(await page.locator("#problems li, u").count(), 0);
  });

  test("the timeline puts behaviors, sync points, words and the playhead at their times", async (t) => {
    const { page, write, text, message } = await open(t);
    await write(`<bml id="b">
      <speech id="s"><text>One, <sync id="two"/>two, three.</text></speech>
      <head id="&lt;u&gt;" lexeme="NOD" stroke="s:two"/></bml>`);
    await page.keyboard.press("Control+Enter");
    const { time, words } = await message({ type: "speech" });
    await message({ id: "b:end" });
    await page.locator("#timeline .id small").waitFor();
    await page.evaluate((time) => window.gestus.hold(time), time + words[1].start + 0.01);

    const box = (selector) => page.locator(`#timeline ${selector}`).boundingBox();
    assert.deepEqual(await page.locator("#timeline .word").allTextContents(), ["One", "two", "three"]);
    assert.equal(await page.textContent("#timeline .word.now"), "two");
    assert.equal(await page.textContent("#timeline .head .id"), "<u> NOD");
    const [word, mark, peak, playhead] = await Promise.all([".word.now", ".mark", ".head .peak", ".playhead"].map(box));
    for (const x of [mark.x, peak.x + peak.width / 2, playhead.x]) assertNear(x, word.x, 6);
    const second = (await box(".ruler span >> nth=1")).x - (await box(".ruler span >> nth=0")).x;
    assertNear((await box(".word >> nth=2")).x - word.x, second * (words[2].start - words[1].start), 1);

    await page.getByRole("tab", { name: "Timeline" }).focus();
    for (const key of ["Tab", "ArrowDown"]) await page.keyboard.press(key);
    assert.match(await page.textContent("#readout"), /^head b:<u> · start [\d.]+ · .*stroke [\d.]+/);
    await page.keyboard.press("Enter");
    await page.keyboard.insertText("HERE");
    assert.match(await text(), /HERE<head/);
    assert.equal(await page.locator("u").count(), 0);
  });

  test("a streamed line's parts are one subtitle, and one bar that stays open until the line closes", async (t) => {
    const { page, post, message, still } = await open(t);
    await post({ type: "set", config: { stream: { timeout: 600 } } });
    await post({ type: "say", block: "r", text: "[happy]Well, it is **", more: true });
    await message({ type: "speech", part: 0 });
    await page.locator("#timeline .speech .bar.open").waitFor();
    await still();
    await post({ type: "say", block: "r", text: "done** now." });
    await message({ id: "r:end" });
    const { time, words } = await page.evaluate(() => window.seen.messages.findLast(({ type }) => type === "speech"));
    await page.evaluate((time) => window.gestus.hold(time), time + words.at(-1).start + 0.01);
    assert.equal(await page.textContent("#subtitles"), "Well, it is done now.");
    assert.equal(await page.textContent("#subtitles .speaking"), "now.");
    assert.deepEqual(
      await page.locator("#timeline .bar:not(.open) .word").allTextContents(),
      "Well it is done now".split(" "),
    );
  });

  test("the galleries find, try and insert what the server has, by pointer and by keys", async (t) => {
    const { page, post, write, text, until } = await open(t);
    const played = (id) => until((id) => window.seen.messages.some((each) => each.id?.endsWith(`:${id}:start`)), id);
    await post({
      type: "set",
      config: { emoters: { mine: { emotes: { [MARKUP]: { components: [{ shape: "cheekPuff" }] } } } } },
    });
    await write("<bml></bml>");
    await tab(page, "Gestures");
    await labelled(page, "Try gesture BEAT").focus();
    for (const key of ["ArrowRight", "Enter"]) await page.keyboard.press(key);
    await played("chop");
    await labelled(page, "Find a gesture").fill("thumbs up");
    assert.deepEqual(await page.locator("#gesture-cards .label").allTextContents(), ["THUMBS_UP"]);
    await labelled(page, "Find a gesture").fill("");
    await labelled(page, "Hand").selectOption("Left hand");
    await labelled(page, "Insert gesture THUMBS_UP").click();
    assert.match(await text(), /<gesture id="thumbs_up1" lexeme="THUMBS_UP" mode="LEFT_HAND"\/>\n<\/bml>/);

    await tab(page, "Emotes");
    await labelled(page, `Try emote ${MARKUP}`).click();
    await played("emote");
    // A default with no picture means that scripts/viewer-thumbnails.js must be run again.
    assert.deepEqual(await page.locator(".card:not(:has(.drawn)) .label").allTextContents(), [MARKUP]);
    await labelled(page, `Insert emote ${MARKUP}`).click();
    await page.keyboard.press("Control+Enter");
    await played("emote1");
    assert.equal(await page.locator("#problems li, u, #failure:visible").count(), 0);
  });

  test("the say box performs plain text, and shows its BML without losing the user's own", async (t) => {
    const { page, write, text, message } = await open(t);
    await write("<bml>mine</bml>");
    await labelled(page, "Text to say").fill("Would you wait?");
    await labelled(page, "Show BML").click();
    await page.locator(".cm-content").getByText("wait?").waitFor();

    await labelled(page, "Text to say").fill(`No, I do not say ${MARKUP} to you.`);
    await page.keyboard.press("Enter");
    assert.match((await message({ type: "speech" })).text, /^No, I do not say/, "what was only shown is not played");
    await labelled(page, "Show BML").click();
    await page.locator(".cm-content").getByText("SHAKE").waitFor();
    assert.equal(await page.locator("u").count(), 0);
    await page.selectOption("#examples", { label: "Your own block" });
    assert.equal(await text(), "<bml>mine</bml>");
  });

  test("characters are added apart, told apart, chosen, turned and removed", async (t) => {
    const { page, write, message, until } = await open(t);
    await write('<bml id="b"><speech id="s"><text>Here I am.</text></speech></bml>');
    await tab(page, "Scene");
    await labelled(page, "New character's name").fill(MARKUP);
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: `Choose ${MARKUP}`, pressed: true }).waitFor();
    await until((name) => window.gestus.client.frame(name)?.root[0] > 0.8, MARKUP);
    await labelled(page, "Facing").fill("90");
    await until((name) => Math.abs(window.gestus.client.frame(name).rotations.hips[1]) > 0.6, MARKUP);
    const colours = await page.$$eval("#characters .badge", (all) =>
      all.map((each) => getComputedStyle(each, "::before").backgroundColor),
    );
    assert.equal(new Set(colours).size, 2);

    await page.keyboard.press("Control+Enter");
    const speech = await message({ type: "speech" });
    assert.equal((await message({ id: "b:start" })).character, MARKUP);
    await page.evaluate((time) => window.gestus.hold(time), speech.time + 0.2);
    for (const place of ["#subtitles", "#timeline"]) assert.equal(await page.textContent(`${place} .badge`), MARKUP);

    await labelled(page, "New character's name").fill("user");
    await page.keyboard.press("Enter");
    await page.getByRole("alert").getByText('already has something called "user"').waitFor();
    assert.equal(await page.locator("u").count(), 0);
    await labelled(page, `Remove ${MARKUP}`).click();
    await page.getByRole("button", { name: "Choose default", pressed: true }).waitFor();
    const listed = await (await fetch(await page.evaluate(() => window.gestus.client.route("characters")))).json();
    assert.deepEqual(
      listed.map(({ name }) => name),
      ["default"],
    );
  });

  test("a number goes on following the server after typing in it was taken back", async (t) => {
    const { page, post, until } = await open(t);
    async function typeAndTakeBack(name) {
      for (const key of ["End", "1", "Backspace"]) await labelled(page, name).press(key);
      await labelled(page, name).blur();
    }
    const shows = (name, value) =>
      until(([name, value]) => document.querySelector(`[aria-label="${name}"]`).valueAsNumber === value, [name, value]);
    await post({ type: "target", name: "ball", position: [1, 1, 1] });
    await tab(page, "Scene");
    await typeAndTakeBack("ball x");
    await post({ type: "target", name: "ball", position: [2, 1, 1] });
    await shows("ball x", 2);

    await tab(page, "Tune");
    await page.getByText("Emoter settings").click();
    await typeAndTakeBack("Trigger");
    await post({ type: "set", config: { emphasis: { trigger: 0.25 } } });
    await tab(page, "Tune");
    await shows("Trigger", 0.25);
  });

  test("an avatar is dropped or picked, with what could not be mapped listed; a bad file is named", async (t) => {
    const { page, until, text } = await open(t);
    const worn = () => page.evaluate(() => window.gestus.client.characters.get("default").avatar);
    async function drop(name, bytes) {
      const dataTransfer = await page.evaluateHandle(
        ([name, bytes]) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([Uint8Array.from(bytes)], name));
          return transfer;
        },
        [name, [...Buffer.from(bytes)]],
      );
      for (const type of ["dragenter", "dragover"]) await page.dispatchEvent(".cm-content", type, { dataTransfer });
      assert.ok(await page.getByText("Drop an avatar").isVisible());
      await page.dispatchEvent(".cm-content", "drop", { dataTransfer });
      assert.ok(await page.isHidden("#drop"));
    }
    await drop("<u>notes.glb", "no model at all");
    await page.getByRole("alert").getByText("<u>notes.glb").waitFor();

    await drop("<u>doll.glb", packGlb(doll()));
    await page.locator("#avatar-name").getByText("<u>doll").waitFor();
    await until(() => window.gestus.avatars.get("default").info);
    const { notes, bones } = await worn();
    assert.ok(notes.length > 0);
    assert.deepEqual(await page.locator("#avatar-notes li").allTextContents(), notes);

    const tooLong = Buffer.alloc(2 ** 20 + 1, " ");
    await page.setInputFiles("#avatar-files", { name: "long.json", mimeType: "application/json", buffer: tooLong });
    await page.getByRole("alert").getByText("long.json is past the limit of 1 MiB").waitFor();

    const map = Buffer.from(JSON.stringify({ bones: { leftHand: "<u>nowhere" } }).padEnd(2 ** 20));
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("#avatar-pick")]);
    await chooser.setFiles({ name: "map.json", mimeType: "application/json", buffer: map });
    await page.getByRole("alert").getByText("<u>nowhere").waitFor();
    assert.deepEqual((await worn()).bones, bones);
    assert.doesNotMatch(await text(), /no model/);
    assert.equal(await page.locator("u").count(), 0);

    await page.getByRole("button", { name: "Use built-in" }).click();
    await page.locator("#avatar-name").getByText("Built in").waitFor();
    assert.equal(await page.locator("#avatar-notes li").count(), 0);
  });
});
