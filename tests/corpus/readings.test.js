// Each row of the shared table of readings, through `say`. Its last column is prose, so each row has its pattern here.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { render, say } from "../support/say.js";
import { SHARED } from "./shared.js";

// By what the last column starts with. A row that is not listed must be heard as that column says, word for word.
const HEARD = [
  ["five thousand dollars;", { reading: /five thousand dollars.*twenty dollars (a|per) month/ }],
  ["under three years", { reading: /(under|less than) three years/, text: /<3/ }],
  ["minus; times", { reading: /three minus two.*two times three times four.*ten to the power of three/ }],
  ["the stars stay", { reading: /star b star c.*star dot/, text: /a\*b\*c.*\*\.txt/ }],
  ["ay eye", { reading: /A\.I\b.*A\.P\.I\b/, sounds: /EY AY .*EY P IY AY/ }],
  ["milligrams", { reading: /milligrams.*kilomet(er|re)s at four kilomet(er|re)s (an|per) hour/ }],
  ["the noun", { sounds: /R EH Z UW M EY/ }],
  ["a spoken date", { reading: /March ninth, twenty twenty-seven/ }],
  ["a hum", { sounds: /^HH AH M .* AH M HH AH M SH AH SH$/ }],
  ['no "one"', { reading: /night\.$/ }],
  ["Yes.", { reading: /^Yes\.$/, text: /^Yes\.$/ }],
  ["a pause", { reading: /^Wait,? now\.$/, pause: 1.5 }],
  ["each word in its own", { warning: /猫.*спасибо/ }],
  ["with the minus", { reading: /минус восемь|menos ocho|负八/ }],
  ["the words, never", { reading: /^\P{sc=Han}+$/u, warning: /駅.*友達.*会/ }],
];

const rows = readFileSync(`${SHARED}/cases/text/readings.tsv`, "utf8").trim().split("\n").slice(1);

for (const [language, written, heard] of rows.map((row) => row.split("\t"))) {
  it(`${language}: ${written}`, async () => {
    const [, wanted] = HEARD.find(([start]) => heard.startsWith(start)) ?? [];
    const { pause, warning = /^$/, ...patterns } = wanted ?? { reading: new RegExp(heard.replaceAll("; ", ".*"), "i") };
    const { all } = await render(say(written.replaceAll("\\n", "\n")), {
      config: { speech: { voice: "kal16", language } },
      args: ["--fps", "1"],
      strict: false,
    });
    const joined = (type, pick) => all(type).flatMap(pick).join(" ");
    const found = {
      text: joined("speech", ({ text }) => text),
      reading: joined("speech", ({ reading }) => reading),
      sounds: joined("speech", ({ phonemes }) => phonemes.map(({ name }) => name)),
    };
    for (const [key, pattern] of Object.entries(patterns)) assert.match(found[key], pattern);
    assert.match(
      joined("warning", ({ message }) => message),
      warning,
    );
    if (pause === undefined) return;
    const [first, second] = all("speech").flatMap(({ time, words }) =>
      words.map(({ start, end }) => [time + start, time + end]),
    );
    assert.ok(Math.abs(second[0] - first[1] - pause) < 0.05);
  });
}
