// Runs a script in a Chromium that no Playwright drives: under it, tabs are never hidden and audio worklets do not load.
import { build } from "esbuild";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { CHROMIUM_FLAGS, findChromium } from "../../scripts/chromium.js";
import { scratchFile, startServer } from "./server.js";

/** The script at `url` gets a Gestus server in `?server=`, and what it posts to its own origin goes to `report`. */
export async function openBarePage(url, report) {
  const { outputFiles } = await build({ entryPoints: [fileURLToPath(url)], bundle: true, format: "esm", write: false });
  const site = createServer(async (request, response) => {
    if (request.method === "POST") report(await json(request));
    response.end(
      request.method === "POST" ? "" : `<!doctype html><script type="module">${outputFiles[0].text}</script>`,
    );
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${site.address().port}`;
  const server = await startServer({ config: { server: { allowedOrigins: [origin] } } });

  const flags = ["--headless", "--remote-debugging-pipe", "--autoplay-policy=no-user-gesture-required"];
  if (process.getuid() === 0) flags.push("--no-sandbox");
  const browser = spawn(findChromium(), [...CHROMIUM_FLAGS, ...flags, `--user-data-dir=${scratchFile("profile")}`], {
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
    detached: true,
    env: { ...process.env, TMPDIR: dirname(scratchFile("tmp")) },
  });
  const exited = once(browser, "exit");
  async function call(method, params) {
    browser.stdio[3].write(`${JSON.stringify({ id: 1, method, params })}\0`);
    let answer = "";
    while (!answer.endsWith("\0")) answer += await once(browser.stdio[4], "data");
    return JSON.parse(answer.slice(0, -1)).result;
  }
  const page = await call("Target.createTarget", { url: `${origin}/?server=${server.url}` });
  return {
    hide: () => call("Target.createTarget", { url: "about:blank" }),
    show: () => call("Target.activateTarget", page),
    async close() {
      // Its helpers would otherwise go on writing to the profile while that is being removed.
      process.kill(-browser.pid, "SIGKILL");
      await exited;
      site.close();
      await server.stop();
    },
  };
}
