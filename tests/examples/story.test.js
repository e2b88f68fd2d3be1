import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { after, before, describe, it } from "node:test";
import { Compiler } from "inkjs/full";
import { Vector3 } from "three";
import WebSocket from "ws";
import { eventually, request } from "../support/http.js";
import { quaternion } from "../support/motion.js";
import { render, say } from "../support/say.js";
import { scratchFile } from "../support/server.js";
import { documented, launch, openPage, startExample } from "./example.js";

const COMMAND = documented("docs/guide-script.md", "tests/examples/story.test.js");

function eyeYaw({ rotations }) {
  const chain = ["hips", "spine", "chest", "upperChest", "neck", "head", "leftEye"].map((joint) =>
    quaternion(rotations[joint]),
  );
  const { x, z } = new Vector3(0, 0, 1).applyQuaternion(chain.reduce((all, next) => all.multiply(next)));
  return (Math.atan2(x, z) * 180) / Math.PI;
}

describe("the story", { timeout: 600_000 }, () => {
  let example;
  before(async () => (example = await startExample(COMMAND)));
  after(() => example?.stop());
  const choose = async (label) => {
    const { turn, choices } = await example.until(({ choices }) => choices.includes(label));
    example.act({ type: "choose", turn, index: choices.indexOf(label) });
    await example.until((state) => state.turn > turn || state.choices.length === 0);
  };
  const states = async () =>
    (await request(`${example.server}/characters`)).json.map(({ name, state }) => `${name} ${state}`);

  /** Skips each line as it starts. */
  const hurryTo = (label) => example.until(({ choices }) => choices.includes(label) || example.act({ type: "skip" }));

  it("has its characters take turns, look at each other and listen", async () => {
    const { scene } = example;
    await choose("Begin");
    await scene.until({ type: "speech", character: "Odile", text: "Good evening! Welcome to Lost Property." });
    const reply = await scene.until({ type: "speech", character: "Bea" });
    await eventually(async () => (await states()).filter((state) => state.endsWith("listening")).length === 1);
    const frames = await Promise.all(
      ["Odile", "Bea"].map((name) =>
        scene.until(({ type, character, time }) => type === "frame" && character === name && time > reply.time + 1),
      ),
    );
    assert.ok(Math.abs(eyeYaw(frames[0]) - 90) < 12 && Math.abs(eyeYaw(frames[1]) + 90) < 12, `${frames.map(eyeYaw)}`);
    const [first] = scene.all({ type: "speech" });
    assert.ok(reply.time >= first.time + first.words.at(-1).end);

    const { log } = await hurryTo("Last Tuesday.");
    assert.deepEqual(
      log.map(({ speaker, kind }) => speaker ?? kind),
      ["narration", "Odile", "Bea", "Odile", "Odile"],
    );
    assert.deepEqual(await states(), ["Odile awaiting", "Bea awaiting"]);
  });

  it("takes only a choice that is on offer, from its own page", async () => {
    const { turn } = example.states.at(-1);
    for (const action of [
      "{",
      "null",
      { type: "choose", turn, index: 7 },
      { type: "choose", turn, index: "0" },
      { type: "choose", turn: turn - 1, index: 0 },
    ])
      example.act(action);
    const [error] = await once(
      new WebSocket(example.url.replace("http", "ws"), { origin: "http://other.test" }),
      "error",
    );
    assert.match(error.message, /401/);
    await choose("Last Tuesday.");
    const { log } = await example.until(({ log }) => log.length > 5);
    assert.equal(log[5].text, "Last Tuesday.");
  });

  it("branches, points, and ends", async (t) => {
    await example.scene.until(({ character, id }) => character === "Odile" && id?.endsWith(":p:stroke"));
    await hurryTo("Keep it, Bea.");
    const page = await openPage(t, example.url, ["Odile", "Bea"]);
    await page.getByRole("button", { name: "Keep it, Bea." }).press("Enter");
    await hurryTo("Begin again");
    await page.getByText("It is still warm.").waitFor();
    assert.deepEqual(example.scene.all({ type: "warning" }), []);
  });
});

it("has an end to every path of the story, and no tag that would be read aloud", async () => {
  const story = new Compiler(readFileSync("clients/examples/story/story.ink", "utf8")).Compile();
  const lines = new Set();
  function endings() {
    while (story.canContinue) lines.add(story.Continue().trim());
    const saved = story.state.toJson();
    const counts = story.currentChoices.map(
      (_, index) => (story.state.LoadJson(saved), story.ChooseChoiceIndex(index), endings()),
    );
    return counts.reduce((sum, count) => sum + count, 0) || 1;
  }
  assert.equal(endings(), 11);
  const tags = [...new Set([...lines].join().match(/\[\w+\]/g))];
  const { all } = await render(say(`${tags.join("")}Hi`), { args: ["--seconds", "0.1"] });
  assert.equal(all("speech")[0].text, "Hi");
});

it("names the line of a mistake in the reader's own story", { timeout: 300_000 }, async () => {
  const { output, closed } = launch(COMMAND, { STORY: scratchFile("my.ink", "Odile: Hello.\n-> nowhere\n") });
  assert.notEqual((await closed)[0], 0);
  assert.match(output.stderr, /my\.ink: .*line 2.*nowhere/);
});
