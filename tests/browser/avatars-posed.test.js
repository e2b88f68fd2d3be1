// Generated avatars, described by the program and posed by the viewer's code. three.js needs no browser for that.
import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import { Vector3 } from "three";
import { FACES, HALF_BODY, WRITINGS, makeAvatar } from "../support/avatars.js";
import { withDraco, withMeshopt } from "../support/compress.js";
import { positions } from "../support/motion.js";
import { configFile, gestus, scratchFile } from "../support/server.js";
import { importSource } from "./support/source.js";

const TARGET = [1.3, 1.2, 1.4];
const THINK = '<gesture id="g" lexeme="THINK" mode="RIGHT_HAND" stroke="1"/>';
const BLOCK = `<pointing id="p" target="${TARGET.join(" ")}" mode="LEFT_HAND" stroke="1" relax="2"/>
  <gaze id="z" target="${TARGET.join(" ")}" start="0" end="3"/>
  ${THINK}`;
const LINE = '<speech id="s" start="0.5"><text>Mama.</text></speech>';

const { loadModel } = await importSource("web/src/models/index.ts");

/** Has each avatar perform in one run. Gives each one's `model`, `character`, `speech`, and `at(time)`, a frame. */
async function performAll(avatars, behaviors, seconds = 1.6) {
  const names = Object.keys(avatars);
  const files = Object.values(avatars).map((each) => (Buffer.isBuffer(each) ? each : makeAvatar(each)));
  const characters = Object.fromEntries(names.map((name, i) => [name, { avatar: scratchFile("a.glb", files[i]) }]));
  const input = names
    .flatMap((character) => [
      { type: "place", character, position: [0, 0, 0] },
      { type: "bml", character, xml: `<bml id="b">${behaviors}</bml>` },
    ])
    .map((command) => JSON.stringify(command));
  const args = [
    "render",
    "-",
    "--still",
    "--strict",
    "--fps",
    "20",
    "--seconds",
    seconds,
    "--config",
    configFile({ characters }),
  ];
  const { status, stdout, stderr } = await gestus(args, { input: input.join("\n") });
  assert.equal(status, 0, stderr);
  const messages = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const takes = {};
  for (const [i, name] of names.entries()) {
    const own = (wanted) => messages.filter(({ type, character }) => type === wanted && character === name);
    const [character] = own("character");
    const model = await loadModel(new Uint8Array(files[i]).buffer, character.avatar, character.joints);
    takes[name] = { model, character, speech: own("speech")[0], at: (time) => own("frame")[Math.round(time * 20)] };
  }
  return takes;
}

function pose(model, frame) {
  model.apply(frame);
  model.object.updateMatrixWorld(true);
}

function skinOf(model) {
  const mesh = model.scene.getObjectByProperty("isSkinnedMesh", true);
  return Array.from({ length: mesh.geometry.attributes.position.count }, (_, index) =>
    new Vector3().copy(mesh.localToWorld(mesh.getVertexPosition(index, new Vector3()))),
  );
}

const placeOf = (model, joint) => new Vector3().copy(model.nodes.get(joint).getWorldPosition(new Vector3()));
const degreesOff = (from, along) => (along.angleTo(new Vector3(...TARGET).sub(from)) * 180) / Math.PI;

function assertPoints({ model, at }) {
  const [from, to] = [
    "leftIndexProximal",
    model.nodes.has("leftIndexDistal") ? "leftIndexDistal" : "leftIndexIntermediate",
  ];
  pose(model, at(1.5));
  const off = degreesOff(placeOf(model, from), placeOf(model, to).sub(placeOf(model, from)));
  assert.ok(off < 5, `it points ${off} degrees off`);
}

function assertBonesAreAtJoints({ model, character, at }) {
  pose(model, at(1.5));
  const joints = positions(character.joints, at(1.5));
  for (const joint of model.nodes.keys()) {
    const apart = placeOf(model, joint).distanceTo(joints[joint]);
    assert.ok(apart < 0.001, `${joint} is ${apart} m from where the engine has it`);
  }
}

/** The way that a box of the skin faces, where it faced +Z in the T-pose. */
function facing(model, frame, joint) {
  const turnOf = (shown) => (
    pose(model, shown),
    model.nodes.get(joint).getWorldQuaternion(model.object.quaternion.clone())
  );
  const rest = turnOf({ ...frame, rotations: {} });
  return new Vector3(0, 0, 1).applyQuaternion(turnOf(frame).multiply(rest.invert()));
}

