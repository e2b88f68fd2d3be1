// What needs the picture: pins, shots, a phone, the bare mode, and a page that may only watch.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { describe, test } from "node:test";
import { assertNear } from "../support/samples.js";
import { gestus, scratchFile, startServer } from "../support/server.js";
import { importSource } from "./support/source.js";
import { openViewer, useServerAndBrowser } from "./support/viewer.js";

const { readAddress } = await importSource("web/src/session/address.ts");

const centreOf = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });

/** The RGBA of pixels of a PNG, each at shares of its width and height. */
function pixelsOf(page, png, places) {
  const read = async ([base64, places]) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
    pen.drawImage(image, 0, 0);
    return places.map(([x, y]) => [...pen.getImageData(x * image.width, y * image.height, 1, 1).data]);
  };
  return page.evaluate(read, [png.toString("base64"), places]);
}

test("a wrong argument in the address is named, and the rest still hold", () => {
  const address = readAddress("?bare&shot=top&background=url(x)&mute=1&token=a.b.c");
  assert.deepEqual(
    [address.isBare, address.isMuted, address.mayDrive, address.shot, address.background, address.hasSubtitles],
    [true, true, true, "upper", "transparent", false],
  );
  assert.match(address.mistakes.join(" "), /background takes .* not "url\(x\)".*shot takes .* not "top"/);
  assert.equal(readAddress("?background=00ff00").background, "#00ff00");
});

