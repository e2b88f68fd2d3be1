// Opens the real page on the real server. Nothing here waits for a time, only for a condition.
import assert from "node:assert/strict";
import { after, before } from "node:test";
import { launchChromium, skipDrawCalls } from "../../../scripts/chromium.js";
import { startServer } from "../../support/server.js";

const PATIENCE_MS = 120_000;
let scenes = 0;

/** Half a minute of speech: it is still going, however slowly a test gets there. */
export const LONG_TEXT = "Father saw a large brown barn on the farm, and a tall pot of water by the far wall. ".repeat(
  7,
);

/** Runs in the page before its own script, and keeps what tests ask about in `window.seen`. */
function watchPage() {
  const seen = (window.seen = { messages: [], sounds: [] });

  /** The scene time that is shown when a context time is heard, worked out without the player. */
  function shownAt(context, when) {
    const { contextTime, performanceTime } = context.getOutputTimestamp();
    return window.gestus.client.time() + when - contextTime - (performance.now() - performanceTime) / 1000;
  }
  const { start, stop } = AudioBufferSourceNode.prototype;
  const sounds = new WeakMap();
  AudioBufferSourceNode.prototype.start = function (when, offset) {
    sounds.set(this, { start: shownAt(this.context, when), offset, duration: this.buffer.duration });
    seen.sounds.push(sounds.get(this));
    start.call(this, when, offset);
  };
  AudioBufferSourceNode.prototype.stop = function (when = this.context.currentTime) {
    Object.assign(sounds.get(this), { stop: shownAt(this.context, when), notice: when - this.context.currentTime });
    stop.call(this, when);
  };

  function attach(gestus) {
    Object.defineProperty(window, "gestus", { value: gestus });
    for (const type of ["prediction", "progress", "warning", "speech", "speechStop"]) {
      gestus.client.on(type, (message) => seen.messages.push(message));
    }
    gestus.client.on("frame", ({ time }) => (seen.frameTime = time));
    const analyser = new AnalyserNode(gestus.player.context, { fftSize: 32768 });
    gestus.player.output.connect(analyser);
    /** The peak of the last 0.7 s, which is longer than any pause in a line. */
    seen.loudness = () => {
      const samples = new Float32Array(analyser.fftSize);
      analyser.getFloatTimeDomainData(samples);
      return samples.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0);
    };
  }
  Object.defineProperty(window, "gestus", { configurable: true, set: attach });
}

/**
 * Opens the page in a scene of its own, unless one is named. The test fails on any script or policy error. The canvas
 * stays blank unless the test asks for `pixels`. With `webgl: false` the browser has no WebGL, which is quicker still.
 */
export async function openViewer(t, { browser, server }, options = {}) {
  const { query = {}, sound = true, webgl = true, pixels = false, viewport, init, device } = options;
  const context = await browser.newContext({ viewport: viewport ?? { width: 700, height: 420 }, ...device });
  const page = await context.newPage();
  const [errors, requests] = [[], []];
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => /Content.Security.Policy/.test(message.text()) && errors.push(message.text()));
  page.on("request", (request) => requests.push(request.url()));
  page.on("websocket", (socket) => requests.push(socket.url()));
  await page.addInitScript(watchPage);
  if (!webgl) await page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
  else if (!pixels) await page.addInitScript(skipDrawCalls);
  if (init) await page.addInitScript(init);

  const scene = query.scene ?? `scene${++scenes}`;
  const until = async (test, value) => (await page.waitForFunction(test, value, { polling: 20 })).jsonValue();
  await page.goto(new URL(`/?${new URLSearchParams({ ...query, scene })}`, server.url).href);
  await until((name) => window.gestus?.avatars.get(name)?.object.visible, query.character ?? "default");
  if (!("bare" in query)) await until(() => "ready" in document.body.dataset);
  if (sound) {
    await page.keyboard.press("Shift+A");
    await until(() => !window.gestus.player.blocked && window.gestus.player.context.currentTime > 0.2);
  }

  return {
    page,
    scene,
    requests,
    until,
    /** Replaces the editor's text, and gives it the focus. */
    async write(xml) {
      await until(() => document.querySelector("#examples").length > 1);
      await page.evaluate((xml) => (window.gestus.editor.text = xml), xml);
      await page.locator(".cm-content").focus();
    },
    text: () => page.evaluate(() => window.gestus.editor.text),
    /** Shows the present moment, with the camera where it was heading, and then stops following the clock. */
    still: () => page.evaluate(() => window.gestus.hold()),
    /** Sends BML or a command from outside the page. */
    async post(input) {
      const [path, body] = typeof input === "string" ? ["bml", input] : ["command", JSON.stringify(input)];
      const address = new URL(
        `/${path}?${new URLSearchParams({ scene, ...(query.token && { token: query.token }) })}`,
        server.url,
      );
      const response = await fetch(address, { method: "POST", body, headers: { Accept: "application/json" } });
      assert.ok(response.ok, await response.text());
    },
    /** The `index`th message to reach the page that has these fields. */
    message: (fields, index = 0) =>
      until(
        ([fields, index]) =>
          window.seen.messages.filter((each) => Object.keys(fields).every((key) => each[key] === fields[key]))[index],
        [fields, index],
      ),
    /** The first sound to be scheduled so that its sample 0 falls at the speech's time, to within a video frame. */
    soundOf: (speech) =>
      until(
        (time) => window.seen.sounds.find(({ start, offset }) => Math.abs(start - offset - time) < 0.04),
        speech.time,
      ),
    audible: () => until(() => window.seen.loudness() > 0.05),
    silent: () => until(() => window.seen.loudness() === 0),
  };
}

/** Gives the enclosing suite a server and a browser that keeps sound back until a key or click, as a user's does. */
export function useServerAndBrowser() {
  const world = {};
  before(async () => {
    world.server = await startServer();
    world.browser = await launchChromium(["--autoplay-policy=document-user-activation-required"]);
  });
  after(async () => {
    await world.browser?.close();
    await world.server?.stop();
  });
  return world;
}
