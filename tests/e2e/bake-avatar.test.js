// Clips on an avatar's own nodes, the avatar that holds them, and how lines and loops join.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { before, describe, it } from "node:test";
import { promisify } from "node:util";
import { AnimationMixer, LoopOnce, Matrix4, Quaternion, Vector3 } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { pages } from "../docs/pages.js";
import { FACES, HALF_BODY, makeAvatar, packGlb, unpackGlb, WRITINGS } from "../support/avatars.js";
import {
  bakeBesideEngine,
  bakeFiles,
  characterWearing,
  distanceFromFrame,
  morphsOf,
  SHOW,
  validatorErrors,
} from "../support/baked.js";
import { withDraco, withMeshopt } from "../support/compress.js";
import { degreesBetween } from "../support/motion.js";
import { assertNear, block, NOD, writeWav } from "../support/samples.js";
import { configFile, GESTUS, scratchFile } from "../support/server.js";

const ENDS = ["leftHand", "rightHand", "leftFoot", "rightFoot", "head", "leftIndexDistal"];

/** Gives a path whose last part is just `name`. */
function saved(name, bytes) {
  const folder = scratchFile("avatar");
  fs.mkdirSync(folder);
  fs.writeFileSync(path.join(folder, name), bytes);
  return path.join(folder, name);
}

const load = (bytes) => new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).parseAsync(new Uint8Array(bytes).buffer, "");
const namesIn = (bytes) => unpackGlb(bytes).document.animations.map(({ name }) => name);

/** Plays a clip of one file on the scene of another, which may be the same. */
async function player(model, clips, name) {
  const [{ scene, parser }, { animations }] = [await load(model), await load(clips)];
  const nodes = await parser.getDependencies("node");
  const mixer = new AnimationMixer(scene);
  const action = mixer.clipAction(animations.find((clip) => clip.name === name)).setLoop(LoopOnce);
  action.clampWhenFinished = true;
  const meshes = [];
  scene.traverse((each) => each.morphTargetInfluences && meshes.push(each));
  return (time) => {
    action.reset().play();
    mixer.setTime(time);
    return {
      placeOf: (node) => nodes[node].getWorldPosition(new Vector3()).toArray(),
      turnOf: (node) => nodes[node].quaternion.clone(),
      morphs: [...(meshes[0]?.morphTargetInfluences ?? [])],
    };
  };
}

async function bakeShow(bytes) {
  const take = await bakeBesideEngine({ "show.xml": SHOW }, saved("ada.glb", bytes), ["--still", "--fps", "15"]);
  return { ...take, frames: await take.framesOf("show") };
}

function useMatrices({ nodes }) {
  for (const node of nodes.filter(({ rotation }) => rotation)) {
    const parts = [new Vector3(...node.translation), new Quaternion(...node.rotation), new Vector3(...node.scale)];
    node.matrix = new Matrix4().compose(...parts).toArray();
    node.translation = node.rotation = node.scale = undefined;
  }
}

const LOOKS = { lookLeft: "m7", lookRight: "m8" };
const AVATARS = {
  ...Object.fromEntries(
    [
      "a root scaled by 0.01",
      "centimetres",
      "Z up, facing -Y",
      "an A-pose with bent elbows and fingers",
      "Rigify's limbs, hanging from nothing",
      "feet that hang from the root",
    ].map((name) => [name, () => makeAvatar({ ...WRITINGS[name], ...FACES.arkit })]),
  ),
  "a half body": () => makeAvatar({ ...HALF_BODY, ...FACES.visemes }),
  "matrices, and a morph that rests at 0.4": () =>
    makeAvatar({
      rolls: 9,
      morphs: { ...FACES.arkit.morphs, Plump: "pout" },
      edit(document) {
        useMatrices(document);
        document.meshes[0].weights = [0, 0, 0, 0, 0, 0, 0.4];
      },
    }),
  "VRM 0.x": () => makeAvatar({ ...WRITINGS["VRM 0.x"], ...FACES.presets }),
  "VRM 1.0, whose expressions show its gaze": () =>
    makeAvatar({
      ...WRITINGS["VRM 1.0"],
      lookAt: "expression",
      morphs: { ...FACES.presets.morphs, m7: "eyeball", m8: "eyeball" },
      expressions: { ...FACES.presets.expressions, ...LOOKS },
    }),
  meshopt: () => withMeshopt(makeAvatar(FACES.arkit), "-kn"),
};

