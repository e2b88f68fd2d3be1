// What the picture scripts share: the engine's frames, the viewer's code in a blank page, and how they fail.
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { launchChromium } from "./chromium.js";

export const fromRoot = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url));
export const readConfig = (name) => JSON.parse(fs.readFileSync(fromRoot(`config/${name}`), "utf8"));
export const GESTUS = process.env.GESTUS ?? fromRoot("build/gestus");

/** Renders one behavior with no ambient motion. Gives the rig, the first frame's root, and the frame at any sync point. */
export function playAlone(element, attributes, flags = []) {
  const input = `<bml id="b"><${element} id="x" ${attributes}/></bml>`;
  const output = execFileSync(GESTUS, ["render", "-", "--still", "--strict", ...flags], { input, maxBuffer: 1 << 28 });
  const messages = String(output)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const frames = messages.filter(({ type }) => type === "frame");
  const frameAt = (sync) => {
    const { time } = messages.find(({ type, id }) => type === "progress" && id === `b:x:${sync}`);
    return frames.find((frame) => frame.time >= time);
  };
  return { joints: messages.find(({ type }) => type === "character").joints, home: frames[0].root, frameAt };
}

/** Calls `use` with a page whose `window.drawing` is a module of clients/web/src. */
export async function withPage(module, use) {
  const entryPoints = [fromRoot(`clients/web/src/${module}`)];
  const bundle = await build({
    entryPoints,
    bundle: true,
    target: "es2022",
    write: false,
    minify: true,
    globalName: "drawing",
  });
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 64, height: 64 } });
    page.on("console", (message) => message.type() === "error" && console.error(message.text()));
    await page.addScriptTag({ content: bundle.outputFiles[0].text });
    return await use(page);
  } finally {
    await browser.close();
  }
}

export const bytesOfDataUrl = (url) => Buffer.from(url.slice(url.indexOf(",") + 1), "base64");

export class UsageError extends Error {}

/** Prints a failure as one line. The exit status is then 1, or 2 for bad usage. */
export function runScript(name, main) {
  main().catch((error) => {
    const isUsage = error instanceof UsageError || error.code?.startsWith?.("ERR_PARSE_ARGS");
    console.error(`${name}: ${error.message.split("\n")[0]}${isUsage ? " (see --help)" : ""}`);
    process.exitCode = isUsage ? 2 : 1;
  });
}
