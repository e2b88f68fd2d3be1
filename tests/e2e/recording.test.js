import assert from "node:assert/strict";
import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { before, describe, it } from "node:test";
import { connect } from "../support/client.js";
import { request } from "../support/http.js";
import { assertReplays, render } from "../support/replay.js";
import { GREETING, LONG_LINE, NOD, assertNear, block, chain, readWav, speech, writeWav } from "../support/samples.js";
import { GESTUS, gestus, scratchFile, startServer } from "../support/server.js";

describe("a recording", { concurrency: 2, timeout: 300_000 }, () => {
  const file = scratchFile("talk.jsonl");
  let main, side, lines, startedAfter;
  const edited = (edit) => scratchFile("edited.jsonl", edit([...lines]).join("\n"));

  before(async () => {
    startedAfter = Date.now() - 1;
    const config = { targets: { box: [1, 1, 2] }, speech: { rate: 1.2 } };
    const server = await startServer({ args: ["--record", file, "--seed", "18446744073709551615"], config });
    main = await connect(server.url);
    side = await connect(server.url, { scene: "side", character: "Zoë" });
    main.send(block("hello", `${GREETING}<gaze id="z" target="box"/>`));
    main.send("<bml");
    main.send(block("large", chain(2000), 'characterId="bob"'));
    side.send(block("nod", NOD));
    const utf16 = Buffer.from(`\uFEFF${block("wide", NOD)}`, "utf16le");
    await request(`${server.url}/bml?character=ann`, { body: utf16 });
    await main.until({ id: "hello:end" });
    main.send({ type: "say", character: "ann", block: "cut", text: LONG_LINE.repeat(3) });
    await main.until({ type: "speech", character: "ann" });
    main.send({ type: "remove", character: "bob" });
    await main.roundTrip();
    await server.stop();
    await Promise.all([main.closed, side.closed]);
    lines = readFileSync(file, "utf8").split("\n");
  });

  it("starts with its version, the time, the seed and the config", () => {
    const { type, version, started, seed, config } = JSON.parse(lines[0]);
    assert.deepEqual([type, version, seed, config.speech], ["recording", 2, "18446744073709551615", { rate: 1.2 }]);
    assert.ok(started.endsWith("Z") && Date.parse(started) >= startedAfter && Date.parse(started) <= Date.now());
    const jobs = lines.filter((line) => line.startsWith('{"type":"job"')).map((line) => JSON.parse(line));
    assert.deepEqual(jobs.map(({ voice }) => Boolean(voice)).sort(), [false, true, true]);
  });

  it("plays the bytes that 0.1 took for Latin-1 or UTF-16, and refuses those that were refused", async () => {
    const at = lines.findIndex((line) => line.includes('"type":"input"'));
    const input = (id, encoding, utf8) => {
      const base64 = Buffer.from(block(id, NOD), encoding).toString("base64");
      return JSON.stringify({ ...JSON.parse(lines[at]), text: undefined, base64, utf8 });
    };
    const old = [...lines.slice(0, at), input("é", "latin1"), input("ü", "utf16le"), input("ñ", "latin1", false), ""];
    const { messages } = await render(scratchFile("old.jsonl", old.join("\n")));
    const predicted = messages.filter(({ type }) => type === "prediction").map(({ block }) => block);
    assert.deepEqual([...new Set(predicted)], ["é", "ü"]);
  });

  it("replays to the very frames and feedback that were sent, and to the same bytes twice", async () => {
    const [first, second] = await Promise.all([render(file), render(file)]);
    assertReplays(first.messages, main.messages);
    assert.ok(first.stdout === second.stdout);
    assert.match(first.stderr, /--scene picks another: "side"/);
  });

  it("replays another scene, by name or by epoch", async () => {
    for (const scene of ["side", side.hello.epoch])
      assertReplays((await render(file, "--scene", scene)).messages, side.messages);
    const { status, stderr } = await gestus(["render", file, "--scene", "nowhere"]);
    assert.equal(status, 1);
    assert.match(stderr, /no scene "nowhere", only "default" .*"side"/);
  });

  it("takes its sound from the file, not from the voice", async () => {
    const silence = (line) => line.replace(/"pcm":"([^"=]*)/, (_, pcm) => `"pcm":"${"A".repeat(pcm.length)}`);
    const wav = scratchFile("out.wav");
    await render(
      edited((all) => all.map(silence)),
      "--wav",
      wav,
      "--fps",
      "1",
    );
    assert.ok(readWav(readFileSync(wav)).samples.every((sample) => sample === 0));
  });

  it("opens when a crash has cut it off, and plays what had begun", async () => {
    const voice = lines.findIndex((line) => line.includes('"pcm"'));
    const { messages } = await render(
      edited((all) => [...all.slice(0, voice), all[voice].slice(0, 500)]),
      "--fps",
      "1",
    );
    assert.equal(messages.find(({ id }) => id === "hello:end").reason, "done");
  });

  it("gives a clear error if it is newer, damaged or misused", async () => {
    const swap = (from, to) => edited((all) => all.map((line) => line.replace(from, to)));
    for (const [args, status, message] of [
      [[swap('"recording","version":2', '"recording","version":3')], 1, /:1: .*version 3.*newer gestus/],
      [[edited((all) => [all[0], "{oops", ...all.slice(1)])], 1, /edited.jsonl:2: /],
      [[swap(/"id":"\d+"/, '"id":"77777"'), "--fps", "1"], 1, /job 77777 does not fit/],
      [[swap('"pcm":"', '"pcm":"!!!!')], 1, /not base64/],
      [[edited((all) => [all[0], ""])], 1, /has no scene/],
      [[file, scratchFile("more.xml", block("b", NOD))], 1, /by itself/],
      [[file, "--seed", "1"], 2, /--seed does not apply/],
    ]) {
      const result = await gestus(["render", ...args]);
      assert.match(result.stderr, message);
      assert.equal(result.status, status);
    }
  });

  it("that fills its disk stops, while the server plays on", async () => {
    const program = scratchFile("limited", '#!/bin/sh\nulimit -f 8\nexec "$UNLIMITED" "$@"\n');
    chmodSync(program, 0o755);
    const cut = scratchFile("cut.jsonl");
    const server = await startServer({ program, env: { UNLIMITED: GESTUS }, args: ["--record", cut] });
    for (const body of ["One.", "Two."])
      assert.equal((await request(`${server.url}/say?wait=1`, { body })).json.at(-1).reason, "done");
    await server.stop({ status: 1 });
    assert.match(server.output.stderr, /^gestus: the recording \S+ stops here: .*\n$/);
    assert.equal((await render(cut, "--fps", "1")).messages.find(({ type }) => type === "speech").text, "One.");
  });

  it("that cannot be written stops the server from starting", async () => {
    const { status, stderr } = await gestus(["serve", "--port", "0", "--record", join(file, "inside")]);
    assert.equal(status, 1);
    assert.match(stderr, /cannot record to/);
  });
});

