// What the editor offers and inserts, without a browser. In each text, | is the caret.
import assert from "node:assert/strict";
import fs from "node:fs";
import { before, describe, test } from "node:test";
import { seededRandom } from "../support/samples.js";
import { gestus, startServer } from "../support/server.js";
import { importSource } from "./support/source.js";

const { grammarOf } = await importSource("web/src/editor/grammar.ts");
const { suggest } = await importSource("web/src/editor/suggest.ts");
const { insertion } = await importSource("web/src/editor/insertion.ts");
const { Catalog } = await importSource("web/src/session/catalog.ts");

const fromRoot = (file) => new URL(`../../${file}`, import.meta.url);
const schemas = fs
  .readdirSync(fromRoot("schemas"))
  .filter((name) => name.endsWith(".xsd"))
  .map((name) => fs.readFileSync(fromRoot(`schemas/${name}`), "utf8"));
const hello = fs.readFileSync(fromRoot("config/examples/hello.xml"), "utf8");
const split = (text) => [text.replace("|", ""), text.indexOf("|")];

async function warningsOf(xml) {
  const { stdout, stderr } = await gestus(["plan", "-", "--json"], { input: xml });
  assert.match(stdout, /"prediction"|"warning"/, stderr);
  return stdout.split("\n").filter((line) => line.includes('"warning"'));
}

