// The story example as a player of other people's Ink files.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { doll, packGlb } from "../support/doll.js";
import { request } from "../support/http.js";
import { scratchFile } from "../support/server.js";
import { documented, launch, openPage, startExample } from "./example.js";

const COMMAND = documented("docs/guide-script.md", "tests/examples/story.test.js");
const DOORS = Array.from({ length: 7 }, (_, i) => `The door that has the number ${i + 1} on it.`);
const QUESTION = "There are seven doors in this hall, and I have only ever been through one. Which will you take?";

const FILES = {
  "vault.ink": `\ufeff# title: The <Vault>
INCLUDE parts/hall.ink
EXTERNAL guest()
EXTERNAL chime(times)
// Comment: nobody says this.
Chapter One: Doors
~ chime(2)
Mr Ibe: [happy][head:NOD]Hello, {guest()}. Read the [SEALED] file.
Hush. #speaker: cat
* Good evening.
* [Wait.]
- -> hall
=== function guest() ===
~ return "stranger"`.replaceAll("\n", "\r\n"),
  "parts/hall.ink": `=== hall ===
* "I am tired[."]," you say.
- Zoë: ${QUESTION}
${DOORS.map((door) => `* [${door}]`).join("\n")}
- Zoë: Goodbye, and mind the step on your way out of the hall.`,
  "cast/cast.json": JSON.stringify({
    version: 1,
    characters: { Zoë: { avatar: "../doll.glb" }, Cat: { start: { position: [0, 0, -1] } } },
  }),
  "doll.glb": packGlb(doll()),
};

