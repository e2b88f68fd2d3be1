// Clips from the config, played by the program.
import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { before, describe, it } from "node:test";
import { degreesBetween, perform, positions } from "../support/motion.js";
import { assertNear } from "../support/samples.js";
import { configFile, gestus, scratchFile, startServer } from "../support/server.js";

const joint = (name, offset, inside = "") => `JOINT ${name}\n{\nOFFSET ${offset}\nCHANNELS 1 Zrotation\n${inside}}\n`;
const arm = (side, x) =>
  joint(
    `${side}Arm`,
    `${17 * x} 40 0`,
    joint(`${side}ForeArm`, `${27 * x} 0 0`, joint(`${side}Hand`, `${24 * x} 0 0`)),
  );

/** An upper body whose left arm is highest at 1 s of 2. */
const RAISE = `HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 0\n${arm("Left", 1)}${arm("Right", -1)}}
MOTION\nFrames: 61\nFrame Time: 0.0333333
${Array.from({ length: 61 }, (_, i) => `${-20 - 55 * Math.cos((i * Math.PI) / 30)} 0 0 75 0 0`).join("\n")}\n`;

const block = (content) => `<bml id="b">${content}</bml>`;
const handHeight = ({ joints }, frame) => positions(joints, frame).leftHand.y;
const peakTime = (shown) => shown.frames.reduce((a, b) => (handHeight(shown, b) > handHeight(shown, a) ? b : a)).time;
const timeOf = ({ messages }, id) => messages.find((message) => message.type === "progress" && message.id === id).time;

function configWith(files, config) {
  const path = configFile(config);
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(dirname(path), name), bytes);
  return path;
}

