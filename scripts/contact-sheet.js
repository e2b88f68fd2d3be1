#!/usr/bin/env node
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { parseArgs } from "node:util";
import { bytesOfDataUrl, runScript, UsageError, withPage } from "./drawing.js";

const HELP = `usage: scripts/contact-sheet.js [OPTION...] [FILE.jsonl...]

Draws moments of a performance as one labelled PNG grid.
Reads the output of "gestus render": files, or stdin for none or "-".

  --out F          the picture to write (contact-sheet.png)
  --times T,T...   moments, in seconds
  --at SYNC,...    the moments of progress messages whose id ends so: stroke, g1:relax
  --every S        a moment every S seconds
  --from T --to T  the span for --every, --at and the default moments
  --view V,...     front (default), three-quarter, side, back, top, or degrees as ROUND[:UP]
  --shot S         full, upper (default), face, mouth, or scene for everyone and every prop
  --size PIXELS    the side of a picture (280)
  --columns N      pictures in a row (up to 6)
  --character C    whom to frame (the first in each input)
  --all            draw the other characters too
  --avatar F       the file that "gestus render --avatar" was given; repeat it for several
  --model F        the GLB file of a prop's model; repeat it for several

With no moments given, it draws the frames that have a "label", else twelve evenly spaced.
Each input and each view starts a row. Inputs of one moment share a row if --columns has room.

  gestus render config/examples/hello.xml | scripts/contact-sheet.js --at stroke --view front,side
`;

const VIEWS = { front: [0, 0], "three-quarter": [35, 0], side: [90, 0], back: [180, 0], top: [0, 90] };
const SHOTS = ["scene", "full", "upper", "face", "mouth"];
const DEFAULT_MOMENTS = 12;
const DEFAULT_COLUMNS = 6;
const MAX_CELLS = 1000;
const MAX_SIDE = 16000;

function number(option, text, least, most = Infinity) {
  const value = text.trim() === "" ? NaN : Number(text);
  if (Number.isFinite(value) && value >= least && value <= most) return value;
  const range = most === Infinity ? `of at least ${least}` : `from ${least} to ${most}`;
  throw new UsageError(`--${option} takes a number ${range}, not "${text}"`);
}

function choice(option, text, choices) {
  if (choices.includes(text)) return text;
  throw new UsageError(`--${option} takes one of ${choices.join(", ")}, not "${text}"`);
}

function viewOf(text) {
  if (Object.hasOwn(VIEWS, text)) return VIEWS[text];
  const [, round, up = 0] = /^(-?\d+(?:\.\d+)?)(?::(-?\d+(?:\.\d+)?))?$/.exec(text) ?? [];
  if (round !== undefined) return [Number(round), Number(up)];
  throw new UsageError(
    `--view takes one of ${Object.keys(VIEWS).join(", ")}, or degrees such as 120:30, not "${text}"`,
  );
}

function readOptions() {
  const [one, many] = [{ type: "string" }, { type: "string", multiple: true }];
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      ...{ out: one, every: one, from: one, to: one, shot: one, size: one, columns: one, character: one },
      ...{ times: many, at: many, view: many, avatar: many, model: many, all: { type: "boolean" } },
      ...{ help: { type: "boolean", short: "h" } },
    },
  });
  const list = (texts = []) => texts.flatMap((text) => text.split(","));
  const optional = (name, ...range) => (values[name] === undefined ? undefined : number(name, values[name], ...range));
  return {
    help: values.help,
    files: positionals.length > 0 ? positionals : ["-"],
    out: values.out ?? "contact-sheet.png",
    character: values.character,
    avatars: values.avatar ?? [],
    models: values.model ?? [],
    all: values.all || values.shot === "scene",
    times: list(values.times).map((text) => number("times", text, 0)),
    at: list(values.at),
    every: optional("every", 0.001),
    from: optional("from", 0) ?? 0,
    to: optional("to", 0) ?? Infinity,
    views: list(values.view ?? ["front"]).map(viewOf),
    shot: choice("shot", values.shot ?? "upper", SHOTS),
    size: Math.round(optional("size", 64, 2048) ?? 280),
    columns: Math.round(optional("columns", 1, 100) ?? 0),
  };
}