describe("a clip on an avatar", { concurrency: 2 }, () => {
  for (const [name, make] of Object.entries(AVATARS)) {
    it(`moves the nodes and morphs as the engine does, with ${name}`, async () => {
      const bytes = make();
      const { baked, avatar, joints, frames } = await bakeShow(bytes);
      const [whole, clip] = [baked.read("ada.glb"), baked.read("show.glb")];
      assert.deepEqual([await validatorErrors(whole), await validatorErrors(clip)], [await validatorErrors(bytes), []]);
      for (const at of [await player(whole, whole, "show"), await player(bytes, clip, "show")]) {
        let widest = 0;
        for (const frame of frames) {
          const { placeOf, morphs } = at(frame.time);
          const ends = ENDS.filter((joint) => avatar.bones[joint]);
          const placed = Object.fromEntries(ends.map((joint) => [joint, placeOf(avatar.bones[joint].node)]));
          assertNear(distanceFromFrame(placed, avatar, joints, frame), 0, 0.003, `at ${frame.time} s`);
          const [wanted] = morphsOf(unpackGlb(bytes).document, avatar, frame);
          wanted.forEach((weight, i) => assertNear(morphs[i], weight, 0.005, `morph ${i} at ${frame.time} s`));
          widest = Math.max(widest, ...morphs);
        }
        assert.ok(widest > 0.45);
      }
    });
  }

  it("holds a VRM's eye bones to its author's range", async () => {
    const { baked, avatar, frames } = await bakeShow(makeAvatar({ vrm: 1, lookAt: "bone" }));
    const at = await player(baked.read("ada.glb"), baked.read("ada.glb"), "show");
    const turned = degreesBetween(at(1).turnOf(avatar.bones.leftEye.node).toArray());
    const looked = degreesBetween(frames[15].rotations.leftEye);
    assert.ok(looked > 8);
    assertNear(turned, (looked * 10) / 40, 0.5);
  });

  it("lets a morph pass 1 where a VRM asks for that, as the viewer does", async () => {
    const bytes = makeAvatar({
      vrm: 1,
      lookAt: "expression",
      morphs: { ...FACES.presets.morphs, m7: "eyeball", m8: "eyeball" },
      expressions: { ...FACES.presets.expressions, ...LOOKS },
      edit({ extensions }) {
        extensions.VRMC_vrm.lookAt.rangeMapHorizontalOuter = { inputMaxValue: 5, outputScale: 1.8 };
      },
    });
    const { baked } = await bakeShow(bytes);
    const at = await player(baked.read("ada.glb"), baked.read("ada.glb"), "show");
    assertNear(Math.max(...at(1).morphs), 1.8, 1e-4);
  });

  it("applies a VRM's binary expressions and overrides, which no glTF player would", async () => {
    const rules = { happy: { overrideMouth: "blend" }, blink: { isBinary: true } };
    const { baked, frames } = await bakeShow(makeAvatar({ vrm: 1, ...FACES.presets, rules }));
    const at = await player(baked.read("ada.glb"), baked.read("ada.glb"), "show");
    assert.ok(frames.some(({ weights }) => weights.happy > 0.1 && weights.aa > 0.1));
    for (const { time, weights } of frames) {
      const { aa = 0, happy = 0, blink = 0 } = weights;
      assertNear(at(time).morphs[0], aa * (1 - happy), 0.005);
      assertNear(at(time).morphs[5], Number(blink > 0.5), 0.005);
    }
  });
});

