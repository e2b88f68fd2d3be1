// Makes what a BML file takes for granted: its targets, and the blocks, anticipators and audio that it names.
import { copyFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { configFile, scratchFile } from "../support/server.js";
import { markupOf, sources } from "./shared.js";

const captures = (text, pattern) => [...new Set([...text.matchAll(pattern)].map(([, found]) => found))];
const commandFile = (commands) => scratchFile("commands.jsonl", commands.map((c) => JSON.stringify(c)).join("\n"));

export function targetsIn(markup) {
  const aimed = /<(?:gaze|gazeShift|pointing|gesture|locomotion|headDirectionShift)\b[^>]*\btarget="([a-z][^"]*)"/gi;
  return Object.fromEntries(captures(markup, aimed).map((name, i) => [name, [i % 2 ? 1 : -1, 1.4, 1.5]]));
}

/** A block with every behavior and mark that the markup names in it. */
function blockFor(id, markup) {
  const behaviors = captures(markup, new RegExp(`"${id}:(\\w+)`, "g"));
  const speeches = behaviors.map((behavior) => `<speech id="${behavior}">This line is here to be named.</speech>`);
  return scratchFile("context.xml", `<bml id="${id}">${speeches.join("")}<wait duration="1"/></bml>`);
}

function silentWav(seconds, rate = 16000) {
  const bytes = 2 * Math.ceil(seconds * rate);
  const wav = Buffer.alloc(44 + bytes);
  wav.write("RIFF....WAVEfmt ", 0);
  wav.write("data", 36);
  for (const [at, value] of Object.entries({
    4: 36 + bytes,
    16: 16,
    20: 0x10001,
    24: rate,
    28: 2 * rate,
    32: 0x100002,
    40: bytes,
  }))
    wav.writeUInt32LE(value, Number(at));
  return wav;
}

/** A request for the line that a SmartBody timing file times, beside that file and audio of its length. */
function requestFor(location, markup) {
  const request = scratchFile(
    "request.xml",
    `<act><bml><speech id="s" ref="line"/><head type="nod" stroke="s:T1"/></bml></act>`,
  );
  const seconds = Math.max(...captures(markup, /<lips[^>]* end="([\d.]+)"/g).map(Number));
  copyFileSync(location, join(dirname(request), "line.bml"));
  writeFileSync(join(dirname(request), "line.wav"), silentWav(seconds));
  return request;
}

function filesInOrder(row) {
  const order = row.reason.match(/send in order: ([^;]*)/)?.[1].split(" > ") ?? [];
  return order.map((name) => sources("bml").find(({ file }) => basename(file) === name.trim()).location);
}

/** Arguments for `gestus plan` or `render` that play the row's file in its context. */
export function inContext(row) {
  const markup = markupOf(row.location);
  const config = ["--config", configFile({ targets: targetsIn(markup) })];
  if (row.expect !== "needs-context") return [row.location, ...config];
  if (markup.includes("<lips")) return [requestFor(row.location, markup)];
  const ordered = filesInOrder(row);
  if (ordered.length > 0) return [...ordered.map((file, i) => `${file}@${0.25 * i}`), ...config];

  const blocks = row.reason.match(/names block ([^;]*)/)?.[1].split(", ") ?? [];
  const points = captures(markup, /anticipators:(\w+:\w+)/g).map((point) => point.split(":"));
  const commands = [
    ...points.map(([name, sync], i) => ({ type: "anticipator", name, sync, in: 1 + i })),
    ...(markup.includes('preplan="true"') ? [{ type: "activate", block: markup.match(/\bid="(\w+)"/)[1] }] : []),
  ];
  const afterwards = commands.length > 0 ? [`${commandFile(commands)}@0.5`] : [];
  return [...blocks.map((id) => blockFor(id, markup)), row.location, ...afterwards, ...config];
}