describe("a recording of format 1, kept from an earlier build", { concurrency: 2, timeout: 300_000 }, () => {
  const file = "tests/e2e/recordings/version-1.jsonl";
  const ends = ({ messages }) => messages.filter(({ reason }) => reason).map(({ id, reason }) => `${id} ${reason}`);

  it("plays its blocks, with its own sound", async () => {
    const played = await render(file, "--fps", "1");
    assert.deepEqual(ends(played).sort(), ["cut:end interrupted", "hello:end done", "said:end done"]);
    const lines = played.messages.filter(({ type }) => type === "speech");
    assert.deepEqual(
      lines.map(({ character, words }) => [character, words[0].text, words[0].end]),
      [
        ["default", "Hi", 0.225],
        ["Zoë", "No", 0.225],
      ],
    );
    assert.deepEqual(ends(await render(file, "--fps", "1", "--scene", "side")), ["wide:end done"]);
  });

  it("keeps the sound of what was spoken then, and is a tag now", async () => {
    for (const text of ["[laughs]", "<think>", "<break/>", "[walk:box]"]) {
      const edited = readFileSync(file, "utf8").replace('\\"No\\"', `\\"${text}\\"`);
      const { messages } = await render(scratchFile("tagged.jsonl", edited), "--fps", "1");
      assert.equal(messages.findLast(({ type }) => type === "speech").text, text);
    }
  });

  it("keeps the sound of a line whose text has lost a sign that is an emoji now", async () => {
    const edited = readFileSync(file, "utf8").replace('\\"No\\"', '\\"▶N\\"');
    const { messages } = await render(scratchFile("shorter.jsonl", edited), "--fps", "1");
    const { text, phonemes } = messages.findLast(({ type }) => type === "speech");
    assert.deepEqual([text, phonemes[0].name], ["N", "N"]);
  });

  it("ends every block that it holds, whichever line a crash cuts", async () => {
    const lines = readFileSync(file, "utf8").split("\n");
    for (let whole = 2; whole < lines.length; whole++) {
      const kept = lines.slice(0, whole).join("\n");
      const played = await render(scratchFile("cut.jsonl", `${kept}\n${lines[whole].slice(0, 40)}`), "--fps", "1");
      assert.equal(ends(played).length, kept.match(/\\"(hello|said|cut)\\"/g)?.length ?? 0, `after line ${whole}`);
    }
  });
});

