import assert from "node:assert/strict";
import { test } from "node:test";
import { gestus, scratchFile, startServer } from "../support/server.js";

test("GET /config gives what `set` can change, as a config that loads, and creates nothing", async (t) => {
  const config = { characters: { ada: { mood: { holdDuration: 5 } } }, server: { speechFolder: "." } };
  const server = await startServer({ config, env: { GESTUS_TOKEN: "secret" } });
  t.after(() => server.stop());
  const ask = (path, options) => fetch(`${server.url}/${path}&token=secret`, options);
  const read = async (path) => (await ask(path)).json();
  assert.equal((await fetch(`${server.url}/config`)).status, 401);

  assert.equal((await read("config?character=ada")).mood.holdDuration, 5);
  assert.deepEqual(await read("characters?"), []);
  const body = JSON.stringify({ type: "set", config: { mood: { strength: 0.5 } } });
  assert.ok((await ask("command?character=ada", { method: "POST", body })).ok);
  const settings = await read("config?character=ada");
  assert.deepEqual([settings.mood.holdDuration, settings.mood.strength], [5, 0.5]);
  assert.notEqual((await read("config?character=bob")).mood.strength, 0.5);
  assert.equal((await read("characters?")).length, 1);

  for (const key of ["server", "clips", "characters", "limits"]) assert.ok(!(key in settings), key);
  const file = scratchFile("settings.json", JSON.stringify(settings));
  const { status, stderr } = await gestus(["render", "-", "--config", file, "--strict"], { input: '<bml id="b"/>' });
  assert.equal(status, 0, stderr);
});
