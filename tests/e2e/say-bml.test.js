// The BML that `say` gives back, its rules as config, and awkward text.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { connect } from "../support/client.js";
import { degreesBetween } from "../support/motion.js";
import { request } from "../support/http.js";
import { QUICK, compose, movesOf, render, renderAnyText, say, streamed, textOf } from "../support/say.js";
import { validator } from "../support/schemas.js";
import { configFile, gestus, scratchFile, startServer } from "../support/server.js";

const SLOW = { timeout: 300_000 };
const LINE = "Hello! I don't think you need <two> “huge” boxes & a bag. Do you? 😀";
const { say: RULES } = JSON.parse(readFileSync("config/say.json", "utf8"));

function assertValid(blocks) {
  const files = blocks.map((xml) => scratchFile("block.xml", xml));
  const { status, stderr } = spawnSync("xmllint", ["--noout", "--schema", "schemas/bml.xsd", ...files], {
    encoding: "utf8",
  });
  assert.equal(status, 0, stderr.match(/^.*error.*$/m)?.[0]);
}

it("gives BML that validates, and plays alike", SLOW, async () => {
  const args = ["--still", "--seconds", "5"];
  const said = await render(say(LINE), { args });
  const { xml } = said.all("performance")[0];
  assertValid([xml]);
  assert.match(xml, /<speech [^>]*perform="body"/);
  assert.deepEqual(await compose([LINE]), [xml]);
  const played = await render(xml, { args });
  assert.deepEqual(played.all("speech"), said.all("speech"));
  // Each playing has a seed of its own, which may tilt the head the other way.
  for (const joint of ["head", "leftLowerArm", "rightLowerArm"]) {
    const [first, second] = [said, played].map(({ frames }) =>
      frames.map(({ rotations }) => degreesBetween(rotations[joint], frames[0].rotations[joint])),
    );
    const sum = (values) => values.reduce((total, value) => total + value);
    assert.ok(sum(first.map((angle, i) => Math.abs(angle - second[i]))) <= 0.3 * sum(first), joint);
  }
});

it("gives it by route, socket and command line, to the sender alone", SLOW, async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const [sender, watcher] = await Promise.all([1, 2].map(() => connect(server.url, { frames: "none" })));
  const dry = await gestus(["say", "--dry-run", LINE]);
  assert.equal(dry.status, 0, dry.stderr);
  const wanted = { type: "performance", character: "default", xml: dry.stdout };

  assert.deepEqual((await request(`${server.url}/say?wait=1`, { body: { text: LINE, play: false } })).json, [wanted]);
  sender.send({ type: "say", text: LINE, play: false });
  assert.deepEqual(await sender.until({ type: "performance" }), wanted);
  await watcher.roundTrip();
  assert.deepEqual(watcher.all({ type: "prediction" }), []);

  const [first, ...rest] = (await gestus(["say", "--bml", LINE, "--url", server.url])).stdout.trim().split("\n");
  assert.deepEqual(JSON.parse(first), wanted);
  assert.match(rest.join(), /"type":"prediction".*"kind":"speech"/);
  const { json } = await request(`${server.url}/say?character=ann`, { body: "Hello, you." });
  assert.deepEqual(
    json.filter(({ type }) => type === "performance" || type === "warning"),
    [],
  );
  await watcher.until({ type: "progress", character: "ann", id: "bml~1:speech:start" });
  assert.deepEqual(watcher.all({ type: "performance" }), []);
});

it("replays a recording of whole and streamed lines to the frames that were sent", SLOW, async () => {
  const file = scratchFile("talk.jsonl");
  const server = await startServer({ args: ["--record", file] });
  const client = await connect(server.url);
  const lively = { type: "set", config: { say: { liveliness: 2 } } };
  for (const command of [say("Hi, you!", { block: "a" }), lively, ...streamed("No, it is huge. 😮")])
    client.send(command);
  await client.until({ type: "progress", id: "b:end" });
  await server.stop();
  const { stdout } = await gestus(["render", file]);
  const replayed = new Map(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .filter(({ type }) => type === "frame")
      .map((frame) => [frame.time, frame]),
  );
  assert.ok(client.all({ type: "frame" }).length > 5);
  for (const frame of client.all({ type: "frame" })) assert.deepEqual(replayed.get(frame.time), frame);
});

