#!/usr/bin/env node
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import readline from "node:readline";
import { parseArgs } from "node:util";
import { launchChromium, skipDrawCalls } from "./chromium.js";
import { GESTUS, runScript, UsageError } from "./drawing.js";

const HELP = `usage: scripts/viewer-picture.js [OPTION...] FILE.xml

Starts a server ($GESTUS, or build/gestus), plays FILE in the viewer and takes a picture of the page.

  --out F       the picture to write, .png or .jpg (viewer.png)
  --at SYNC     the moment: the first progress message whose id ends so (stroke)
  --after S     seconds to add to that moment (0)
  --shot S      face, upper (default), full, side or wide
  --size WxH    the window (1280x720)
  --scale N     pixels to a CSS pixel (1)
  --config F    passed to the server
`;

function readOptions() {
  const text = (value) => ({ type: "string", default: value });
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      ...{ out: text("viewer.png"), at: text("stroke"), after: text("0"), shot: text("upper") },
      ...{ size: text("1280x720"), scale: text("1"), config: text(), help: { type: "boolean", short: "h" } },
    },
  });
  if (values.help) return values;
  const [, width, height] = /^(\d{3,4})x(\d{3,4})$/.exec(values.size)?.map(Number) ?? [];
  const [after, scale] = [Number(values.after), Number(values.scale)];
  if (positionals.length !== 1) throw new UsageError("name one BML file");
  if (!width) throw new UsageError(`--size takes sides from 100 to 9999, such as 1280x720, not "${values.size}"`);
  if (!(after >= 0 && after <= 600)) throw new UsageError(`--after takes 0 to 600 seconds, not "${values.after}"`);
  if (!(scale >= 0.5 && scale <= 4)) throw new UsageError(`--scale takes 0.5 to 4, not "${values.scale}"`);
  if (!["face", "upper", "full", "side", "wide"].includes(values.shot))
    throw new UsageError(`there is no shot "${values.shot}"`);
  return { ...values, xml: fs.readFileSync(positionals[0], "utf8"), viewport: { width, height }, after, scale };
}

async function startServer(config) {
  const args = ["serve", "--port", "0", ...(config ? ["--config", config] : [])];
  const server = spawn(GESTUS, args, { stdio: ["ignore", "pipe", "inherit"] });
  await once(server, "spawn");
  for await (const line of readline.createInterface({ input: server.stdout })) {
    const url = /http:\/\/\S+/.exec(line)?.[0];
    if (url) return { url, stop: () => server.kill() };
  }
  throw new Error("the server did not start");
}

/** Runs in the page. It draws nothing until the moment, so that software GL cannot make it miss it. */
async function playUntil({ at, after }) {
  const { client, hold } = window.gestus;
  hold();
  const moment = await new Promise((resolve, reject) => {
    const playing = new Set();
    client.on("prediction", ({ character, block }) => playing.add(`${character} ${block}:end`));
    client.on("progress", ({ character, id, time }) => {
      if (`:${id}`.endsWith(`:${at}`)) resolve(time + after);
      if (playing.delete(`${character} ${id}`) && playing.size === 0) reject(new Error(`nothing ends in "${at}"`));
    });
    const problems = document.getElementById("problems");
    const refusal = () => problems.querySelector(".error") && reject(new Error(problems.textContent));
    new MutationObserver(refusal).observe(problems, { childList: true });
    document.getElementById("play").click();
  });
  while (client.time() < moment) await new Promise((resolve) => setTimeout(resolve, 5));
  window.drawsPixels = true;
  hold(moment);
}

async function takePicture(browser, url, options) {
  const page = await browser.newPage({ viewport: options.viewport, deviceScaleFactor: options.scale });
  page.setDefaultTimeout(120_000);
  await page.addInitScript(skipDrawCalls);
  await page.goto(url);
  await page.waitForFunction(() => window.gestus?.editor?.text && window.gestus.client.frame("default"));
  const examples = await (await fetch(new URL("examples.json", url))).json();
  const example = examples.find(({ xml }) => xml === options.xml);
  if (example) await page.selectOption("#examples", example.name);
  else await page.evaluate((xml) => (window.gestus.editor.text = xml), options.xml);
  await page.click(`#shots [value=${options.shot}]`);
  await page.mouse.move(0, 0);
  await page.evaluate(playUntil, { at: options.at, after: options.after });
  await page.screenshot({ path: options.out });
}

async function main() {
  const options = readOptions();
  if (options.help) return process.stdout.write(HELP);
  const server = await startServer(options.config);
  let browser;
  try {
    browser = await launchChromium();
    await takePicture(browser, server.url, options);
    console.log(options.out);
  } finally {
    await browser?.close();
    server.stop();
  }
}

runScript("viewer-picture", main);