/** One character's frames, each with the rig, the props and any company that held for it, and the progress messages. */
async function readTake(file, { character, all }) {
  const take = { name: file === "-" ? "stdin" : file, frames: [], progress: [] };
  const input = file === "-" ? process.stdin : fs.createReadStream(file);
  const [rigs, latest] = [new Map(), new Map()];
  let props = [];
  let lineNumber = 0;
  for await (const line of readline.createInterface({ input, crlfDelay: Infinity })) {
    lineNumber++;
    if (line.trim() === "") continue;
    let message;
    try {
      message = JSON.parse(line);
    } catch {
      throw new Error(`${take.name}:${lineNumber}: this is not JSON; the input is what "gestus render" writes`);
    }
    if (message?.type === "prop") {
      props = [...props.filter(({ name }) => name !== message.name), ...(message.removed ? [] : [message])];
      if (take.frames.at(-1)?.time >= message.time) take.frames.at(-1).props = props;
    }
    if (message?.type === "character") character ??= message.character;
    if (!message || (!all && message.character !== character)) continue;
    const { type, character: name, joints, avatar, figure } = message;
    if (type === "character") rigs.set(name, { character: name, joints, avatar, figure });
    if (type === "removed") latest.delete(name);
    if (type === "progress") take.progress.push(message);
    const rig = rigs.get(name);
    if (type !== "frame" || !rig?.joints) continue;
    const frame = { root: rig.joints[0].offset, rotations: {}, weights: {}, time: 0, ...message, rig };
    if (name === character) take.frames.push({ ...frame, props, others: new Map(latest) });
    else latest.set(name, frame);
    // The frames of one moment come in any order.
    if (name !== character && take.frames.at(-1)?.time === frame.time) take.frames.at(-1).others.set(name, frame);
  }
  if (take.frames.length > 0) return take;
  throw new Error(`${take.name}: no "character" message followed by frames${character ? ` for "${character}"` : ""}`);
}

function defaultFrames(frames) {
  const labelled = frames.filter((frame) => frame.label !== undefined);
  if (labelled.length > 0) return labelled;
  if (frames.length <= DEFAULT_MOMENTS) return frames;
  const step = (frames.length - 1) / (DEFAULT_MOMENTS - 1);
  return Array.from({ length: DEFAULT_MOMENTS }, (_, index) => frames[Math.round(index * step)]);
}

function chooseMoments({ name, frames, progress }, { times, at, every, from, to }) {
  const inSpan = ({ time }) => time >= from && time <= to;
  if (times.length === 0 && at.length === 0 && !every) {
    return defaultFrames(frames.filter(inSpan)).map((frame) => ({ frame, label: frame.label }));
  }
  const last = frames.at(-1).time;
  const wanted = times.map((time) => ({ time }));
  for (const { time } of wanted.filter(({ time }) => time > last + 0.02)) {
    console.error(`${name}: ends at ${last} s, before ${time} s; drawing its last frame`);
  }
  for (const { id, time } of progress.filter(inSpan)) {
    if (at.some((sync) => `:${id}`.endsWith(`:${sync}`)))
      wanted.push({ time, label: id.replace(/^[^:]*:(?=.*:)/, "") });
  }
  const start = Math.max(from, frames[0].time);
  const count = every ? Math.floor((Math.min(to, last) - start) / every + 1e-6) + 1 : 0;
  for (let index = 0; index < Math.min(count, MAX_CELLS + 1); index++) wanted.push({ time: start + index * every });
  return wanted
    .sort((a, b) => a.time - b.time)
    .map(({ time, label }) => {
      const frame = frames.reduce((best, each) =>
        Math.abs(each.time - time) < Math.abs(best.time - time) ? each : best,
      );
      return { frame, label: label ?? frame.label };
    });
}

/** Views of one moment stand side by side; views of several stand in rows, one above another. */
function layOut(takes, { views, columns }) {
  const cells = [];
  if (takes.every((take) => take.moments.length === 1)) {
    const width = columns || views.length;
    for (const take of takes) for (const view of views) cells.push({ take, view, ...take.moments[0] });
    return cells.map((cell, index) => ({ ...cell, column: index % width, row: Math.floor(index / width) }));
  }
  const width = columns || DEFAULT_COLUMNS;
  let row = 0;
  for (const take of takes) {
    for (let first = 0; first < take.moments.length; first += width) {
      for (const view of views) {
        const moments = take.moments.slice(first, first + width);
        cells.push(...moments.map((moment, column) => ({ take, view, column, row, ...moment })));
        row++;
      }
    }
  }
  return cells;
}