it("refuses what it cannot do, and says why", SLOW, async () => {
  const cases = [
    [say("Hi", { target: "nobody" }), "NO_SUCH_TARGET", /"nobody"/],
    [streamed("Hi there", { target: "nobody" }), "NO_SUCH_TARGET", /"nobody"/],
    [say("word ".repeat(1700)), "LIMIT_EXCEEDED", /limits\.textBytes/],
    [say("word ".repeat(1700), { play: false }), "LIMIT_EXCEEDED", /limits\.textBytes/],
    ['{"type":"say","block":"b","text":"Hi","more":true,"play":false}', "PARSING_FAILURE", /send it whole/],
  ];
  for (const [input, code, message] of cases) {
    const { status, all } = await render(input, { strict: false, args: ["--seconds", "0"] });
    assert.deepEqual([status, all("warning").map((warning) => warning.code), all("performance")], [1, [code], []]);
    assert.match(all("warning")[0].message, message);
  }
  for (const flags of [
    ["--dry-run", "--wait"],
    ["--config", configFile({})],
  ])
    assert.equal((await gestus(["say", "Hi", ...flags])).status, 2);
  const off = await gestus([
    "say",
    "Hi",
    "--dry-run",
    "--character",
    "ann",
    "--config",
    configFile({ characters: { ann: { say: { enabled: false } } } }),
  ]);
  assert.deepEqual([textOf(off.stdout), movesOf(off.stdout)], ["Hi", []]);
});

it("names the place of a mistake in the rules, as the schema finds it too", SLOW, async () => {
  const fits = validator("say");
  const mistakes = [
    [{ livelyness: 1 }, /livelyness.*did you mean "liveliness"/],
    [{ liveliness: 4 }, /say\.liveliness: .*0 to 3/],
    [{ channels: { head: { spacing: 0 } } }, /say\.channels\.head\.spacing/],
    [{ rules: { me: { on: "word" } } }, /say\.rules\.me\.on/],
    [{ rules: { me: { head: { lexemes: ["NOD"], hands: "one" } } } }, /say\.rules\.me\.head.*hands/],
    [{ rules: { me: { gesture: { amount: 3 } } } }, /say\.rules\.me\.gesture\.amount/],
    [{ rules: { aversion: { gaze: { directions: ["BACK"] } } } }, /say\.rules\.aversion\.gaze\.directions/],
    [{ emoji: { happy: "😀" } }, /say\.emoji\.happy/],
    [{ languages: { "e n": {} } }, /not a language tag/],
    [{ languages: { en: { phrases: { me: [""] } } } }, /phrases\.me.*needs a word/],
  ];
  for (const [rules] of mistakes) assert.equal(fits({ say: rules }), false, JSON.stringify(rules));
  mistakes.push([{ languages: { en: { phrases: { greetin: ["yo"] } } } }, /did you mean "greeting"/]);
  const files = mistakes.map(([rules]) => configFile({ say: rules }));
  const reports = (await gestus(["check", ...files])).stdout.split("\n");
  mistakes.forEach(([, message], i) => assert.match(reports.find((line) => line.startsWith(files[i])) ?? "", message));
});

it("has default rules whose every name plays, and whose every phrase and emoji has its effect", SLOW, async () => {
  const elements = { gesture: "gesture", head: "head", face: "faceLexeme" };
  const named = Object.values(RULES.rules).flatMap((rule) =>
    Object.entries(elements).flatMap(([channel, element]) =>
      (rule[channel]?.lexemes ?? []).map((lexeme) => `<${element} lexeme="${lexeme}"`),
    ),
  );
  named.push(
    ...Object.entries(RULES.styles).flatMap(([name, style]) => [
      `<emotion name="${name}"`,
      `<gesture lexeme="BEAT" emotion="${style}"`,
    ]),
  );
  await render(`<bml>${named.map((opening, i) => `${opening} id="x${i}" start="${3 * i}"/>`).join("")}</bml>`, {
    args: ["--seconds", "0"],
  });

  const signs = Object.entries(RULES.emoji).flatMap(([emotion, list]) =>
    list.map((sign) => [`Well ${sign}`, `[${emotion}]Well`]),
  );
  assert.deepEqual(
    (
      await compose(
        signs.map(([text]) => text),
        { config: { speech: QUICK } },
      )
    ).map(textOf),
    signs.map(([, tagged]) => tagged),
  );

  const certain = Object.fromEntries(
    Object.keys(RULES.rules).map((name) => [
      name,
      { on: "phrase", priority: 0, gesture: null, head: null, face: null, gaze: null },
    ]),
  );
  for (const [language, { phrases }] of Object.entries(RULES.languages)) {
    for (const name of Object.keys(phrases)) certain[name].gesture = { lexemes: [name], chance: 1, depicts: false };
    const cases = Object.entries(phrases).flatMap(([name, list]) =>
      list.map((phrase) => [name, phrase.replace(/[$^+]/g, "").replace("*", "s")]),
    );
    const made = await compose(
      cases.map(([, text]) => text),
      { config: { speech: { ...QUICK, language }, say: { rules: certain, lateness: 0 } } },
    );
    const sharers = (text) => cases.filter(([, other]) => other === text).map(([name]) => name);
    // No built-in voice says kanji, and what is not said gets no gesture.
    const isSaid = (text) => language !== "ja" || !/\p{Script=Han}/u.test(text);
    for (const [i, [, text]] of cases.entries())
      if (isSaid(text)) assert.ok(sharers(text).includes(movesOf(made[i])[0]?.lexeme), `${language}: ${made[i]}`);
  }
});

