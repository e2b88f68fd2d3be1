import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, before, describe, it } from "node:test";
import { connect } from "../support/client.js";
import { metric, rawExchange, rawPost, rawRequest, rawSocket, request } from "../support/http.js";
import { GREETING, NOD, assertNear, block, peak, readWav, speech, wait } from "../support/samples.js";
import { GESTUS, scratchFile, startServer } from "../support/server.js";

describe("HTTP routes", { concurrency: true, timeout: 300_000 }, () => {
  let server;
  before(async () => (server = await startServer()));
  after(() => server.stop());
  const post = (path, body, headers) => request(server.url + path, { body, headers });
  const find = (reply, type) => reply.json.find((message) => message.type === type);

  it("answers /bml with the prediction before the block ends, whatever curl calls the body", async () => {
    const reply = await post("/bml?scene=a", block("b", GREETING + wait(1000)), {
      Accept: "*/*",
      "Content-Type": "application/x-www-form-urlencoded",
    });
    assert.equal(reply.status, 200);
    const { syncs } = reply.json.findLast(({ type }) => type === "prediction").behaviors.find(({ id }) => id === "g");
    assert.ok(syncs.stroke > 0);
  });

  it("answers ?wait=1 when the block has ended", async () => {
    const { json } = await post("/bml?scene=b&wait=1", block("b", NOD));
    assert.deepEqual([json.at(-1).id, json.at(-1).reason], ["b:end", "done"]);
  });

  it("answers in the standard's XML if that is preferred", async () => {
    const Accept = "application/json;q=0.5, application/xml";
    const reply = await post("/bml?scene=c&wait=1", block("b", speech("A &lt; B")), { Accept });
    assert.equal(reply.headers["content-type"], "application/xml");
    assert.match(reply.text, /^<\?xml[^>]*>\n<feedback [^>]*>\n<predictionFeedback.*id="b:end".*<\/feedback>\n$/s);
    assert.doesNotMatch(reply.text, /"type":|A < B/);
    const refusal = await post("/bml?scene=c", "<bml", { Accept: "text/xml" });
    assert.equal(refusal.status, 400);
    assert.match(refusal.text, /<warningFeedback[^>]*PARSING_FAILURE/);
  });

  it("streams JSON lines while the block plays", async () => {
    const raw = await rawSocket(server.url);
    raw.write(rawPost("/bml?scene=d&wait=1", block("b", wait(1000)), ["Accept: application/x-ndjson"]));
    await raw.until(/"b:start"/);
    await post("/command?scene=d", { type: "interrupt" });
    assert.match(await raw.ended, /^HTTP\/1.1 200 .*"reason":"interrupted".*\r\n0\r\n\r\n$/s);
  });

  it("refuses malformed BML with its line, and an id that is playing", async () => {
    const malformed = await post("/bml?scene=e", '<bml id="b">\n\n<head id="h" lexeme=NOD/></bml>');
    assert.deepEqual([malformed.status, malformed.json[0].code, malformed.json[0].line], [400, "PARSING_FAILURE", 3]);
    assert.equal((await post("/bml?scene=e", block("b", wait(1000)))).status, 200);
    assert.equal((await post("/bml?scene=e&wait=1", block("b", NOD))).status, 400);
  });

  it("reads a body in its own encoding, unless the Content-Type says UTF-8", async () => {
    const xml = (encoding) => `<?xml version="1.0" encoding="${encoding}"?>${block("é", "")}`;
    for (const [i, [body, headers]] of [
      [Buffer.from(xml("ISO-8859-1"), "latin1")],
      [Buffer.from(`\uFEFF${xml("UTF-16")}`, "utf16le")],
      [xml("ISO-8859-1"), { "Content-Type": "text/plain;charset=UTF-8" }],
    ].entries())
      assert.equal(find(await post(`/bml?scene=f${i}`, body, headers), "prediction").block, "é");
  });

  it("gives a block to its characterId, else the request's character, else default", async () => {
    const who = async (query, attributes) =>
      find(await post(`/bml?scene=g${query}`, `<bml ${attributes}>${wait(1000)}</bml>`), "prediction").character;
    assert.equal(await who("&character=ann", 'characterId="bob"'), "bob");
    assert.equal(await who(`&character=${encodeURIComponent('Zoë "&=;')}`, ""), 'Zoë "&=;');
    assert.equal(await who("", ""), "default");
    const list = async (query) => (await request(`${server.url}/characters?${query}`)).json;
    assert.deepEqual((await list("scene=g")).map(({ name }) => name).sort(), ['Zoë "&=;', "bob", "default"]);
    assert.deepEqual(await list("scene=g&character=bob"), [
      { name: "bob", state: "idle", blocks: 1, speaking: false, paused: false, frozen: false },
    ]);
    assert.deepEqual(await list("scene=nowhere"), []);
  });

  it("says plain text or JSON, and keeps the text as text", async () => {
    const text = 'One < b & "two" > c';
    assert.equal(find(await post("/say?scene=h1&wait=1", text), "speech").text, text);
    const named = await post("/say?scene=h2&wait=1", { text: "Hi", character: "ann", block: "mine" });
    assert.deepEqual([find(named, "speech").character, find(named, "prediction").block], ["ann", "mine"]);
    assert.equal((await post("/say?scene=h2", { type: "remove" })).status, 400);
    assert.equal((await post("/say?scene=h2", '{"text":', { "Content-Type": "application/json" })).status, 400);
    assert.match((await post("/say?scene=h2", Buffer.from([0x61, 0xff]))).json[0].message, /UTF-8/);
  });

  it("serves a line's sound after the line", async () => {
    const line = find(await post(`/say?wait=1&scene=${encodeURIComponent("i/ &")}`, "Hello there."), "speech");
    const url = new URL(line.audio, server.url);
    assert.equal(url.searchParams.get("scene"), "i/ &");
    const reply = await request(url);
    assert.equal(reply.headers["content-type"], "audio/wav");
    const wav = readWav(reply.bytes);
    assertNear(wav.seconds, line.words.at(-1).end, 0.5);
    assert.ok(peak(wav.between(line.words[0].start, line.words[0].end)) > 2000);
    assert.equal((await request(url.href.replace(/\d+\.wav/, "999.wav"))).status, 404);
  });

  it("takes a command, which watchers see", async () => {
    const watcher = await connect(server.url, { scene: "j", frames: "none" });
    assert.equal((await post("/command?scene=j", { type: "target", name: "box", position: [1, 2, 3] })).status, 200);
    assert.deepEqual((await watcher.until({ type: "target", name: "box" })).position, [1, 2, 3]);
    assert.match((await post("/command?scene=j", { type: "targit" })).json[0].message, /did you mean "target"/);
    await watcher.close();
  });

  it("reports health and metrics", async () => {
    assert.equal((await request(`${server.url}/healthz`)).text, "ok\n");
    await post("/command?scene=k", "nonsense");
    assert.ok((await metric(server.url, "refused_inputs_total")) >= 1);
  });

  it("explains a wrong method, path or argument", async () => {
    for (const [path, status, text] of [
      ["/bml", 405, /POST/],
      ["/nothing", 404, /routes are/],
      ["/ws", 426, /WebSocket/],
      [`/characters?scene=${"x".repeat(5000)}`, 400, /64 bytes/],
      ["/characters?character=a%09b", 400, /character/],
    ]) {
      const reply = await request(server.url + path);
      assert.equal(reply.status, status, path);
      assert.match(reply.text, text);
    }
  });
});

