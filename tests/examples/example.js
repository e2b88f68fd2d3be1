// Starts an example by the very command that docs/guide-script.md gives, and drives it as its page does.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import WebSocket from "ws";
import { launchChromium, skipDrawCalls } from "../../scripts/chromium.js";
import { pages } from "../docs/pages.js";
import { connect, PATIENCE_MS } from "../support/client.js";
import { eventually } from "../support/http.js";
import { GESTUS } from "../support/server.js";

export function documented(page, test) {
  const { blocks } = pages.find(({ path }) => path === page);
  return blocks.find(({ runBy }) => runBy === test).code;
}

/** The example and its server are one process group, as they are under a terminal's Ctrl-C. */
export function launch(command, env = {}) {
  const child = spawn("sh", ["-c", command], {
    detached: true,
    env: { ...process.env, GESTUS, MAKEFLAGS: "", PORT: "0", ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  return { child, output, closed: once(child, "close") };
}

/** `stop` resolves only once every process has let go of the output, so none is left behind. */
export async function startExample(command, env) {
  const { child, output, closed } = launch(command, env);
  const url = await eventually(() => {
    assert.equal(child.exitCode, null, output.stderr);
    return output.stdout.match(/^http\S+(?=\n)/m)?.[0];
  });
  const stage = new URL((await fetch(`${url}/stage`, { redirect: "manual" })).headers.get("Location"));
  const socket = new WebSocket(url.replace("http", "ws"), { origin: url });
  const states = [];
  socket.on("message", (data) => states.push(JSON.parse(data)));
  await once(socket, "open");
  return {
    url,
    output,
    states,
    server: stage.origin,
    scene: await connect(stage.origin, { fps: 10 }),
    act: (action) => socket.send(typeof action === "string" ? action : JSON.stringify(action)),
    until: (test) => eventually(() => states.length > 0 && test(states.at(-1)) && states.at(-1)),
    async stop(expected = "") {
      process.kill(-child.pid, "SIGINT");
      await closed;
      assert.doesNotMatch(output.stderr.replace(expected, ""), /Sanitizer|runtime error:|Gestus|Error:/);
    },
  };
}

/** Resolves once the embedded viewer shows these characters. The test fails on any script or policy error. */
export async function openPage(t, url, characters) {
  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 400, height: 560 } });
  const errors = [];
  t.after(async () => {
    await browser.close();
    assert.deepEqual(errors, []);
  });
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => /Content.Security.Policy/.test(message.text()) && errors.push(message.text()));
  await page.addInitScript(skipDrawCalls);
  await page.goto(url);
  await untilStaged(page, characters);
  return page;
}

export async function untilStaged(page, characters) {
  const stage = await (await page.waitForSelector("iframe")).contentFrame();
  await stage.waitForFunction(
    (names) => names.every((name) => window.gestus?.avatars.get(name)?.object.visible),
    characters,
    { polling: 100 },
  );
}
