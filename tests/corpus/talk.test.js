// A talking character is held to real speakers' statistics, and to the stresses of real recordings.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { describe, it } from "node:test";
import { perform } from "../support/motion.js";
import { lines, say } from "../support/say.js";
import { configFile, gestus, scratchFile } from "../support/server.js";
import { meanSpeed, strokePeaks } from "../support/talk.js";
import { runChecker } from "./checkers.js";
import { SHARED } from "./shared.js";

const SPEECH = `${SHARED}/corpus/speech`;
const MONOLOGUE = `${SHARED}/cases/text/monologue.jsonl`;
const DIRECTIONS = scratchFile(
  "directions.jsonl",
  lines(
    [
      "If you want the station, the quickest way is through the old market. Go past the fountain, keep the church on your left, and you should see a narrow lane with a bakery on the corner.",
      "Most people miss it, because the sign fell down years ago and nobody has put it back. At the far end there are some steps. They look steep, but there are only about thirty of them, and the view is worth it.",
      "From the top it is five minutes at most. Trains leave twice an hour, although on Sundays they are not very reliable. Do you have much luggage? If so, a taxi might be wiser. I can call one for you, and it would be here before you finish your coffee.",
      "Either way, buy your ticket from the machine, since the office closes early and the queue is always longer than it looks.",
    ].map((text, index) => say(text, { block: `b${index}` })),
  ),
);

async function checked(tool, ...args) {
  const out = scratchFile("frames.jsonl");
  const { status, stderr } = await gestus(["render", ...args, "--strict", "--out", out]);
  assert.equal(status, 0, stderr);
  return runChecker(tool, out);
}

describe("at most one statistic is outside people's range", { concurrency: 2 }, () => {
  for (const [name, text] of Object.entries({ monologue: MONOLOGUE, directions: DIRECTIONS }))
    for (const seed of [1, 2, 3, 4, 5])
      it(`${name}, seed ${seed}`, async () =>
        assert.match(await checked("human-check", text, "--fps", "30", "--seed", `${seed}`), /^[01] of 14 outside/m));
});

describe("talking makes no motion that a body does not", { concurrency: 2 }, () => {
  const talk = scratchFile("talk.jsonl", readFileSync(MONOLOGUE, "utf8").split("\n")[1]);
  const shift = (inner) => `<bml><postureShift id="p">${inner}</postureShift></bml>`;
  const beside = {
    seated: shift('<stance type="SITTING"/>'),
    lying: shift('<stance type="LYING"/>'),
    "with crossed arms": shift('<pose part="ARMS" lexeme="ARMS_CROSSED"/>'),
    walking: '<bml><locomotion id="w" target="3,0,5"/></bml>',
  };
  const passes = async (...args) => assert.match(await checked("motion-check", ...args), /^0 faults/);
  for (const [name, bml] of Object.entries(beside)) it(name, () => passes(talk, `${scratchFile("b.xml", bml)}@1`));
  for (const avatar of readdirSync(`${SHARED}/corpus/avatars`).filter((file) => /\.(glb|vrm)$/.test(file)))
    it(`on ${avatar}`, () => passes(talk, "--avatar", `${SHARED}/corpus/avatars/${avatar}`));
});

const textOf = (name) => readFileSync(`${SPEECH}/${name}.txt`, "utf8").trim();

const phonesOf = (name) =>
  readFileSync(`${SPEECH}/${name}.phones.tsv`, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split("\t"))
    .map(([start, end, phone]) => ({ start: Number(start), end: Number(end), phone: phone.toLowerCase() }));

/** A dictionary gives these a stress, which they lose in running speech. */
const FUNCTION_WORDS = new Set(
  `a an the and or but as than that of to in on at by for from with i me my you he him his she her it we us our they them
   their is was were are be been has had have can`.split(/\s+/),
);

function pronounce(word) {
  const phones = execFileSync("t2p", [word], { encoding: "utf8" }).trim().split(" ").slice(1, -1);
  return FUNCTION_WORDS.has(word) ? phones.map((phone) => phone.replace(/\d/, "")) : phones;
}

/** The middles of the stressed vowels: their times are the corpus's, and their stress that of CMU's dictionary. */
function stressesOf(name) {
  const heard = phonesOf(name);
  const written = textOf(name)
    .toLowerCase()
    .match(/[a-z']+/g)
    .flatMap(pronounce);
  // The longest common subsequence pairs them.
  const best = Array.from({ length: heard.length + 1 }, () => Array(written.length + 1).fill([]));
  for (const [i, phone] of heard.entries())
    for (const [k, entry] of written.entries()) {
      const paired = phone.phone === entry.replace("ax", "ah").replace(/\d/, "") ? [...best[i][k], [phone, entry]] : [];
      best[i + 1][k + 1] = [paired, best[i][k + 1], best[i + 1][k]].reduce((a, b) => (b.length > a.length ? b : a));
    }
  return best[heard.length][written.length]
    .filter(([, entry]) => entry.endsWith("1"))
    .map(([{ start, end }]) => (start + end) / 2);
}

async function played(name) {
  const bml = `<bml><speech id="s" start="1" audio="${name}.flac" perform="true"><text>${textOf(name)}</text></speech></bml>`;
  const take = await perform(bml, ["--config", configFile({ server: { speechFolder: SPEECH } }), "--seed", "1"]);
  return { ...take, zero: take.messages.find(({ id }) => id === "bml~1:s:start").time };
}

it("strikes on a recording's stressed syllables, and on another's only by chance", async (t) => {
  const names = readdirSync(SPEECH).flatMap((file) => file.match(/^(\w+_a\d+)\.flac$/)?.slice(1) ?? []);
  const count = { strokes: 0, own: 0, other: 0 };
  const stresses = new Map(names.map((name) => [name, stressesOf(name)]));
  const near = (time, name) => stresses.get(name).some((stress) => Math.abs(time - stress) <= 0.1);
  for (const name of names) {
    const take = await played(name);
    const others = names.filter((other) => textOf(other) !== textOf(name));
    // Before and after the words, a hand that brakes is rising or coming down.
    const said = phonesOf(name).filter(({ phone }) => phone !== "sil");
    const isInLine = (peak) => peak - take.zero > said[0].start && peak - take.zero < said.at(-1).end;
    for (const peak of strokePeaks(take).filter(isInLine)) {
      count.strokes++;
      count.own += near(peak - take.zero, name);
      count.other += others.filter((other) => near(peak - take.zero, other)).length / others.length;
    }
  }
  t.diagnostic(JSON.stringify(count));
  assert.ok(count.strokes > 2 * names.length, JSON.stringify(count));
  assert.ok(count.own >= 0.8 * count.strokes && count.other < 0.5 * count.strokes, JSON.stringify(count));
});

it("holds in a recording's long pauses", async (t) => {
  for (const name of ["bdl_pauses", "slt_pauses"]) {
    const take = await played(name);
    const spoken = phonesOf(name).filter(({ phone }) => phone !== "sil");
    const pauses = phonesOf(name).filter(({ phone, start, end }) => phone === "sil" && end - start > 1.5);
    assert.ok(pauses.length > 0);
    for (const part of ["head", "hands"]) {
      const share = meanSpeed(take, part, pauses, take.zero) / meanSpeed(take, part, spoken, take.zero);
      t.diagnostic(`${name}: the ${part} at ${share.toFixed(2)} of its speed in speech`);
      assert.ok(share < 0.5, `${name}: ${part}: ${share}`);
    }
  }
});