describe("a clip", { concurrency: 2 }, () => {
  const clips = {
    raise: { file: "raise.bvh" },
    marked: { file: "raise.bvh", phases: { strokeStart: 0.6, stroke: 1, strokeEnd: 1.3 } },
    cycle: { file: "raise.bvh", loop: true },
    masked: { file: "raise.bvh", mask: ["rightShoulder"] },
  };
  const config = configWith({ "raise.bvh": RAISE }, { clips, gestureMap: { LIFT: [{ type: "UP", clip: "marked" }] } });
  const play = (input, ...args) => perform(input, ["--still", "--strict", "--config", config, ...args]);
  let document, binary;

  before(async () => {
    const out = scratchFile("smile.glb");
    await perform(block(`<emote id="e" name="happy" start="0.5" end="2"/>`), ["--still", "--out", out]);
    const glb = readFileSync(out);
    const end = 20 + glb.readUInt32LE(12);
    [document, binary] = [JSON.parse(glb.subarray(20, end)), glb.subarray(end + 8)];
  });

  const gltf = (uri, changes) =>
    JSON.stringify({ ...document, buffers: [{ uri, byteLength: binary.length }], ...changes });

  it("plays at its own pace as an animation, and returns to rest", async () => {
    const shown = await play(block(`<animation id="a" name="raise" start="0.5"/>`));
    assertNear(timeOf(shown, "b:a:end"), 2.5, 1e-3);
    assertNear(peakTime(shown), 1.5, 1 / 60);
    assertNear(degreesBetween(shown.at(1.5).rotations.leftUpperArm), 35, 1);
    assertNear(handHeight(shown, shown.frames.at(-1)), handHeight(shown, shown.at(0)), 0.005);
  });

  for (const [attributes, stroke] of [
    [`name="marked" stroke="1.7"`, 1.7],
    [`lexeme="MARKED" start="0" stroke="0.8" end="3"`, 0.8],
    [`name="marked" start="0" stroke="2.2" end="3"`, 2.2],
    [`lexeme="LIFT" type="UP" stroke="2"`, 2],
  ]) {
    it(`lands its stroke as <gesture ${attributes}>`, async () => {
      assertNear(peakTime(await play(block(`<gesture id="g" ${attributes}/>`))), stroke, 1.01 / 60);
    });
  }

  it("repeats if it loops, and moves only its mask", async () => {
    const looped = await play(block(`<animation id="a" name="cycle" start="0" end="4.5"/>`));
    for (const time of [1, 3]) assert.ok(handHeight(looped, looped.at(time)) > 1.5);
    assert.ok(handHeight(looped, looped.at(2)) < 1);
    const masked = await play(block(`<animation id="a" name="masked"/>`));
    assertNear(handHeight(masked, masked.at(1)), handHeight(masked, masked.at(0)), 0.005);
  });

  it("is the base while `set` says so", async () => {
    const set = (baseClip) => JSON.stringify({ type: "set", config: { baseClip } });
    const shown = await play(set("cycle"), `${scratchFile("off.jsonl", set(""))}@3.5`, "--seconds", "5");
    for (const time of [1, 3]) assert.ok(handHeight(shown, shown.at(time)) > 1.5);
    assert.ok(handHeight(shown, shown.at(5)) < 1);
  });

  it("cannot be added by `set`", async () => {
    const input = JSON.stringify({ type: "set", config: { clips } });
    assert.match((await gestus(["render", "-", "--out", "/dev/null"], { input })).stderr, /unknown key "clips"/);
  });

  it("that is unknown is named, and keeps its sync points", async () => {
    const shown = await perform(block(`<animation id="a" name="rayse" stroke="1"/>`), [
      "--config",
      config,
      "--fps",
      "1",
    ]);
    const { code, message } = shown.messages.find(({ type }) => type === "warning");
    assert.equal(code, "CUSTOM_BEHAVIOUR_NOT_SUPPORTED");
    assert.match(message, /"rayse"; did you mean "raise"/);
    assertNear(timeOf(shown, "b:a:stroke"), 1, 1e-3);
  });

  it("brings its face from a .gltf with a buffer beside it", async () => {
    const path = configWith({ "a.gltf": gltf("a%20b.bin"), "a b.bin": binary }, { clips: { a: { file: "a.gltf" } } });
    const { at } = await perform(block(`<animation id="a" name="a"/>`), ["--still", "--config", path]);
    assert.ok(at(1.3).weights.mouthSmileLeft > 0.3);
    for (const time of [0.3, 2.5]) assertNear(at(time).weights.mouthSmileLeft ?? 0, 0, 0.02);
  });

  it("replays from a recording once its file is gone", async () => {
    const file = scratchFile("raise.bvh", RAISE);
    const recording = scratchFile("talk.jsonl");
    const server = await startServer({ args: ["--record", recording], config: { clips: { raise: { file } } } });
    const input = block(`<animation id="a" name="raise"/>`);
    assert.equal((await gestus(["send", "-", "--url", server.url, "--wait"], { input })).status, 0);
    await server.stop();
    rmSync(file);
    const replay = await perform(readFileSync(recording));
    assert.ok(replay.frames.some((frame) => handHeight(replay, frame) > 1.5));
  });

  it("raises an arm that ends at its forearm", async () => {
    const handless = RAISE.replace(/JOINT \w+Hand(\n.*\n.*\n).*\n/g, "End Site$1").replace(/ 0 75 0 0$/gm, " 75 0");
    const path = configWith({ "a.bvh": handless }, { clips: { raise: { file: "a.bvh" } } });
    const input = block(`<animation id="a" name="raise"/>`);
    const [shown, whole] = [await perform(input, ["--still", "--strict", "--config", path]), await play(input)];
    const [ours, wanted] = [shown, whole].map(({ joints, at }) => positions(joints, at(1)));
    for (const hand of ["leftHand", "rightHand"]) assertNear(ours[hand].distanceTo(wanted[hand]), 0, 0.002);
    assertNear(ours.leftHand.y - ours.leftUpperArm.y, 0.51 * Math.sin((35 * Math.PI) / 180), 0.01);
  });

  it("follows a VRMA that rests with its arms down", async () => {
    const nodes = structuredClone(document.nodes);
    for (const node of nodes.filter(({ name }) => /UpperArm$/.test(name)))
      node.rotation = [0, 0, node.name.startsWith("left") ? -0.4 : 0.4, Math.sqrt(0.84)];
    const bones = nodes.map(({ name }, node) => [name, { node }]);
    const extensions = { VRMC_vrm_animation: { humanoid: { humanBones: Object.fromEntries(bones) } } };
    const files = { "a.vrma": gltf("a.bin", { nodes, extensions }), "t.gltf": gltf("a.bin"), "a.bin": binary };
    const path = configWith(files, { clips: { a: { file: "a.vrma" }, t: { file: "t.gltf" } } });
    const hand = async (name) => {
      const { joints, at } = await perform(block(`<animation id="a" name="${name}"/>`), ["--still", "--config", path]);
      return positions(joints, at(1)).leftHand;
    };
    assertNear((await hand("a")).distanceTo(await hand("t")), 0, 0.005);
  });

  it("that cannot be retargeted plays with a warning, which `check` and the start-up give too", async () => {
    const stretched = document.nodes.map((node) =>
      node.name === "leftShoulder" ? { ...node, scale: [1, -1, 1] } : node,
    );
    const files = {
      "points.bvh": RAISE.replace("27 0 0\nCHANNELS 1 Zrotation", "27 0 0\nCHANNELS 1 Yposition").replace(
        /^(\S+) 0 0 75/gm,
        (_, angle) => `0 ${Number(angle) + 75} 0 75`,
      ),
      "scaled.gltf": gltf("a.bin", { nodes: stretched }),
      "a.bin": binary,
    };
    for (const [file, cause] of [
      ["points.bvh", /leftUpperArm points up to 76 degrees away .* "LeftForeArm" moves by its position/],
      ["scaled.gltf", /"leftShoulder" is mirrored or unevenly scaled/],
    ]) {
      const path = configWith(files, { clips: { c: { file } } });
      const checked = await gestus(["check", path]);
      assert.equal(checked.status, 0);
      assert.ok(checked.stdout.includes(`warning: clips.c: ${file}: `), checked.stdout);
      assert.match(checked.stdout, cause);
      const input = block(`<animation id="a" name="c"/>`);
      const { messages } = await perform(input, ["--config", path, "--fps", "1"]);
      assert.match(messages.find(({ type }) => type === "warning").message, cause);
      assert.match(JSON.stringify(messages), /"realised":"approximately"/);
      const unplayed = await gestus(["render", "-", "--config", path, "--out", "/dev/null"], { input: block("") });
      assert.match(unplayed.stderr, cause);
    }
  });

  it("that is wrong is explained by `check`", async () => {
    const files = {
      "raise.bvh": RAISE,
      "cut.bvh": RAISE.replace("OFFSET 17", "OFFSET x"),
      "a.bin": binary,
      "short.bin": binary.subarray(0, 1000),
      "a.gltf": gltf("a.bin"),
      "short.gltf": gltf("short.bin"),
      "up.gltf": gltf("../a.bin"),
      "ring.gltf": gltf("a.bin", { nodes: [{ children: [1] }, { children: [0] }] }),
      "box.bvh": "HIERARCHY\nROOT box\n{\nOFFSET 0 0 0\nCHANNELS 1 Xrotation\n}\nMOTION\nFrames: 1\nFrame Time: 1\n0\n",
    };
    for (const [clip, expected] of [
      [{ file: "gone.bvh" }, /clips\.c: cannot open .*gone\.bvh: No such file/],
      [{ file: "cut.bvh" }, /clips\.c: cut\.bvh:8: expected a number, not "x"/],
      [{ file: "a.bin" }, /not a BVH, glTF or VRMA file/],
      [{ file: "box.bvh" }, /no bone looks like a person's hips/],
      [{ file: "short.gltf" }, /bufferViews\[0\]: it runs past the end of its buffer/],
      [{ file: "up.gltf" }, /its buffer "..\/a.bin" is not a file in its folder/],
      [{ file: "ring.gltf" }, /its own ancestor/],
      [{ file: "a.gltf", clip: "Walk" }, /no animation "Walk", only "default"/],
      [{ file: "raise.bvh", phases: { stroke: 3 } }, /the phase at 3 s lies outside the clip/],
      [{ file: "raise.bvh", phases: { stroke: 1, relax: 0.5 } }, /clips\.c\.phases: they must come in the order/],
      [{ file: "raise.bvh", from: 5 }, /the motion runs from 0.000 to 2.000 s/],
      [{ file: "raise.bvh", bones: { leftHand: "LeftHnd" } }, /did you mean "LeftHand"/],
    ]) {
      const { status, stdout } = await gestus(["check", configWith(files, { clips: { c: clip } })]);
      assert.equal(status, 1);
      assert.match(stdout, expected);
    }
  });
});