describe("the stage", () => {
  const world = useServerAndBrowser();

  test("targets, props and characters move by mouse and by keys, and each shot frames them anew", async (t) => {
    const { page, post, until, still } = await openViewer(t, world, { sound: false });
    /** Waits until the server has answered all that the page sent, and gives the target's place. */
    async function place() {
      await page.evaluate(() => {
        const { client } = window.gestus;
        client.send({ type: "ping", t: -1 });
        return client.next("pong", ({ t }) => t === -1);
      });
      return page.evaluate(() => window.gestus.client.targets.get("<u>ball"));
    }
    async function drag(handle, right, down) {
      const { x, y } = centreOf(await handle.boundingBox());
      await page.mouse.move(x, y);
      await page.mouse.down();
      await page.mouse.move(x + right, y + down, { steps: 2 });
      await still();
      const moved = centreOf(await handle.boundingBox());
      await page.mouse.up();
      return { right: moved.x - x, down: moved.y - y };
    }
    await still();
    await page.getByRole("tab", { name: "Scene" }).click();
    await page.getByLabel("New target's name").fill("<u>ball");
    await page.keyboard.press("Enter");
    await page.getByLabel("<u>ball x").fill("0.2");
    await page.keyboard.press("Enter");
    await until(() => window.gestus.client.targets.get("<u>ball")[0] < 0.21);
    await still();

    const ball = page.getByLabel("Move <u>ball");
    const start = await place();
    const { right, down } = await drag(ball, -60, 30);
    assertNear(Math.hypot(right + 60, down - 30), 0, 4, "its distance from the pointer");
    const dragged = await place();
    assert.ok(dragged[0] < start[0] - 0.1 && dragged[1] < start[1] - 0.05, `${start} to ${dragged}`);
    for (const key of ["ArrowUp", "ArrowUp", "ArrowRight", "Shift+ArrowUp"]) await page.keyboard.press(key);
    (await place()).forEach((value, axis) => assertNear(value - dragged[axis], [0.05, 0.1, -0.05][axis], 0.01));

    await post({ type: "prop", name: "cup", shape: "cylinder", position: [-0.3, 1.1, 0.3] });
    await until(() => window.gestus.client.props.has("cup"));
    await still();
    await drag(page.getByLabel("Move cup", { exact: true }), -30, 300);
    await place();
    const [x, y] = await page.evaluate(() => window.gestus.client.props.get("cup").position);
    assert.ok(x < -0.35, `it is at ${x}`);
    assertNear(y, 0.05, 0.001, "the height of a cup that is dragged down to the floor");
    await post({ type: "prop", name: "cup", remove: true });

    await post({ type: "place", character: "bob", position: [1, 0, 0] });
    await until(() => window.gestus.client.frame("bob")?.root[0] > 0.9);
    await still();
    const bob = page.getByLabel("Character bob");
    await drag(bob, 40, 0);
    await until(() => window.gestus.client.frame("bob").root[0] > 1.1);
    await page.getByRole("button", { name: "Choose bob", pressed: true }).waitFor();

    const gaps = {};
    for (const [key, shot] of Object.entries({ 3: "full", 4: "side", 5: "wide" })) {
      await page.press("#canvas", key);
      await still();
      assert.equal(await page.getAttribute("#shots [aria-pressed=true]", "value"), shot);
      gaps[shot] = (await bob.boundingBox()).x - (await page.getByLabel("Character default").boundingBox()).x;
    }
    assert.ok(gaps.full > gaps.wide && gaps.full > 1.5 * Math.abs(gaps.side), JSON.stringify(gaps));
    assert.equal(await page.locator("u, #pins .beyond").count(), 0);
  });

  test("on a phone nothing overflows, Tab reaches every control, and a finger moves a target", async (t) => {
    const phone = { viewport: { width: 360, height: 640 }, device: { hasTouch: true }, sound: false };
    const { page, post, until, still } = await openViewer(t, world, { ...phone, query: { mute: 1 } });
    await still();
    await post({ type: "target", name: "ball", position: [0.2, 1.3, 0.3] });
    await until(() => window.gestus.editor.text && window.gestus.client.targets.has("ball"));
    await still();
    const stops =
      "canvas target face upper full side wide mute say-text say-send show-bml examples stop play editor show-timeline";
    for (const control of stops.split(" ")) {
      await page.keyboard.press("Tab");
      const focused = await page.evaluate(() => {
        const node = document.activeElement;
        return [node.id || node.value || node.className, node.getBoundingClientRect().right <= 360];
      });
      assert.deepEqual(focused, [control, true]);
    }
    assert.equal((await page.locator("#stage").boundingBox()).y, 0, "the stage stays in view");

    await page.focus("#show-bml");
    for (const name of ["gestures", "emotes", "tune", "scene", "bml"]) {
      await page.keyboard.press("ArrowRight");
      const widths = (id) => [document.documentElement.scrollWidth, document.getElementById(id).scrollWidth];
      assert.deepEqual(await page.evaluate(widths, name), [360, 360], name);
    }

    const from = centreOf(await page.getByLabel("Move ball").boundingBox());
    const screen = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", from);
    for (const step of [20, 40, 60]) await touch("touchMove", { x: from.x, y: from.y - step });
    await touch("touchEnd");
    await until(() => window.gestus.client.targets.get("ball")[1] > 1.5);
  });

  test("bare, it is the character alone: clear to OBS, and to a page of an allowed origin that frames it", async (t) => {
    let address;
    const host = http.createServer((_, response) => {
      response.setHeader("Content-Type", "text/html");
      response.end(
        `<body style="margin:0;background:#f0f"><iframe src="${address}" width=240 height=240 style="border:0">`,
      );
    });
    await once(host.listen(0, "127.0.0.1"), "listening");
    t.after(() => host.close());
    const origin = `http://127.0.0.1:${host.address().port}`;
    const server = await startServer({ config: { server: { allowedOrigins: [origin] } } });
    t.after(() => server.stop());

    const options = { query: { bare: 1, shot: "face", mute: 1 }, sound: false, viewport: { width: 240, height: 240 } };
    const { page, still } = await openViewer(t, { ...world, server }, { ...options, pixels: true });
    await still();
    assert.equal(await page.innerText("body"), "");
    assert.equal(await page.evaluate(() => window.gestus.editor), undefined);
    const places = [
      [0.05, 0.05],
      [0.5, 0.45],
    ];
    const [corner, face] = await pixelsOf(page, await page.screenshot({ omitBackground: true }), places);
    assert.deepEqual([corner[3], face[3]], [0, 255]);

    address = page.url();
    await page.goto(origin);
    const [, frame] = page.frames();
    await frame.waitForFunction(() => window.gestus?.avatars.get("default")?.object.visible, null, { polling: 20 });
    await frame.evaluate(() => window.gestus.hold());
    const [behind, covered] = await pixelsOf(page, await page.screenshot(), places);
    assert.deepEqual(behind, [255, 0, 255, 255]);
    assert.notDeepEqual(covered, behind);
  });

  test("over wss, a token for one scene drives it, and one for watching says so and offers no control", async (t) => {
    const [certificate, key] = [scratchFile("certificate.pem"), scratchFile("key.pem")];
    const flags = "req -x509 -nodes -subj /CN=127.0.0.1 -newkey ec -pkeyopt ec_paramgen_curve:P-256".split(" ");
    execFileSync("openssl", [...flags, "-keyout", key, "-out", certificate], { stdio: "pipe" });
    const env = { GESTUS_TOKEN: "an example secret that is long enough to sign with" };
    const server = await startServer({ env, config: { server: { tls: { certificate, key } } } });
    t.after(() => server.stop());
    async function open(...flags) {
      const token = (await gestus(["token", "--scene", "é", ...flags], { env })).stdout.trim();
      // With no scene in the address, it is the token's.
      const options = { query: { token, scene: "", character: "ann" }, webgl: false, sound: false };
      return openViewer(t, { ...world, server }, { ...options, device: { ignoreHTTPSErrors: true } });
    }
    const driver = await open();
    const { page, requests, message } = await open("--watch");
    assert.ok(requests.some((url) => url.startsWith("wss:")));
    assert.ok(await page.getByText("Watching only").isVisible());
    assert.ok(await driver.page.getByText("Watching only").isHidden());
    assert.equal(await page.locator("#say:visible, #panel:visible").count(), 0);

    await page.keyboard.press("Control+Enter");
    await driver.page.getByLabel("Text to say").fill("Welcome.");
    await driver.page.keyboard.press("Enter");
    await message({ type: "speech" });
    await page.locator("#timeline .word").getByText("Welcome").waitFor();
    assert.deepEqual(
      requests.filter((url) => /\/(bml|command|config)\?/.test(url)),
      [],
    );
    assert.equal(await page.locator("#failure:visible, #log .warning").count(), 0);
  });
});