function folderOf(files) {
  const folder = scratchFile("my story");
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

/** Skips each line until the choice is on offer. */
const hurryTo = (example, label) =>
  example.until(({ choices }) => choices.includes(label) || example.act({ type: "skip" }));

async function choose(example, label) {
  const { turn, choices } = await hurryTo(example, label);
  example.act({ type: "choose", turn, index: choices.indexOf(label) });
}

const told = ({ log }) => log.map(({ kind, speaker, text }) => `${speaker ?? kind}: ${text}`);
const onStage = async (example) => (await request(`${example.server}/characters`)).json.map(({ name }) => name);
const heard = (example, character) => example.scene.until({ type: "speech", character });

describe("a story of one's own", { timeout: 600_000 }, () => {
  let example;
  before(async () => {
    const folder = folderOf(FILES);
    example = await startExample(COMMAND, { STORY: `${folder}/vault.ink`, CONFIG: `${folder}/cast/cast.json` });
  });
  after(() => example?.stop(/^Gestus: .*SEALED.*$/gm));

  it("has its speakers for a cast, as the config describes them", async () => {
    assert.deepEqual((await onStage(example)).sort(), ["Cat", "Mr Ibe", "Zoë"]);
    const { characters } = (await request(`${example.server}/scene`)).json;
    assert.equal(characters.find(({ name }) => name === "Cat").start.position[2], -1);
    assert.ok((await example.scene.until({ type: "character", character: "Zoë" })).avatar.id);
  });

  it("lets each speak, calls fallbacks, and keeps words in brackets that are no tags", async () => {
    await choose(example, "Begin");
    await heard(example, "Mr Ibe");
    await heard(example, "Cat");
    assert.deepEqual(told(await hurryTo(example, "Wait.")), [
      "narration: Chapter One: Doors",
      "Mr Ibe: Hello, stranger. Read the [SEALED] file.",
      "Cat: Hush.",
    ]);
    assert.match(example.output.stderr, /EXTERNAL chime has no fallback/);
  });

  it("follows INCLUDE, and shows a choice without brackets once", async () => {
    await choose(example, "Good evening.");
    await choose(example, '"I am tired."');
    assert.deepEqual(told(await hurryTo(example, DOORS[0])).slice(3), [
      "choice: Good evening.",
      'choice: "I am tired," you say.',
      `Zoë: ${QUESTION}`,
    ]);
  });

  it("shows its title, and on a phone the line above seven choices; and no spare click on Skip answers", async (t) => {
    const page = await openPage(t, example.url, []);
    await page.setViewportSize({ width: 360, height: 600 });
    await page.reload();
    await page.getByRole("heading", { name: "The <Vault>" }).waitFor();
    assert.equal(await page.title(), "The <Vault>");
    const [log, line] = [await page.locator("#log").boundingBox(), await page.getByText(QUESTION).boundingBox()];
    assert.ok(line.y >= log.y - 1 && line.y + line.height <= log.y + log.height + 1, JSON.stringify([log, line]));

    const skip = page.getByRole("button", { name: "Skip line" });
    const { x, y, width, height } = await skip.boundingBox();
    await page.getByRole("button", { name: DOORS[6] }).click();
    await hurryTo(example, "Begin again");
    await page.getByRole("button", { name: "Begin again" }).waitFor();
    assert.deepEqual(await skip.boundingBox(), { x, y, width, height });
    const sent = await page.evaluateHandle(() => {
      const actions = [];
      window.WebSocket.prototype.send = (action) => actions.push(action);
      return actions;
    });
    await page.keyboard.press("Enter");
    await page.mouse.click(x + width / 2, y + height / 2);
    assert.deepEqual(await sent.jsonValue(), []);
    await page.getByRole("button", { name: "Begin again" }).click();
    assert.equal((await sent.jsonValue()).length, 1);
  });

  it("keeps the last line of a knot that has no END", async () => {
    assert.deepEqual(told(await hurryTo(example, "Begin again")).slice(-2), [
      `choice: ${DOORS[6]}`,
      "Zoë: Goodbye, and mind the step on your way out of the hall.",
    ]);
  });
});

async function begin(t, ink) {
  const example = await startExample(COMMAND, { STORY: `${folderOf({ "tale.ink": ink })}/tale.ink` });
  t.after(() => example.stop());
  await choose(example, "Begin");
  return example;
}

it(
  "has a narrator read a story with no speaker, and tells of an error after its line",
  { timeout: 300_000 },
  async (t) => {
    const example = await begin(t, "-> night\n=== night ===\nIt was dark.\n->->");
    assert.equal((await heard(example, "Narrator")).text, "It was dark.");
    const state = await hurryTo(example, "Begin again");
    assert.deepEqual([state.title, told(state)[0]], ["tale", "narration: It was dark."]);
    assert.match(told(state)[1], /The story broke off/);
  },
);

it("has the first line of a knot spoken when a choice diverts to it", { timeout: 300_000 }, async (t) => {
  const example = await begin(t, "* Yes. -> inn\n=== inn ===\nTom: Come in.\n* I ask of Tom: why? -> END");
  await choose(example, "Yes.");
  await choose(example, "I ask of Tom: why?");
  const lines = told(await hurryTo(example, "Begin again"));
  assert.deepEqual(lines.slice(0, 2), ["choice: Yes.", "Tom: Come in."]);
  assert.equal(lines.length, 3, "a name and a colon within a choice do not split it");
  assert.deepEqual(await onStage(example), ["Tom"]);
});

it("makes room on a full stage for a speaker whom the story names as it runs", { timeout: 300_000 }, async (t) => {
  const cast = ["Al", "Bo", "Cy", "Di", "Ed", "Flo"];
  const example = await begin(
    t,
    `VAR who = "Gus"\n{who}: Hi.\n* [Stop.] -> END\n* [On.]\n${cast.map((name) => `${name}: Hi.\n`).join("")}`,
  );
  await heard(example, "Gus");
  assert.deepEqual((await onStage(example)).sort(), [...cast.slice(0, 5), "Gus"]);
});

it("names the line of a mistake in the config", { timeout: 300_000 }, async () => {
  const { output, closed } = launch(COMMAND, { CONFIG: scratchFile("cast.json", '{"version": 1,\n"characters": }') });
  assert.notEqual((await closed)[0], 0);
  assert.match(output.stderr, /cast\.json:2: /);
});