it("serves the files of the folder web beside the program, and no others", async (t) => {
  const program = scratchFile("gestus");
  const web = join(dirname(program), "web");
  copyFileSync(GESTUS, program);
  mkdirSync(join(web, "inner"), { recursive: true });
  for (const name of ["index.html", "app.js", ".hidden", "inner/deep.js", "../private.txt"])
    writeFileSync(join(web, name), `in ${name}`);
  symlinkSync("../private.txt", join(web, "link.txt"));
  const server = await startServer({ program });
  t.after(() => server.stop());

  const page = await request(`${server.url}/?scene=any`);
  assert.deepEqual([page.text, page.headers["content-type"]], ["in index.html", "text/html; charset=utf-8"]);
  assert.match(page.headers["content-security-policy"], /default-src 'none'; script-src 'self';/);
  assert.doesNotMatch(page.headers["content-security-policy"], /unsafe/);
  const head = await request(`${server.url}/app.js`, { method: "HEAD" });
  assert.deepEqual([head.headers["content-length"], head.headers["x-content-type-options"]], ["9", "nosniff"]);
  for (const path of ["/../private.txt", "/%2e%2e%2fprivate.txt", "/link.txt", "/.hidden", "/inner", "/inner/deep.js"])
    assert.match(await rawExchange(server.url, rawRequest(`GET ${path}`)), /^HTTP\/1.\d 40[34] /, path);
});
