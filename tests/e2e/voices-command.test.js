// `gestus voices`, against a stand-in for the repository of Piper's voices.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { request } from "../support/http.js";
import { block, speech } from "../support/samples.js";
import { configFile, gestus, scratchFile, startServer } from "../support/server.js";

const NAME = "pt_PT-joão-low";
const PATH = `pt/pt_PT/joão/low/${NAME}`;
const FILES = { [`${PATH}.onnx`]: Buffer.alloc(2 << 20, 7), [`${PATH}.onnx.json`]: "{}" };

async function repository(t, changes = {}) {
  const digest = (bytes) => ({ md5_digest: createHash("md5").update(bytes).digest("hex") });
  const files = Object.fromEntries(Object.entries(FILES).map(([path, bytes]) => [path, digest(bytes)]));
  const served = {
    ...FILES,
    "voices.json": JSON.stringify({ [NAME]: { files }, "pt_PT-../../out": { files } }),
    "pt/pt_PT/joão/low/MODEL_CARD": "# Card\n* License: CC0\n",
    ...changes,
  };
  const asked = [];
  const server = createServer(({ url }, response) => {
    asked.push(decodeURI(url).replace("/rhasspy/piper-voices/resolve/main/", ""));
    const body = served[asked.at(-1)];
    response.statusCode = body ? 200 : 404;
    response.end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close());
  const cache = scratchFile("cache");
  const env = {
    HF_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
    XDG_CACHE_HOME: cache,
    GESTUS_VOICES: undefined,
  };
  return {
    asked,
    env,
    folder: join(cache, "gestus/voices"),
    voices: (...args) => gestus(["voices", ...args], { env }),
  };
}

test("get shows progress and the licence, fetches once, and mends a damaged model", async (t) => {
  const { asked, folder, voices } = await repository(t);
  const model = join(folder, `${NAME}.onnx`);
  const first = await voices("get", NAME);
  assert.equal(first.status, 0, first.stderr);
  assert.match(first.stderr, /100% of 2 MB\nLicense: CC0\n/);
  assert.equal(statSync(model).mode & 0o777, 0o644);
  writeFileSync(`${model}.json`, '{"tuned":1}');
  await voices("get", NAME);
  assert.equal(asked.filter((path) => path.endsWith(".onnx")).length, 1);
  writeFileSync(model, "cut");
  await voices("get", NAME);
  assert.ok(readFileSync(model).equals(FILES[`${PATH}.onnx`]));
  assert.equal(readFileSync(`${model}.json`, "utf8"), '{"tuned":1}');

  const { stdout } = await voices("--config", configFile({ voices: { mine: { command: ["true"] } } }));
  assert.match(stdout, /^pt_PT-joão-low +Piper, pt-PT\nslt +Flite, en \(the default\)\n[^]*^espeak [^]*^mine /m);
});

test("get keeps nothing that fails its checksum, pinned or listed", async (t) => {
  const pinned = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx";
  const { folder, voices } = await repository(t, { [`${PATH}.onnx`]: "other", [pinned]: "other" });
  for (const [names, why] of [
    [[NAME], /wrong MD5/],
    [[], /wrong SHA256/],
    [["en_US-john-medium"], /cannot get.*404/],
  ]) {
    const { status, stderr } = await voices("get", ...names);
    assert.deepEqual([status, readdirSync(folder)], [1, []]);
    assert.match(stderr, why);
  }
});

test("get suggests a name, lists a language's voices, and takes no path for a name", async (t) => {
  const { folder, voices } = await repository(t);
  assert.match((await voices("get", "pt_PT-joao-low")).stderr, /did you mean "pt_PT-joão-low"/);
  assert.equal((await voices("get", "pt")).stdout, `${NAME}\n`);
  assert.match((await voices("get", "pt_PT-../../out")).stderr, /unknown voice/);
  assert.equal((await voices("fetch")).status, 2);
  assert.ok(!existsSync(folder));
});

test("the server downloads nothing for a client", async (t) => {
  const { asked, env } = await repository(t);
  const server = await startServer({ env });
  t.after(() => server.stop());
  const { json } = await request(`${server.url}/bml`, { body: block("b", speech("Olá", `voice="${NAME}"`)) });
  assert.match(json.find(({ type }) => type === "warning").message, /not at hand/);
  assert.deepEqual(asked, []);
});
