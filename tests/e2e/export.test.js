// What `render` exports, as other programs read it.
import { VRMAnimationLoaderPlugin } from "@pixiv/three-vrm-animation";
import validator from "gltf-validator";
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { before, describe, it } from "node:test";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { degreesBetween, perform, positions } from "../support/motion.js";
import { assertNear } from "../support/samples.js";
import { configFile, gestus, scratchFile } from "../support/server.js";

const BLOCK = `<bml id="b"><gesture id="g" lexeme="WAVE"/><gaze id="z" target="2 1 2" end="2"/>
  <emote id="e" name="happy"/><locomotion id="l" target="1 0 1" start="0.5"/></bml>`;
const SPAN = ["--seconds", "2.5", "--fps", "30"];

describe("an export", { concurrency: 2 }, () => {
  const files = {};
  let shown, asVrm;

  before(async () => {
    for (const format of ["bvh", "glb", "vrma"]) {
      files[format] = scratchFile(`take.${format}`);
      await perform(BLOCK, [...SPAN, "--out", files[format]]);
    }
    shown = await perform(BLOCK, SPAN);
    asVrm = await perform(BLOCK, [...SPAN, "--face", "vrm"]);
    assert.ok(shown.frames.at(-1).root[0] > 0.3);
  });

  function load(file) {
    const loader = new GLTFLoader().register((parser) => new VRMAnimationLoaderPlugin(parser));
    return loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, "");
  }

  const key = ({ values }, index, width) => [...values.slice(index * width, (index + 1) * width)];

  /** Both take a frame's index. */
  function assertPoses(rotationOf, rootOf, joints = shown.joints) {
    for (const [index, frame] of shown.frames.entries()) {
      for (const { name } of joints) assertNear(degreesBetween(rotationOf(name, index), frame.rotations[name]), 0, 0.1);
      for (const axis of [0, 1, 2]) assertNear(rootOf(index)[axis], frame.root[axis], 1e-3);
    }
  }

  for (const format of ["glb", "vrma"]) {
    it(`as ${format} passes Khronos's validator`, async () => {
      const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(files[format])));
      assert.deepEqual(
        issues.messages.filter(({ severity }) => severity < 2),
        [],
      );
    });
  }

  for (const format of ["bvh", "glb"]) {
    it(`as ${format} has the same poses in Assimp`, () => {
      const dump = scratchFile("dump.json");
      execFileSync("assimp", ["export", files[format], dump, "-fassjson"]);
      const [{ channels, duration, tickspersecond }] = JSON.parse(readFileSync(dump, "utf8")).animations;
      const channel = (joint) => channels.find(({ name }) => name === joint);
      const wLast = ([w, ...xyz]) => [...xyz, w];
      assertNear(duration / tickspersecond, 2.5, 1e-3);
      assertPoses(
        (joint, index) => wLast(channel(joint).rotationkeys[index][1]),
        (index) => channel("hips").positionkeys[index][1],
      );
    });
  }

  it("as bvh has the same skeleton and poses in three.js", () => {
    const { skeleton, clip } = new BVHLoader().parse(readFileSync(files.bvh, "utf8"));
    const track = (wanted) => clip.tracks.find(({ name }) => name === wanted);
    for (const { name, parent, offset } of shown.joints.slice(1)) {
      const bone = skeleton.getBoneByName(name);
      assert.equal(bone.parent.name, shown.joints[parent].name);
      for (const axis of [0, 1, 2]) assertNear(bone.position.getComponent(axis), offset[axis], 1e-4);
    }
    assertPoses(
      (joint, index) => key(track(`${joint}.quaternion`), index, 4),
      (index) => key(track("hips.position"), index, 3),
    );
  });

  it("as glb has the face as morph weights", async () => {
    const { scene, animations } = await load(files.glb);
    const shapes = Object.entries(scene.getObjectByName("face").morphTargetDictionary);
    const track = animations[0].tracks.find(({ name }) => name === "face.morphTargetInfluences");
    assert.ok(shown.frames.some(({ weights }) => weights.mouthSmileLeft > 0.3));
    assert.equal(shapes.length, 52);
    for (const [index, { weights }] of shown.frames.entries())
      for (const [name, column] of shapes) assertNear(key(track, index, 52)[column], weights[name] ?? 0, 1e-3);
  });

  it("as vrma has the same poses, expressions and gaze in three-vrm-animation", async () => {
    const [{ humanoidTracks, expressionTracks, lookAtTrack }] = (await load(files.vrma)).userData.vrmAnimations;
    assertPoses(
      (joint, index) => key(humanoidTracks.rotation.get(joint), index, 4),
      (index) => key(humanoidTracks.translation.get("hips"), index, 3),
      shown.joints.filter(({ name }) => !name.endsWith("Eye")),
    );
    assert.ok(!humanoidTracks.rotation.has("leftEye") && !expressionTracks.preset.has("lookLeft"));
    assert.ok(asVrm.frames.some(({ weights }) => weights.happy > 0.2));
    assert.ok(asVrm.frames.some(({ rotations }) => degreesBetween(rotations.leftEye) > 10));
    for (const [index, { weights, rotations }] of asVrm.frames.entries()) {
      for (const name of ["happy", "blink", "aa"])
        assertNear(expressionTracks.preset.get(name).values[index], weights[name] ?? 0, 1e-3);
      const apart = degreesBetween(rotations.leftEye, rotations.rightEye);
      for (const eye of ["leftEye", "rightEye"])
        assertNear(degreesBetween(key(lookAtTrack, index, 4), rotations[eye]), apart / 2, 0.1);
    }
  });

  for (const format of ["bvh", "glb", "vrma"]) {
    it(`as ${format} plays again as a clip`, async () => {
      const config = configFile({ clips: { take: { file: files[format], exact: true } } });
      const again = await perform(`<bml id="b"><animation id="a" name="take"/></bml>`, [
        ...SPAN,
        "--still",
        "--config",
        config,
      ]);
      for (let index = 25; index < 50; index++) {
        const [was, is] = [shown, again].map(({ joints, frames }) => positions(joints, frames[index]));
        for (const { name } of shown.joints)
          assertNear(was[name].clone().sub(was.hips).add(is.hips).distanceTo(is[name]), 0, 0.01);
        assertNear(was.hips.distanceTo(is.hips), 0, 0.05);
      }
    });
  }

  it("holds the character that is asked for", async () => {
    const input = `{"type":"create","character":"ann"}\n{"type":"create","character":"bob"}\n`;
    const out = scratchFile("bob.bvh");
    const args = ["render", "-", "--seconds", "0", "--out", out, "--character"];
    assert.equal((await gestus([...args, "bob"], { input })).status, 0);
    assert.ok(Math.abs(parseFloat(readFileSync(out, "utf8").trim().split("\n").at(-1))) > 0.5);
    assert.match((await gestus([...args, "cy"], { input })).stderr, /no character "cy"/);
  });
});