describe("one body, however its file is written", { timeout: 300_000 }, () => {
  let takes;
  before(async () => (takes = await performAll({ plain: {}, ...WRITINGS }, BLOCK)));

  for (const name of Object.keys(WRITINGS)) {
    it(`has the same skin in the same pose, and points and looks true, with ${name}`, () => {
      const { model, at } = takes[name];
      assert.equal(model.nodes.size, 55);
      for (const each of [takes.plain.model, model]) pose(each, takes.plain.at(1.5));
      const wanted = skinOf(takes.plain.model);
      const farthest = Math.max(...skinOf(model).map((point, i) => point.distanceTo(wanted[i])));
      assert.ok(farthest < 0.002, `a vertex is ${farthest} m off`);
      assertBonesAreAtJoints(takes[name]);
      assertPoints(takes[name]);
      const look = facing(model, at(1.5), "leftEye");
      assert.ok(degreesOff(placeOf(model, "leftEye"), look) < 2);
    });
  }
});

describe("an avatar", { timeout: 300_000 }, () => {
  const LACKING = {
    eyes: /Eye/,
    "an upper chest": /upperChest/,
    "a chest, neck or shoulders": /[cC]hest|neck|Shoulder/,
    "toes, jaw or ring fingers": /Toes|jaw|Ring/,
    "last joints in its fingers": /Distal/,
    legs: /Leg|Foot|Toes/,
  };
  const BODIES = {
    "a chibi": { leg: 0.3, arm: 0.3, head: 0.5 },
    "a giant": { leg: 1.5, arm: 0.9, head: 0.3, girth: 0.17 },
    "an ape": { leg: 0.45, arm: 0.66 },
  };
  let takes, thinking;
  before(async () => {
    const lacking = Object.entries(LACKING).map(([name, without]) => [name, { without, rolls: 9, armDrop: 40 }]);
    const bodies = Object.entries(BODIES).map(([name, body]) => [name, { body, rolls: 10 }]);
    const mittens = { without: /Thumb|Index|Middle|Ring|Little/, armDrop: 40 };
    takes = await performAll({ ...Object.fromEntries([...lacking, ...bodies]), mittens }, BLOCK);
    thinking = await performAll(Object.fromEntries(bodies), THINK);
  });

  for (const name of Object.keys(LACKING)) {
    it(`with no ${name.replace(/^an? /, "")} has each bone where the engine has it, and points true`, () => {
      assert.ok(takes[name].model.nodes.size < 55);
      assertBonesAreAtJoints(takes[name]);
      assertPoints(takes[name]);
    });
  }

  it("with no fingers points with its hand", () => {
    const { model, at } = takes.mittens;
    assertBonesAreAtJoints(takes.mittens);
    const turnOf = (frame) => (
      pose(model, frame),
      model.nodes.get("leftHand").getWorldQuaternion(model.object.quaternion.clone())
    );
    const rest = turnOf({ ...at(1.5), rotations: {} });
    const along = new Vector3(1, 0, 0).applyQuaternion(turnOf(at(1.5)).multiply(rest.invert()));
    assert.ok(degreesOff(placeOf(model, "leftHand"), along) < 5, String(degreesOff(placeOf(model, "leftHand"), along)));
  });

  it("with no eyes looks with its head", () => {
    const { model, at } = takes.eyes;
    const look = facing(model, at(1.5), "head");
    const eyes = positions(takes.eyes.character.joints, at(1.5));
    const off = degreesOff(eyes.leftEye.lerp(eyes.rightEye, 0.5), look);
    assert.ok(off < 5, `it looks ${off} degrees off`);
  });

  for (const [name, { head = 0.22 }] of Object.entries(BODIES)) {
    it(`that is ${name} points true, stands on the floor, and brings its hand to its chin but not into its head`, () => {
      assertPoints(takes[name]);
      const { model, at } = thinking[name];
      pose(model, at(1.5));
      assert.ok(Math.abs(Math.min(...skinOf(model).map(({ y }) => y))) < 0.005);
      const inHead = (joint) => model.bones.get("head").worldToLocal(placeOf(model, joint));
      const fingers = [...model.nodes.keys()].filter((joint) =>
        /^right(Hand|Thumb|Index|Middle|Ring|Little)/.test(joint),
      );
      const chin = new Vector3(0, 0, head / 2);
      const gap = Math.min(...fingers.map((joint) => inHead(joint).distanceTo(chin)));
      assert.ok(gap < 0.07, `its hand stops ${gap} m short`);
      for (let time = 0; time <= 1.5; time += 0.05) {
        pose(model, at(time));
        const nearest = Math.min(...fingers.map((joint) => inHead(joint).distanceTo(new Vector3(0, head / 2, 0))));
        assert.ok(nearest > head / 2, `at ${time} s a finger is ${head / 2 - nearest} m deep`);
      }
    });
  }
});

