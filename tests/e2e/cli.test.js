import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { after, before, describe, it } from "node:test";
import { GREETING, NOD, block, wait } from "../support/samples.js";
import { parseMessages } from "../support/schemas.js";
import { configFile, gestus, scratchFile, startServer } from "../support/server.js";

const good = scratchFile("good.xml", block("good", GREETING));
const doubtful = scratchFile("doubtful.xml", block("doubtful", `\n${NOD}\n<gaze id="z" target="box"/>\n`));
const malformed = scratchFile("malformed.xml", '<bml id="b">\n<head id="h" lexeme=NOD/>\n</bml>');

describe("usage", { concurrency: 2, timeout: 300_000 }, () => {
  it("prints the version, and help for each command", async () => {
    assert.match((await gestus(["--version"])).stdout, /^gestus \d+\.\d+\.\d+\n$/);
    const overview = await gestus(["--help"]);
    for (const command of ["serve", "send", "say", "token", "check", "plan", "render", "bake", "film"]) {
      assert.match(overview.stdout, new RegExp(`^  ${command} `, "m"));
      const { status, stdout } = await gestus([command, "--help"]);
      assert.equal(status, 0);
      assert.match(stdout, new RegExp(`Usage: gestus ${command}.*\n  --.*Example: gestus ${command}`, "s"));
    }
  });

  for (const [line, message] of [
    ["", /Usage/],
    ["rendr", /did you mean "render"/],
    ["render", /expected INPUT/],
    ["render x --secnds 1", /did you mean "--seconds"/],
    ["render x --fps", /needs a value/],
    ["render x --fps 241", /1 to 240/],
    ["render x --seed=-1", /whole number/],
    ["render x --seconds nan", /--seconds takes/],
    ["render x --still=1", /takes no value/],
    ["render x --face round", /arkit, arkit\+visemes, vrm/],
    ["render x --out take.fbx", /\.jsonl/],
    ["render x --out take.mp4", /gestus film/],
    ["render x@soon", /FILE@SECONDS/],
    ["serve --port 65536", /0 to 65535/],
    ["serve extra", /unexpected "extra"/],
    ["check x --wait", /unknown flag/],
    ["send x --url ftp://localhost", /not a URL/],
  ]) {
    it(`exits 2 on: gestus ${line}`, async () => {
      const { status, stdout, stderr } = await gestus(line.split(" ").filter(Boolean));
      assert.match(stderr, message);
      assert.deepEqual([status, stdout], [2, ""]);
    });
  }
});

describe("check", { concurrency: 2, timeout: 300_000 }, () => {
  it("is silent on good files, each of which plays by itself", async () => {
    assert.deepEqual(await gestus(["check", good, good, configFile({})]), { status: 0, stdout: "", stderr: "" });
  });

  it("prints a warning with its line and passes, and heeds --config", async () => {
    const { status, stdout } = await gestus(["check", doubtful]);
    assert.equal(status, 0);
    assert.match(stdout, /^\S+doubtful.xml:3: .*box.*\n$/);
    const config = configFile({ targets: { box: [1, 1, 1] } });
    assert.equal((await gestus(["check", doubtful, "--config", config])).stdout, "");
  });

  it("fails on a refused or missing file, and goes on to the rest", async () => {
    const commands = scratchFile("commands.json", '{"type":"pause"}\r\n\r\n{"type":"dance"}\r\n');
    const { status, stdout } = await gestus(["check", malformed, commands, doubtful]);
    assert.equal(status, 1);
    assert.match(stdout, /^\S+malformed.xml:2: .*\n\S+commands.json:3: .*dance.*\n\S+doubtful.xml:3: .*\n$/);
    const missing = await gestus(["check", `${good}.missing`]);
    assert.equal(missing.status, 1);
    assert.match(missing.stderr, /missing:1: cannot open it/);
  });

  it("checks a .json file as config", async () => {
    const { status, stdout } = await gestus(["check", configFile({ server: { alowedHosts: [] } })]);
    assert.equal(status, 1);
    assert.match(stdout, /config.json:1: server: .*did you mean "allowedHosts"/);
  });
});

