// How far the lips are from the sound in a real Chromium: node tests/bench/js-client-sync.js [MINUTES]
// The tab is hidden for the middle half. Playwright would keep it visible and its timers running, so it is not used.
import { build } from "esbuild";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { loadavg } from "node:os";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { CHROMIUM_FLAGS, findChromium } from "../../scripts/chromium.js";
import { scratchFile, startServer } from "../support/server.js";

const minutes = Number(process.argv[2] ?? 30);
const entry = fileURLToPath(new URL("js-client-page.js", import.meta.url));
const { outputFiles } = await build({ entryPoints: [entry], bundle: true, format: "esm", write: false });

const errors = new Map();
const site = createServer(async (request, response) => {
  if (request.method !== "POST")
    return response.end(`<!doctype html><script type="module">${outputFiles[0].text}</script>`);
  const { kind, error } = await json(request);
  errors.set(kind, [...(errors.get(kind) ?? []), error * 1000]);
  response.end();
});
await once(site.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${site.address().port}`;
const server = await startServer({ config: { server: { allowedOrigins: [origin] } } });

const flags = ["--headless", "--remote-debugging-pipe", "--autoplay-policy=no-user-gesture-required"];
if (process.getuid() === 0) flags.push("--no-sandbox");
const browser = spawn(findChromium(), [...CHROMIUM_FLAGS, ...flags, `--user-data-dir=${scratchFile("profile")}`], {
  stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
});
async function call(method, params) {
  browser.stdio[3].write(`${JSON.stringify({ id: 1, method, params })}\0`);
  return JSON.parse(String(await once(browser.stdio[4], "data")).split("\0")[0]).result;
}

const page = await call("Target.createTarget", { url: `${origin}/?server=${server.url}` });
await setTimeout(minutes * 15_000);
await call("Target.createTarget", { url: "about:blank" });
await setTimeout(minutes * 30_000);
await call("Target.activateTarget", page);
await setTimeout(minutes * 15_000);
await Promise.all([call("Browser.close"), once(browser, "exit")]);
await server.stop();
site.close();

console.log(`Milliseconds by which the lips are late, over ${minutes} minutes at a load of ${loadavg()[2].toFixed(1)}`);
const rows = [...errors].sort().map(([kind, values]) => {
  const at = (share) => Math.round(values.sort((a, b) => a - b)[Math.round(share * (values.length - 1))]);
  const within = `${((100 * values.filter((value) => Math.abs(value) <= 45).length) / values.length).toFixed(1)}%`;
  return [
    kind,
    { beeps: values.length, least: at(0), p1: at(0.01), median: at(0.5), p99: at(0.99), most: at(1), within },
  ];
});
console.table(Object.fromEntries(rows));
