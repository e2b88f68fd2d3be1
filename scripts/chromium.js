// Starts the system's Chromium, headless and with software WebGL, for the scripts here and the browser tests.
import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

const DISABLED_FEATURES = [
  // Each window would load the address bar's two popups, which takes longer than the rest of opening it.
  ...["WebUIOmniboxPopup", "WebUIOmniboxAimPopup"],
  // Only the last --disable-features counts, so these are repeated from Playwright's.
  ...["AcceptCHFrame", "AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades"],
  ...["DialMediaRouteProvider", "GlobalMediaControls", "LensOverlay", "MediaRouter", "PaintHolding", "Translate"],
  "ThirdPartyStoragePartitioning",
];

export const CHROMIUM_FLAGS = [
  `--disable-features=${DISABLED_FEATURES}`,
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
  "--disable-gpu-compositing", // Chromium's own software compositor is far quicker than its GPU one on SwiftShader.
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
];

export function findChromium() {
  if (process.env.CHROMIUM) return process.env.CHROMIUM;
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));
  if (!found) throw new Error("no Chromium on PATH: install it, or set CHROMIUM to its path");
  return found;
}

/**
 * An init script. With no GPU one frame takes a third of a second, so WebGL's draw calls are dropped until the page sets
 * `window.drawsPixels`. All else runs, down to compiling the shaders; at 20 frames a second, since 60 would fill a core.
 */
export function skipDrawCalls() {
  window.requestAnimationFrame = (callback) => setTimeout(() => callback(performance.now()), 50);
  window.cancelAnimationFrame = (id) => clearTimeout(id);
  const gl = WebGL2RenderingContext.prototype;
  for (const name of ["drawArrays", "drawElements"]) {
    const draw = gl[name];
    gl[name] = function (...args) {
      if (window.drawsPixels) draw.apply(this, args);
    };
  }
}

export function launchChromium(flags = []) {
  return chromium.launch({ executablePath: findChromium(), args: [...CHROMIUM_FLAGS, ...flags] });
}
