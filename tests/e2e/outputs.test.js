// No output overwrites a file that the run reads, and a new recording keeps the old one.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";
import { makeAvatar } from "../support/avatars.js";
import { request } from "../support/http.js";
import { block, NOD, writeWav } from "../support/samples.js";
import { GESTUS, gestus, scratchFile, startServer } from "../support/server.js";

const HUM = writeWav(
  8000,
  Array.from({ length: 4000 }, (_, i) => [Math.round(9000 * Math.sin(i / 3))]),
);
const json = JSON.stringify;
const line = (attributes) => block("b", `<speech id="s" ${attributes}><text>Ah</text></speech>`);
const clip = scratchFile("bow.bvh");
await gestus(["render", "-", "--out", clip], { input: block("b", NOD) });

const FILES = {
  "nod.xml": block("b", NOD),
  "line.xml": line('audio="hum.wav" timings="hum.json"'),
  "ref.jsonl": json({ type: "bml", xml: block("b", '<speech id="s" ref="old"/>') }),
  "hum.wav": HUM,
  "hum.json": json({ words: [{ text: "Ah", start: 0, end: 0.5 }] }),
  "old.wav": HUM,
  "old.bml": '<bml><lips viseme="Aa" start="0" end="0.5"/></bml>',
  "ada.glb": makeAvatar(),
  "ada.json": json({ version: 1, file: "ada.glb" }),
  "bow.bvh": fs.readFileSync(clip),
  "voice.sh": "cat hum.wav",
  "site.pem": "a certificate",
  "config.json": json({
    version: 1,
    clips: { bow: { file: "bow.bvh" } },
    voices: { mine: { command: ["sh", "voice.sh"] } },
    server: { tls: { certificate: "site.pem", key: "site.pem" } },
  }),
  "talk.jsonl": [
    { type: "recording", version: 1, seed: "0" },
    { type: "begin", epoch: "e", tick: 0, scene: "default" },
    { type: "end", epoch: "e", tick: 5 },
  ]
    .map((entry) => `${json(entry)}\n`)
    .join(""),
};

/** A fresh folder of files. `at` gives a path in it, and `contents` all that it holds now. */
function project(files = FILES) {
  const folder = dirname(scratchFile("unused"));
  const at = (name) => join(folder, name);
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(at(name)), { recursive: true });
    fs.writeFileSync(at(name), content);
  }
  const read = (name) => [
    name,
    fs.statSync(at(name), { throwIfNoEntry: false })?.isFile() && fs.readFileSync(at(name)),
  ];
  return { at, contents: () => fs.readdirSync(folder, { recursive: true }).sort().map(read) };
}

/** Words of `command` that have a dot or a slash are paths in the project. */
async function assertRefused({ at, contents }, command, cause) {
  const before = contents();
  const { status, stdout, stderr } = await gestus(
    command.split(" ").map((word) => (/[./]/.test(word) ? at(word) : word)),
  );
  assert.deepEqual([status, stdout], [2, ""], `${command}: ${stderr}`);
  assert.match(stderr, cause);
  assert.deepEqual(contents(), before, command);
}

const overwrites = (name) => new RegExp(`would overwrite \\S*/${name}, which this run reads`);

