// Rendering `say` commands, and reading what they made.
import assert from "node:assert/strict";
import { parseMessages, validCommand } from "./schemas.js";
import { configFile, gestus, scratchFile } from "./server.js";

export const say = (text, more = {}) => ({ type: "say", block: "b", text, bml: true, ...more });

/** A line as a model would send it, three characters at a time. */
export function streamed(text, more = {}) {
  const pieces = [...text].join("").match(/.{1,3}/gsu);
  return [...pieces.map((piece) => say(piece, { more: true, ...more })), say("", more)];
}

export const lines = (commands) => commands.map((command) => JSON.stringify(validCommand(command))).join("\n");

/** Renders commands or BML, and then each of `later` at its time. Unless `strict` is false, a warning fails it. */
export async function render(input, { args = [], config, later = {}, strict = true } = {}) {
  const text = (each) => (typeof each === "string" ? each : lines([each].flat()));
  const files = Object.entries(later).map(([time, each]) => `${scratchFile("later", text(each))}@${time}`);
  const flags = [...args, ...(config ? ["--config", configFile(config)] : []), ...(strict ? ["--strict"] : [])];
  const { status, stdout, stderr } = await gestus(["render", "-", ...files, ...flags], { input: text(input) });
  assert.ok(!strict || status === 0, stderr + stdout.match(/^.*"type":"warning".*$/m));
  const isFrame = (line) => line.startsWith('{"type":"frame"');
  const printed = stdout.split("\n");
  const messages = parseMessages(printed.filter((line) => !isFrame(line)).join("\n"));
  const all = (type) => messages.filter((message) => message.type === type);
  return { status, messages, all, frames: printed.filter(isFrame).map((line) => JSON.parse(line)) };
}

/** The same for text in any script: a voice may warn of what it cannot read, and of nothing else. */
export async function renderAnyText(input, options) {
  const rendered = await render(input, { ...options, strict: false });
  const others = rendered
    .all("warning")
    .filter(({ message }) => !/^the voice for "[\w-]+" (leaves out|can only approx)/.test(message));
  assert.deepEqual([rendered.status, others], [0, []]);
  return rendered;
}

/** A voice that is quick, for tests that have many lines said. */
export const QUICK = { voice: "kal16" };

/** The BML that each text would get, with nothing played. */
export async function compose(texts, { config, before = [], ...members } = {}) {
  const commands = [...before, ...texts.map((text) => say(text, { play: false, ...members }))];
  const { all } = await renderAnyText(commands, { config, args: ["--seconds", "0"] });
  assert.equal(all("performance").length, texts.length);
  return all("performance").map(({ xml }) => xml);
}

const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'" };
const unescaped = (text) => text.replace(/&(amp|lt|gt|quot|#39);/g, (_, name) => ENTITIES[name]);

/** What its speech holds, tags included. */
export const textOf = (xml) => unescaped(xml.match(/<text>(.*)<\/text>/s)[1].replace(/<sync id="\w+"\/>/g, ""));

/** Each behavior but the speech: its `kind`, its attributes, and the `word` that it is tied to. */
export function movesOf(xml) {
  return [...xml.matchAll(/^ {2}<(gesture|head|faceLexeme|gaze) (.*)\/>$/gm)].map(([, kind, attributes]) => {
    const move = Object.fromEntries([...attributes.matchAll(/(\w+)="([^"]*)"/g)].map(([, key, value]) => [key, value]));
    const [, mark] = (move.stroke ?? move.start).match(/^speech:(\w+)/);
    const after = unescaped(xml.split(`<sync id="${mark}"/>`)[1] ?? "").replace(/<sync id="\w+"\/>/g, "");
    return { kind, ...move, word: after.match(/^[\p{L}\p{N}'’]*/u)[0] };
  });
}