// ---- Seeded, awkward text ----

const WORDS = [
  "I",
  "you",
  "don't",
  "isn’t",
  "never",
  "hello",
  "huge",
  "two",
  "and",
  "the",
  "garden",
  "WOW",
  "naïve",
  "3.14",
  "$5",
  "Dr.",
  "a,b",
  "不是",
  "你好",
  "ありがとう",
  "привет",
  "مرحبا",
  "สวัสดี",
  "e\u0301",
];
const MARKS = [
  ",",
  ".",
  "?",
  "!",
  "…",
  "—",
  "。",
  "？",
  ":",
  "\n\n",
  "<",
  ">",
  "&",
  "&amp;",
  "]]>",
  '"',
  "'",
  "“",
  "”",
  "(",
  ")",
  "[",
  "]",
  "**",
  "_",
  "\\",
  "\t",
  "\u0001",
  "\uffff",
  '<sync id="w1"/>',
  "</text>",
  "%s",
  "[sad]",
  "[happy:0.3]",
  "[1]",
];
const EMOJI = ["😀", "😢", "👋🏿", "👨‍👩‍👧‍👦", "🤷‍♀️", "🇯🇵", "#️⃣", "❤️", "🫠", "\u200d🔥", "🏳️‍🌈"];
const EMOJI_LEFT = /\p{Extended_Pictographic}|\p{Regional_Indicator}|\p{Emoji_Modifier}|\ufe0f|\u20e3|\u200d/u;

function awkwardText(seed, count) {
  let state = (2654435761 * (seed + 1)) % 2147483647;
  const pick = (items) => items[(state = (state * 48271) % 2147483647) % items.length];
  return Array.from(
    { length: count },
    () => pick(pick([WORDS, WORDS, WORDS, MARKS, EMOJI])) + pick([" ", " ", ""]),
  ).join("");
}

it("makes valid BML of any text, and says the same words as it does unperformed", SLOW, async () => {
  const texts = Array.from({ length: 120 }, (_, seed) => awkwardText(seed, seed % 40));
  const [made, plain] = await Promise.all(
    [true, false].map((enabled) => compose(texts, { config: { speech: QUICK, say: { enabled } } })),
  );
  assertValid(made);
  // A tag takes the space before a closing mark with it.
  const words = (xml) => textOf(xml).replace(/\[[a-z]+(:0\.3)?\]| (?=[.,;:!?)\]])/g, "");
  made.forEach((xml, seed) => {
    assert.doesNotMatch(xml, EMOJI_LEFT, `seed ${seed}`);
    assert.equal(words(xml), words(plain[seed]), `seed ${seed}`);
  });
  assert.ok(made.flatMap(movesOf).length > texts.length);
});

it("plays any text to its end, whole or streamed", SLOW, async () => {
  const texts = Array.from({ length: 12 }, (_, seed) => awkwardText(1000 + seed, 3 + 2 * seed));
  const commands = texts.flatMap((text, i) => [
    say(text, { character: `whole${i}` }),
    ...streamed(text, { character: `streamed${i}` }),
  ]);
  const { all } = await renderAnyText(commands, { args: ["--fps", "1"] });
  assert.deepEqual(
    all("progress")
      .filter(({ id }) => id === "b:end")
      .map(({ reason }) => reason),
    Array(24).fill("done"),
  );
  for (const { text } of all("speech")) assert.doesNotMatch(text, EMOJI_LEFT);
});

it("keeps within the limits on the longest text", SLOW, async () => {
  const sentences = "No, I think you need two huge boxes. Is that so? ".repeat(163);
  const [long, emoji, word] = await compose([sentences, "a 😂 b 😢 ".repeat(1900), "x".repeat(800)], {
    config: { speech: QUICK },
  });
  assertValid([long, emoji, word]);
  assert.ok(movesOf(long).length > 300);
  assert.ok(textOf(emoji).length <= 8000 && textOf(emoji).startsWith("[amused]a [sad]b"));
  assert.equal(
    movesOf((await compose([sentences], { config: { speech: QUICK, limits: { behaviors: 20 } } }))[0]).length,
    19,
  );
  const { all } = await render(long, { args: ["--seconds", "0.1"], config: { speech: QUICK } });
  assert.equal(all("prediction")[0].behaviors.length, movesOf(long).length + 1);
});