describe("an output", { concurrency: 2 }, () => {
  for (const [inputs, names] of [
    ["line.xml", ["line.xml", "hum.wav", "hum.json"]],
    ["nod.xml line.xml@9 --seconds 1", ["hum.wav"]],
    ["ref.jsonl", ["old.wav", "old.bml"]],
    ["talk.jsonl", ["talk.jsonl"]],
    ["nod.xml --avatar ada.json", ["ada.json", "ada.glb"]],
    ["nod.xml --config config.json", ["config.json", "bow.bvh", "voice.sh", "site.pem"]],
  ])
    it(`of render ${inputs} is not ${names.join(" or ")}`, async () => {
      for (const name of names)
        await assertRefused(project(), `render ${inputs} --out new.jsonl --wav ${name}`, overwrites(name));
    });

  it("is not an input under another name", async () => {
    const files = project();
    fs.symlinkSync("hum.wav", files.at("soft.jsonl"));
    fs.linkSync(files.at("hum.wav"), files.at("hard.glb"));
    fs.symlinkSync(".", files.at("here"));
    fs.linkSync(files.at("hum.json"), files.at("take.csv"));
    for (const flag of ["--out soft.jsonl", "--out hard.glb", "--wav here/hum.wav"]) {
      const contents = () => fs.readFileSync(files.at("hum.wav"));
      await assertRefused({ at: files.at, contents }, `render line.xml ${flag}`, overwrites("hum.wav"));
    }
    fs.unlinkSync(files.at("here"));
    await assertRefused(files, "film line.xml --out take.mp4", overwrites("hum.json"));
    fs.linkSync(files.at("ada.glb"), files.at("ada.mp4"));
    await assertRefused(files, "film talk.jsonl --avatar ada.glb --out ada.mp4", overwrites("ada.glb"));
  });

  it("is not the file on stdin, and stdout is not an input", () => {
    const { at } = project();
    const run = (args, stdio) => spawnSync(GESTUS, args, { stdio }).status;
    const [reading, appending] = [fs.openSync(at("talk.jsonl")), fs.openSync(at("talk.jsonl"), "a")];
    assert.equal(run(["render", "-", "--out", at("talk.jsonl")], [reading]), 2);
    for (const command of ["render", "plan"]) assert.equal(run([command, at("talk.jsonl")], ["ignore", appending]), 2);
    assert.equal(fs.readFileSync(at("talk.jsonl"), "utf8"), FILES["talk.jsonl"]);
  });

  it("is not the other output", async () => {
    const files = project();
    fs.symlinkSync("new.glb", files.at("link.wav"));
    for (const wav of ["new.glb", "link.wav"])
      await assertRefused(files, `render nod.xml --out new.glb --wav ${wav}`, /are one file/);
  });

  it("replaces a file that the run does not read, and may be /dev/null twice", async () => {
    const { at } = project();
    for (const flags of [
      ["--out", at("ada.glb"), "--wav", at("old.wav")],
      ["--out", "/dev/null", "--wav", "/dev/null"],
    ])
      assert.equal((await gestus(["render", at("line.xml"), ...flags])).status, 0);
    assert.notDeepEqual(fs.readFileSync(at("old.wav")), HUM);
  });

  it("of bake is refused before the first clip, whichever source reads it", async () => {
    const nod = FILES["nod.xml"];
    const later = project({
      "in/a.xml": nod,
      "in/b.txt": "Hi.",
      "in/z.xml": line('audio="out/b.wav"'),
      "in/out/b.wav": HUM,
    });
    await assertRefused(later, "bake in/ --out in/out", overwrites("b.wav"));
    for (const name of ["nod.glb", "nod@ann.glb"]) {
      const files = project({ "in/act/nod.xml": nod, [`out/act/${name}`]: FILES["ada.glb"] });
      await assertRefused(files, `bake in/ --out out/ --avatar out/act/${name}`, overwrites(name));
    }
    const linked = project({ "in/hum.wav": HUM, "out/hum.json": FILES["hum.json"] });
    fs.symlinkSync("../out/hum.json", linked.at("in/hum.json"));
    await assertRefused(linked, "bake in/ --out out/", overwrites("hum.json"));
  });
});

describe("serve --record", () => {
  it("is not the config, the avatar or a sound of the speech folder", async () => {
    const files = project({ ...FILES, "speech.json": json({ version: 1, server: { speechFolder: "." } }) });
    for (const name of ["speech.json", "ada.glb", "hum.wav"])
      await assertRefused(
        files,
        `serve --port 0 --config speech.json --avatar ada.glb --record ${name}`,
        overwrites(name),
      );
  });

  it("keeps each old recording beside the new one, through a link too", async () => {
    const { at, contents } = project({ "logs/talk.jsonl": FILES["talk.jsonl"] });
    const [talk, link] = [at("logs/talk.jsonl"), at("latest.jsonl")];
    const config = { server: { speechFolder: at("logs") } };
    fs.symlinkSync(talk, link);
    fs.chmodSync(talk, 0o600);
    const old = [];
    for (const path of [talk, link]) {
      fs.utimesSync(talk, new Date("2030-01-31T12:00:00Z"), new Date("2030-01-31T12:00:00Z"));
      old.push(fs.readFileSync(talk));
      const server = await startServer({ config, args: ["--record", path] });
      await request(`${server.url}/bml`, { body: FILES["nod.xml"] });
      await server.stop();
      assert.match(server.output.stderr, /the old recording is kept as \S*talk\.20300131T120000Z/);
    }
    const kept = Object.fromEntries(contents());
    assert.deepEqual([kept["logs/talk.20300131T120000Z.jsonl"], kept["logs/talk.20300131T120000Z_2.jsonl"]], old);
    assert.deepEqual([fs.readlinkSync(link), fs.statSync(talk).mode & 0o777], [talk, 0o600]);
    assert.match(fs.readFileSync(link, "utf8"), /NOD/);
  });
});