describe("a half-body avatar", { timeout: 300_000 }, () => {
  it("has its hands where the engine has them, and points true, however they rest", async () => {
    const lowered = { ...HALF_BODY, armDrop: 60, elbowBend: 70, rolls: 2, rootScale: 0.01 };
    const loose = { ...HALF_BODY, hang: { leftHand: "root", rightHand: "hips" } };
    for (const take of Object.values(await performAll({ lowered, loose }, BLOCK))) {
      assertBonesAreAtJoints(take);
      assertPoints(take);
    }
  });
});

describe("a compressed avatar", { timeout: 300_000 }, () => {
  it("has the skin of its plain twin, in a pose and with its mouth open", async () => {
    const glb = makeAvatar({ ...FACES.arkit, rolls: 1, armDrop: 30 });
    const { plain, ...others } = await performAll(
      { plain: glb, meshopt: withMeshopt(glb), draco: withDraco(glb) },
      BLOCK,
    );
    const skin = ({ model }) => (pose(model, { ...plain.at(1.5), weights: { jawOpen: 1 } }), skinOf(model));
    const wanted = skin(plain);
    for (const [name, take] of Object.entries(others)) {
      const points = skin(take);
      const farthest = Math.max(...wanted.map((point) => Math.min(...points.map((each) => each.distanceTo(point)))));
      assert.ok(farthest < 0.002, `with ${name}, a vertex is ${farthest} m off`);
    }
  });
});

describe("a face", { timeout: 300_000 }, () => {
  const AVATARS = {
    "ARKit's shapes": FACES.arkit,
    visemes: FACES.visemes,
    "VRM 0.x presets": { vrm: 0, ...FACES.presets },
    "VRM 1.0 presets": { vrm: 1, ...FACES.presets, rolls: 11 },
    "a jaw bone alone": { rolls: 12 },
    "one morph for the mouth": { morphs: { mouthOpen: "lips" } },
  };
  const LOOKS = { morphs: { m0: "leftLid", m1: "rightLid" }, expressions: { lookLeft: "m0", lookRight: "m1" } };
  let takes;
  before(async () => {
    const lookers = [0, 1].flatMap((vrm) =>
      ["bone", "expression"].map((lookAt) => [`${lookAt}${vrm}`, { vrm, lookAt, ...LOOKS }]),
    );
    const gaze = '<gaze id="z" target="1 0.8 2" influence="EYES" start="0" end="3"/>';
    takes = await performAll({ ...AVATARS, ...Object.fromEntries(lookers) }, LINE + gaze, 2);
  });

  for (const name of Object.keys(AVATARS)) {
    it(`of ${name} opens on a vowel, and is shut on m and in silence`, () => {
      const { model, speech, at } = takes[name];
      const opening = (time) => (model.apply(at(time)), model.measure().mouthOpening);
      const middle = ({ start, end }) => speech.time + (start + end) / 2;
      const [, vowel, m] = speech.phonemes;
      assert.deepEqual([vowel.name, m.name], ["AA", "M"]);
      const open = opening(middle(vowel));
      assert.ok(open > 0.005, `${open} m`);
      assert.ok(Math.min(...[-0.05, 0, 0.05].map((by) => opening(middle(m) + by))) < open / 4);
      assert.ok(Math.max(opening(0.2), opening(1.95)) < 0.001);
    });
  }

  for (const vrm of [0, 1]) {
    it(`of VRM ${vrm} looks down and to the left by its lookAt, within the range that it gives its eyes`, () => {
      const bones = takes[`bone${vrm}`];
      const look = facing(bones.model, bones.at(1.5), "leftEye").sub(facing(bones.model, bones.at(1.5), "head"));
      assert.ok(look.x > 0.05 && look.x < Math.sin((10 * Math.PI) / 180) && look.y < -0.03, JSON.stringify(look));
      const { model, at } = takes[`expression${vrm}`];
      model.apply(at(1.5));
      const [left, right] = model.scene.getObjectByProperty("isSkinnedMesh", true).morphTargetInfluences;
      assert.ok(left > 0.5 && left <= 1 && right === 0, `${left} and ${right}`);
    });
  }
});
