// `gestus film`, as FFmpeg reads it back.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { before, describe, it } from "node:test";
import { setTimeout } from "node:timers/promises";
import { doll, packGlb } from "../support/doll.js";
import { assertNear, block, NOD, samplesOf, speech, writeWav } from "../support/samples.js";
import { gestus, GESTUS, scratchFile, startServer } from "../support/server.js";

const [FPS, SIDE, RATE] = [25, 64, 16000];
const TINY = ["--size", `${SIDE}x${SIDE}`, "--still"];
const OPEN = [0.4, 0.8];

const run = (program, args) => execFileSync(program, ["-v", "error", ...args], { maxBuffer: 1 << 26 });
const streamsOf = (file) => JSON.parse(run("ffprobe", ["-count_frames", "-show_streams", "-of", "json", file])).streams;

function picturesOf(file) {
  const bytes = run("ffmpeg", ["-i", file, "-an", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]);
  const size = SIDE * SIDE * 3;
  return Array.from({ length: bytes.length / size }, (_, n) => bytes.subarray(n * size, (n + 1) * size));
}

const difference = (a, b) => a.reduce((sum, value, index) => sum + Math.abs(value - b[index]), 0) / a.length;

/** The first and last place at which the values reach half of their peak. */
function spanOf(values) {
  const half = values.reduce((a, b) => Math.max(a, b)) / 2;
  return [values.findIndex((value) => value > half), values.findLastIndex((value) => value > half)];
}

function script(name, text) {
  const file = scratchFile(name, `#!/bin/sh\n${text}\n`);
  fs.chmodSync(file, 0o755);
  return file;
}