describe("completion", () => {
  const vocabulary = { grammar: grammarOf(schemas), targets: ["user", 'a "<box>"'], characters: ["ann"] };
  before(async () => {
    const server = await startServer();
    vocabulary.catalog = new Catalog(await (await fetch(`${server.url}/config`)).json());
    await server.stop();
  });
  const labels = (text, known = vocabulary) => suggest(...split(text), known)?.options.map(({ label }) => label);
  function accept(text, label) {
    const [xml, caret] = split(text);
    const { from, to, options } = suggest(xml, caret, vocabulary);
    const { before, after = "" } = options.find((option) => option.label === label);
    return `${xml.slice(0, from)}${before}|${after}${xml.slice(to)}`;
  }

  test("elements are those that the schema allows in the parent", () => {
    assert.deepEqual(labels("<|"), ["bml"]);
    assert.deepEqual(labels("<bml><posture>\n<|\n</posture></bml>"), ["stance", "pose", "description"]);
    assert.deepEqual(labels("<bml><speech><text>Hi <|there</text></speech></bml>"), ["sync"]);
    const top = labels("<bml><speech><text>Hi</text></speech><g|</bml>");
    for (const name of ["gesture", "emote", "faceFacs", "constraint"]) assert.ok(top.includes(name), name);
    assert.ok(!top.includes("stance") && !top.includes("behavior"));
  });

  test("an extension takes the prefix that the block declares for it", () => {
    assert.ok(labels('<bml xmlns:g="urn:gestus:1"><|</bml>').includes("g:emote"));
    assert.ok(labels('<bml xmlns:a="http://www.asap-project.org/bmla" |></bml>').includes("a:appendAfter"));
    assert.deepEqual(labels('<bml id="b" |></bml>'), ["characterId", "composition"]);
  });

  test("a name that two elements share has the attributes of its place, less those written", () => {
    assert.deepEqual(labels("<bml><speech><text><sync |"), ["id"]);
    assert.deepEqual(labels("<bml><constraint><before><sync |"), ["ref"]);
    assert.deepEqual(labels('<bml><wait id="w" | end="2"/></bml>'), ["start", "duration"]);
  });

  test("enumerations come from the schema, and change with it", () => {
    const text = '<bml><locomotion manner="|"/></bml>';
    assert.deepEqual(labels(text), ["WALK", "RUN"]);
    const grammar = grammarOf(schemas.map((schema) => schema.replace('"RUN"', '"HOP"')));
    assert.deepEqual(labels(text, { ...vocabulary, grammar }), ["WALK", "HOP"]);
  });

  test("a time is offered the other behaviors' points in this block, marks among them", () => {
    const speech = '<speech id="s"><text>A <sync id="m"/>b</text></speech>';
    const text = `<bml><wait id="other"/></bml><bml>${speech}<head id="h" stroke="|\n<gaze id="z"/></bml>`;
    assert.deepEqual(labels(text), "s:start s:m s:end z:start z:ready z:relax z:end bml:start bml:end".split(" "));
  });

  test("accepting writes the rest, and keeps a name as text", () => {
    assert.equal(
      accept('<bml><head id="h1"/><he|</bml>', "head"),
      '<bml><head id="h1"/><head id="h2" lexeme="|"/></bml>',
    );
    assert.equal(accept("<bml><|</bml>", "speech"), '<bml><speech id="s1"><text>|</text></speech></bml>');
    assert.equal(accept('<bml><ga|ze id="z"/></bml>', "gazeShift"), '<bml><gazeShift| id="z"/></bml>');
    assert.equal(accept("<bml><gaze in|/></bml>", "influence"), '<bml><gaze influence="|"/></bml>');
    assert.equal(accept("<bml><head lexeme='N|OPE' id='h'/>", "NOD"), "<bml><head lexeme='NOD'| id='h'/>");
    assert.equal(accept('<bml><gaze target="|', 'a "<box>"'), '<bml><gaze target="a &quot;&lt;box&gt;&quot;"|');
  });

  test("an id with entities is read as the server reads it", () => {
    const text = '<bml><wait id="a&amp;lt;&#98;&#x63;"/><wait start="|"/></bml>';
    assert.match(accept(text, "a&lt;bc:end"), /start="a&amp;lt;bc:end"/);
  });

  test("nothing is offered in text or in a comment", () => {
    for (const text of ["|", "<bml>|", "<bml><speech><text>Hi |", "<bml><!-- <ga| -->"])
      assert.equal(labels(text), undefined);
  });

  test("every name that it offers from the server plays with no warning", async () => {
    const holes = [
      ...['gesture lexeme="|"', 'gesture name="|"', 'gesture lexeme="COUNT" type="|"', 'gesture lexeme="YOU" type="|"'],
      ...['gesture lexeme="BEAT" style="|"', 'head lexeme="|"', 'faceLexeme lexeme="|"', 'faceFacs au="|"'],
      ...['emote name="|"', 'emotion name="|"'],
    ].map((inside) => `<${inside}/>`);
    const postures = ['stance type="|"', 'pose part="WHOLEBODY" lexeme="|"', 'pose part="|" lexeme="DEFAULT"'];
    holes.push(...postures.map((inside) => `<posture><${inside}/></posture>`));
    const behaviors = holes.flatMap((hole) => {
      const names = labels(`<bml>${hole}</bml>`);
      assert.ok(names.length >= 3, hole);
      return names.map((name) => hole.replace("|", name));
    });
    const spaced = behaviors.map((each, index) => each.replace(/^<\w+/, `$& id="b${index}" start="${6 * index}"`));
    assert.deepEqual(await warningsOf(`<bml>${spaced.join("\n")}</bml>`), []);
  });

  test("however the text is damaged, what it replaces lies round the caret", () => {
    const random = seededRandom(5);
    const below = (limit) => Math.floor(random() * limit);
    let offers = 0;
    for (let round = 0; round < 1000; round++) {
      const cut = below(hello.length);
      const xml = hello.slice(0, cut) + ["<", '"', " ", ">", "</"][below(5)] + hello.slice(cut + below(40));
      const caret = round % 2 ? cut + 1 : below(xml.length);
      const found = suggest(xml, caret, vocabulary);
      if (!found) continue;
      offers++;
      assert.ok(found.from <= caret && caret <= found.to, xml);
      assert.doesNotMatch(xml.slice(caret, found.to), /[<\n]/);
    }
    assert.ok(offers > 200);
  });
});

