import assert from "node:assert/strict";
import { test } from "node:test";
import { randomNumbers } from "./support/check.js";
import { importSource } from "./support/source.js";

const { captionsOf } = await importSource("page/captions.ts");
const { highlight } = await importSource("page/highlight.ts");

const captions = (text, words) => captionsOf({ text, words: words.map((text, start) => ({ text, start })) });
const pieces = (text, words) => captions(text, words).flatMap((caption) => caption.map(Object.values));

test("subtitles keep the text as written, and time each word", () => {
  assert.deepEqual(pieces('"Hello," she said: "go".', ["hello", "she", "said", "go"]), [
    [0, '"Hello," '],
    [1, "she "],
    [2, "said: "],
    [3, '"go".'],
  ]);
});

test("a word that the voice spells otherwise does not put the rest out of step", () => {
  assert.deepEqual(pieces("Pay 1 to someone", ["pay", "one", "to", "someone"]), [
    [0, "Pay 1 "],
    [2, "to "],
    [3, "someone"],
  ]);
  assert.deepEqual(pieces("No timings here", []), [[0, "No timings here"]]);
});

test("a long line is shown a sentence at a time", () => {
  const sentences = ["This is the first of the sentences. ", "Here comes another one after it. ", "Done."];
  const text = sentences.join("");
  const shown = captions(text, text.match(/\w+/g)).map((caption) => caption.map(({ text }) => text).join(""));
  assert.deepEqual(shown, sentences);
});

test("the editor colours tags, attributes, values and comments", () => {
  const coloured = highlight('<!-- a <b>\nc --><gaze id="z1"/>hi').map((line) =>
    line.filter(([kind]) => kind !== "mark"),
  );
  assert.deepEqual(coloured, [
    [["comment", "<!-- a <b>"]],
    [
      ["comment", "c -->"],
      ["tag", "gaze"],
      ["attribute", "id"],
      ["value", '"z1"'],
      ["", "hi"],
    ],
  ]);
});

test("colouring never loses or adds a character, however broken the XML", () => {
  const random = randomNumbers(3);
  const bits = ["<", ">", "</", "<!--", "-->", "<?", '"', "'", "=", "\n", " ", "ab", "/", "😀"];
  for (let round = 0; round < 2000; round++) {
    const xml = Array.from({ length: 20 }, () => bits[Math.floor(random() * bits.length)]).join("");
    const lines = highlight(xml).map((tokens) => tokens.map(([, text]) => text).join(""));
    assert.deepEqual(lines, xml.split("\n"));
  }
});
