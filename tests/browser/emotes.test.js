import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, test } from "node:test";
import { gestus, scratchFile } from "../support/server.js";
import { openViewer, useServerAndBrowser } from "./support/viewer.js";

async function openCollection(t, world) {
  const viewer = await openViewer(t, world, { sound: false, viewport: { width: 800, height: 420 } });
  const { page, until, scene } = viewer;
  await page.evaluate(() => window.gestus.hold()); // Animation would slow every click.
  await page.getByRole("tab", { name: "Tune" }).click();
  const control = (name) => page.getByLabel(name, { exact: true });
  return {
    ...viewer,
    control,
    async type(name, value) {
      await control(name).fill(String(value));
      await control(name).blur();
    },
    /** Waits until the frames have this weight. */
    shows: (shape, weight) =>
      until(
        ([shape, weight]) => Math.abs((window.gestus.client.frame("default").weights[shape] ?? 0) - weight) < 0.01,
        [shape, weight],
      ),
    settings: async () => (await fetch(`${world.server.url}/config?scene=${scene}`)).json(),
  };
}

describe("the collection of emotes", () => {
  const world = useServerAndBrowser();

  test("it previews one emote at a time, adjusts it live, and downloads a config that plays", async (t) => {
    const { page, control, type, shows, post, until, settings } = await openCollection(t, world);
    await post({ type: "set", config: { emoters: { expressions: { fractionalVariation: { bias: 0 } } } } });
    await control("Preview kiss").click();
    await shows("mouthPucker", 1);
    await control("Preview tongueOut").click();
    await shows("tongueOut", 1);
    await shows("mouthPucker", 0);
    assert.equal(await page.locator('#emote-rows [aria-pressed="true"]').count(), 1);

    await control("Adjust tongueOut").click();
    await type("tongueOut max", 0.4);
    await shows("tongueOut", 0.4);
    await control("Add a component").selectOption("cheekPuff");
    await shows("cheekPuff", 0.5);
    await type("cheekPuff max", 7);
    await page.getByRole("alert").filter({ hasText: "tongueOut.components[6].max" }).waitFor();
    assert.equal(await control("cheekPuff max").inputValue(), "0.5");

    await control("tongueOut is a repeater").check();
    await type("Repeater delay", 3600);
    await control("Repeater start").selectOption("afterDelay");
    await type("cheekPuff hold", 9);
    await control("Try tongueOut").click();
    await until(() => window.seen.messages.some((each) => each.type === "prediction" && each.end - each.start > 9));

    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
    const saved = JSON.parse(fs.readFileSync(await download.path(), "utf8"));
    assert.deepEqual(saved.emoters, (await settings()).emoters);
    assert.deepEqual(saved.emoters.expressions.emotes.tongueOut.repeater, {
      enabled: true,
      delay: 3600,
      start: "afterDelay",
    });
    const { stdout } = await gestus(
      ["render", "-", "--still", "--config", scratchFile("emotes.json", JSON.stringify(saved))],
      { input: '<bml><emote id="e" name="tongueOut" mode="oneway" exact="true"/></bml>' },
    );
    assert.equal(JSON.parse(stdout.trim().split("\n").at(-1)).weights.cheekPuff, 0.5);
  });

  test("it shows and changes pools, keeps names as text, and ends a preview when it is left", async (t) => {
    const { page, control, type, shows, post, settings } = await openCollection(t, world);
    const name = '<b>"x"&';
    await control("Emoter").selectOption("emphasis");
    assert.ok(await control("stressBrows is an emphasizer").isChecked());
    assert.ok(!(await control("stressBrows is random").isChecked()));

    const emotes = { [name]: { components: [{ shape: "cheekPuff" }, { shape: "noSuchShape" }] } };
    await post({ type: "set", config: { emoters: { mine: { emotes } } } });
    await page.getByRole("tab", { name: "Tune" }).click();
    await control("Emoter").selectOption("mine");
    await page.getByText("Emoter settings").click();
    await control("Linked to speech").check();
    await type("Random chance", 0);
    await control(`${name} is random`).check();
    await control(`Preview ${name}`).click();
    await shows("cheekPuff", 1);
    await page.evaluate(() => window.gestus.hold());
    assert.ok((await page.evaluate(() => window.gestus.avatars.get("default").weight("cheekPuff"))) > 0.99);
    const { emphasis, emoters } = await settings();
    assert.equal(emphasis.emoter, "mine");
    assert.deepEqual(emoters.mine, { emotes: { [name]: { ...emotes[name], random: true } }, random: { chance: 0 } });

    await page.getByRole("tab", { name: "BML" }).click();
    await shows("cheekPuff", 0);
    assert.ok(await page.isVisible("#editor"));
  });
});