describe("a film", () => {
  const out = scratchFile("-a b:$(c)%d.mp4");
  const temporary = path.dirname(scratchFile("unused"));
  let pictures, rows, shoot;

  before(async () => {
    const isOpen = (time) => time >= OPEN[0] && time < OPEN[1];
    const hum = Array.from({ length: 1.2 * RATE }, (_, i) =>
      isOpen(i / RATE) ? Math.round(9000 * Math.sin(i / 9)) : 0,
    );
    const [start, end] = OPEN;
    const timings = JSON.stringify({ words: [{ text: "ah", start, end }], phonemes: [{ name: "AA", start, end }] });
    const input = scratchFile(
      "line.xml",
      block(
        "b",
        `${speech('<sync id="m"/>ah', `audio="hum.wav" timings='${timings}'`)}
         <event id="e" start="0.12" message='=1,"2"'/>`,
      ),
    );
    fs.writeFileSync(
      path.join(path.dirname(input), "hum.wav"),
      writeWav(
        RATE,
        hum.map((sample) => [sample]),
      ),
    );
    const leave = `${scratchFile("leave.jsonl", '{"type":"remove"}')}@1.6`;
    const look = ["--camera", "0,1.5,0.45,0,1.5,0,30", "--background", "#2060c0"];
    const args = ["film", input, leave, "--fps", `${FPS}`, ...TINY, ...look];
    shoot = (...more) => gestus([...args, ...more], { env: { TMPDIR: temporary } });
    const { status, stderr } = await shoot("--out", out, "--seconds", "1.72");
    assert.deepEqual([status, stderr], [0, ""]);
    pictures = picturesOf(out);
    rows = fs.readFileSync(out.replace(/mp4$/, "csv"), "utf8").trimEnd().split("\n");
  });

  it("has just its frames, at an even rate, and sound of the same length", () => {
    const [video, audio] = streamsOf(out);
    assert.deepEqual(
      [video.codec_name, video.width, video.height, video.nb_read_frames, video.avg_frame_rate, +video.start_time],
      ["h264", SIDE, SIDE, "43", `${FPS}/1`, 0],
    );
    assert.deepEqual([audio.codec_name, +audio.start_time], ["aac", 0]);
    assertNear(+audio.duration, 43 / FPS, 0.002);
  });

  it("shows a change on the very frame of its time, before a background of the colour asked for", () => {
    const colour = Buffer.alloc(SIDE * SIDE * 3, Buffer.of(0x20, 0x60, 0xc0));
    assert.equal(
      pictures.findIndex((picture) => difference(picture, colour) < 3),
      1.6 * FPS,
    );
  });

  it("opens the lips while the sound is heard, on the frames that the CSV gives the word", () => {
    const samples = samplesOf(run("ffmpeg", ["-i", out, "-ar", `${RATE}`, "-f", "s16le", "-"]));
    const heard = spanOf(samples.map(Math.abs)).map((index) => index / RATE);
    const seen = spanOf(pictures.slice(0, 36).map((picture) => difference(picture, pictures[0])));
    const [frame, lastFrame, time, end] = rows
      .find((row) => row.endsWith(",word,default,b:s,ah"))
      .split(",")
      .map(Number);
    assertNear(heard[0], time, 0.003);
    assertNear(heard[1], end, 0.003);
    assert.deepEqual([frame, lastFrame], [Math.floor(time * FPS + 1e-6), Math.ceil(end * FPS - 1e-6) - 1]);
    assertNear((seen[0] + seen[1]) / 2 / FPS, (heard[0] + heard[1]) / 2, 0.045, "the middle of the open mouth");
    assertNear(seen[0] / FPS, heard[0] - 0.075, 0.075, "the opening of the mouth");
  });

  it("lists sync points and events in a CSV whose text stays text", () => {
    assert.equal(rows[0], "frame,last_frame,time,end,type,character,id,text");
    assert.ok(rows.includes(`5,5,0.220000,0.220000,event,default,b:e,"'=1,""2"""`), rows.join("\n"));
    assert.ok(rows.some((row) => row.endsWith(",sync,default,b:s:m,")));
  });

  it("starts at --from, with its sound and its table", async () => {
    const part = scratchFile("part.mp4");
    const { status, stderr } = await shoot("--out", part, "--from", "0.4", "--seconds", "1");
    assert.deepEqual([status, stderr], [0, ""]);
    const own = picturesOf(part);
    assert.equal(own.length, 0.6 * FPS);
    own.forEach((picture, n) => assert.ok(difference(picture, pictures[n + 0.4 * FPS]) < 3, `frame ${n}`));
    const samples = samplesOf(run("ffmpeg", ["-i", part, "-ar", `${RATE}`, "-f", "s16le", "-"]));
    assertNear(spanOf(samples.map(Math.abs))[0] / RATE, 0.1, 0.003);
    const table = fs.readFileSync(part.replace(/mp4$/, "csv"), "utf8");
    assert.match(table, /^2,12,0\.100000,0\.500000,word,/m);
    assert.match(table, /^0,14,0\.000000,0\.600000,line,/m);
    assert.doesNotMatch(table, /,event,/);
    const late = await shoot("--out", part, "--from", "1", "--seconds", "1");
    assert.deepEqual([late.status, /--from is not before the end, which is at 1.00 s/.test(late.stderr)], [1, true]);
  });

  it("leaves nothing else behind", () => {
    assert.deepEqual([fs.readdirSync(temporary), fs.readdirSync(path.dirname(out)).length], [[], 2]);
  });
});