describe("the baked avatar", { concurrency: 2 }, () => {
  const NODS = { "a.xml": block("b", NOD), "act 1/b.xml": block("b", NOD) };
  const asFloat = (key, value) => (typeof value === "number" ? Math.fround(value) : value);
  const keptOf = (document) => JSON.parse(JSON.stringify({ ...document, buffers: 0, animations: 0 }, asFloat));
  const bakeOn = (avatar, files = NODS, out = undefined) => bakeFiles(files, ["--avatar", avatar, "--fps", "10"], out);

  for (const [name, make] of Object.entries({
    VRM: () => makeAvatar({ vrm: 1, ...FACES.presets, edit: (document) => (document.extras = { by: 'Zoë "Z"' }) }),
    Draco: () => withDraco(makeAvatar(FACES.arkit)),
  })) {
    it(`keeps all that a ${name} file had, and gains every clip by its name`, async () => {
      const bytes = await make();
      const baked = await bakeOn(saved("ada.vrm", bytes));
      const [was, is] = [unpackGlb(bytes), unpackGlb(baked.read("ada.glb"))];
      assert.deepEqual(namesIn(baked.read("ada.glb")).sort(), ["a", "act 1/b", "idle", "listening"]);
      for (const key of ["accessors", "bufferViews"]) is.document[key].length = was.document[key].length;
      assert.deepEqual(keptOf(is.document), keptOf(was.document));
      assert.ok(is.binary.subarray(0, was.binary.length).equals(was.binary));
      assert.deepEqual(await validatorErrors(baked.read("ada.glb")), await validatorErrors(bytes));
    });
  }

  it("may have its buffer in a data URI", async () => {
    const { document, binary } = unpackGlb(makeAvatar());
    document.buffers[0].uri = `data:application/octet-stream;base64,${binary.toString("base64")}`;
    const baked = await bakeOn(saved("ada.glb", packGlb(document)));
    assert.deepEqual(await validatorErrors(baked.read("ada.glb")), []);
  });

  it("keeps its own animations, but for those whose names the clips take", async () => {
    const first = await bakeOn(saved("ada.glb", makeAvatar()));
    const second = await bakeOn(path.join(first.out, "ada.glb"), { "c.xml": block("b", NOD), "a.txt": "Hi." });
    assert.deepEqual(namesIn(second.read("ada.glb")).sort(), ["a", "act 1/b", "c", "idle", "listening"]);
    assert.deepEqual(await validatorErrors(second.read("ada.glb")), []);
  });

  it("is left alone by a run that changes nothing, and never replaces the file that it came from", async () => {
    const avatar = saved("ada.glb", makeAvatar());
    const { out } = await bakeOn(avatar);
    const { ino } = fs.statSync(path.join(out, "ada.glb"));
    const again = await bakeOn(avatar, NODS, out);
    assert.deepEqual([again.status, fs.statSync(path.join(out, "ada.glb")).ino], [0, ino]);
    assert.ok(!fs.readdirSync(out).some((name) => name.endsWith(".partial")));
    const over = await bakeOn(avatar, NODS, path.dirname(avatar));
    assert.notEqual(over.status, 0);
    assert.ok(fs.readFileSync(avatar).equals(makeAvatar()));
  });

  it("is one file for each avatar of the cast, whatever their names and those of the clips", async () => {
    const [ann, bob] = [{}, { naming: "unreal" }].map((options) => saved("model.glb", makeAvatar(options)));
    const config = configFile({ characters: { ann: { avatar: ann }, bob: { avatar: bob } } });
    const act = ["ann", "bob", "cy"].map((name) => block(name, NOD, `characterId="${name}"`)).join("");
    const baked = await bakeFiles({ "model.xml": `<act>${act}</act>` }, ["--config", config, "--fps", "10"]);
    const { characters } = baked.sheet("model");
    assert.equal(characters[2].avatar, undefined);
    for (const { name, avatar } of characters.slice(0, 2))
      assert.ok(namesIn(baked.read(`model-${avatar.slice(0, 8)}.glb`)).includes(`model@${name}`));
  });

  it("comes of the table and the command in the manual", async () => {
    const { blocks } = pages.find((page) => page.path === "docs/baking.md");
    const cwd = path.dirname(saved("ada.glb", makeAvatar()));
    fs.mkdirSync(path.join(cwd, "voices"));
    fs.writeFileSync(path.join(cwd, "lines.csv"), blocks.find(({ saveAs }) => saveAs === "lines.csv").code);
    const { code } = blocks.find(({ runBy }) => runBy?.endsWith("bake-avatar.test.js"));
    const env = { ...process.env, PATH: `${path.dirname(GESTUS)}:${process.env.PATH}` };
    await promisify(execFile)("sh", ["-ec", code], { cwd, env });
    const whole = fs.readFileSync(path.join(cwd, "baked/ada.glb"));
    const loops = ["idle@Ada", "idle@Tom", "listening@Ada", "listening@Tom"];
    assert.deepEqual(namesIn(whole).sort(), ["greet", ...loops, "reply"]);
    const { animations } = await load(whole);
    const [first, ...others] = ["idle@Ada", "greet", "reply"].map((name) =>
      animations
        .find((clip) => clip.name === name)
        .tracks.flatMap((track) => [...track.values.slice(0, track.getValueSize())]),
    );
    for (const start of others) start.forEach((value, i) => assertNear(value, first[i], 1e-4, "a speaker's rest pose"));
  });

  it("is not written with --humanoid, whose clips have VRM's bones", async () => {
    const baked = await bakeFiles(NODS, ["--avatar", saved("ada.glb", makeAvatar()), "--humanoid", "--fps", "10"]);
    const names = unpackGlb(baked.read("a.glb")).document.nodes.map(({ name }) => name);
    assert.deepEqual([names[0], names.at(-1), fs.existsSync(path.join(baked.out, "ada.glb"))], ["hips", "face", false]);
  });
});

