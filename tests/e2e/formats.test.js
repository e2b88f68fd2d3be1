// The XML schemas, held to the examples, the docs and the program.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { it } from "node:test";
import { gestus, scratchFile } from "../support/server.js";

const filesIn = (folder, ending) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name}`);

const NAMESPACES = `xmlns="http://www.bml-initiative.org/bml/bml-1.0" xmlns:gestus="urn:gestus:1"
  xmlns:ext="http://www.bml-initiative.org/bml/coreextensions-1.0" xmlns:bmla="http://www.asap-project.org/bmla"`;
const blockFile = (content, attributes = "") =>
  scratchFile("block.xml", `<bml id="b" ${NAMESPACES} ${attributes}>${content}</bml>`);
const validate = (...files) => spawnSync("xmllint", ["--noout", "--nonet", "--schema", "schemas/bml.xsd", ...files]);

/** A file may hold several blocks, and may have a scene beside it to play in. */
async function assertValidAndPlays(file) {
  const blocks = readFileSync(file, "utf8").split(/(?<=<\/bml>)\s*(?=<bml)/);
  const { status, stderr } = validate(...blocks.map((block) => scratchFile("block.xml", block)));
  assert.equal(status, 0, `${stderr}`);
  const rendered = await gestus([
    "render",
    ...[file.replace(/xml$/, "json")].filter(existsSync),
    file,
    "--strict",
    "--fps",
    "1",
  ]);
  assert.equal(rendered.status, 0, `${file}: ${rendered.stderr}`);
}

it("has examples that are valid and play with no warning", async () => {
  const examples = filesIn("config/examples", ".xml");
  assert.ok(examples.includes("config/examples/hello.xml"));
  for (const example of examples) await assertValidAndPlays(example);
});

it("plays the README's first block with no warning", async () => {
  const [, block] = readFileSync("README.md", "utf8").match(/```xml\n(.*?)```/s);
  const { status, stderr } = await gestus(["render", "-", "--strict", "--fps", "1"], { input: block });
  assert.equal(status, 0, stderr);
});

it("plays what the schema allows of the kinds that the examples lack", async () => {
  await assertValidAndPlays(
    blockFile(
      `<headDirectionShift id="a" target="user"/><gazeShift id="c" target="user" influence="NECK" start="1"/>
      <ext:faceFacs id="d" au="12" side="LEFT" overshoot="0.2" end="start+2"/>
      <faceShift id="e"><lexeme lexeme="OPEN_LIPS"/></faceShift>
      <postureShift id="f"><stance type="SITTING"/></postureShift><wait id="g" duration="1"/>
      <gestus:conversation id="h" state="listening"/><gestus:event id="i" message="cue" start="g:end + 0.5"/>
      <gestus:interrupt id="j" target="b" include="g" at="word" start="3"/><bmla:activate id="k" target="b"/>
      <bmla:parametervaluechange id="l" target="b:d" paramId="amount" start="0.5">
        <bmla:trajectory type="instant" targetValue="1"/></bmla:parametervaluechange>`,
      'composition="APPEND" bmla:preplan="false"',
    ),
  );
});

it("warns of, or refuses, what the schema refuses", async () => {
  const mistakes = [
    '<gestur id="x"/>',
    '<head id="x"/>',
    '<head id="x" lexeme="NOD" amount="2"/>',
    '<head id="x" lexeme="NOD" start="soon"/>',
    '<head id="x" lexeme="NOD" speed="2"/>',
    '<gesture id="x" lexeme="BEAT" mode="FOOT"/>',
    '<gaze id="x" target="user" offsetAngle="181"/>',
    '<gestus:emote id="x" name="smile" mode="twice"/>',
    '<wait id="x" duration="-1"/>',
    '<wait id="x"/><constraint><before><sync ref="x:end"/></before></constraint>',
  ];
  for (const mistake of mistakes) {
    const file = blockFile(mistake);
    assert.equal(validate(file).status, 3, mistake);
    assert.match((await gestus(["check", file])).stdout, /block\.xml:\d+: /, mistake);
  }
});