describe("film", () => {
  const input = scratchFile("nod.xml", block("b", NOD));

  /** It must leave an earlier film as it was. */
  async function fails(args, env, status, message) {
    const out = scratchFile("take.mp4", "earlier");
    const result = await gestus(["film", "--out", out, "--seconds", "0.1", ...TINY, ...args], { env });
    assert.match(result.stderr, message);
    assert.deepEqual(
      [result.status, fs.readdirSync(path.dirname(out)), fs.readFileSync(out, "utf8")],
      [status, ["take.mp4"], "earlier"],
    );
  }

  it("says which programs are missing, and how to get them", async () => {
    const nowhere = { PATH: path.dirname(input), CHROMIUM: "", FFMPEG: "" };
    await fails([input], nowhere, 1, /needs Chromium.*package chromium.*CHROMIUM.*\n.*needs FFmpeg.*FFMPEG/);
    await fails([input], { FFMPEG: input }, 1, /FFMPEG is set to ".*nod.xml", which is no program/);
  });

  it("passes on the last words of a program that fails", async () => {
    await fails(
      [input],
      { CHROMIUM: script("chromium", "echo no display >&2") },
      1,
      /Chromium has stopped: no display/,
    );
    await fails([input], { FFMPEG: script("ffmpeg", "echo no x264 >&2; exit 1") }, 1, /FFmpeg .*: no x264/);
  });

  it("refuses bad flags and inputs before it shoots", async () => {
    for (const flag of [
      "--size=641x360",
      "--size=9000x16",
      "--camera=side",
      "--camera=face:x",
      "--camera=0,1,0,0,1,0",
    ]) {
      await fails([input, flag], {}, 2, new RegExp(`${flag.split("=")[0]} takes`));
    }
    await fails([input, "--background", "red"], {}, 2, /--background takes/);
    await fails([input, "--seconds", "9000"], {}, 1, /limit of 216000 frames/);
    await fails([scratchFile("bad.xml", "<bml>")], {}, 1, /bad\.xml:1: .*\n.*an input was refused/);
    await fails([input, "--character", "nobody"], {}, 1, /no character "nobody"/);
  });

  it("clears up when it is stopped", async () => {
    const out = scratchFile("take.mp4");
    const started = scratchFile("started");
    const env = { ...process.env, TMPDIR: path.dirname(out), STARTED: started };
    env.CHROMIUM = script("chromium", 'touch "$STARTED"; cat <&3 >/dev/null');
    const child = spawn(GESTUS, ["film", input, "--out", out], { env, stdio: "ignore" });
    const exited = once(child, "exit");
    while (!fs.existsSync(started) && child.exitCode === null) await setTimeout(20);
    child.kill("SIGINT");
    assert.deepEqual([await exited, fs.existsSync(started), fs.readdirSync(path.dirname(out))], [[1, null], true, []]);
  });
});

describe("a film of an avatar", () => {
  const avatar = scratchFile("doll.vrm", packGlb(doll("vrm1")));
  const look = ["--size", `${SIDE}x${SIDE}`, "--seconds", "0", "--camera", "full", "--background", "ffffff"];

  /** The doll is grey, and the built-in figure is not. */
  function assertShowsDoll(file) {
    const picture = picturesOf(file).at(-1);
    const pixels = Array.from({ length: SIDE * SIDE }, (_, index) => [...picture.subarray(3 * index, 3 * index + 3)]);
    assert.ok(pixels.filter(([red]) => red < 200).length > 10);
    assert.ok(pixels.every((pixel) => Math.max(...pixel) - Math.min(...pixel) < 40));
  }

  it("can be made by an installed program, from any folder", () => {
    const folder = path.dirname(scratchFile("prefix"));
    const inFolder = (name) => path.join(folder, name);
    fs.mkdirSync(inFolder("lib"));
    fs.copyFileSync(GESTUS, inFolder("lib/gestus"));
    fs.symlinkSync("lib/gestus", inFolder("gestus"));
    const film = () => spawnSync("./gestus", ["film", "--out", "a.mp4", "--avatar", avatar, ...look], { cwd: folder });
    assert.match(String(film().stderr), /needs the viewer's .*lib\/web\/film\.js/);
    fs.symlinkSync(path.join(path.dirname(GESTUS), "web"), inFolder("lib/web"));
    const { status, stderr } = film();
    assert.deepEqual([status, String(stderr)], [0, ""]);
    assertShowsDoll(inFolder("a.mp4"));
  });

  it("can be made of a recording, given the avatar's file", async () => {
    const [recording, out] = [scratchFile("talk.jsonl"), scratchFile("talk.mp4")];
    const server = await startServer({ args: ["--record", recording, "--avatar", avatar] });
    await fetch(`${server.url}/bml?wait=1`, { method: "POST", body: block("b", NOD) });
    await server.stop();
    const args = ["film", recording, "--out", out, ...look, "--seconds", "1", "--fps", "4"];
    assert.match(
      (await gestus(args)).stderr,
      /only describes the avatar "doll.vrm": give that very file with --avatar/,
    );
    assert.equal((await gestus([...args, "--avatar", avatar])).status, 0);
    assertShowsDoll(out);
  });
});
