// The workbench loses nothing that the user did, and blames the right thing. The tests share one page, which draws nothing.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { doll, packGlb } from "../support/doll.js";
import { scratchFile } from "../support/server.js";
import { LONG_TEXT, openViewer, useServerAndBrowser } from "./support/viewer.js";

/** Lets a test cut the page's connections, as a network does, with `window.network.cut()` and `mend()`. */
function breakableNetwork() {
  const [sockets, { fetch, WebSocket }] = [[], window];
  let isCut = false;
  window.network = {
    cut: () => ((isCut = true), sockets.splice(0).forEach((socket) => socket.close())),
    mend: () => (isCut = false),
  };
  window.fetch = (...request) => (isCut ? Promise.reject(new TypeError("Failed to fetch")) : fetch(...request));
  window.WebSocket = function (url) {
    if (isCut) throw new Error("the network is down");
    return sockets[sockets.push(new WebSocket(url)) - 1];
  };
}

describe("the workbench keeps work", () => {
  const cleanUps = [];
  after(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));
  const world = useServerAndBrowser();
  let page, scene, post, write, text, until, message;
  before(async () => {
    const options = { sound: false, webgl: false, viewport: { width: 900, height: 600 }, init: breakableNetwork };
    const suite = { after: (cleanUp) => cleanUps.push(cleanUp) };
    ({ page, scene, post, write, text, until, message } = await openViewer(suite, world, options));
  });

  const tab = (name) => page.getByRole("tab", { name }).click();
  const control = (name) => page.getByLabel(name, { exact: true });
  const pick = (label) => page.selectOption("#examples", { label });
  const alert = (words) => page.getByRole("alert").getByText(words).waitFor();
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const reload = async () => {
    await page.reload();
    await until(() => "ready" in document.body.dataset && window.gestus.client.frame("default"));
  };
  const weighs = (shape, least, most) =>
    until(
      ([shape, least, most]) => {
        const weight = window.gestus.client.frame("default")?.weights[shape] ?? 0;
        return least <= weight && weight <= most;
      },
      [shape, least, most],
    );
  async function edit(xml) {
    await tab("BML");
    await write(xml);
  }

  test("editing a made block or an example leaves one's own, with its undo history, and all outlast a reload", async () => {
    await write("<bml>mine</bml>");
    await press("Control+End", "Enter", "x");
    await control("Text to say").fill("Would you wait?");
    await control("Show BML").click();
    await page.locator(".cm-content").getByText("wait?").waitFor();
    await page.locator(".cm-content").press("y");
    const made = await text();
    await page.selectOption("#examples", "hello.xml");
    const example = await text();
    await page.locator(".cm-content").press("z");

    await pick("Your own block");
    assert.equal(await text(), "<bml>mine</bml>\nx");
    await page.locator(".cm-content").press("Control+z");
    assert.match(await text(), /^<bml>mine<\/bml>\n?$/);
    await pick("Your own block 2");
    await reload();
    assert.equal(await text(), made);
    await pick("Your own block 3");
    assert.equal(await text(), `z${example}`);
    await pick("Your own block");
    assert.match(await text(), /^<bml>mine/);
  });

  test("a block that is typed in full is what was typed, and one whose closing tags are left out gets them", async () => {
    const typed = async (keys) => {
      await edit("");
      await page.keyboard.type(keys);
      return text();
    };
    const ssml = '<prosody rate="slow">a<prosody>/b</prosody></prosody>';
    const line = `<bml id="typed"><!-- <x> --><speech><text>${ssml} 2 > 1</text></speech><wait duration="0"/></bml>`;
    assert.equal(await typed(line), line);
    await press("Control+Enter");
    await message({ id: "typed:start" });
    const lines = "<bml>\n<speech>\n<text>Hi</text>\n</speech>\n</bml>";
    assert.equal((await typed(lines)).replace(/^ +/gm, ""), lines);
    assert.equal(await typed("<bml><speech>Hi"), "<bml><speech>Hi</speech></bml>");

    await edit("word");
    await press("Home");
    await page.keyboard.type("<s>");
    await press("End");
    await page.keyboard.type("</s>");
    assert.equal(await text(), "<s>word</s>");

    for (const [name, rest, expected] of [
      ["speech", "Hi</text></speech></bml>", '<speech id="s1"><text>Hi</text></speech>'],
      ["wait", '1"/></bml>', '<wait id="w1" duration="1"/>'],
    ]) {
      await typed(`<bml><${name}`);
      await page.locator(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)").getByText(name).click();
      await page.keyboard.type(rest);
      assert.equal(await text(), `<bml>${expected}</bml>`);
    }
  });

  test("a tag with no end is marked on its own line, in sight of a phone", async (t) => {
    await page.setViewportSize({ width: 360, height: 640 });
    t.after(() => page.setViewportSize({ width: 900, height: 600 }));
    await edit('<bml>\n  <head lexeme="NOD"\n  <gesture lexeme="WAVE"/>\n</bml>');
    await page.evaluate(() => scrollTo(0, 0));
    await page.click("#play");
    assert.match(await page.textContent("#problems .error"), /^Line 2 .*<head has no end; end it with \/> or >$/);
    assert.match(await page.locator(".cm-line:has(.cm-lintRange-error)").textContent(), /<head/);
    await until(() => {
      const { top, bottom } = document.querySelector("#problems .error").getBoundingClientRect();
      return top >= document.querySelector("#stage").getBoundingClientRect().bottom && bottom <= innerHeight;
    });
  });

  test("a second card is timed to the same word as the first", async () => {
    await edit('<bml id="cards"><speech>Wait—there it is.</speech></bml>');
    await press("Control+End", ...Array("re it is.</speech></bml>".length).fill("ArrowLeft"));
    for (const [name, card] of [
      ["Gestures", "head NOD"],
      ["Emotes", "emote smile"],
    ]) {
      await tab(name);
      await control(`Insert ${card}`).click();
    }
    assert.match(await text(), /<speech id="s1">Wait—<sync id="m1"\/>there it/);
    assert.equal((await text()).match(/="s1:m1"/g).length, 2);
    await press("Control+Enter");
    await message({ id: "cards:s1:m1" });
    assert.equal(await page.locator("#problems li").count(), 0);
  });

  test("Ctrl+Enter in the say box says its text, and not the editor's", async () => {
    await edit('<bml id="unwanted"><wait duration="0"/></bml>');
    await control("Text to say").fill("From the box.");
    await press("Control+Enter");
    await message({ type: "speech", text: "From the box." });
    assert.ok(await page.evaluate(() => window.seen.messages.every(({ block }) => block !== "unwanted")));
  });

  test("Stop lets go of a one-way emote and a shift, and leaves the timeline", async () => {
    await edit(`<bml id="held"><emote id="e" name="tongueOut" mode="oneway"/>
      <faceShift><facs au="9" amount="1"/></faceShift></bml>`);
    await press("Control+Enter");
    await message({ id: "held:end" });
    await weighs("tongueOut", 0.5, 1);
    await weighs("noseSneerLeft", 0.5, 1);
    await page.click("#stop");
    await weighs("tongueOut", 0, 0);
    await weighs("noseSneerLeft", 0, 0);
    await page.locator("#timeline").getByText("tongueOut").waitFor();
  });

  test("keys browse the components without adding any, and Download has the value that is being typed", async () => {
    await tab("Tune");
    await control("Adjust kiss").click();
    const count = await page.locator(".components tbody tr").count();
    await control("Add a component").focus();
    await press("ArrowDown", "ArrowDown", "ArrowUp", "End", "t", "Enter");
    await control("tongueOut max").fill("0.35");
    // As a tap does in iOS, it leaves the focus in the field.
    const [download] = await Promise.all([page.waitForEvent("download"), page.dispatchEvent("#download", "click")]);
    const { components } = JSON.parse(fs.readFileSync(await download.path(), "utf8")).emoters.expressions.emotes.kiss;
    assert.deepEqual(
      components.slice(count).map(({ shape, max }) => [shape, max]),
      [["tongueOut", 0.35]],
    );
  });

  test("while the connection is down the mouth shuts, and what blamed it goes when it is back", async () => {
    await edit("<bml><wait/></bml>");
    await post(`<bml><speech><text>${LONG_TEXT}</text></speech></bml>`);
    await page.evaluate(async () => {
      await window.gestus.client.next("frame", ({ weights }) => weights.jawOpen > 0.3);
      window.network.cut();
    });
    await until(() => window.gestus.client.status === "reconnecting");
    await until(() => window.gestus.avatars.get("default").weight("jawOpen") === 0);
    await page.click("#play");
    await page.locator("#problems").getByText("Not sent").waitFor();
    await control("Text to say").fill("Kept.");
    await press("Enter");
    await alert("Not sent");
    assert.equal(await control("Text to say").inputValue(), "Kept.");
    await tab("Tune");
    await page.locator("#emote-problem").getByText("cannot be reached").waitFor();

    await page.evaluate(() => window.network.mend());
    await until(() => !document.body.textContent.includes("cannot be reached"));
    await post({ type: "interrupt" });
  });

  test("each new target has a place of its own", async () => {
    await tab("Scene");
    for (let count = 1; count <= 10; count++) {
      await control("New target's name").press("Enter");
      await control(`target${count} x`).waitFor();
    }
    const places = await page.evaluate(() =>
      [...window.gestus.client.targets].flatMap(([name, place]) => (name.startsWith("target") ? String(place) : [])),
    );
    assert.equal(new Set(places).size, 10);
  });

  test("a character is looked and pointed at, its Facing follows it, and it is still chosen after a reload", async () => {
    await post({ type: "place", character: "bob", position: [1.5, 0, 1] });
    await tab("Scene");
    for (const verb of ["Look", "Point"]) {
      const [request] = await Promise.all([page.waitForRequest(/\/bml\?/), control(`${verb} at bob`).click()]);
      assert.match(request.postData(), /target="bob"/);
      const [{ behaviors }] = await (await request.response()).json();
      assert.equal(behaviors[0].realised, "exactly");
    }
    await control("Choose bob").click();
    await control("Look at default").waitFor();
    assert.equal(await control("Look at bob").count(), 0);
    await post({ type: "place", character: "bob", yaw: -120 });
    await until(() => Math.abs(document.querySelector("#facing").valueAsNumber + 120) <= 5);

    await reload();
    await tab("Scene");
    await page.getByRole("button", { name: "Choose bob", pressed: true }).waitFor();
    await post({ type: "remove", character: "bob" });
    await page.getByRole("button", { name: "Choose default", pressed: true }).waitFor();
  });

  test("a folder, a bad map and a broken texture are each named", async () => {
    const file = (name, content) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });
    const choose = (...files) => page.setInputFiles("#avatar-files", files);
    const folder = path.dirname(scratchFile("inside.glb", "glTF"));
    const screen = await page.context().newCDPSession(page);
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      const data = { items: [], files: [folder], dragOperationsMask: 1 };
      await screen.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data });
    }
    await alert(`${path.basename(folder)} is a folder`);

    await choose(file("early.json", "{}"));
    await alert("early.json is a map");
    const good = file("doll.glb", packGlb(doll()));
    for (const [index, map] of [{ bones: { head: "nowhere" } }, { bnoes: {} }, { height: "tall" }].entries()) {
      await choose(good, file(`map${index}.json`, JSON.stringify(map)));
      await alert(new RegExp(`^map${index}.json: `));
    }
    await choose(file("bad.glb", packGlb({ ...doll(), document: {} })), file("good.json", '{"height": 1.6}'));
    await alert(/^bad.glb: /);

    const { document, binary } = doll();
    document.meshes[0].primitives[0].material = 0;
    document.materials = [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }];
    document.textures = [{ source: 0 }];
    document.images = [{ name: "skin", mimeType: "image/png", bufferView: 0 }];
    await choose(file("torn.glb", packGlb({ document, binary })));
    await alert(/torn.* textures .*"skin"/);
    await until(() => window.gestus.avatars.get("default").info);
  });

  test("an embedded view says that its scene is empty, until someone comes", async () => {
    await page.goto(`${world.server.url}/?bare=1&scene=${scene}`);
    await until(() => window.gestus?.avatars.has("default"));
    assert.ok(await page.isHidden("#empty"));
    await post({ type: "remove", character: "default" });
    await page.getByText(`There is no character in the scene "${scene}"`).waitFor();
    await post({ type: "create", character: "ann" });
    await page.locator("#empty").waitFor({ state: "hidden" });
  });
});