describe("inserting a behavior", () => {
  const smile = { element: "emote", attributes: { name: "smile" }, peak: "attackPeak" };
  /** The new text, with brackets round what is selected. */
  function insert(text, behavior = smile) {
    const [xml, caret] = split(text);
    const { changes, from, to } = insertion(xml, caret, behavior);
    const result = changes.reduceRight((all, { from, insert }) => all.slice(0, from) + insert + all.slice(from), xml);
    return `${result.slice(0, from)}[${result.slice(from, to)}]${result.slice(to)}`;
  }

  test("it goes after the behavior at the caret, or last, or into a new block", () => {
    const tag = '[<emote id="smile1" name="smile"/>]';
    assert.equal(
      insert("<bml>\n    <wa|it/>\n    <wait/>\n</bml>"),
      `<bml>\n    <wait/>\n    ${tag}\n    <wait/>\n</bml>`,
    );
    assert.equal(insert("|<bml>\n <wait/>\n <wait/>\n</bml>"), `<bml>\n <wait/>\n <wait/>\n ${tag}\n</bml>`);
    assert.equal(insert("<bml>|</bml>"), `<bml>\n  ${tag}\n</bml>`);
    assert.equal(insert("|"), '<bml>\n  [<emote id="smile" name="smile"/>]\n</bml>\n');
  });

  test("in speech it is timed to the word at the caret, by a mark that is new or already there", () => {
    const block = (text, more = "") => `<bml><speech id="s"><text>${text}</text></speech>${more}</bml>`;
    const tied = (mark) => `\n  [<emote id="smile1" name="smile" attackPeak="s:${mark}"/>]\n`;
    assert.equal(insert(block("Good mor|ning")), block('Good <sync id="m1"/>morning', tied("m1")));
    assert.equal(insert(block('<sync id="a"/>Go|od')), block('<sync id="a"/>Good', tied("a")));
  });

  test("however the speech is written, the behavior falls on the word at the caret", async () => {
    const ssml = (inside) => `<description type="application/ssml+xml"><speak>${inside}</speak></description>`;
    // Each has ^ where the mark belongs.
    const speeches = [
      "<speech><text>Good ^mor|ning</text></speech>",
      '<speech id="s">Good ^morning| all</speech>',
      '<required><speech id="s"><text>Good  | ^morning</text></speech></required>',
      '<speech id="s"><text>Good <emphasis>^mor|ning</emphasis></text></speech>',
      '<speech id="s"><text>Good ^mo<emphasis>r|n</emphasis>ing</text></speech>',
      '<speech id="s"><text>The ^<sub alias="doctor">D|r</sub> came</text></speech>',
      '<speech id="s"><text>Spell ^<say-as interpret-as="characters">AB|C</say-as></text></speech>',
      `<speech id="s"><text>Hi</text>${ssml('<mark name="m1"/>Good <break/>^|morning')}</speech>`,
      `<speech id="s"><text>No, no|, never</text>${ssml("Oh, no<break/> ^no! Never")}</speech>`,
      '<speech id="s"><text>今天天气^|很好。</text></speech>',
      '<speech id="s"><text>你好，^|世界</text></speech>',
      ...["—", "&#8212;", " - ", "--", "…", "..."].map(
        (dash) => `<speech id="s"><text>Wait${dash}^the|re it is</text></speech>`,
      ),
      '<speech id="s"><text>It is ^well-kn|own now</text></speech>',
      '<speech id="s"><text>Pay <!-- a b -->^$1|0 &amp; go</text></speech>',
      '<speech id="s"><text><![CDATA[Good ^mor|ning]]></text></speech>',
    ];
    const results = speeches.map((speech) => {
      const result = insert(`<bml composition="APPEND">${speech.replace("^", "")}</bml>`);
      const [, id, mark] = /attackPeak="(\w+):(\w+)"/.exec(result) ?? assert.fail(result);
      const tag = new RegExp(`(]]>)?<(sync id|mark name)="${mark}"/>(<!\\[CDATA\\[)?`);
      const expected = speech.replace("|", "").replace("<speech>", `<speech id="${id}">`);
      assert.ok(result.replace(tag, "^").includes(expected), result);
      return result.replace(/\[(<emote.*)]/, "$1");
    });
    assert.deepEqual(await warningsOf(results.join("\n")), []);
  });

  test("wherever the caret is, the block still plays", async () => {
    const carets = Array.from({ length: 40 }, (_, index) => Math.floor((index * hello.length) / 39));
    const blocks = carets.map((caret) =>
      insert(`${hello.slice(0, caret)}|${hello.slice(caret)}`).replace(/[[\]]/g, ""),
    );
    for (const block of new Set(blocks)) {
      assert.match(block, /<gestus:emote id="smile1"/);
      assert.deepEqual(await warningsOf(block), [], block);
    }
  });
});
