#!/usr/bin/env node
// Writes the pictures on the viewer's cards: each default gesture, emote and emotion at its peak, as the engine plays it.
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { launchChromium } from "./chromium.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const GESTUS = process.env.GESTUS ?? path.join(ROOT, "build/gestus");
const [SIZE, COLUMNS, QUALITY] = [192, 12, 0.72];

/** @param {string} name */
const readConfig = (name) => JSON.parse(fs.readFileSync(path.join(ROOT, "config", name), "utf8"));

const emoters = { ...readConfig("emotes.json").emoters, ...readConfig("pools.json").emoters };
const KINDS = [
  { element: "gesture", attribute: "name", sync: "stroke", shot: "upper", names: readConfig("gestures.json").gestures },
  {
    element: "head",
    attribute: "lexeme",
    sync: "stroke",
    shot: "face",
    names: readConfig("head-moves.json").headMoves,
  },
  ...Object.values(emoters).map(({ emotes }) => ({
    element: "emote",
    attribute: "name",
    sync: "attackPeak",
    shot: "face",
    names: emotes,
  })),
  {
    element: "emotion",
    attribute: "name",
    sync: "attackPeak",
    shot: "face",
    names: readConfig("emotions.json").emotions,
  },
];

/**
 * The rig, and the frame at a sync point of one behavior played alone.
 * @param {(typeof KINDS)[number]} kind
 * @param {string} name
 */
function play({ element, attribute, sync, shot }, name) {
  const input = `<bml id="b"><${element} id="x" ${attribute}="${name}" amount="1"/></bml>`;
  const output = execFileSync(GESTUS, ["render", "-", "--still", "--strict", "--seconds", "2.5"], {
    input,
    maxBuffer: 1 << 28,
  });
  const messages = output
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { time } = messages.find(({ type, id }) => type === "progress" && id === `b:x:${sync}`);
  return {
    name: `${element} ${name}`,
    shot,
    joints: messages.find(({ type }) => type === "character").joints,
    frame: messages.find((message) => message.type === "frame" && message.time >= time),
  };
}

const takes = KINDS.flatMap((kind) => Object.keys(kind.names).map((name) => play(kind, name)));
const entry = path.join(ROOT, "clients/web/src/view/thumbnails.ts");
const bundle = await build({
  entryPoints: [entry],
  bundle: true,
  write: false,
  format: "iife",
  globalName: "thumbnails",
});
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 64, height: 64 } });
  await page.addScriptTag({ content: bundle.outputFiles[0].text });
  const sheet = {
    joints: takes[0].joints,
    takes: takes.map(({ shot, frame }) => ({ shot, frame })),
    size: SIZE,
    columns: COLUMNS,
  };
  const draw = ([json, quality]) => window.thumbnails.drawThumbnails(JSON.parse(json)).toDataURL("image/webp", quality);
  const picture = await page.evaluate(draw, [JSON.stringify(sheet), QUALITY]);
  const stem = path.join(ROOT, "clients/web/static/thumbnails");
  fs.writeFileSync(`${stem}.webp`, Buffer.from(picture.split(",")[1], "base64"));
  fs.writeFileSync(
    `${stem}.json`,
    `${JSON.stringify({ columns: COLUMNS, names: takes.map(({ name }) => name) }, null, 2)}\n`,
  );
  console.log(`${stem}.webp: ${takes.length} pictures`);
} finally {
  await browser.close();
}