describe("a recorded line", { concurrency: 2, timeout: 300_000 }, () => {
  const TIMING = `<bml><speech id="sp1"><text>
    <sync id="T0" time="0.1"/>Good<sync id="T1" time="0.4"/> <sync id="T2" time="0.5"/>day<sync id="T3" time="0.9"/>
    </text></speech><lips viseme="Ah" start="0.1" ready="0.2" relax="0.3" end="0.4"/></bml>`;
  const tone = Array.from({ length: 22050 }, (_, i) => 2 * Math.round(4000 * Math.sin(i / 9)));
  const saying = (id, ref) => block(id, speech("Good day", `ref="${ref}"`), `characterId="${id}"`);

  const config = scratchFile("config.json", '{"version":1,"server":{"speechFolder":"lines"}}');
  const folder = join(dirname(config), "lines");
  mkdirSync(folder);
  for (const name of ["greeting", "../outside"]) {
    writeFileSync(
      join(folder, `${name}.wav`),
      writeWav(
        22050,
        tone.map((sample) => [sample * 1.5, sample * 0.5]),
      ),
    );
    writeFileSync(join(folder, `${name}.bml`), TIMING);
  }
  for (const extension of ["wav", "bml"]) {
    symlinkSync(`../outside.${extension}`, join(folder, `link.${extension}`));
    writeFileSync(join(folder, `broken.${extension}`), "neither sound nor timing");
  }

  it("is found beside the block offline, and mixed to mono", async () => {
    const [input, wav] = [join(folder, "block.xml"), scratchFile("out.wav")];
    writeFileSync(input, saying("b", "greeting"));
    const line = (await render(input, "--wav", wav, "--strict")).messages.find(({ type }) => type === "speech");
    assert.deepEqual(
      line.words.map(({ text }) => text),
      ["Good", "day"],
    );
    assertNear(line.words[1].start, 0.5, 1e-3);
    const mix = readWav(readFileSync(wav));
    const start = mix.samples.findIndex((sample) => sample !== 0) - 1;
    assertNear(start / mix.rate, line.time, 1e-3);
    assert.deepEqual(mix.samples.slice(start, start + tone.length), [...Int16Array.from(tone)]);
  });

  it("comes only from the speech folder live, is spoken by the voice otherwise, and replays either way", async () => {
    const recording = scratchFile("talk.jsonl");
    const server = await startServer({ args: ["--config", config, "--record", recording] });
    const client = await connect(server.url, { fps: 60 });
    const refs = ["greeting", "missing", "broken", "../outside", "link", join(folder, "../outside")];
    for (const [i, ref] of refs.entries()) {
      client.send(saying(`b${i}`, ref));
      const line = await client.until({ type: "speech", character: `b${i}` });
      const { rate } = readWav((await request(server.url + line.audio)).bytes);
      assert.equal(rate === 22050, i === 0, ref);
      assert.equal(client.all({ type: "warning", character: `b${i}` }).length, i === 0 ? 0 : 1, ref);
    }
    await server.stop();
    await client.closed;
    assertReplays((await render(recording)).messages, client.messages);
  });

  it("is not looked for live with no speech folder", async (t) => {
    const server = await startServer();
    t.after(() => server.stop());
    const { json } = await request(`${server.url}/bml`, { body: saying("b", join(folder, "greeting")) });
    assert.match(json.find(({ type }) => type === "warning").message, /speechFolder/);
  });
});
