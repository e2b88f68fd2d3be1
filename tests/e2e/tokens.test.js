// Signed tokens. They are minted here with Node's own HMAC, as any application would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { after, before, describe, it } from "node:test";
import { connect } from "../support/client.js";
import { request } from "../support/http.js";
import { NOD, block } from "../support/samples.js";
import { gestus, scratchFile, startServer } from "../support/server.js";

const SECRET = "a secret that is thirty-two bytes or longer";
const env = { GESTUS_TOKEN: SECRET };
const PING = { type: "ping", t: 1 };

const encode = (value) => Buffer.from(typeof value === "string" ? value : JSON.stringify(value)).toString("base64url");
const inSeconds = (seconds) => Date.now() / 1000 + seconds;

function sign(claims, { secret = SECRET, header = { alg: "HS256", typ: "JWT" }, hash = "sha256" } = {}) {
  const body = `${encode(header)}.${encode(claims)}`;
  return `${body}.${createHmac(hash, secret).update(body).digest("base64url")}`;
}

const mint = (scene, scope = "drive", more = {}) => sign({ scene, scope, exp: inSeconds(3600), ...more });

/** The routes as the source lists them, so that a new one cannot be left out. */
function routes() {
  const read = (name) => readFileSync(new URL(`../../server/net/${name}`, import.meta.url), "utf8");
  const source = read("routes.c") + read("connection.h");
  const rows = [...source.matchAll(/\{("\/[^"]*"|\w+_PREFIX), METHOD_(GET|POST), (?:true|false), \w+\}/g)];
  const pathOf = (name) => JSON.parse(name[0] === '"' ? name : source.match(`${name}(?:\\[\\] =)? (".*")`)[1]);
  const found = rows.map(([, name, method]) => ({ path: pathOf(name), method }));
  assert.equal(found.length, source.match(/\{\S+, METHOD_/g).length);
  return found.filter(({ path }) => !["/", "/healthz"].includes(path));
}

describe("signed tokens", { timeout: 300_000 }, () => {
  let server, url;
  const recording = scratchFile("run.jsonl");
  before(async () => ({ url } = server = await startServer({ env, args: ["--record", recording] })));
  after(() => server.stop());

  const ask = (path, token, options) =>
    request(url + path, { ...options, headers: token === undefined ? {} : { Authorization: `Bearer ${token}` } });
  const names = async (scene) => (await ask(`/characters?scene=${scene}`, SECRET)).json.map(({ name }) => name);

  it("guard every route but /healthz and the viewer's", async () => {
    assert.ok(routes().length >= 9);
    for (const { path, method } of routes()) {
      const status = async (query, token) =>
        (await ask(path + query, token, { body: method === "POST" ? "" : undefined })).status;
      assert.equal(await status("?scene=mine"), 401, path);
      assert.equal(await status("?scene=mine", mint("mine", "drive", { exp: inSeconds(-1) })), 401, path);
      for (const query of ["?scene=theirs", "", "?scene=", "?scene=*", "?scene=MINE", "?scene=theirs&scene=mine"])
        assert.equal(await status(query, mint("mine")), 403, path + query);
      if (method === "POST") assert.equal(await status("?scene=mine", mint("mine", "watch")), 403, path);
    }
    await assert.rejects(connect(url, { scene: "theirs", token: mint("mine") }), { status: 403, body: /"mine"/ });
    assert.match((await ask("/metrics", SECRET)).text, /^gestus_scenes 0$/m);
  });

  it("let their holder drive one scene, whatever it is called", async () => {
    for (const scene of ["default", "Zoë's room & ?/+%"]) {
      const token = mint(scene);
      const client = await connect(url, { scene, token });
      const query = new URLSearchParams({ scene, token });
      assert.equal((await ask(`/bml?${query}`, undefined, { body: block("b", NOD) })).status, 200);
      await client.until({ id: "b:start" });
      await client.close();
    }
  });

  it("reach the speech of their own scene alone", async () => {
    const said = async (scene) => {
      const client = await connect(url, { scene, token: mint(scene), frames: "none" });
      client.send({ type: "say", text: "Hello." });
      const { audio } = await client.until({ type: "speech" });
      await client.close();
      return audio;
    };
    const [mine, theirs] = [await said("mine"), await said("theirs")];
    const token = mint("mine", "watch");
    assert.equal((await ask(`${mine}&token=${token}`)).status, 200);
    assert.equal((await ask(theirs, token)).status, 403);
    assert.equal((await ask(theirs.replace("scene=theirs", "scene=mine"), token)).status, 404);
    assert.equal((await ask(theirs, mint("*", "watch"))).status, 200);
  });

  it("show the metrics only if they are for every scene", async () => {
    assert.equal((await ask("/metrics?scene=mine", mint("mine"))).status, 403);
    assert.equal((await ask("/metrics", mint("*", "watch"))).status, 200);
  });

  it("for watching can ping, but neither send nor create", async () => {
    const token = mint("show", "watch");
    const [whole, one] = [
      await connect(url, { scene: "show", token }),
      await connect(url, { scene: "show", token, character: "ann" }),
    ];
    const inputs = [
      block("b", NOD),
      '{"type":"create"}',
      '{"type":"ping","type":"create"}',
      '{"type":"say","text":"ping"}',
    ];
    for (const input of inputs) one.send(input);
    one.send({ ...PING, character: "bob" });
    await one.until({ type: "pong" });
    assert.deepEqual(
      one.all({ type: "warning" }).map(({ code }) => code),
      inputs.map(() => "FORBIDDEN"),
    );
    assert.deepEqual(await names("show"), []);

    await ask("/bml?scene=show&character=ann", mint("show"), { body: block("b", NOD) });
    for (const client of [whole, one]) {
      await client.until({ type: "frame", character: "ann" });
      await client.close();
    }
    assert.deepEqual(await names("show"), ["ann"]);
    await assert.rejects(connect(url, { scene: "new", token: mint("*", "watch") }), { status: 404 });
    await (await connect(url, { scene: "show", token: mint("*", "watch") })).close();
  });

  it("close their socket when they expire", async () => {
    let client;
    for (let seconds = 1; !client; seconds *= 2) {
      const token = mint("brief", "drive", { exp: inSeconds(seconds) });
      client = await connect(url, { scene: "brief", token }).catch((error) =>
        assert.match(error.message, /expired|4401/),
      );
    }
    assert.deepEqual(await client.closed, { code: 4401, reason: "the token has expired" });
  });

  it("are refused, with the reason, unless they are whole and signed with the secret", async () => {
    const claims = { scene: "*", scope: "drive", exp: inSeconds(3600) };
    const [header, , signature] = mint("mine", "watch").split(".");
    const refused = [
      [sign(claims, { secret: "another" }), /nor signed/],
      [`${header}.${encode(claims)}.${signature}`, /nor signed/],
      [`${encode({ alg: "none" })}.${encode(claims)}.`, /nor signed/],
      [sign(claims, { header: { alg: "none" } }), /nor signed/],
      [sign(claims, { header: { alg: "HS512" }, hash: "sha512" }), /HS256/],
      [sign(claims, { header: { alg: "HS256", crit: ["x"] } }), /nor signed/],
      [sign(claims).slice(0, -1), /nor signed/],
      ...[".", "..", "...", "a.b", "x".repeat(4000)].map((token) => [token, /nor signed/]),
      ...["", "[]", "{"].map((text) => [sign(text), /not a JSON object/]),
      ...Object.keys(claims).map((key) => [sign({ ...claims, [key]: undefined }), new RegExp(key)]),
      [sign({ ...claims, scope: "wacth" }), /did you mean "watch"/],
      [sign({ ...claims, scene: "x".repeat(65) }), /64 bytes/],
      [sign({ ...claims, exp: Date.now() }), /exp/],
      [sign({ ...claims, exp: "never" }), /exp/],
      [sign({ ...claims, nbf: inSeconds(3000) }), /not valid yet/],
    ];
    for (const [token, reason] of refused) {
      const { status, text } = await ask("/characters", token);
      assert.equal(status, 401, token);
      assert.match(text, reason, token);
    }
    for (const sub of ["a", "ab", "abc", "~~~???>>>"])
      assert.equal((await ask("/characters", sign({ ...claims, sub, iat: 1, nbf: inSeconds(5) }))).status, 200);
  });

  it("come from `gestus token`, as standard JWTs", async () => {
    const start = inSeconds(0);
    const { stdout, stderr } = await gestus(["token", "--scene", "Zoë", "--watch", "--seconds", "600"], { env });
    const text = String(Buffer.from(stdout.split(".")[1], "base64url"));
    const { exp, ...claims } = JSON.parse(text);
    assert.deepEqual([stdout, stderr, claims], [`${sign(text)}\n`, "", { scene: "Zoë", scope: "watch" }]);
    assert.ok(exp >= start + 600 && exp <= inSeconds(601));

    const visitor = { GESTUS_TOKEN: (await gestus(["token", "--scene", "cli"], { env })).stdout.trim() };
    assert.equal((await gestus(["say", "Hi", "--url", url, "--scene", "cli"], { env: visitor })).status, 0);
    assert.match((await gestus(["say", "Hi", "--url", url], { env: visitor })).stderr, /403.*"cli"/);
    assert.match((await gestus(["token"])).stderr, /set GESTUS_TOKEN/);
    assert.match((await gestus(["token"], { env: { GESTUS_TOKEN: "short" } })).stderr, /32 random bytes/);
    assert.equal((await gestus(["token", "--seconds", "0"], { env })).status, 2);
  });

  it("come from the manual's JavaScript", async () => {
    const [, code] = readFileSync(new URL("../../docs/serving.md", import.meta.url), "utf8").match(/```js\n(.*?)```/s);
    const script = scratchFile("mint.mjs", `${code}console.log(token);`);
    const token = String(execFileSync(process.execPath, [script], { env })).trim();
    assert.equal((await ask("/characters?scene=visitor-17", token)).status, 200);
  });

  it("stay out of the recording and the log, as does what they were refused", async () => {
    await server.stop();
    assert.doesNotMatch(
      readFileSync(recording, "utf8") + server.output.stderr,
      /eyJ|thirty-two|"say\\",\\"text\\":\\"ping/,
    );
  });
});
