// The bridge between a real broker and the real server, driven as ASAP's and SmartBody's planners do.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { after, before, describe, it } from "node:test";
import { assertAsapReads } from "../support/asap.js";
import { connect } from "../support/client.js";
import { startServer } from "../support/server.js";
import { LOGIN, joinBroker, startBroker } from "./support/activemq.js";
import { shellBlocks } from "./support/manual.js";

const BRIDGE = "build/bridge/gestus-bridge.cjs";
const TOKEN = "a secret that is long enough for the server";
const ENV = { GESTUS_TOKEN: TOKEN, GESTUS_BROKER_USER: LOGIN.login, GESTUS_BROKER_PASSWORD: LOGIN.passcode };
const TOPICS = { "asap.bml.feedback": "", DEFAULT_SCOPE: "ELVISH_SCOPE = 'DEFAULT_SCOPE' AND VHMSG = 'VHMSG'" };
const ENDLESS = '<wait id="w" duration="5000"/>';
const BRIEF = '<wait id="w" duration="0.05"/>';

const encode = (text) => encodeURIComponent(text).replaceAll("%20", "+");
const decode = (text) => decodeURIComponent(text.replaceAll("+", " "));
const act = (behaviors) =>
  `<?xml version="1.0" encoding="utf-16"?><act xmlns:sbm="http://ict.usc.edu"><bml>${behaviors}</bml></act>`;

const running = new Set();
after(() => running.forEach((child) => process.kill(-child.pid, "SIGKILL")));

/** Runs a shell command in a process group of its own. `says` waits for its output to match. */
function launch(command, env) {
  const child = spawn("bash", ["-c", command], {
    env: { ...process.env, MAKEFLAGS: "", ...ENV, ...env },
    detached: true,
  });
  running.add(child);
  const program = { output: "", exited: once(child, "close").then(([status]) => (running.delete(child), status)) };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      program.output += text;
      child.emit("output");
    });
  }
  program.says = (pattern) =>
    new Promise((done, fail) => {
      const check = () => pattern.test(program.output) && done();
      child.on("output", check);
      check();
      program.exited.then(() => fail(new Error(`it exited before ${pattern}:\n${program.output}`)));
    });
  program.stop = () => (process.kill(-child.pid, "SIGTERM"), program.exited);
  return program;
}

