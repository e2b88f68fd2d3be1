#!/usr/bin/env node
// Writes docs/gallery.md and its pictures: every gesture of the default library, as the engine plays it.
import fs from "node:fs";
import { bytesOfDataUrl, fromRoot, playAlone, readConfig, withPage } from "./drawing.js";

const [SIZE, ACROSS, DOWN, QUALITY] = [220, 2, 7, 0.72];
const MOMENTS = [
  { sync: "ready", view: [0, 0] },
  { sync: "stroke", view: [0, 0] },
  { sync: "stroke", view: [90, 0] },
];

const INTRODUCTION = `# Gesture gallery

Every gesture of the default library, at \`ready\` and at \`stroke\` from the front, and at \`stroke\` from the side.
Play one with \`<gesture lexeme="NAME"/>\`; [gestures.md](gestures.md) tells how to vary it or write your own.
\`make gallery\` writes this page.
`;

function describeSheet(names) {
  const takes = names.map((name) => playAlone("gesture", `name="${name}"`));
  const cells = takes.flatMap(({ home, frameAt }, index) =>
    MOMENTS.map(({ sync, view }, moment) => ({
      column: (index % ACROSS) * MOMENTS.length + moment,
      row: Math.floor(index / ACROSS),
      ...{ rig: 0, frame: frameAt(sync), home, view, caption: names[index], note: sync },
    })),
  );
  return { rigs: [{ joints: takes[0].joints }], cells, shot: "upper", size: SIZE };
}

/** Runs in the browser. */
async function drawAsJpeg([json, quality]) {
  const picture = new window.Image();
  picture.src = await window.drawing.drawSheet(JSON.parse(json));
  await picture.decode();
  const canvas = Object.assign(window.document.createElement("canvas"), {
    width: picture.width,
    height: picture.height,
  });
  canvas.getContext("2d", { willReadFrequently: true }).drawImage(picture, 0, 0);
  return canvas.toDataURL("image/jpeg", quality);
}

function describePage(file, entries) {
  const rows = entries.map(
    ([name, { description, aliases = [] }]) => `| \`${name}\` | ${description} | ${aliases.join(", ")} |`,
  );
  const title = `${entries[0][0]} to ${entries.at(-1)[0]}`;
  return `## ${title}\n\n![${title}](${file})\n\n| Name | Shows | Also called |\n| --- | --- | --- |\n${rows.join("\n")}\n`;
}

const gestures = Object.entries(readConfig("gestures.json").gestures);
const sections = [INTRODUCTION];
fs.mkdirSync(fromRoot("docs/gallery"), { recursive: true });
await withPage("sheet/index.ts", async (page) => {
  for (let first = 0; first < gestures.length; first += ACROSS * DOWN) {
    const entries = gestures.slice(first, first + ACROSS * DOWN);
    const file = `gallery/${sections.length}.jpg`;
    const sheet = describeSheet(entries.map(([name]) => name));
    const jpeg = await page.evaluate(drawAsJpeg, [JSON.stringify(sheet), QUALITY]);
    fs.writeFileSync(fromRoot(`docs/${file}`), bytesOfDataUrl(jpeg));
    sections.push(describePage(file, entries));
  }
});
fs.writeFileSync(fromRoot("docs/gallery.md"), sections.join("\n"));
console.log(`docs/gallery.md: ${gestures.length} gestures`);
