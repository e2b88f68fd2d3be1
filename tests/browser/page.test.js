import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, test } from "node:test";
import { startServer } from "../support/server.js";
import { LONG_TEXT, openViewer, useServerAndBrowser } from "./support/viewer.js";

const examples = new URL("../../config/examples/", import.meta.url);
/** The numbers of the editor's lines that are marked with a warning, or an error. */
const rowsOf = (page, kind) =>
  page
    .locator(".cm-line")
    .evaluateAll(
      (rows, kind) => rows.flatMap((row, index) => (row.querySelector(`.cm-lintRange-${kind}`) ? index + 1 : [])),
      kind,
    );

describe("the viewer page", () => {
  const world = useServerAndBrowser();

  test("an example that has a scene plays in it, and Undo gives the old one back", async (t) => {
    const { page, message, until } = await openViewer(t, world);
    await until(() => window.gestus.editor.text);
    await page.selectOption("#examples", "tea.xml");
    await page.getByRole("button", { name: "Play" }).click();
    await message({ type: "progress", id: "ann:start" });
    await until(() => window.gestus.client.props.has("cup") && !window.gestus.client.characters.has("default"));
    assert.deepEqual(await page.locator("#problems li").allTextContents(), []);
    await page.getByRole("button", { name: "Undo" }).click();
    await until(() => window.gestus.client.props.size === 0 && window.gestus.client.characters.has("default"));
  });

  test("it opens on the first example, plays it, and asks nothing of any other origin", async (t) => {
    const { page, text, message, soundOf, until, requests } = await openViewer(t, world);
    await until(() => window.gestus.editor.text);
    assert.equal(await text(), fs.readFileSync(new URL("hello.xml", examples), "utf8"));
    assert.equal(
      await page.locator("#examples option").count(),
      fs.readdirSync(examples).filter((name) => name.endsWith(".xml")).length,
    );
    await page.getByRole("button", { name: "Play" }).click();
    await soundOf(await message({ type: "speech" }));
    await message({ reason: "done" });
    assert.deepEqual(await page.locator("#problems li").allTextContents(), []);

    assert.ok(requests.some((url) => url.startsWith("ws:")));
    assert.deepEqual([...new Set(requests.map((url) => new URL(url).host))], [new URL(world.server.url).host]);
  });

  test("Ctrl+Enter plays the editor's block, again if pressed again, and Stop ends it", async (t) => {
    const { page, write, message } = await openViewer(t, world, { sound: false, webgl: false });
    await write(`<bml id="b"><speech id="s"><text>${LONG_TEXT}</text></speech></bml>`);
    await page.keyboard.press("Control+Enter");
    await message({ id: "b:s:start" });
    await page.keyboard.press("Control+Enter");
    await message({ id: "b:s:start" }, 1);
    await page.getByRole("button", { name: "Stop" }).click();
    for (const index of [0, 1]) assert.equal((await message({ id: "b:end" }, index)).reason, "interrupted");
    assert.deepEqual(await page.locator("#problems li").allTextContents(), []);
  });

  test("a warning marks its line, follows it through edits, and leads the caret there", async (t) => {
    const { page, write, text, message } = await openViewer(t, world, { sound: false, webgl: false });
    await write('<bml id="b">\n  <head id="h" lexeme="NOD"/>\n  <gesture id="g" lexeme="WAVEE"/>\n</bml>');
    await page.keyboard.press("Control+Enter");
    await message({ id: "b:end" });
    await page.locator("#problems li").first().waitFor();
    assert.match(await page.textContent("#problems li"), /^Line 3 .*WAVEE/);
    assert.equal(await page.locator("#problems li").count(), 1);
    assert.deepEqual(await rowsOf(page, "warning"), [3]);

    await page.keyboard.press("Control+Home");
    await page.keyboard.press("Enter");
    assert.deepEqual(await rowsOf(page, "warning"), [4]);
    await page.click("#problems button");
    await page.keyboard.insertText("HERE");
    assert.match(await text(), /\n {2}HERE<gesture/);
  });

  test("a refused block shows its error on its line, until a good one is played", async (t) => {
    const { page, write, message } = await openViewer(t, world, { sound: false, webgl: false });
    await write('<bml id="b">\n\n\n  <head id="h" lexeme=NOD/>\n</bml>');
    await page.keyboard.press("Control+Enter");
    await page.locator("#problems .error").getByText("Line 4").first().waitFor();
    assert.deepEqual(await rowsOf(page, "error"), [4]);

    await write('<bml id="b"><head id="h" lexeme="NOD"/></bml>');
    await page.keyboard.press("Control+Enter");
    await message({ id: "b:start" });
    assert.equal(await page.locator(".error").count(), 0);
  });

  test("markup in speech, names and warnings stays text", async (t) => {
    const markup = "<u>x</u>";
    const escaped = "&lt;u&gt;x&lt;/u&gt;";
    const { page, write, post } = await openViewer(t, world, { query: { scene: markup, character: markup } });
    await post({ type: "target", name: `${markup}!`, position: [0.2, 1.3, 0.3] });
    await write(`<bml id="b"><gesture id="g" lexeme="${escaped}"/>
      <speech id="s"><text>${`Say ${escaped} now. `.repeat(20)}</text></speech></bml> <!-- ${markup} -->`);
    await page.keyboard.press("Control+Enter");
    for (const place of ["#subtitles", "#log .speech", "#problems", "#pins", "#where", ".cm-line"]) {
      await page.locator(place).filter({ hasText: markup }).first().waitFor({ state: "attached" });
      assert.equal(await page.locator("u").count(), 0);
    }
    await page.click("#stop");
  });

  test("subtitles pick out the word that is being spoken", async (t) => {
    const { page, post, message } = await openViewer(t, world, { sound: false, webgl: false });
    await post('<bml id="b"><speech id="s"><text>One, two, three.</text></speech></bml>');
    const { time, words } = await message({ type: "speech" });
    for (const [index, expected] of ["One, ", "two, ", "three."].entries()) {
      await page.evaluate((time) => window.gestus.hold(time), time + (words[index].start + words[index].end) / 2);
      assert.equal(await page.textContent("#subtitles"), "One, two, three.");
      assert.equal(await page.textContent("#subtitles .speaking"), expected);
    }
  });

  test("it plays to the character in its address, and draws others as they come and go", async (t) => {
    const { page, write, post, message, until } = await openViewer(t, world, { query: { character: "ann" } });
    const drawn = (names) => until((names) => [...window.gestus.avatars.keys()].join() === names, names);
    await write('<bml id="b"><head id="h" lexeme="NOD"/></bml>');
    await page.keyboard.press("Control+Enter");
    assert.equal((await message({ id: "b:start" })).character, "ann");
    await post({ type: "create", character: "bob" });
    await drawn("ann,bob");
    await post({ type: "remove", character: "bob" });
    await drawn("ann");
  });

  test("what the user typed outlasts trying an example, and a reload", async (t) => {
    const { page, write, text, until } = await openViewer(t, world, { sound: false, webgl: false });
    await write("<bml>mine</bml>");
    await page.selectOption("#examples", "hello.xml");
    assert.match(await text(), /<speech/);
    await page.selectOption("#examples", { label: "Your own block" });
    assert.equal(await text(), "<bml>mine</bml>");
    await page.reload();
    await until(() => document.querySelector("#examples").length > 1);
    assert.equal(await text(), "<bml>mine</bml>");
  });

  test("it passes its token on, and says why it is turned away without one", async (t) => {
    const token = "an example token for this test";
    const server = await startServer({ env: { GESTUS_TOKEN: token } });
    t.after(() => server.stop());
    const { page, write, audible } = await openViewer(t, { ...world, server }, { query: { token } });
    await write(`<bml><speech id="s"><text>${LONG_TEXT}</text></speech></bml>`);
    await page.keyboard.press("Control+Enter");
    await audible();
    await page.goto(server.url);
    await page.getByRole("alert").getByText("token").waitFor();
  });

  test("without WebGL it says so, and still speaks", async (t) => {
    const { page, post, audible } = await openViewer(t, world, { webgl: false });
    await page.getByText("no WebGL").waitFor();
    await post(`<bml><speech id="s"><text>${LONG_TEXT}</text></speech></bml>`);
    await audible();
    await page.click("#stop");
  });
});
