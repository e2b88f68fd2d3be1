// The JavaScript client in a page of another origin: the example that clients/js/README.md serves.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { after, before, describe, it } from "node:test";
import { launchChromium } from "../../scripts/chromium.js";
import { pages } from "../docs/pages.js";
import { startServer } from "../support/server.js";

const { blocks } = pages.find((page) => page.path === "clients/js/README.md");
const [serveGestus, servePage] = blocks.find(({ code }) => code.includes("esbuild")).code.split(" &\n");

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

describe("a page of another origin", { timeout: 600_000 }, () => {
  let origin, server, site, browser;

  before(async () => {
    const address = `127.0.0.1:${await freePort()}`;
    const moved = (text) => text.replace("127.0.0.1:8000", address);
    origin = `http://${address}`;
    site = spawn("bash", ["-c", moved(servePage)], { detached: true });
    await new Promise((resolve, reject) => {
      site.stderr.on("data", (text) => String(text).includes(address) && resolve());
      site.on("exit", () => reject(new Error(`${servePage} has stopped`)));
    });
    const [, file] = /^gestus serve --config (\S+)$/.exec(serveGestus);
    server = await startServer({ config: JSON.parse(moved(readFileSync(file, "utf8"))) });
    browser = await launchChromium(["--autoplay-policy=no-user-gesture-required"]);
  });

  after(async () => {
    if (site.exitCode === null) process.kill(-site.pid);
    await browser?.close();
    await server?.stop();
  });

  it("draws the character with three.js, and says what is typed", async () => {
    const page = await browser.newPage({ viewport: { width: 440, height: 460 } });
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.setDefaultTimeout(240_000);
    await page.goto(`${origin}/?server=${server.url}`);
    await page.getByText("Ready.").waitFor();
    // Her clothes are dark, and the background is light.
    await page.waitForFunction(() => {
      const pen = new OffscreenCanvas(1, 1).getContext("2d");
      pen.drawImage(document.querySelector("canvas"), 220, 230, 1, 1, 0, 0, 1, 1);
      const [red, , , alpha] = pen.getImageData(0, 0, 1, 1).data;
      return alpha > 0 && red < 150;
    });
    await page.evaluate(() => {
      document.querySelector("input").value = "Hi <you>.";
      document.querySelector("button").click();
    });
    await page.getByText("Said: Hi <you>.").waitFor();
    assert.deepEqual(errors, []);
  });
});
