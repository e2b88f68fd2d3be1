// The setting `figure`, and props' models: what the server tells renderers to draw.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { makeAvatar } from "../support/avatars.js";
import { configFile, gestus, scratchFile, startServer } from "../support/server.js";

async function render(config, commands, flags = []) {
  const input = scratchFile("input.jsonl", commands.map((command) => JSON.stringify(command)).join("\n"));
  const { status, stdout, stderr } = await gestus([
    "render",
    input,
    "--fps",
    "1",
    "--config",
    configFile(config),
    ...flags,
  ]);
  assert.deepEqual([status, stderr], [0, ""]);
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

const cast = async (...args) => (await render(...args)).filter(({ type }) => type === "character");
const create = (character) => ({ type: "create", character });
const offset = ({ joints }, name) => joints.find((joint) => joint.name === name).offset;

async function refusal(config) {
  const { status, stdout, stderr } = await gestus(["check", configFile(config)]);
  assert.equal(status, 1);
  return stdout + stderr;
}

describe("figure", () => {
  it("is told to renderers, with a variant of its own for each character", async () => {
    const config = { characters: { tom: { figure: "man" }, eve: { figure: { hairstyle: "bob", top: "#FF0000" } } } };
    const commands = [...["ann", "tom", "bea"].map(create), create("eve")];
    assert.deepEqual(
      (await cast(config, commands)).map(({ figure }) => figure),
      [undefined, { variant: 1, body: "man" }, { variant: 2 }, { variant: 3, hairstyle: "bob", top: "#FF0000" }],
    );
  });

  it("makes a man taller and broader, unless his build says otherwise, and can be set", async () => {
    const config = { characters: { tom: { figure: "man" }, jim: { figure: { body: "man" }, build: { height: 1.7 } } } };
    const changes = [
      create("ann"),
      create("tom"),
      create("jim"),
      { type: "set", character: "bob", config: { figure: "man" } },
    ];
    const { ann, tom, jim, bob } = Object.fromEntries(
      (await cast(config, changes)).map((each) => [each.character, each]),
    );
    assert.deepEqual(
      [ann, tom, jim].map((each) => offset(each, "hips")[1].toFixed(2)),
      ["0.93", "0.99", "0.93"],
    );
    assert.ok(offset(jim, "leftUpperArm")[0] > 1.08 * offset(ann, "leftUpperArm")[0]);
    assert.deepEqual(bob.joints, tom.joints);
  });

  it("gives a man a man's voice, unless he has been given one", async () => {
    const sound = async (config) => {
      const wav = scratchFile("line.wav");
      await render(config, [{ type: "say", text: "Hello." }], ["--wav", wav]);
      return createHash("sha256").update(readFileSync(wav)).digest("hex");
    };
    const [man, rms, given, woman] = await Promise.all(
      [{ figure: "man" }, { speech: { voice: "rms" } }, { figure: "man", speech: { voice: "slt" } }, {}].map(sound),
    );
    assert.deepEqual([man, given], [rms, woman]);
    assert.notEqual(man, woman);
  });

  it("names what is wrong with it", async () => {
    assert.match(await refusal({ figure: "men" }), /figure: .*"man"/);
    assert.match(await refusal({ figure: { skin: 'red"' } }), /figure\.skin: expected a colour as "#rrggbb"/);
    assert.match(await refusal({ figure: { hairStile: "bob" } }), /"hairstyle"/);
  });
});

describe("a prop's model in the config", () => {
  const withModel = (model) => ({ props: { statue: { position: [0, 1, 1], model } } });

  it("is served by its hash, and its path is told to no one", async (t) => {
    const bytes = makeAvatar();
    const config = withModel(scratchFile("a statue.glb", bytes));
    const { model } = (await render(config, [create("ann")])).find(({ type }) => type === "prop");
    assert.equal(model, `/avatars/${createHash("sha256").update(bytes).digest("hex")}`);
    const server = await startServer({ config });
    t.after(() => server.stop());
    assert.ok(Buffer.from(await (await fetch(server.url + model)).arrayBuffer()).equals(bytes));
  });

  it("is refused with the cause", async () => {
    assert.match(await refusal(withModel("none.glb")), /props\.statue\.model: none\.glb: cannot open it/);
    for (const text of ["", '{"asset":{}}'])
      assert.match(await refusal(withModel(scratchFile("statue.gltf", text))), /it is not a GLB file/);
  });
});
