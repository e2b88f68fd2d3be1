#!/usr/bin/env node
// Writes docs/gallery.md and its pictures: every gesture of the default library, as the engine plays it.
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { launchChromium } from "./chromium.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const GESTUS = process.env.GESTUS ?? path.join(ROOT, "build/gestus");
const [SIZE, ACROSS, DOWN, QUALITY] = [220, 2, 7, 0.72];
const MOMENTS = [
  { sync: "ready", view: "front" },
  { sync: "stroke", view: "front" },
  { sync: "stroke", view: "side" },
];

const INTRODUCTION = `# Gesture gallery

Every gesture of the default library, at \`ready\` and at \`stroke\` from the front, and at \`stroke\` from the side.
Play one with \`<gesture lexeme="NAME"/>\`; [gestures.md](gestures.md) tells how to vary it or write your own.
\`make gallery\` writes this page.
`;

/** The rig, and a frame for each sync point, of one gesture played alone. */
function play(name) {
  const input = `<bml id="b"><gesture id="g" name="${name}"/></bml>`;
  const output = execFileSync(GESTUS, ["render", "-", "--still", "--strict"], { input, maxBuffer: 1 << 28 });
  const messages = output
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const frames = messages.filter(({ type }) => type === "frame");
  const frameAt = (sync) => {
    const { time } = messages.find(({ type, id }) => type === "progress" && id === `b:g:${sync}`);
    return frames.find((frame) => frame.time >= time);
  };
  return { rig: messages.find(({ type }) => type === "character").joints, home: frames[0].root, frameAt };
}

function describeSheet(names) {
  const takes = names.map(play);
  const cells = takes.flatMap(({ home, frameAt }, index) =>
    MOMENTS.map(({ sync, view }, moment) => ({
      column: (index % ACROSS) * MOMENTS.length + moment,
      row: Math.floor(index / ACROSS),
      ...{ rig: 0, frame: frameAt(sync), home, view, caption: names[index], note: sync },
    })),
  );
  return { rigs: [takes[0].rig], cells, shot: "upper", size: SIZE };
}

/** Runs in the browser. */
async function drawAsJpeg([json, quality]) {
  const picture = new window.Image();
  picture.src = window.sheet.drawSheet(JSON.parse(json));
  await picture.decode();
  const canvas = Object.assign(window.document.createElement("canvas"), {
    width: picture.width,
    height: picture.height,
  });
  canvas.getContext("2d", { willReadFrequently: true }).drawImage(picture, 0, 0);
  return canvas.toDataURL("image/jpeg", quality).split(",")[1];
}

function describePage(file, entries) {
  const rows = entries.map(
    ([name, { description, aliases = [] }]) => `| \`${name}\` | ${description} | ${aliases.join(", ")} |`,
  );
  const title = `${entries[0][0]} to ${entries.at(-1)[0]}`;
  return `## ${title}\n\n![${title}](${file})\n\n| Name | Shows | Also called |\n| --- | --- | --- |\n${rows.join("\n")}\n`;
}

const gestures = Object.entries(JSON.parse(fs.readFileSync(path.join(ROOT, "config/gestures.json"), "utf8")).gestures);
const entry = path.join(ROOT, "clients/web/src/sheet/index.ts");
const bundle = await build({ entryPoints: [entry], bundle: true, write: false, minify: true, globalName: "sheet" });
const sections = [INTRODUCTION];
fs.mkdirSync(path.join(ROOT, "docs/gallery"), { recursive: true });
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 64, height: 64 } });
  await page.addScriptTag({ content: bundle.outputFiles[0].text });
  for (let first = 0; first < gestures.length; first += ACROSS * DOWN) {
    const entries = gestures.slice(first, first + ACROSS * DOWN);
    const file = `gallery/${sections.length}.jpg`;
    const sheet = describeSheet(entries.map(([name]) => name));
    const jpeg = await page.evaluate(drawAsJpeg, [JSON.stringify(sheet), QUALITY]);
    fs.writeFileSync(path.join(ROOT, "docs", file), Buffer.from(jpeg, "base64"));
    sections.push(describePage(file, entries));
  }
} finally {
  await browser.close();
}
fs.writeFileSync(path.join(ROOT, "docs/gallery.md"), sections.join("\n"));
console.log(`docs/gallery.md: ${gestures.length} gestures`);