function readAvatar(file) {
  if (!/\.json$/i.test(file)) return fs.readFileSync(file);
  return fs.readFileSync(path.resolve(path.dirname(file), String(JSON.parse(fs.readFileSync(file, "utf8")).file)));
}

/** Frames suit only the avatar that they were made for, which they name by its hash. */
function readAvatars(names, avatars) {
  const files = {};
  for (const name of names) {
    const bytes = readAvatar(name);
    const id = createHash("sha256").update(bytes).digest("hex");
    if (!avatars.some((avatar) => avatar?.id === id)) {
      throw new UsageError(`the frames were not made for ${name}; give it to "gestus render --avatar" too`);
    }
    files[id] = bytes.toString("base64");
  }
  const missing = avatars.find((avatar) => avatar && !files[avatar.id]);
  if (missing) throw new UsageError(`the frames were made for ${missing.name}; give that file as --avatar`);
  return files;
}

/** A model's address has its hash, or else ends in its name. */
function readModels(names, props) {
  const files = {};
  for (const name of names) {
    const bytes = fs.readFileSync(name);
    const id = createHash("sha256").update(bytes).digest("hex");
    const users = props.filter(
      ({ model }) => model?.includes(id) || path.basename(model ?? "") === path.basename(name),
    );
    if (users.length === 0) throw new UsageError(`no prop that is drawn has the model ${name}`);
    for (const { model } of users) files[model] ??= bytes.toString("base64");
  }
  return files;
}

function describeSheet(takes, options) {
  const rigs = [];
  const posed = ({ rig: worn, ...frame }) => {
    const rig = JSON.stringify(worn);
    if (!rigs.includes(rig)) rigs.push(rig);
    return { rig: rigs.indexOf(rig), frame };
  };
  const cells = layOut(takes, options).map(({ take, label, frame: { others, props, ...frame }, ...place }) => {
    const cast = { ...posed(frame), others: [...others.values()].map(posed) };
    const caption = [takes.length > 1 ? path.parse(take.name).name : "", label ?? ""].join(" ").trim();
    const note = `${frame.time.toFixed(2)} s`;
    return { ...place, ...cast, props, home: take.frames[0].root, caption, note };
  });
  if (cells.length === 0) throw new Error("there is no moment to draw");
  if (cells.length > MAX_CELLS) throw new Error(`a sheet holds at most ${MAX_CELLS} pictures; choose fewer moments`);
  if (cells.some((cell) => (Math.max(cell.row, cell.column) + 1) * (options.size + 22) > MAX_SIDE)) {
    throw new Error(`a sheet's side is at most ${MAX_SIDE} pixels; change --size or --columns`);
  }
  const parsed = rigs.map((rig) => JSON.parse(rig));
  const avatars = parsed.map(({ avatar }) => avatar);
  const files = {
    ...readAvatars(options.avatars, avatars),
    ...readModels(
      options.models,
      cells.flatMap(({ props }) => props),
    ),
  };
  for (const cell of cells)
    cell.props = cell.props.map((prop) => (files[prop.model] ? prop : { ...prop, model: undefined }));
  return { rigs: parsed, files, cells, shot: options.shot, size: options.size };
}

async function draw(sheet) {
  const inPage = (json) => window.drawing.drawSheet(JSON.parse(json));
  return bytesOfDataUrl(await withPage("sheet/index.ts", (page) => page.evaluate(inPage, JSON.stringify(sheet))));
}

async function main() {
  const options = readOptions();
  if (options.help) return process.stdout.write(HELP);
  if (options.files.includes("-") && process.stdin.isTTY) throw new UsageError("name a file, or pipe frames in");
  const takes = [];
  for (const file of options.files) {
    const take = await readTake(file, options);
    const moments = chooseMoments(take, options);
    if (moments.length > 0) takes.push({ ...take, moments });
    else console.error(`${take.name}: no moment matches`);
  }
  const sheet = describeSheet(takes, options);
  fs.writeFileSync(options.out, await draw(sheet));
  console.log(`${options.out}: ${sheet.cells.length} picture${sheet.cells.length === 1 ? "" : "s"}`);
}

runScript("contact-sheet", main);
