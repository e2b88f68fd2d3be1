// VRMs with binary and overriding expressions, and with narrow eyes, as three-vrm shows them. It needs no browser.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { VRMAnimationLoaderPlugin } from "@pixiv/three-vrm-animation";
import { Quaternion, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { makeAvatar } from "../support/avatars.js";
import { perform } from "../support/motion.js";
import { validator } from "../support/schemas.js";
import { gestus, scratchFile } from "../support/server.js";
import { importSource } from "./support/source.js";

const { loadModel } = await importSource("web/src/models/index.ts");
const fitsDescription = validator("avatar");

const VOWELS = ["aa", "ih", "ou", "ee", "oh"];
const EMOTIONS = ["happy", "angry", "sad", "relaxed", "surprised"];
const NAMES = [...VOWELS, ...EMOTIONS, "blink", "lookLeft", "lookRight"];
const each = (names, value) => Object.fromEntries(names.map((name) => [name, value]));
const total = (shown, names) => names.reduce((sum, name) => sum + shown[name], 0);

const SPEECH = `<speech id="s" start="1.5"><text>What a lovely morning! I am so glad that you came, though I am sorry about
  the rain. Shall we go in?</text></speech>`;
const happy = (amount, more = SPEECH) =>
  `<bml><emotion name="happy" amount="${amount}" start="0" end="14"/>${more}</bml>`;

const vrmFile = (options) =>
  makeAvatar({
    vrm: 1,
    morphs: Object.fromEntries(NAMES.map((name) => [`m${NAMES.indexOf(name)}`, "lips"])),
    expressions: Object.fromEntries(NAMES.map((name, i) => [name, `m${i}`])),
    ...options,
  });

function morphsOf(model) {
  const { morphTargetInfluences } = model.scene.getObjectByProperty("isSkinnedMesh", true);
  return Object.fromEntries(NAMES.map((name, i) => [name, morphTargetInfluences[i]]));
}

/** `shown` has the morphs of each frame, by the expression that moves them. */
async function show(options, bml, args = []) {
  const file = vrmFile(options);
  const path = scratchFile("a.vrm", file);
  const { messages, frames } = await perform(bml, ["--avatar", path, ...args]);
  const { avatar, joints } = messages.find(({ type }) => type === "character");
  assert.ok(fitsDescription(avatar), JSON.stringify(fitsDescription.errors));
  const model = await loadModel(new Uint8Array(file).buffer, avatar, joints);
  return { model, path, frames, avatar, shown: frames.map((frame) => (model.apply(frame), morphsOf(model))) };
}

/** The share of the frames in which the free face speaks that keep this share of its vowels. */
function speechKept(free, shown, least) {
  const speaking = free.flatMap((frame, i) => (i > 90 && frame.aa + frame.oh + frame.ou > 0.1 ? i : []));
  assert.ok(speaking.length > 100);
  return speaking.filter((i) => total(shown[i], VOWELS) >= least * total(free[i], VOWELS)).length / speaking.length;
}

const blinksIn = (shown) => shown.filter(({ blink }, i) => blink > 0.9 && shown[i - 1]?.blink <= 0.9).length;

describe("a VRM whose emotions override", { timeout: 300_000, concurrency: 2 }, () => {
  for (const [way, least] of Object.entries({ block: 0.99, blend: 0.69 })) {
    it(`its mouth by ${way} speaks, and shows the emotion before and after`, async () => {
      for (const amount of [0.1, 1]) {
        const free = await show({}, happy(amount));
        const { shown } = await show({ rules: each(EMOTIONS, { overrideMouth: way }) }, happy(amount));
        assert.ok(speechKept(free.shown, shown, least) > 0.99);
        for (const frame of [70, 12 * 60]) {
          assert.ok(total(shown[frame], EMOTIONS) > 0);
          assert.equal(total(shown[frame], EMOTIONS), total(free.shown[frame], EMOTIONS));
        }
        const steps = shown.slice(1).map((frame, i) => Math.abs(frame.happy - shown[i].happy));
        assert.ok(Math.max(...steps) < 0.35);
      }
    });
  }

  it("its mouth speaks in a VRMA that was made for it", async () => {
    const rules = each(EMOTIONS, { overrideMouth: "block" });
    const [free, { model, path }] = [await show({}, happy(0.3)), await show({ rules }, happy(0.3))];
    const out = scratchFile("line.vrma");
    assert.equal((await gestus(["render", "-", "--avatar", path, "--out", out], { input: happy(0.3) })).status, 0);
    const loader = new GLTFLoader().register((parser) => new VRMAnimationLoaderPlugin(parser));
    const [clip] = (await loader.parseAsync(new Uint8Array(readFileSync(out)).buffer, "")).userData.vrmAnimations;
    const shown = free.frames.map((_, frame) => {
      for (const [name, { values }] of clip.expressionTracks.preset)
        model.vrm.expressionManager.setValue(name, values[frame]);
      model.vrm.expressionManager.update();
      return morphsOf(model);
    });
    assert.ok(speechKept(free.shown, shown, 0.98) > 0.99);
  });

  it("its blinks blinks as ever under a faint one, and now and then under a strong one", async () => {
    const rules = each([...EMOTIONS, "blink"], { overrideBlink: "block" });
    const blinks = blinksIn((await show({}, happy(0.2, ""))).shown);
    assert.ok(blinks >= 3);
    const faint = await show({ rules }, happy(0.2, ""));
    assert.equal(blinksIn(faint.shown), blinks);
    const strong = await show({ rules }, happy(1, ""));
    const held = strong.shown.slice(60, 13 * 60);
    assert.ok(blinksIn(held) >= 1 && blinksIn(held) <= 2, `${blinksIn(held)}`);
    assert.ok(held.filter((frame) => frame.happy > 0.5).length > 0.85 * held.length);
  });

  it("its gaze gives that up only for a strong one", async () => {
    const gaze = '<gaze target="3 1.6 2" influence="EYES" start="0" end="14"/>';
    const options = { lookAt: "expression", rules: each(EMOTIONS, { overrideLookAt: "block" }) };
    const at = async (more, amount) =>
      (await show({ ...options, ...more }, happy(amount, gaze), ["--still", "--seconds", "2"])).shown.at(-1);
    assert.ok((await at({}, 0.2)).lookLeft > 0.5);
    assert.ok((await at({}, 1)).happy > 0.5);
    assert.ok(total(await at({ lookAt: "bone" }, 0.2), EMOTIONS) > 0, "bones are not overridden");
  });
});

describe("a VRM's binary expressions", { timeout: 300_000, concurrency: 2 }, () => {
  for (const vrm of [0, 1]) {
    it(`show speech, blinks and a mild emotion in version ${vrm}, one of a kind at a time`, async () => {
      const free = await show({ vrm }, happy(0.6));
      const { shown, frames } = await show({ vrm, rules: each(NAMES, { isBinary: true }) }, happy(0.6));
      assert.ok(speechKept(free.shown, shown, 0.99) > 0.9);
      for (const { weights } of frames) for (const name of NAMES) assert.equal(weights[name] ?? 1, 1);
      for (const frame of shown) assert.ok(total(frame, VOWELS) <= 1 && total(frame, EMOTIONS) <= 1);
      assert.equal(total(shown[60], VOWELS) + total(shown[12 * 60], VOWELS), 0);
      assert.ok(shown.slice(120, 400).filter((frame) => total(frame, VOWELS) === 0).length > 20, "the lips shut too");
      assert.equal(blinksIn(shown), blinksIn(free.shown));
      assert.ok(shown.slice(60, 13 * 60).every((frame) => total(frame, EMOTIONS) === 1));
    });
  }

  it("are not lost to a blend, which blocks them", async () => {
    const rules = {
      ...each([...VOWELS, "blink"], { isBinary: true }),
      ...each(EMOTIONS, { overrideMouth: "blend", overrideBlink: "blend" }),
    };
    const [free, { shown }] = [await show({}, happy(0.2)), await show({ rules }, happy(0.2))];
    assert.ok(speechKept(free.shown, shown, 0.99) > 0.9);
    assert.equal(blinksIn(shown), blinksIn(free.shown));
  });
});

describe("a VRM's eye bones", { timeout: 300_000 }, () => {
  /** Degrees to the left and down, of each eye, for eyes that turn by 60 towards that side and that way. */
  async function turns(lookAt, side, way) {
    const ranges = { HorizontalInner: 6, HorizontalOuter: 12, VerticalDown: 9, VerticalUp: 3 };
    const edit = ({ extensions }) => {
      for (const [name, outputScale] of Object.entries(ranges))
        extensions.VRMC_vrm.lookAt[`rangeMap${name}`] = { inputMaxValue: 90, outputScale };
    };
    const { model, frames } = await show({ lookAt, edit }, happy(0.1, ""), ["--seconds", "0.1"]);
    const eye = new Quaternion().setFromUnitVectors(
      new Vector3(0, 0, 1),
      new Vector3(2 * side, -3 * way, 1).normalize(),
    );
    model.apply({ ...frames[0], rotations: { leftEye: eye.toArray(), rightEye: eye.toArray() } });
    return ["leftEye", "rightEye"].flatMap((name) => {
      const { x, y, z } = new Vector3(0, 0, 1).applyQuaternion(model.nodes.get(name).quaternion);
      return [Math.atan2(x, z), -Math.asin(y)].map((angle) => Math.round((angle * 180) / Math.PI) + 0);
    });
  }

  it("stop at the range of each direction", async () => {
    assert.deepEqual(await turns("bone", 1, 1), [12, 9, 6, 9]);
    assert.deepEqual(await turns("bone", -1, -1), [-6, -3, -12, -3]);
  });

  it("stay still where expressions show the gaze", async () => {
    assert.deepEqual(await turns("expression", 1, 1), [0, 0, 0, 0]);
  });
});
