// Props as they are drawn.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { describe, it } from "node:test";
import { Vector3 } from "three";
import { makeAvatar } from "../support/avatars.js";
import { configFile, gestus, scratchFile } from "../support/server.js";
import { importSource } from "./support/source.js";

const { FrameBuffer } = await importSource("js/src/index.ts");
const { PropHistory, placeProp } = await importSource("js/src/props.ts");

describe("a prop that is picked up", () => {
  const props = { cup: { shape: "cylinder", position: [-0.2, 1, 0.4] } };
  const input = '<bml><reach target="cup" action="PICK_UP"/></bml>';
  const wearers = {
    "the built-in man": { figure: "man" },
    "an avatar": { avatar: scratchFile("a.glb", makeAvatar({ body: { leg: 0.6, arm: 0.4 } })) },
  };

  for (const [name, config] of Object.entries(wearers))
    it(`does not jump to the hand of ${name}, though its message comes early`, async () => {
      const { stdout } = await gestus(["render", "-", "--config", configFile({ ...config, props })], { input });
      const messages = stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      const { joints } = messages.find(({ type }) => type === "character");
      const [frames, history, places] = [new FrameBuffer(), new PropHistory(), []];
      for (const message of messages) {
        if (message.type === "prop") history.push(message);
        if (message.type !== "frame") continue;
        frames.push(message);
        // A viewer runs behind the server, and between its frames.
        const time = message.time - 0.21;
        const cup = placeProp(history.at(time)[0], () => ({ joints, frame: frames.at(time) }));
        places.push({ isHeld: !!cup.holder, at: new Vector3(...cup.position) });
      }
      const taken = places.findIndex(({ isHeld }) => isHeld);
      assert.ok(places[taken].at.distanceTo(places[0].at) < 0.005);
      assert.ok(places.at(-1).at.distanceTo(places[0].at) > 0.05, "it is carried");
      assert.ok(places.slice(1).every(({ at }, index) => at.distanceTo(places[index].at) < 0.04));
    });
});

it("a film draws a prop's shape or its model, from the frame at which it comes to that at which it goes", async () => {
  const paint = (document) => {
    const { materials = [], meshes } = document;
    document.materials = [...materials, { pbrMetallicRoughness: { baseColorFactor: [0, 1, 0, 1], metallicFactor: 0 } }];
    for (const { primitives } of meshes) for (const primitive of primitives) primitive.material = materials.length;
  };
  const model = scratchFile("green.glb", makeAvatar({ edit: paint }));
  const config = configFile({ props: { statue: { position: [0, 1, 5], size: [1, 1, 1], color: "#ff0000", model } } });
  const at = (time, change) =>
    `${scratchFile("change.jsonl", JSON.stringify({ type: "prop", name: "statue", ...change }))}@${time}`;
  const out = scratchFile("take.mp4");
  const look = [
    "--size",
    "48x48",
    "--fps",
    "10",
    "--seconds",
    "0.3",
    "--background",
    "000000",
    "--camera",
    "0,1,7,0,1,5",
  ];
  const changes = [at(0.1, { model: "https://example.com/statue.glb" }), at(0.2, { remove: true })];
  const aside = scratchFile("aside.jsonl", '{"type":"place","position":[9,0,0]}');
  const { status, stderr } = await gestus(["film", aside, ...changes, "--config", config, "--out", out, ...look]);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /example\.com.* a plain shape is drawn/);
  const pixels = execFileSync("ffmpeg", [
    "-v",
    "error",
    "-i",
    out,
    "-vf",
    "scale=1:1:flags=area",
    "-f",
    "rawvideo",
    "-pix_fmt",
    "rgb24",
    "-",
  ]);
  const hues = [0, 3, 6]
    .map((first) => pixels[first] - pixels[first + 1])
    .map((redder) => (Math.abs(redder) < 4 ? "none" : redder > 0 ? "red" : "green"));
  assert.deepEqual(hues, ["green", "red", "none"]);
});
