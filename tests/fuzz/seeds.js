// Writes each fuzz target's seeds and dictionary, from the project's own examples, manual and schemas.
// Usage: GESTUS=build/gestus node tests/fuzz/seeds.js FOLDER
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unpackGlb } from "../support/avatars.js";
import { withMeshopt } from "../support/compress.js";
import { doll, packGlb } from "../support/doll.js";
import { GESTUS, scratchFile } from "../support/server.js";

const filesIn = (folder, pattern) =>
  readdirSync(folder)
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => readFileSync(join(folder, name), "utf8"));
const captures = (texts, pattern) => texts.flatMap((text) => [...text.matchAll(pattern)].map((match) => match[1]));
const manual = (language) => captures(filesIn("docs", /\.md$/), new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm"));
const written = (pattern) => filesIn("tests/fuzz/seeds", pattern);
const schemaWords = (pattern) => captures(filesIn("schemas", pattern), /"([A-Za-z][\w+-]{1,30})"/g);
const quoted = (words) => words.flatMap((word) => [`"${word}"`, `"${word}":1,`]);

function rendered(extension) {
  const out = scratchFile(`take.${extension}`);
  execFileSync(GESTUS, ["render", "-", "--out", out, "--fps", "10", "--seconds", "0.2"], {
    input: '<bml><head id="h" lexeme="NOD"/><emote id="e" name="smile"/></bml>',
  });
  return readFileSync(out);
}

/** The form that trial_split_buffer reads. */
function loose({ document, binary }, more) {
  const json = JSON.stringify({ ...document, ...more }).replaceAll("},", "},\n");
  return Buffer.concat([Buffer.from(`${json}\0`), binary]);
}

const besideItsBuffer = (file) => loose(file, { buffers: [{ uri: "a.bin", byteLength: file.binary.length }] });

/** Every second-level member of the defaults as a config of its own, the first few of each kind. */
function defaultsInPieces() {
  const sections = filesIn("config", /\.json$/).flatMap((text) => Object.entries(JSON.parse(text)));
  return sections.flatMap(([key, value]) => {
    const whole = JSON.stringify(value).length < 1500;
    const parts = whole ? [value] : Object.entries(value).map((entry) => Object.fromEntries([entry]));
    return parts.slice(0, 3).map((part) => JSON.stringify({ [key]: part }, null, 1).replace(/^ +/gm, ""));
  });
}

const blocks = manual("xml").map((xml) => (xml.includes("<bml") ? xml : `<bml>\n${xml}</bml>`));
const xmlWords = captures(filesIn("schemas", /\.xsd$/), /(?:name|value)="(\w+)"/g);
const elements = captures(filesIn("schemas", /\.xsd$/), /element name="(\w+)"/g);
const attributes = captures(filesIn("schemas", /\.xsd$/), /attribute name="(\w+)"/g);
const lexemes = captures(filesIn("config", /^(gesture|posture|head)/), /"([A-Z_]{2,})"/g);
const meshopt = unpackGlb(withMeshopt(packGlb(doll())));

/** The fuzzer's decoder passes its bytes through, so this holds one triangle as it is when decoded. */
function draco() {
  const { document, binary } = doll();
  const mesh = Buffer.from(Float32Array.of(3, 1, 0, 1, 2, 0, 3, 0, 1, 0, 0.1, 1, 0, 0, 1.6, 0.1).buffer);
  const bufferView = document.bufferViews.push({ buffer: 0, byteOffset: binary.length, byteLength: mesh.length }) - 1;
  const extensions = { KHR_draco_mesh_compression: { bufferView, attributes: { POSITION: 0 } } };
  const accessor = () => document.accessors.push({}) - 1;
  document.meshes[0].primitives.push({ attributes: { POSITION: accessor() }, indices: accessor(), extensions });
  return { document, binary: Buffer.concat([binary, mesh]) };
}

const [glb, vrma] = [rendered("glb"), rendered("vrma")];

const gltfWords = [
  ...quoted(captures(filesIn("bml/assets/clip", /^gltf.*c$/), /"(\w{2,})"/g)),
  '"matrix":[1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1],',
  '"scale":[1,1,1],',
  '"children":[0],',
];
const map = {
  height: 1.5,
  jawAngle: 10,
  bones: { head: "head", leftEye: null },
  shapes: { jawOpen: { viseme_aa: 1 } },
};

const TARGETS = {
  bml: {
    seeds: [...filesIn("config/examples", /\.xml$/), ...blocks, ...written(/\.xml$/)],
    words: [
      ...xmlWords,
      ...lexemes,
      ...elements.map((name) => `<${name} id="x"/>`),
      ...attributes.map((name) => ` ${name}="1"`),
      ...["\f", "<![CDATA[", "]]>", "&#x", "<!DOCTYPE ", '<?xml version="1.0" encoding="latin1"?>'],
    ],
  },
  commands: {
    seeds: [...manual("json").filter((json) => json.startsWith('{"type"')), ...written(/\.jsonl$/)],
    words: [...quoted(schemaWords(/^commands/)), '"more":true,', "\\u0000", "\\ud83d", "**", "```", "\\n", "[sad:0.5]"],
  },
  config: {
    seeds: [...manual("json").filter((json) => !json.startsWith('{"type"')), ...defaultsInPieces()],
    words: [...quoted(schemaWords(/^(?!commands|messages).*json$/)), "null", "[]", "{}", "true"],
  },
  bvh: {
    seeds: [rendered("bvh"), ...written(/\.bvh$/)],
    words: ["ROOT ", "JOINT ", "End Site", "OFFSET 0 0 0", "CHANNELS ", "Xposition", "Yrotation", "{", "}", "nan"],
  },
  gltf: {
    seeds: [packGlb(doll()), ...[doll(), unpackGlb(glb), unpackGlb(vrma), meshopt].map(besideItsBuffer)],
    words: gltfWords,
  },
  avatar: {
    seeds: [
      packGlb(doll()),
      loose(doll("vrm0")),
      loose(doll("vrm1")),
      loose(doll(), { map }),
      ...[unpackGlb(glb), meshopt, draco()].map((each) => loose(each)),
    ],
    words: [...gltfWords, ...quoted(captures(filesIn("bml/assets/avatar", /\.c$/), /"(\w{2,})"/g))],
  },
  table: {
    seeds: [
      ...written(/\.[ct]sv$/),
      ...written(/\.tsv$/).map((text) => Buffer.from(`\ufeff${text}`, "utf16le")),
      '{\n"main_intro_X7Q2": "Ada: \\"Hi\\"",\n"b": "Ho"\n}',
    ],
    words: [
      ...captures(filesIn("server/table", /\.c$/), /"([\w ]{2,})"/g),
      ...["[/]", "</>", "/]", "{0}", "\\:", '""', "\r\n", "line:", "(en)"],
    ],
  },
  frames: {
    seeds: [Buffer.alloc(64), glb.subarray(-2048)],
    words: ["\0\0\x80\x3f", "\0\0\xc0\x7f", "\xf3\x04\x35\x3f"],
  },
  recording: {
    seeds: [...filesIn("tests/e2e/recordings", /\.jsonl$/), ...written(/\.recording$/)],
    words: quoted(captures(filesIn("server/record", /\.c$/), /"(\w{2,})"/g)),
  },
};

const folder = process.argv[2];
const escaped = (word) => word.replace(/[^ -~]|["\\]/g, (c) => `\\x${c.charCodeAt(0).toString(16).padStart(2, "0")}`);
rmSync(folder, { recursive: true, force: true });
for (const [name, { seeds, words }] of Object.entries(TARGETS)) {
  mkdirSync(join(folder, name), { recursive: true });
  seeds.forEach((seed, index) => writeFileSync(join(folder, name, String(index)), seed));
  writeFileSync(join(folder, `${name}.dict`), [...new Set(words)].map((word) => `"${escaped(word)}"\n`).join(""));
}