describe("lines and loops", () => {
  const RATE = 16000;
  /** Syllables, of which every third is stressed. */
  const BABBLE = Array.from({ length: 3 * RATE }, (_, i) => {
    const syllable = (4 * i) / RATE;
    const level = Math.sin(Math.PI * syllable) ** 2 * (Math.floor(syllable) % 3 === 1 ? 12000 : 5000);
    return [Math.round(level * Math.sin(i / 12))];
  });
  const clips = {};
  let baked, avatar;

  before(async () => {
    const file = saved("ada.glb", makeAvatar(FACES.arkit));
    const files = {
      "recorded.wav": writeWav(RATE, BABBLE),
      "recorded.txt": "[happy] It is **huge**, [gesture:WAVE] my friend! 👋",
      "spoken.txt": "[sad] No, never.",
    };
    baked = await bakeFiles(files, ["--avatar", file]);
    assert.deepEqual([baked.status, baked.stderr.match(/recorded|spoken/)], [0, null], baked.stderr);
    ({ avatar } = await characterWearing(file));
    for (const name of ["recorded", "spoken", "idle", "listening"]) {
      const at = await player(baked.read("ada.glb"), baked.read("ada.glb"), name);
      clips[name] = Array.from({ length: baked.sheet(name).frames }, (_, frame) => {
        const { placeOf, morphs } = at(frame / 60);
        return { morphs, ...Object.fromEntries(ENDS.map((j) => [j, new Vector3(...placeOf(avatar.bones[j].node))])) };
      });
    }
  });

  function assertSame(a, b, what) {
    for (const joint of ENDS) assertNear(a[joint].distanceTo(b[joint]), 0, 1e-4, `${what}: ${joint}`);
    a.morphs.forEach((weight, i) => assertNear(weight, b.morphs[i], 1e-4, `${what}: morph ${i}`));
  }

  const travel = (frames, joint) => Math.max(...frames.map((frame) => frame[joint].distanceTo(frames[0][joint])));

  it("performs a recorded line, and keeps its markup out of the subtitle", () => {
    assert.ok(Math.max(travel(clips.recorded, "leftHand"), travel(clips.recorded, "rightHand")) > 0.3);
    const textsOf = (type) =>
      baked.sheet("recorded").events.flatMap((event) => (event.type === type ? [event.text] : []));
    assert.deepEqual(textsOf("line"), ["It is huge, my friend!"]);
    assert.deepEqual(textsOf("word"), ["It", "is", "huge", "my", "friend"]);
  });

  it("starts and ends each line on the first frame of the idle loop", () => {
    for (const name of ["recorded", "spoken"]) {
      assertSame(clips[name][0], clips.idle[0], `the start of ${name}`);
      assertSame(clips[name].at(-1), clips.idle[0], `the end of ${name}`);
      for (const joint of ENDS) {
        assertNear(clips[name][1][joint].distanceTo(clips[name][0][joint]), 0, 0.003, `${name} starts with a jump`);
        assertNear(clips[name].at(-2)[joint].distanceTo(clips[name].at(-1)[joint]), 0, 0.001, `${name} stops short`);
      }
    }
  });

  it("keeps the feet planted as it blends", () => {
    for (const [name, frames] of Object.entries(clips))
      for (const foot of ["leftFoot", "rightFoot"]) assertNear(travel(frames, foot), 0, 0.005, `${name}: ${foot}`);
  });

  for (const name of ["idle", "listening"]) {
    it(`loops ${name} with no jump in place or speed`, () => {
      const [frames, { loop, duration, audio }] = [clips[name], baked.sheet(name)];
      assert.deepEqual([loop, audio, duration >= 10 && duration <= 14], [true, undefined, true]);
      assertNear(duration, (frames.length - 1) / 60, 1e-5);
      assertSame(frames.at(-1), frames[0], name);
      assert.ok(travel(frames, "head") > 0.003 && frames.some(({ morphs }) => morphs[4] > 0.8), "it sways and blinks");
      for (const joint of ENDS) {
        const into = frames.at(-1)[joint].clone().sub(frames.at(-2)[joint]);
        const onward = frames[1][joint].clone().sub(frames[0][joint]);
        assertNear(60 * into.distanceTo(onward), 0, 0.005, `metres a second of ${joint}`);
      }
    });
  }
});
