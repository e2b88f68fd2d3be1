// `gestus bake`, and its clips as other programs read them.
import validator from "gltf-validator";
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { before, describe, it } from "node:test";
import { AnimationMixer } from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { assertNear, block, LONG_LINE, NOD, peak, readWav, samplesOf, speech, writeWav } from "../support/samples.js";
import { configFile, gestus, scratchFile } from "../support/server.js";

const RATE = 16000;
/** A hum from 0.5 to 1 s, in 1.5 s. */
const HUM = writeWav(
  RATE,
  Array.from({ length: 1.5 * RATE }, (_, i) => [i >= RATE / 2 && i < RATE ? Math.round(9000 * Math.sin(i / 3)) : 0]),
);
const GREETING = block(
  "b",
  `${speech('Hello <sync id="m"/>father.')}<gesture id="g" lexeme="WAVE" stroke="s:m"/>
   <event id="e" start="s:end" message="open &quot;door&quot;"/>`,
);
const SMARTBODY_TIMINGS = `<bml><speech id="sp1"><text><sync id="T0" time="0.5"/>ah<sync id="T1" time="1"/></text></speech>
  <lips viseme="Aa" start="0.5" end="1"/></bml>`;

function folderOf(files) {
  const folder = scratchFile("lines");
  fs.mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

async function bake(folder, args = [], out = scratchFile("clips")) {
  const result = await gestus(["bake", folder, "--out", out, ...args]);
  const read = (name) => fs.readFileSync(path.join(out, name));
  const files = fs.existsSync(out) ? fs.readdirSync(out, { recursive: true }).sort() : [];
  return { ...result, out, files, read, sheet: (name) => JSON.parse(read(`${name}.json`)) };
}

const eventsOf = (sheet, type) => sheet.events.filter((event) => event.type === type);
const ffmpeg = (args, input) => execFileSync("ffmpeg", ["-v", "error", ...args], { input });

describe("a baked folder", () => {
  let baked;

  before(async () => {
    const folder = folderOf({
      "greeting.xml": GREETING,
      "nod.bml": block("b", NOD),
      "plain.txt": "Good morning.",
      "act 1/bare.wav": HUM,
      "act 1/timed.flac": ffmpeg(["-i", "-", "-f", "flac", "-"], HUM),
      "act 1/timed.txt": '\ufeffAh, "ha"<\r\n',
      "act 1/timed.json": JSON.stringify({
        words: [
          { text: "Ah", start: 0.5, end: 0.7 },
          { text: "ha", start: 0.7, end: 1 },
        ],
      }),
      "own.xml": block("b", '<speech id="s" audio="own.wav"/>'),
      "own.wav": HUM,
      "smartbody.wav": HUM,
      "smartbody.bml": SMARTBODY_TIMINGS,
      "notes.md": "Not a line.",
      ".hidden/junk.xml": "<",
    });
    fs.symlinkSync(scratchFile("elsewhere.wav", HUM), path.join(folder, "linked.wav"));
    baked = await bake(folder);
  });

  it("has one clip for each block or line, in the same folders", () => {
    assert.deepEqual([baked.status, baked.stderr], [0, ""]);
    const spoken = ["act 1/bare", "act 1/timed", "greeting", "linked", "own", "plain", "smartbody"];
    const expected = spoken.flatMap((name) => [".glb", ".json", ".wav"].map((extension) => name + extension));
    assert.deepEqual(baked.files, ["act 1", "nod.glb", "nod.json", ...expected].sort());
    assert.equal(baked.stdout.trim().split("\n").length, spoken.length + 1);
    assert.deepEqual([baked.sheet("nod").audio, baked.sheet("act 1/bare").audio], [undefined, "bare.wav"]);
  });

  it("passes Khronos's validator, and plays in three.js with the face that the JSON file lists", async () => {
    const sheet = baked.sheet("greeting");
    const [{ motion, weights }] = sheet.characters;
    const bytes = new Uint8Array(baked.read(motion));
    assert.equal((await validator.validateBytes(bytes)).issues.numErrors, 0);
    const { scene, animations } = await new GLTFLoader().parseAsync(bytes.buffer, "");
    assert.equal(animations[0].name, "greeting");
    assertNear(animations[0].duration, sheet.duration, 1e-4);
    assert.equal(weights.jawOpen.length, sheet.frames);
    const mixer = new AnimationMixer(scene);
    mixer.clipAction(animations[0]).play();
    const { morphTargetInfluences, morphTargetDictionary } = scene.getObjectByName("face");
    for (let frame = 0; frame < sheet.frames - 1; frame++) {
      mixer.setTime(frame / sheet.fps);
      for (const [shape, index] of Object.entries(morphTargetDictionary)) {
        assertNear(morphTargetInfluences[index], weights[shape]?.[frame] ?? 0, 0.001, shape);
      }
    }
    mixer.setTime(sheet.events.find(({ id }) => id === "b:g:stroke").time);
    const heightOf = (name) => scene.getObjectByName(name).getWorldPosition(scene.position.clone()).y;
    assert.ok(Math.max(heightOf("leftHand"), heightOf("rightHand")) > heightOf("chest"));
  });

  it("lists its events in order, on the clip's clock", () => {
    const sheet = baked.sheet("greeting");
    const times = sheet.events.map(({ time }) => time);
    assert.deepEqual(
      times,
      [...times].sort((a, b) => a - b),
    );
    const words = eventsOf(sheet, "word");
    assert.deepEqual(
      words.map(({ text }) => text),
      ["Hello", "father"],
    );
    for (const id of ["b:s:m", "b:g:stroke"])
      assertNear(sheet.events.find((e) => e.id === id).time, words[1].time, 1e-4);
    assert.deepEqual(
      eventsOf(sheet, "event").map(({ text }) => text),
      ['open "door"'],
    );
    assert.ok(eventsOf(sheet, "phoneme").some(({ text, time }) => text === "F" && time === words[1].time));
  });

  for (const name of ["act 1/bare", "act 1/timed", "own", "smartbody", "linked"]) {
    it(`keeps the samples of ${name}, and opens the mouth with them`, () => {
      const sheet = baked.sheet(name);
      const samples = samplesOf(ffmpeg(["-i", "-", "-f", "s16le", "-"], baked.read(`${name}.wav`)));
      assertNear(samples.length / RATE, sheet.duration, 1 / RATE);
      const [{ time }] = eventsOf(sheet, "line");
      const [first, original] = [Math.round(time * RATE), readWav(HUM).samples];
      assert.ok(peak(original.map((sample, index) => sample - samples[first + index])) <= 1);
      const jaw = (from, to) =>
        Math.max(...sheet.characters[0].weights.jawOpen.slice((time + from) * 60, (time + to) * 60));
      assert.ok(jaw(0.55, 0.95) > 0.15 && jaw(0, 0.3) < 0.05 && jaw(1.25, 1.5) < 0.05);
    });
  }

  it("takes words and their times from the files beside a line", () => {
    for (const [name, text, expected] of [
      ["act 1/timed", 'Ah, "ha"<', [0.5, 0.7, 1]],
      ["smartbody", "ah", [0.5]],
    ]) {
      const [line] = eventsOf(baked.sheet(name), "line");
      const starts = eventsOf(baked.sheet(name), "word").map(({ time }) => +(time - line.time).toFixed(3));
      assert.deepEqual([line.text, starts], [text, expected]);
    }
  });
});

describe("bake", { concurrency: 2 }, () => {
  it("names each broken file, and writes the rest", async () => {
    const folder = folderOf({
      "a.xml": "<bml>\n<head></bml>",
      "b.wav": "no sound at all",
      "b.txt": "A voice must not stand in.",
      "c.wav": HUM,
      "c.json": "{",
      "d.wav": HUM,
      "d.txt": Buffer.of(0xe9),
      "e.xml": block("b", NOD),
      "e.wav": HUM,
      "f.xml": "",
      "g.wav": HUM,
      "g.bml": '<bml><lips viseme="Aa"/></bml>',
      "z.xml": block("b", NOD),
    });
    fs.symlinkSync("nowhere", path.join(folder, "h.xml"));
    const { status, stderr, files } = await bake(folder);
    assert.deepEqual([status, files], [1, ["e.glb", "e.json", "z.glb", "z.json"]]);
    const named = [...stderr.matchAll(/^.*\/(\w\.\w+:\d+): /gm)].map((match) => match[1]);
    assert.deepEqual(named, ["a.xml:2", "b.wav:1", "c.json:1", "d.txt:1", "e.wav:1", "f.xml:1", "g.bml:1", "h.xml:1"]);
    assert.match(stderr, /8 of 10 clips could not be baked/);
  });

  it("lets no voice stand in for a line that is too long, or whose files a `ref` cannot name", async () => {
    const config = configFile({ limits: { audioSeconds: 1 } });
    const long = await bake(folderOf({ "hum.wav": HUM, "hum.txt": "Ah." }), ["--config", config]);
    assert.match(long.stderr, /hum\.wav:1: .*limits\.audioSeconds/);
    const capitals = await bake(folderOf({ "HUM.WAV": HUM, "HUM.BML": SMARTBODY_TIMINGS }));
    assert.match(capitals.stderr, /HUM\.BML:1: .*lower case/);
    assert.deepEqual([long.status, long.files, capitals.status, capitals.files], [1, [], 1, []]);
  });

  it("pairs SmartBody's timings with the sound beside them, wherever their link leads", async () => {
    const folder = folderOf({ "hum.wav": HUM });
    fs.symlinkSync(scratchFile("other.bml", SMARTBODY_TIMINGS), path.join(folder, "hum.bml"));
    const { status, stderr, sheet } = await bake(folder);
    const [{ text, time, end }] = eventsOf(sheet("hum"), "line");
    assert.deepEqual([status, stderr, text], [0, "", "ah"]);
    assertNear(end - time, 1.5, 1e-3);
  });

  it("writes a block that has a warning, unless it is strict", async () => {
    const folder = folderOf({ "odd.xml": block("b", '<gesture id="g" lexeme="NO_SUCH"/>') });
    const [lax, strict] = [await bake(folder), await bake(folder, ["--strict"])];
    assert.match(lax.stderr, /odd\.xml:1: .*NO_SUCH/);
    assert.deepEqual([lax.status, lax.files.length, strict.status, strict.files], [0, 2, 1, []]);
  });

  it("gives a clip the same bytes alone as among others, and randomness of its own", async () => {
    const folder = folderOf({ "a.xml": GREETING, "b.xml": GREETING });
    const [both, alone] = [await bake(folder), await bake(path.join(folder, "b.xml"))];
    for (const file of alone.files) assert.ok(alone.read(file).equals(both.read(file)), file);
    assert.deepEqual([alone.files.length, both.read("a.glb").equals(both.read("b.glb"))], [3, false]);
  });

  it("gives each character a motion file, at the rate and in the format asked for", async () => {
    const two = `<act>${block("a", NOD, 'characterId="ann"')}${block("b", NOD, 'characterId="../b"')}</act>`;
    const { files, sheet, read } = await bake(folderOf({ "two.xml": two }), ["--format", "bvh", "--fps", "24"]);
    assert.deepEqual(files, ["two.json", "two@..%2Fb.bvh", "two@ann.bvh"]);
    const { characters, frames, fps } = sheet("two");
    assert.deepEqual([characters.map(({ name }) => name), fps], [["ann", "../b"], 24]);
    assert.equal(new BVHLoader().parse(read(characters[1].motion).toString()).clip.tracks[0].times.length, frames);
  });

  it("lists only the words that are heard", async () => {
    const cut = `<act>${block("a", speech(LONG_LINE))}
      ${block("b", '<interrupt id="i" target="a" start="1.2"/>', 'composition="MERGE"')}</act>`;
    const sheet = (await bake(folderOf({ "cut.xml": cut }))).sheet("cut");
    const words = eventsOf(sheet, "word");
    assert.ok(words.length >= 2 && words.length < 8 && words.at(-1).end < 1.3, JSON.stringify(words));
    assert.equal(sheet.events.find(({ id }) => id === "a:end").text, "interrupted");
  });

  it("never writes beside its sources, and does not bake its own clips", async () => {
    const folder = folderOf({ "hum.wav": HUM });
    const beside = await bake(folder, [], `${folder}/.`);
    assert.deepEqual([beside.status, beside.files, beside.read("hum.wav")], [2, ["hum.wav"], HUM]);
    for (const run of [1, 2]) {
      const { files } = await bake(folder, [], path.join(folder, "clips"));
      assert.deepEqual(files, ["hum.glb", "hum.json", "hum.wav"], `run ${run}`);
    }
  });

  it("leaves no part of a clip that it cannot write, and says when there is nothing to bake", async () => {
    const out = folderOf({ "hum.json/in the way": "" });
    const blocked = await bake(folderOf({ "hum.wav": HUM }), [], out);
    assert.match(blocked.stderr, /hum\.wav:1: cannot write .*hum\.json/);
    assert.deepEqual([blocked.status, fs.readdirSync(out)], [1, ["hum.json"]]);
    assert.match((await bake(folderOf({}))).stderr, /no table, block, sound or text file/);
    assert.match((await bake("no-such-folder")).stderr, /^no-such-folder:1: cannot open it/);
    assert.equal((await gestus(["bake", "config/examples"])).status, 2);
  });
});
