// The schemas and the program must agree on what is valid. Other tests hold each message that they see to the schema.
import assert from "node:assert/strict";
import { it } from "node:test";
import { request } from "../support/http.js";
import { LONG_LINE, NOD, block, speech } from "../support/samples.js";
import { parseMessages, validCommand, validator } from "../support/schemas.js";
import { gestus, scratchFile, startServer } from "../support/server.js";

const BMLA = 'xmlns:bmla="http://www.asap-project.org/bmla"';
const FADE = `<bmla:parametervaluechange id="p" target="talk:s" paramId="volume" start="0.5" end="1">
  <bmla:trajectory type="linear" initialValue="100" targetValue="20"/></bmla:parametervaluechange>`;

const COMMANDS = [
  { type: "close" },
  { type: "scene", version: 1, characters: [{ name: "bob" }], targets: {}, props: {} },
  { type: "create", character: "ann", start: { yaw: 20 } },
  { type: "target", name: "box", position: [1, 1, 1] },
  { type: "prop", name: "cup", position: [2, 1, 1] },
  { type: "place", position: [1, 0, 0], yaw: 90 },
  { type: "set", config: { speech: { rate: 1.1 } } },
  { type: "state", state: "listening" },
  { type: "freeze", character: "ann" },
  { type: "thaw", character: "ann" },
  { type: "base", root: [1, 0.9, 0], rotations: { head: [0, 0, 0, 1] }, clear: false },
  { type: "watched", watched: true },
  { type: "pause" },
  { type: "resume" },
  { type: "ping", t: 1.5 },
  { type: "anticipator", name: "door", sync: "open", in: 2 },
  { type: "bml", xml: block("talk", `${speech(LONG_LINE)}<event id="e" message="cue"/><gaze id="z" target="no"/>`) },
  { type: "bml", xml: block("fade", FADE, BMLA) },
  { type: "bml", xml: block("later", NOD, `${BMLA} bmla:preplan="true"`) },
  { type: "audio", character: "bob", block: "sound", rate: 8000, pcm: "AAAAAAAA", more: true },
  { type: "activate", block: "later" },
  { type: "say", character: "ann", block: "line", text: LONG_LINE, bml: true },
  { type: "interrupt", character: "ann", block: "line", at: "word" },
  { type: "remove", character: "ann" },
];

const typesIn = (values) => [...new Set(values.map(({ type }) => type))].sort();
const typesOf = (name) => [...validator(name).schema.properties.type.enum].sort();

it("takes every kind of command, and sends every kind of message", { timeout: 300_000 }, async () => {
  assert.deepEqual(typesIn(COMMANDS.map(validCommand)), typesOf("commands"));
  const lines = (commands) => commands.map((command) => JSON.stringify(command)).join("\n");
  const last = scratchFile("last.jsonl", lines(COMMANDS.slice(-2)));
  const own = { type: "audio", character: "own", block: "o", silent: true };
  const worded = [
    { ...own, text: "Hum.", more: true },
    { ...own, rate: 8000, pcm: Buffer.alloc(8000).toString("base64"), words: [{ text: "Hum", start: 0.1, end: 0.3 }] },
  ];
  const input = lines([...COMMANDS.slice(0, -2), ...worded]);
  const { status, stdout, stderr } = await gestus(["render", "-", `${last}@1`, "--fps", "2"], { input });
  assert.equal(status, 0, stderr);
  assert.deepEqual(typesIn(parseMessages(stdout)), typesOf("messages"));
});

it("refuses each command that the schema refuses", { timeout: 300_000 }, async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const fits = validator("commands");
  const damaged = COMMANDS.flatMap((command) => [
    { ...command, extra: 1 },
    ...Object.keys(command).flatMap((key) => [true, undefined].map((value) => ({ ...command, [key]: value }))),
  ]);
  damaged.push({ type: "anticipator", name: "a", sync: "b", time: 1, in: 1 }, { type: "create", character: "" });
  const invalid = damaged.map((command) => JSON.stringify(command)).filter((text) => !fits(JSON.parse(text)));
  assert.ok(invalid.length > 4 * COMMANDS.length);
  const replies = await Promise.all(invalid.map((body) => request(`${server.url}/command`, { body })));
  replies.forEach(({ status }, i) => assert.equal(status, 400, invalid[i]));
});