describe("the bridge", { timeout: 900_000 }, () => {
  const serve = (args) => startServer({ args, env: ENV, config: { speech: { voice: "kal16" } } });
  let server, broker, bridge, peer;
  const [START, EXAMPLE] = shellBlocks("clients/bridge/README.md")[0].split("\n");
  const here = (command) => command.replace("stomp://127.0.0.1:61613", broker.url).replace(/http:[^"]*/, server.url);
  const another = (flags, env) =>
    launch(`exec node ${BRIDGE} --broker ${broker.url} --url ${server.url} ${flags}`, env);

  const feedback = (pattern, from) => peer.until(({ body }) => pattern.test(body), from).then(({ body }) => body);
  const bodiesOn = (topic, from = 0) =>
    peer.messages.slice(from).flatMap(({ headers, body }) => (headers.destination === `/topic/${topic}` ? body : []));
  const toolkit = (from) => bodiesOn("DEFAULT_SCOPE", from).map(decode);
  const hears = (start, from) =>
    peer.until(({ headers, body }) => headers.VHMSG && decode(body).startsWith(start), from);
  const tell = (name, text, scope = "DEFAULT_SCOPE", body = `${name} ${encode(text)}`) =>
    peer.send("DEFAULT_SCOPE", body, { ELVISH_SCOPE: scope, MESSAGE_PREFIX: name });
  const characters = async () => {
    const response = await fetch(`${server.url}/characters?token=${encodeURIComponent(TOKEN)}`);
    return (await response.json()).map(({ name }) => name);
  };

  before(async () => {
    [server, broker] = await Promise.all([serve(), startBroker()]);
    peer = await joinBroker(broker.port, TOPICS);
    bridge = launch(here(START));
    await bridge.says(/listening on/);
  });
  after(async () => {
    peer?.close();
    await Promise.all([server?.stop(), broker?.stop()]);
  });

  it("gives ASAP the standard's feedback, as text messages", async () => {
    const bml = '<speech id="s"><text>Café &amp; <sync id="m"/>tea.</text></speech><gaze id="g" target="nobody"/>';
    peer.send("asap.bml.request", `<bml id="b1" characterId="armandia">${bml}</bml>`);
    assert.match(await feedback(/id="b1:end"/), /^<blockProgress .*characterId="armandia".* bmla:status="DONE"/);
    const all = bodiesOn("asap.bml.feedback");
    const kinds = [...new Set(all.map((element) => /^<(\w+)/.exec(element)[1]))];
    assert.deepEqual(kinds, ["warningFeedback", "predictionFeedback", "blockProgress", "syncPointProgress"]);
    assert.match(all.join(""), /Café &amp; <sync id="m".*<syncPointProgress [^>]*id="b1:s:m"/);
    // ActiveMQ gives a length only to what its Java clients would get as a BytesMessage.
    assert.ok(peer.messages.every(({ headers }) => !("content-length" in headers)));
    assert.deepEqual(await characters(), ["armandia"]);
  });

  it("answers ASAP's middleware in its JSON, and takes no command for BML", async () => {
    const from = peer.messages.length;
    const content = encode(`<bml id="b+2" characterId="armandia">${BRIEF}</bml>`);
    peer.send("asap.bml.request", JSON.stringify({ bml: { content } }));
    const end = JSON.parse(await feedback(/DONE/, from));
    assert.match(decode(end.feedback.content), /^<blockProgress .*id="b\+2:end"/);
    const remove = '{"type":"remove","character":"armandia"}';
    for (const body of [remove, JSON.stringify({ bml: { content: encode(remove) } }), "<bml><head></bml>", ""]) {
      const before = peer.messages.length;
      peer.send("asap.bml.request", body);
      await feedback(/PARSING_FAILURE/, before);
    }
    assert.deepEqual(await characters(), ["armandia"]);
  });

  it("announces itself, and plays vrSpeak with its events", async () => {
    await hears("vrComponent sbm");
    const from = peer.messages.length;
    const speech = '<speech id="sp1" type="text/plain">1 + 1 is 100% two, señor.</speech>';
    const spoke = '<sbm:event message="vrSpoke Brad user m1 señor &amp; 1 + 1" stroke="sp1:relax"/>';
    const watcher = await connect(server.url, { character: "Brad", frames: "none", token: TOKEN });
    tell("vrSpeak", `Rachel user m0 ${act(BRIEF)}`, "OTHER_SCOPE");
    tell("vrSpeak", `Brad user m1 ${act(speech + spoke)}`);
    const end = await hears("vrAgentBML Brad m1 end");
    const said = [
      "vrAgentBML Brad m1 start",
      "sbm vrSpoke Brad user m1 señor & 1 + 1",
      "vrAgentBML Brad m1 end complete",
    ];
    assert.deepEqual(toolkit(from), said);
    assert.deepEqual([end.headers.MESSAGE_PREFIX, end.body], ["vrAgentBML", "vrAgentBML Brad+m1+end+complete"]);
    assert.equal((await watcher.until({ type: "speech" })).text, "1 + 1 is 100% two, señor.");
    tell("vrAllCall", "");
    await hears("vrComponent sbm Brad");
    assert.deepEqual(await characters(), ["armandia", "Brad"]);
  });

  it("reads what C++ senders encode, and events that hold their message", async () => {
    const from = peer.messages.length;
    const events = `<sbm:event stroke="0.1">\n<![CDATA[echo <café> & 10€ 😀]]>\n</sbm:event>
      <sbm:event start="0.2" stroke="0.2" message="not this">vrSpoke Brad ALL c1 ñ</sbm:event>`;
    tell("vrSpeak", "", "DEFAULT_SCOPE", `vrSpeak ${escape(`Brad ALL c1 ${act(events)}`).replace("%E9", "%e9")}`);
    await hears("vrAgentBML Brad c1 end");
    assert.deepEqual(toolkit(from).slice(1, -1), ["sbm echo <café> & 10€ 😀", "vrSpoke Brad ALL c1 ñ"]);
  });

  it("takes vrAgentBML requests, quoted or not encoded, and both kinds of interrupt", async () => {
    tell("vrAgentBML", `Brad m2 request "${act(ENDLESS)}"`);
    tell("vrSpeak", "", "DEFAULT_SCOPE", `vrSpeak Brad ALL m3 ${act('<wait id="w" end="start+5000"/>')}`);
    await Promise.all([hears("vrAgentBML Brad m2 start"), hears("vrAgentBML Brad m3 start")]);
    tell("sbm", "bp interrupt Brad m3 0.5");
    await hears("vrAgentBML Brad m3 end interrupted");
    assert.ok(!toolkit().some((message) => message.startsWith("vrAgentBML Brad m2 end")));
    tell("vrSpeak", `Brad ALL m4 ${act('<sbm:interrupt id="i" act="m2" stroke="0"></sbm:interrupt>')}`);
    await Promise.all([hears("vrAgentBML Brad m2 end interrupted"), hears("vrAgentBML Brad m4 end complete")]);
  });

  it("tells SmartBody's planners why a request fails", async () => {
    const cases = [
      ["Brad", "<act><bml>\n<head></bml></act>", /line 2/],
      ["Brad", "C:/lines/hello.xml", /./],
      ["Brad", act('<required><gaze target="nobody"/></required>'), /nobody/],
      ["B".repeat(65), act(BRIEF), /64 bytes/],
    ];
    for (const [index, [agent, bml, cause]] of cases.entries()) {
      tell("vrSpeak", `${agent} ALL bad${index} ${bml}`);
      assert.match(decode((await hears(`vrAgentBML ${agent} bad${index} end error `)).body), cause);
      await hears(`vrSpeakFailed ${agent} RECIPIENT bad${index} `);
    }
  });

  it("runs the example", async () => {
    const planner = launch(here(EXAMPLE));
    assert.equal(await planner.exited, 0, planner.output);
    assert.match(planner.output, /id="greeting:end".*"DONE".*vrAgentBML Brad 1 start\nvrAgentBML Brad 1 end complete/s);
  });

  it("ends what was playing when the server crashes, and goes on when it is back", async () => {
    peer.send("asap.bml.request", `<bml id="a&amp;b">${ENDLESS}</bml>`);
    tell("vrSpeak", `Brad ALL m5 ${act(ENDLESS)}`);
    await Promise.all([feedback(/id="a&amp;b:start"/), hears("vrAgentBML Brad m5 start")]);
    await server.stop({ signal: "SIGKILL", status: "SIGKILL" });
    const end = await feedback(/id="a&amp;b:end"/);
    assert.match(end, /bmla:status="FAILED"/);
    execFileSync("xmllint", ["--noout", "-"], { input: end });
    assertAsapReads(end);
    await hears("vrAgentBML Brad m5 end error Gestus cannot be reached");

    peer.send("asap.bml.request", `<bml id="lost">${BRIEF}</bml>`);
    tell("vrSpeak", `Brad ALL m6 ${act(BRIEF)}`);
    await Promise.all([feedback(/REALIZER_UNREACHABLE.*dropped/), hears("vrAgentBML Brad m6 end error")]);

    server = await serve(["--port", new URL(server.url).port]);
    peer.send("asap.bml.request", `<bml id="back">${BRIEF}</bml>`);
    tell("vrSpeak", `Brad ALL m7 ${act(BRIEF)}`);
    await Promise.all([feedback(/id="back:end".*DONE/), hears("vrAgentBML Brad m7 end complete")]);
    assert.doesNotMatch(bodiesOn("asap.bml.feedback").join(""), /id="lost/);
  });

  it("ends what was playing when the scene is closed, and opens it again for the next request", async () => {
    peer.send("asap.bml.request", `<bml id="shut">${ENDLESS}</bml>`);
    await feedback(/id="shut:start"/);
    const headers = { authorization: `Bearer ${TOKEN}` };
    assert.ok((await fetch(`${server.url}/command`, { method: "POST", headers, body: '{"type":"close"}' })).ok);
    await Promise.all([feedback(/id="shut:end"/), feedback(/lost Gestus: the scene was closed/)]);
    peer.send("asap.bml.request", `<bml id="anew">${BRIEF}</bml>`);
    await feedback(/id="anew:end".*DONE/);
    tell("vrSpeak", `Brad ALL anew ${act(BRIEF)}`);
    await hears("vrAgentBML Brad anew end complete");
  });

  it("subscribes again when the broker is back, and hands over what it kept", async () => {
    const watcher = await connect(server.url, { character: "Brad", frames: "none", token: TOKEN });
    tell("vrSpeak", `Brad ALL m8 ${act(ENDLESS + '<sbm:event message="sbm late" start="anticipators:a:b"/>')}`);
    await hears("vrAgentBML Brad m8 start");
    await broker.stop();
    await bridge.says(/no broker at/);
    // The bridge hears this message of its own only if it was kept, and says so.
    watcher.send({ type: "anticipator", name: "a", sync: "b", in: 0 });
    broker = await startBroker(broker.port);
    await bridge.says(/no broker at.*listening on/s);
    await bridge.says(/"sbm late" is ignored/);
    peer = await joinBroker(broker.port, TOPICS);
    peer.send("asap.bml.request", `<bml id="again">${BRIEF}</bml>`);
    await feedback(/id="again:end".*DONE/);
  });

  it("quits when the toolkit says so, and leaves nothing open", async () => {
    tell("vrKillComponent", "nvbg");
    tell("vrKillComponent", "all");
    await hears("vrProcEnd sbm");
    await hears("vrAgentBML Brad m8 end error");
    assert.equal(await bridge.exited, 0);
  });

  it("answers for the agents that it is given, and stops cleanly on a signal", async () => {
    const from = peer.messages.length;
    const narrow = another("--only smartbody --agents Rachel");
    await hears("vrComponent sbm Rachel", from);
    tell("vrSpeak", `Brad ALL m9 ${act(BRIEF)}`);
    tell("vrSpeak", `Rachel ALL m10 ${act(BRIEF)}`);
    await hears("vrAgentBML Rachel m10 end complete");
    assert.equal(await narrow.stop(), 0);
    await hears("vrProcEnd sbm", from);
    assert.ok(!toolkit(from).some((message) => message.includes("Brad")));
  });

  it("names a wrong flag, token or password", async () => {
    const cases = [
      [another("--broker tcp://127.0.0.1:1"), 2, /OpenWire/],
      [another("--only greta"), 2, /asap or smartbody/],
      [another("", { GESTUS_TOKEN: "wrong" }), 1, /Gestus answers 401/],
    ];
    for (const [program, status, cause] of cases) {
      assert.equal(await program.exited, status);
      assert.match(program.output, cause);
    }
    const stranger = another("", { GESTUS_BROKER_PASSWORD: "wrong" });
    await stranger.says(/the broker says: .*password is invalid/);
    assert.equal(await stranger.stop(), 0);
  });
});