describe("plan", { concurrency: 2, timeout: 300_000 }, () => {
  it("draws the stroke under its mark, within 100 columns, with warnings under their block", async () => {
    const { status, stdout } = await gestus(["plan", good, `${doubtful}@5`]);
    const row = (label) => stdout.split("\n").find((line) => line.startsWith(label));
    assert.equal(status, 0);
    assert.ok(row("s speech").includes("^"));
    assert.equal(row("g gesture").indexOf("*"), row("s speech").indexOf("^"));
    assert.ok(stdout.split("\n").every((line) => line.length <= 100 || line.includes(".xml:")));
    assert.match(stdout, /Block good .*Block doubtful for default, from 5\.\d\d .*h head.*doubtful.xml:3: /s);
  });

  it("prints each block's last prediction of a conversation as JSON", async () => {
    const first = scratchFile("a.xml", block("a", '<wait id="w" start="0" end="anticipators:door:open"/>'));
    const second = scratchFile("b.xml", block("b", wait(1), 'composition="APPEND"'));
    const cue = scratchFile("cue.jsonl", '{"type":"anticipator","name":"door","sync":"open","time":3}');
    const { stdout } = await gestus(["plan", "--json", first, second, `${cue}@1`]);
    assert.deepEqual(
      parseMessages(stdout).map(({ type, block, end }) => [type, block, Math.round(end)]),
      [
        ["prediction", "a", 3],
        ["prediction", "b", 4],
      ],
    );
  });

  it("fails on a refused file", async () => {
    const { status, stdout } = await gestus(["plan", "--json", malformed, good]);
    assert.deepEqual([status, ...parseMessages(stdout).map(({ type }) => type)], [1, "warning", "prediction"]);
  });
});

it("film keeps an earlier film if a folder is in the way of its table", { timeout: 300_000 }, async () => {
  const out = scratchFile("take.mp4", "earlier");
  mkdirSync(out.replace(/mp4$/, "csv"));
  const { status, stderr } = await gestus(["film", "--seconds", "0", "--size", "16x16", "--out", out]);
  assert.match(stderr, /cannot write \S+take\.csv: it is a folder/);
  assert.deepEqual([status, readFileSync(out, "utf8")], [1, "earlier"]);
});

describe("send and say", { concurrency: 2, timeout: 300_000 }, () => {
  let server;
  before(async () => (server = await startServer()));
  after(() => server.stop());
  async function run(command, scene, args, options) {
    const result = await gestus([command, "--url", server.url, "--scene", scene, ...args], options);
    return { ...result, messages: parseMessages(result.stdout) };
  }

  it("prints the answer, and does not wait for the block", async () => {
    const input = block("b", `${wait(1000)}<!--${" ".repeat(1_000_000)}-->`);
    const { status, messages } = await run("send", "a &b", ["-", "--character", "Zoë"], { input });
    assert.equal(status, 0);
    assert.equal(messages.find(({ type }) => type === "prediction").character, "Zoë");
  });

  it("with --wait sends all its files in order, then prints their feedback to the end", async () => {
    const endless = scratchFile("endless.xml", block("endless", wait(1000)));
    const stop = scratchFile("stop.jsonl", '{"type":"ping","t":4}\n{"type":"interrupt","block":"endless"}\n');
    const { status, messages } = await run("send", "b", [endless, good, stop, "--wait"]);
    const reasonOf = (name) => messages.find(({ id }) => id === `${name}:end`).reason;
    assert.deepEqual([status, reasonOf("endless"), reasonOf("good")], [0, "interrupted", "done"]);
  });

  it("fails on a refused file, but sends the rest", async () => {
    const { status, messages, stderr } = await run("send", "c", [malformed, good]);
    assert.deepEqual([status, messages[0].line, messages.some(({ block }) => block === "good")], [1, 2, true]);
    assert.match(stderr, /refused \S+malformed.xml/);
  });

  it("says text as it is", async () => {
    const { status, messages } = await run("say", "d", ["--wait", "--", '{"a":', "--1}"]);
    assert.deepEqual([status, messages.find(({ type }) => type === "speech").text], [0, '{"a": --1}']);
  });

  it("fails if the server has gone", async () => {
    const gone = await startServer({ args: ["--host", "127.0.0.77"] }); // No other test's server can take its place.
    await gone.stop();
    const { status, stderr } = await gestus(["send", good, good, "--url", gone.url]);
    assert.equal(status, 1);
    assert.match(stderr, /^gestus: no answer from \S+; is `gestus serve` running there\?\n$/);
  });
});
