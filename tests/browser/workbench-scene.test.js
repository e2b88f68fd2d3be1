// Props, figures and the scene's document in the page. Nothing is rasterised, which is far quicker.
import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, test } from "node:test";
import { makeAvatar } from "../support/avatars.js";
import { request } from "../support/http.js";
import { scratchFile, startServer } from "../support/server.js";
import { openViewer, useServerAndBrowser } from "./support/viewer.js";

const QUICK = { webgl: false, sound: false, viewport: { width: 1100, height: 900 } };

describe("the Scene tab", { timeout: 600_000 }, () => {
  const world = useServerAndBrowser();

  test("adds, moves and removes props, chooses a figure, and saves and opens the scene", async (t) => {
    const { page, until, post } = await openViewer(t, world, QUICK);
    const click = (name) => page.getByRole("button", { name, exact: true }).click();
    await page.getByRole("tab", { name: "Scene" }).click();
    await click("Add prop");
    await page.getByLabel("table height").fill("0.9");
    await page.getByLabel("New prop's name").fill("<cup>");
    await until(() => window.gestus.client.props.get("table").size[1] > 0.89);
    await page.getByLabel("New prop's shape").selectOption("cylinder");
    await click("Add prop");
    await page.getByLabel("<cup> z").fill("0.75");
    await page.keyboard.press("Enter");
    await until(() => window.gestus.client.props.get("<cup>").position.join() === "0,0.95,0.75");
    await page.getByLabel("Figure", { exact: true }).selectOption("man");
    await until(() => window.gestus.client.characters.get("default").figure?.body === "man");
    await click("Pick up <cup>");
    await page.getByText("held by default").waitFor();

    const [download] = await Promise.all([page.waitForEvent("download"), click("Save scene")]);
    const saved = fs.readFileSync(await download.path(), "utf8");
    await click("Remove <cup>");
    await post({ type: "target", name: "later", position: [1, 1, 1] });
    await until(() => !window.gestus.client.props.has("<cup>") && window.gestus.client.targets.has("later"));

    await page.setInputFiles("#scene-file", scratchFile("other.json", '{"type":"close"}'));
    await page.getByRole("alert").getByText("other.json: it is not a scene").waitFor();
    await page.setInputFiles("#scene-file", scratchFile("room.json", Buffer.from(`\ufeff${saved}`, "utf16le")));
    await page.getByText("held by default").waitFor();
    await until(() => !window.gestus.client.targets.has("later"));
    assert.equal(await page.getByLabel("Figure", { exact: true }).inputValue(), "man");

    await post({ type: "close" });
    await page.locator("#status").getByText("The scene was closed").waitFor();
  });

  test("brings its scene and its avatars back after a restart, beside what the config has added", async (t) => {
    let server = await startServer();
    t.after(() => server.stop());
    const { page, scene, until, post } = await openViewer(t, { ...world, server }, QUICK);
    const document = async () => (await fetch(`${server.url}/scene?scene=${scene}`)).json();
    await post({ type: "prop", name: "chair", shape: "chair", position: [1, 0, 1] });
    await post({ type: "place", character: "tom", position: [-2, 0, 1], yaw: 90 });
    await request(`${server.url}/avatar?scene=${scene}&character=tom`, { body: makeAvatar() });
    const before = await document();
    // By the third request, the page has kept the answer to one that it made after the changes.
    for (let count = 0; count < 3; count++) await page.waitForRequest(/\/scene\?/);

    await server.stop();
    const config = { props: { ball: { shape: "sphere", position: [0, 1, 1] } } };
    server = await startServer({ config, args: ["--port", new URL(server.url).port] });
    await page.getByText("brought its scene back").waitFor();
    const { characters, props } = await document();
    assert.deepEqual(
      [characters, props.chair, Object.keys(props).sort()],
      [before.characters, before.props.chair, ["ball", "chair"]],
    );
    assert.ok((await fetch(`${server.url}/avatars/${characters[1].config.avatar.id}`)).ok);
    await until(() => window.gestus.avatars.get("tom")?.nodes !== undefined);

    await page.getByRole("button", { name: "Undo" }).click();
    await until(() => [...window.gestus.client.props.keys()].join() === "ball");
  });
});
