#!/usr/bin/env node
// Writes the pictures on the viewer's cards: each default gesture, emote and emotion at its peak, as the engine plays it.
import fs from "node:fs";
import { bytesOfDataUrl, fromRoot, playAlone, readConfig, withPage } from "./drawing.js";

const [SIZE, COLUMNS, QUALITY] = [192, 12, 0.72];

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

function play({ element, attribute, sync, shot }, name) {
  const { joints, frameAt } = playAlone(element, `${attribute}="${name}" amount="1"`, ["--seconds", "2.5"]);
  return { name: `${element} ${name}`, shot, joints, frame: frameAt(sync) };
}

const takes = KINDS.flatMap((kind) => Object.keys(kind.names).map((name) => play(kind, name)));
const sheet = {
  joints: takes[0].joints,
  takes: takes.map(({ shot, frame }) => ({ shot, frame })),
  size: SIZE,
  columns: COLUMNS,
};
const draw = ([json, quality]) => window.drawing.drawThumbnails(JSON.parse(json)).toDataURL("image/webp", quality);
const picture = await withPage("view/thumbnails.ts", (page) => page.evaluate(draw, [JSON.stringify(sheet), QUALITY]));
const stem = fromRoot("clients/web/static/thumbnails");
const index = { columns: COLUMNS, names: takes.map(({ name }) => name) };
fs.writeFileSync(`${stem}.webp`, bytesOfDataUrl(picture));
fs.writeFileSync(`${stem}.json`, `${JSON.stringify(index, null, 2)}\n`);
console.log(`${stem}.webp: ${takes.length} pictures`);
