import assert from "node:assert/strict";
import { test } from "node:test";
import { importSource } from "./support/source.js";

const { captionsOf } = await importSource("web/src/page/captions.ts");

const part = (time, text, words) => ({ time, text, words: words.map((text, start) => ({ text, start })) });
const captions = (text, words) => captionsOf([part(0, text, words)]);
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

test("the parts of a streamed line read as one text, spaced as its script is", () => {
  const joined = (...texts) =>
    captionsOf(texts.map((text, index) => part(10 * index, text, [])))
      .flat()
      .map(Object.values);
  assert.deepEqual(joined("Sure,", "", "it is", ", mostly."), [
    [0, "Sure, "],
    [20, "it is"],
    [30, ", mostly."],
  ]);
  assert.deepEqual(joined("你好，", "世界"), [
    [0, "你好，"],
    [10, "世界"],
  ]);
});
