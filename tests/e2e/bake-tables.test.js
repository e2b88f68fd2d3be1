// `gestus bake` on a game's string table: speakers, recordings, and second runs.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { before, describe, it } from "node:test";
import { unpackGlb } from "../support/avatars.js";
import { doll, packGlb } from "../support/doll.js";
import { assertNear, block, writeWav } from "../support/samples.js";
import { gestus, scratchFile } from "../support/server.js";

const RATE = 16000;
const hum = (seconds) =>
  writeWav(
    RATE,
    Array.from({ length: seconds * RATE }, (_, i) => [Math.round(9000 * Math.sin(i / 3))]),
  );
const LOOPS = /^(idle|listening)/;

/** In a command, a word that starts with ./ is a path in the project. */
function project(files) {
  const folder = scratchFile("game");
  const at = (name) => path.join(folder, name);
  const write = (name, content) => {
    fs.mkdirSync(path.dirname(at(name)), { recursive: true });
    fs.writeFileSync(at(name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  async function bake(command) {
    const words = command.split(" ").map((word) => (word.startsWith("./") ? at(word) : word));
    const { status, stdout, stderr } = await gestus(["bake", "--fps", "5", "--out", at("out"), ...words]);
    const written = [...stdout.matchAll(/([^/]+)\.json$/gm)].map(([, name]) => name);
    const lines = written.filter((name) => !LOOPS.test(name));
    return { status, written, lines, stderr: stderr.replaceAll(`${folder}/`, "") };
  }
  const lineOf = (name) => JSON.parse(fs.readFileSync(at(`out/${name}.json`))).events.find((e) => e.type === "line");
  return { at, write, bake, lineOf };
}

const config = (tomsRate) =>
  JSON.stringify({ version: 1, characters: { Ada: {}, Tom: { speech: { rate: tomsRate } } } });
const yarn = (...rows) => `id,text,file,node,lineNumber\n${rows.map((row) => `${row},a.yarn,Start,1\n`).join("")}`;
const lengthOf = ({ time, end }) => end - time;

describe("a Yarn Spinner table", () => {
  const COMMAND = "./lines.csv --audio ./voices --config ./config.json";
  const ROWS = [
    'line:a1,"Ada: [wave]Ah[/wave], ha."',
    "line:b2,ADA: Ah.",
    "line:c3,Ada: Good morning to you.",
    "line:d4,Tom: Good morning to you.",
  ];
  let game, first;
  before(async () => {
    game = project({
      "lines.csv": yarn(...ROWS),
      "config.json": config(0.6),
      "voices/A1.WAV": hum(1),
      "voices/act 1/ada_b2_take3.wav": hum(0.5),
      "voices/c33.wav": hum(0.5),
    });
    first = await game.bake(COMMAND);
  });

  it("gives a clip for each line, and loops for each speaker", () => {
    const loops = ["idle@Ada", "idle@Tom", "listening@Ada", "listening@Tom"];
    assert.deepEqual([first.status, first.written], [0, ["a1", "b2", "c3", "d4", ...loops]], first.stderr);
    assert.deepEqual(
      first.lines.map(game.lineOf).map(({ character, text }) => `${character}: ${text}`),
      ["Ada: Ah, ha.", "Ada: Ah.", "Ada: Good morning to you.", "Tom: Good morning to you."],
    );
  });

  it("plays the recording of each id, has the speaker's voice say the rest, and names what is left over", () => {
    assertNear(lengthOf(game.lineOf("a1")), 1, 1e-3);
    assertNear(lengthOf(game.lineOf("b2")), 0.5, 1e-3);
    assert.ok(lengthOf(game.lineOf("d4")) > 1.3 * lengthOf(game.lineOf("c3")));
    assert.match(first.stderr, /^voices\/c33\.wav:1: no line has the id/m);
    assert.deepEqual(first.stderr.match(/^.* has no recording/gm), [
      'lines.csv:4: "line:c3" has no recording',
      'lines.csv:5: "line:d4" has no recording',
    ]);
  });

  it("bakes only what has changed on a second run", async () => {
    const again = await game.bake(COMMAND);
    assert.deepEqual([again.status, again.written], [0, []]);
    assert.match(again.stderr, /0 baked, 8 unchanged/);

    game.write("lines.csv", yarn("line:e5,Ada: New.", ...ROWS).replace("ADA: Ah.", "ADA: Oh."));
    game.write("voices/A1.WAV", hum(1.5));
    assert.deepEqual((await game.bake(COMMAND)).written, ["a1", "b2", "e5"]);

    game.write("config.json", config(1));
    fs.rmSync(game.at("out/c3.wav"));
    assert.deepEqual((await game.bake(COMMAND)).written, ["c3", "d4", "idle@Tom", "listening@Tom"]);
  });
});

describe("bake", { concurrency: 2 }, () => {
  it("makes a block again when its sound or a flag changes, or when it is forced", async () => {
    const game = project({ "in/a.xml": block("b", '<speech id="s" audio="a.wav"/>'), "in/a.wav": hum(0.5) });
    const runs = [await game.bake("./in"), await game.bake("./in"), await game.bake("./in --force")];
    game.write("in/a.wav", hum(1));
    runs.push(await game.bake("./in"), await game.bake("./in --seed 1"));
    assert.deepEqual(
      runs.map(({ written }) => written.length),
      [1, 0, 1, 1, 1],
    );
  });

  it("gives each speaker's lines to that speaker's avatar, and takes out a line that has gone", async () => {
    const game = project({
      "t.csv": "id,speaker,text\na,Ada,Hi.\nb,Tom,Ho.\nc,Tom,Ha.\n",
      "ada.glb": packGlb(doll()),
      "tom.vrm": packGlb(doll("vrm1")),
      "c.json": JSON.stringify({ version: 1, characters: { Ada: { avatar: "ada.glb" }, Tom: { avatar: "tom.vrm" } } }),
    });
    const clipsIn = (name) =>
      unpackGlb(fs.readFileSync(game.at(`out/${name}`))).document.animations.flatMap((a) => a.name ?? []);
    await game.bake("./t.csv --config ./c.json");
    assert.deepEqual(clipsIn("ada.glb"), ["a", "idle@Ada", "listening@Ada"]);
    game.write("t.csv", "id,speaker,text\na,Ada,Hi.\nb,Tom,Ho.\n");
    assert.deepEqual((await game.bake("./t.csv --config ./c.json")).written, []);
    assert.deepEqual(clipsIn("tom.glb"), ["b", "idle@Tom", "listening@Tom"]);
  });

  it("does not bake a line again for a warning about its text", async () => {
    const game = project({ "a.txt": "[laughs] Hi." });
    const [first, second] = [await game.bake("./a.txt"), await game.bake("./a.txt")];
    assert.match(first.stderr, /unknown tag "laughs"/);
    assert.deepEqual([first.written, second.written], [["a"], []]);
  });

  it("tries a voice that failed again", async () => {
    const voices = { mute: { command: ["false"] } };
    const game = project({
      "a.txt": "Hi.",
      "c.json": JSON.stringify({ version: 1, voices, speech: { voice: "mute" } }),
    });
    for (const run of [1, 2]) assert.deepEqual((await game.bake("./a.txt --config ./c.json")).written, ["a"], `${run}`);
  });

  it("writes the same bytes, in the same order, on any number of threads, and shows its progress", async () => {
    const ids = Array.from({ length: 18 }, (_, i) => `n${i}`);
    const game = project({ "t.tsv": `id\ttext\n${ids.map((id) => `${id}\tHi.\n`).join("")}` });
    const [one, many] = [await game.bake("./t.tsv --jobs 1"), await game.bake("./t.tsv --jobs 5 --out ./other")];
    assert.deepEqual([one.lines, many.written], [ids.sort(), one.written]);
    for (const file of fs.readdirSync(game.at("out")))
      assert.ok(fs.readFileSync(game.at(`out/${file}`)).equals(fs.readFileSync(game.at(`other/${file}`))), file);
    assert.match(many.stderr, /^gestus: 10 of 20 clips, about \d+ s to go$/m);
  });

  it("gives a speaker the same habits in every clip, and each clip motion of its own", async () => {
    const text = "I told you that the boat was leaving at noon, but nobody ever listens to me. Now we have to wait.";
    const ids = [..."abcdef"];
    const game = project({ "t.tsv": `id\tspeaker\ttext\n${ids.map((id) => `${id}\tAda\t${text}\n`).join("")}` });
    await game.bake("./t.tsv --still --format bvh");
    const [first, ...others] = ids.map((id) => {
      const [, frames] = fs.readFileSync(game.at(`out/${id}.bvh`), "utf8").split(/Frame Time.*/);
      return frames.trim().split(/\s+/).map(Number);
    });
    // Another choice of gestures moves the mean angle by over a degree.
    for (const angles of others) {
      const apart = angles.reduce((sum, angle, i) => sum + Math.abs(angle - first[i]), 0) / angles.length;
      assert.ok(apart > 0 && apart < 0.4, `${apart} degrees`);
    }
  });

  it("bakes each speaker's loops as that speaker, unless a line has their name", async () => {
    const game = project({ "t.csv": "id,speaker,text\na,Ada,Hi.\nListening,Ada,Ho.\n" });
    const whoIs = (name) => JSON.parse(fs.readFileSync(game.at(`out/${name}.json`))).characters[0].name;
    assert.deepEqual([(await game.bake("./t.csv")).written, whoIs("idle")], [["Listening", "a", "idle"], "Ada"]);
    game.write("t.csv", "id,speaker,text\na,Ada,Hi.\nListening,,Ho.\n");
    assert.deepEqual((await game.bake("./t.csv")).written, ["Listening", "idle", "idle@Ada", "listening@Ada"]);
    assert.deepEqual(["idle", "idle@Ada"].map(whoIs), ["default", "Ada"]);
  });

  it("takes a name for a speaker only where the table bears it out", async () => {
    const lines = { a: "Ada: Hi.", b: "Ada: Ho.", c: "Warning: hot.", d: "Yes.", e: "No.", f: "Oh." };
    const game = project({ "ink.json": JSON.stringify(lines), "s.csv": "Speaker,ID,Text\nTom,g,Ada: Hi.\n" });
    await game.bake("./ink.json ./s.csv");
    assert.deepEqual(
      ["a", "c", "g"].map(game.lineOf).map(({ character, text }) => [character, text]),
      [
        ["Ada", "Hi."],
        ["default", "Warning: hot."],
        ["Tom", "Ada: Hi."],
      ],
    );
  });

  it("speaks the language of the column that it is given", async () => {
    const game = project({ "godot.csv": "keys,en,de\nYES,Yes.,Ja.\n" });
    assert.match((await game.bake("./godot.csv")).stderr, /the text is that of "en"; --text-column/);
    await game.bake("./godot.csv --text-column de");
    const { events } = JSON.parse(fs.readFileSync(game.at("out/YES.json")));
    assert.deepEqual([game.lineOf("YES").text, events.find(({ type }) => type === "phoneme").text], ["Ja.", "j"]);
  });

  it("names each row that it cannot use, and keeps ids inside the folder", async () => {
    const rows = ["../up,Hi.", "twice,Hi.", "Twice,Ho.", "both,Hi.", "broken,Hi.", "blank,", "named,Hi {0}."];
    const game = project({
      "t.csv": `id,text\n${rows.join("\n")}`,
      "voices/en/both.wav": hum(0.5),
      "voices/de/both.wav": hum(0.5),
      "voices/broken.wav": "no sound",
    });
    const { status, lines, stderr } = await game.bake("./t.csv --audio ./voices");
    assert.deepEqual([status, lines], [1, ["_._up", "named", "twice"]]);
    for (const message of [
      /^t\.csv:4: .*same name as that of t\.csv:3/m,
      /^t\.csv:5: "both" has two recordings: voices\/de\/both\.wav and voices\/en\/both\.wav/m,
      /^voices\/broken\.wav:1: /m,
      /^t\.csv:7: "blank" has no text/m,
      /^t\.csv:8: only the game knows what \{0\}/m,
    ])
      assert.match(stderr, message);
  });

  it("lets no voice stand in for a folder that is missing, and destroys no input", async () => {
    const files = { "t.csv": "id,text\nhi,Hi.\n", "voices/other.wav": hum(0.5), "out/hi.json": '{"hi":"Hi."}' };
    files["out/ada.glb"] = packGlb(doll());
    const game = project(files);
    fs.mkdirSync(game.at("linked"));
    fs.symlinkSync("../voices/other.wav", game.at("linked/hi.wav"));
    for (const [command, status, message] of [
      ["./t.csv --audio ./none", 1, /^none:1: cannot open it/],
      ["./t.csv --audio ./voices --out ./voices", 2, /among the recordings/],
      ["./t.csv --audio ./voices --out ./linked", 2, /would overwrite .*other\.wav/],
      ["./out/hi.json", 2, /would overwrite .*hi\.json/],
      ["./t.csv --avatar ./out/ada.glb", 2, /would overwrite .*ada\.glb/],
      ["./voices --audio ./voices", 2, /for a table/],
    ]) {
      const result = await game.bake(command);
      assert.deepEqual([result.status, result.written], [status, []], command);
      assert.match(result.stderr, message);
    }
    for (const [name, content] of Object.entries(files))
      assert.ok(fs.readFileSync(game.at(name)).equals(Buffer.from(content)), name);
  });
});
