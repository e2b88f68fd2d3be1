// What the program finds in avatars' files, and what it says of those that it cannot use.
import assert from "node:assert/strict";
import { truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";
import { FACES, HALF_BODY, NAMINGS, WRITINGS, makeAvatar, packGlb, unpackGlb } from "../support/avatars.js";
import { assertAlike, describeAll, glb } from "../support/descriptions.js";
import { seededRandom } from "../support/samples.js";
import { configFile, gestus } from "../support/server.js";

function mapFile(options, map) {
  const path = join(dirname(glb(options)), "map.json");
  writeFileSync(path, JSON.stringify({ version: 1, file: "a.glb", ...map }));
  return path;
}

/** Each shape's morphs, without those that only go by their own name. */
function bound({ shapes }, ...names) {
  return names.map((name) => shapes[name]?.map((bind) => bind.name ?? `expression ${bind.expression}`).join(" + "));
}

const lips = (...names) => ({ morphs: Object.fromEntries(names.map((name) => [name, "lips"])) });

describe("an avatar's description", { timeout: 300_000, concurrency: 2 }, () => {
  it("has the same measures however the file is written, and the joints take them", async () => {
    const { plain, ...others } = await describeAll({ plain: {}, ...WRITINGS });
    assertAlike(
      plain.avatar.physique,
      { height: 1.7, offsets: { hips: [0, 0.93, 0], leftLowerArm: [0.265, 0, 0] } },
      "plain",
    );
    for (const [name, { avatar, joints }] of Object.entries(others)) {
      assertAlike(avatar.physique, plain.avatar.physique, name);
      assertAlike(Object.fromEntries(joints.map(({ name, offset }) => [name, offset])), avatar.physique.offsets, name);
    }
  });

  it("measures the head and the girth on the mesh, and leaves hair out", async () => {
    const edit = ({ nodes }) => (nodes.find(({ name }) => name === "Jaw").name = "Hair");
    const { stout, hairy, tiny, told } = await describeAll({
      stout: { body: { head: 0.4, girth: 0.25 } },
      hairy: { edit },
      tiny: { unit: 0.2 },
      told: { unit: 7, map: { height: 1.2 } },
    });
    const wanted = {
      height: 1.88,
      skullRadius: 0.2,
      ear: [0.2],
      ribs: { halfWidth: 0.25, front: 0.175, back: -0.175 },
      belly: 0.175,
    };
    assertAlike(stout.avatar.physique, { ...wanted, forehead: { 2: 0.2 } }, "stout");
    assert.equal(hairy.avatar.physique.chin[2], 0.11, "the jaw's box stands 1 mm proud of the face");
    assert.equal(tiny.avatar.physique.height, 0.5);
    assert.match(tiny.avatar.notes.join(), /0.34 units tall, and is shown at 0.50 m/);
    assertAlike(told.avatar.physique, { height: 1.2, offsets: { hips: [0, (0.93 * 1.2) / 1.7, 0] } }, "told");
  });

  it("measures the trunk under a coat, and past props, straps and sleeves", async () => {
    const both = (joint, [x, ...rest], half) => [x, -x].map((out) => [joint, [out, ...rest], half]);
    const WORN = {
      sword: [["hips", [0.24, 0.8, 0], [0.02, 0.4, 0.05]]],
      holsters: both("hips", [0.22, 0.88, 0], [0.03, 0.12, 0.1]),
      staff: [["spine", [0, 1.1, -0.3], [0.7, 0.3, 0.01]]],
      coat: [["hips", [0, 0.8, 0], [0.32, 0.35, 0.26]]],
      "coat on a thigh": [["leftUpperLeg", [0, 0.7, 0], [0.32, 0.3, 0.26]]],
      fins: both("spine", [0.3, 1.05, 0], [0.14, 0.25, 0.004]),
      sleeves: both("upperChest", [0.2, 1.28, 0], [0.04, 0.1, 0.06]),
    };
    const { plain, vest, wide, ...others } = await describeAll({
      plain: {},
      vest: { worn: [["chest", [0, 1.1, 0], [0.17, 0.3, 0.125]]] },
      wide: { body: { girth: 0.34 }, worn: WORN.sword },
      ...Object.fromEntries(Object.entries(WORN).map(([name, worn]) => [name, { worn }])),
    });
    const girths = ({ avatar: { physique } }) => [
      physique.ribs.halfWidth,
      physique.pelvis.halfWidth,
      physique.thighRadius,
    ];
    assertAlike(girths(plain), [0.15, 0.15, 0.06], "plain");
    for (const [name, each] of Object.entries(others)) assertAlike(girths(each), girths(plain), name, 0.021);
    assertAlike(girths(vest), [0.17, 0.17], "vest");
    assertAlike(girths(wide), [0.34, 0.34], "wide");
  });

  it("lends a half-body avatar the same arms, wherever its hands rest and hang from", async () => {
    const { plain, bust, hipless, ...others } = await describeAll({
      plain: HALF_BODY,
      lowered: { ...HALF_BODY, armDrop: 60, elbowBend: 70, fingerCurl: 15, rolls: 2 },
      "Z up": { ...HALF_BODY, ...WRITINGS["Z up, facing -Y"], unit: 100 },
      "facing -Z": { ...HALF_BODY, ...WRITINGS["facing -Z"] },
      "from the root": { ...HALF_BODY, hang: { leftHand: "root", rightHand: "root" } },
      bust: { ...HALF_BODY, without: /^(left|right)(?!Eye)/, unseen: /^(left|right)(?!Eye)/ },
      hipless: { ...HALF_BODY, edit: ({ nodes }) => (nodes.find(({ name }) => name === "Hips").name = "Torso") },
    });
    const { bones, physique, notes } = plain.avatar;
    assert.deepEqual(
      [bones.upperChest.name, bones.leftHand.name, bones.leftLowerArm],
      ["Spine", "LeftHand", undefined],
    );
    assert.match(notes.join(), /no arms, so its hands float/);
    assert.ok(Math.abs(physique.height - 1.7) < 0.1 && physique.offsets.leftHand[0] > 0.2, JSON.stringify(physique));
    for (const [name, { avatar }] of Object.entries(others)) assertAlike(avatar.physique, physique, name);
    assertAlike(bust.avatar.physique, { height: physique.height }, "bust");
    assert.equal(hipless.avatar.bones.hips.name, "Torso");
  });

  it("reads the names of morphs from their accessors, unless all are alike or a map numbers them", async () => {
    const naming = (names) => ({
      ...lips("a", "b"),
      edit({ meshes: [mesh], accessors }) {
        mesh.primitives[0].targets.forEach(({ POSITION }, i) => (accessors[POSITION].name = names[i]));
        delete mesh.extras;
      },
    });
    const { named, alike, mapped } = await describeAll({
      named: naming(["face.jawOpen", "face.mouthFunnel"]),
      alike: naming(["POSITION", "POSITION"]),
      mapped: { ...naming(["Mund", "mouthFunnel"]), map: { shapes: { jawOpen: "0" } } },
    });
    assert.deepEqual(bound(named.avatar, "jawOpen", "mouthFunnel"), ["face.jawOpen", "face.mouthFunnel"]);
    assert.deepEqual(Object.keys(alike.avatar.shapes), ["0", "1"]);
    assert.deepEqual(bound(mapped.avatar, "jawOpen", "mouthFunnel"), ["0", "mouthFunnel"]);
  });

  it("reads ARKit's names in any case, with a prefix, and with a side for a suffix", async () => {
    const spellings = [
      ["JawOpen", "MouthPucker", "MouthSmileLeft", "BrowDownRight"],
      ["blendShape1.jawOpen", "blendShape1.mouthPucker", "blendShape1.mouthSmile_L", "blendShape1.browDown_R"],
      ["A25_Jaw_Open", "A30_Mouth_Pucker", "A38_Mouth_Smile_Left", "A03_Brow_Down_Right"],
      ["FACEJAWOPEN", "face_mouthpucker", "mouthSmile.L", "browDownR"],
    ];
    const found = await describeAll(Object.fromEntries(spellings.map((names, i) => [`n${i}`, lips(...names)])));
    spellings.forEach((names, i) => {
      const { avatar } = found[`n${i}`];
      assert.deepEqual([avatar.mouth, avatar.jawAngle], ["arkit", 0]);
      assert.deepEqual(bound(avatar, "jawOpen", "mouthPucker", "mouthSmileLeft", "browDownRight"), names);
      assert.match(avatar.notes.join("\n"), /No shape was found for: .*cheekPuff/);
    });
  });

  it("shows speech one way alone, and streams the shapes that this needs", async () => {
    const vrchat = "sil pp ff th dd kk ch ss nn rr aa e ih oh ou".split(" ").map((name) => `vrc.v_${name}`);
    const found = await describeAll({
      both: { morphs: { ...FACES.visemes.morphs, ...FACES.arkit.morphs } },
      vrchat: lips(...vrchat, "vrc.blink", "jawOpen", "Hair_A"),
      vroid: lips(
        ..."A I U E O".split(" ").map((vowel) => `Face.M_F00_000_Fcl_MTH_${vowel}`),
        "Fcl_ALL_Joy",
        "Fcl_BRW_Angry",
      ),
      mmd: lips("あ", "い", "う", "え", "お", "まばたき"),
      few: lips("viseme_aa", "viseme_O"),
      simple: lips("mouthOpen", "mouthSmile"),
      vrm: { vrm: 0, ...FACES.presets, expressions: { ...FACES.presets.expressions, Surprised: "m6" } },
      perfect: { vrm: 1, ...FACES.presets, expressions: { aa: "m0", JawOpen: "m1", MouthFunnel: "m2" } },
      jaw: {},
      none: { without: /jaw|Eye/ },
    });
    const mouths = Object.values(found).map(({ avatar }) => avatar.mouth);
    assert.equal(mouths.join(" "), "arkit visemes vowels vowels vowels arkit vowels arkit jaw none");
    for (const { avatar, shapes } of Object.values(found))
      assert.deepEqual(shapes.slice(52).sort(), [...avatar.borrows].sort());
    const {
      both,
      vrchat: chat,
      vroid,
      mmd,
      few,
      simple,
      vrm,
      perfect,
      jaw,
    } = Object.fromEntries(Object.entries(found).map(([name, { avatar }]) => [name, avatar]));
    assert.deepEqual([both.borrows, perfect.borrows, jaw.jawAngle], [[], [], 24]);
    assert.deepEqual(bound(chat, "viseme_PP", "viseme_I", "viseme_U", "blink", "jawOpen"), [
      "vrc.v_pp",
      "vrc.v_ih",
      "vrc.v_ou",
      "vrc.blink",
      undefined,
    ]);
    assert.match(chat.notes.at(-1), /names them: Hair_A\.$/);
    assert.deepEqual(bound(vroid, "ee", "happy", "angry"), ["Face.M_F00_000_Fcl_MTH_E", "Fcl_ALL_Joy", undefined]);
    assert.deepEqual(bound(mmd, "ou", "blink"), ["う", "まばたき"]);
    assert.deepEqual(bound(few, "aa", "oh"), ["viseme_aa", "viseme_O"]);
    assert.deepEqual(bound(simple, "jawOpen", "mouthSmileRight"), ["mouthOpen", "mouthSmile"]);
    assert.equal(simple.shapes.mouthSmileLeft[0].weight, 0.5);
    assert.deepEqual(bound(vrm, "aa", "happy", "surprised"), [
      "expression aa",
      "expression happy",
      "expression Surprised",
    ]);
    assert.deepEqual(bound(perfect, "jawOpen"), ["expression JawOpen"]);
  });

  it("turns the eyeballs once, and undoes names that are as in a mirror", async () => {
    const morphs = { eyeLookInLeft: "eyeball", eyeLookDownLeft: "leftLid" };
    const { bones, shapes, mirror } = await describeAll({
      bones: { morphs },
      shapes: { morphs, without: /Eye/ },
      mirror: { morphs: { eyeBlinkLeft: "rightLid", eyeBlinkRight: "leftLid", jawLeft: "lips" } },
    });
    assert.deepEqual(
      [bones.avatar.eyes, ...bound(bones.avatar, ...Object.keys(morphs))],
      ["bones", undefined, "eyeLookDownLeft"],
    );
    assert.deepEqual([shapes.avatar.eyes, ...bound(shapes.avatar, "eyeLookInLeft")], ["shapes", "eyeLookInLeft"]);
    assert.deepEqual(bound(mirror.avatar, "eyeBlinkLeft", "jawRight"), ["eyeBlinkRight", "jawLeft"]);
  });

  it("takes a map's word over its guess", async () => {
    const [left, right] = ["leftEye", "rightEye"].map(NAMINGS.opaque);
    const { mapped, vrm } = await describeAll({
      mapped: {
        naming: "opaque",
        ...lips("Mund", "Lachen", "Zunge", "cheekPuff", "jawOpen"),
        map: {
          bones: { leftEye: left, rightEye: right, head: NAMINGS.opaque("head"), leftToes: null },
          shapes: { jawOpen: "Mund", mouthSmileLeft: { Lachen: 0.7, Zunge: -0.1 }, cheekPuff: null },
          jawAngle: 10,
        },
      },
      vrm: { vrm: 1, ...FACES.presets, map: { bones: { jaw: null }, shapes: { aa: "oh" } } },
    });
    const { bones, shapes, jawAngle } = mapped.avatar;
    assert.deepEqual(
      [bones.leftEye.name, bones.leftHand.name, bones.leftToes, jawAngle],
      [left, NAMINGS.opaque("leftHand"), undefined, 10],
    );
    assert.deepEqual(bound(mapped.avatar, "jawOpen", "mouthSmileLeft", "cheekPuff"), [
      "Mund",
      "Lachen + Zunge",
      undefined,
    ]);
    assert.deepEqual(
      shapes.mouthSmileLeft.map(({ weight }) => weight),
      [0.7, -0.1],
    );
    assert.deepEqual([vrm.avatar.bones.jaw, ...bound(vrm.avatar, "aa")], [undefined, "expression oh"]);
  });
});

describe("gestus check", { timeout: 600_000, concurrency: 2 }, () => {
  it("lists what it could not map", async () => {
    const file = glb({ without: /Eye|jaw|leftRing/, ...lips("Wobble\n\u001b[2J") });
    const { status, stdout } = await gestus(["check", file]);
    assert.equal(status, 0);
    assert.deepEqual(stdout.replaceAll(`${file}: `, "").trim().split("\n"), [
      "GLB, 1.70 m tall, with 49 of the 55 bones; nothing shows speech, and nothing gaze",
      "No bone was found for: jaw, leftEye, leftRingProximal, leftRingIntermediate, leftRingDistal, rightEye.",
      "It has no mouth shapes and no jaw bone, so speech does not show.",
      "It has no shape for blinking.",
      "It has no eye bones and no shapes for gaze, so only its head turns.",
      "It has no shapes for emotions.",
      "These shapes move only if an emote or a map file names them: Wobble  [2J.",
    ]);
  });

  it("names the cause when a file or a map cannot be used", async () => {
    const edited = (edit) => glb({ edit });
    const huge = glb({});
    truncateSync(huge, 129 << 20);
    const cases = [
      [glb(Buffer.alloc(0)), /the file is empty/],
      [glb(Buffer.from("Kaydara FBX Binary")), /an FBX file; convert it to GLB/],
      [glb(Buffer.from("solid cube")), /not a .vrm or .glb file/],
      [glb(Buffer.from("PK\x03\x04zip")), /an archive; unpack/],
      [glb(makeAvatar().subarray(0, 5000)), /cut short: it has 5000 of/],
      [huge, /past the limit of 128 MiB/],
      [join(dirname(huge), "absent.vrm"), /cannot open it/],
      [glb(packGlb({ asset: { version: "2.0" }, extras: "x".repeat(9 << 20) })), /JSON is past the limit of 8 MiB/],
      [glb(packGlb({ asset: { version: "2.0" } })), /has no mesh/],
      [edited((file) => (file.images = [{ uri: "skin.png" }])), /images\[0\]: it is in another file, "skin.png"/],
      [
        edited((file) => (file.accessors[0] = { type: "VEC3", componentType: 5126, count: 1000001 })),
        /limit of 1000000 vertices/,
      ],
      [edited((file) => (file.skins[0].joints.length = 3)), /names a joint that its skin does not have/],
      [edited((file) => (file.nodes[0].scale = [-1, 1, 1])), /"Armature" is mirrored/],
      [
        glb({ without: /Arm|Hand|Thumb|Index|Middle|Ring|Little/ }),
        /no bone looks like a person's leftUpperArm, .*map file/,
      ],
      [
        glb({
          without: /^right|Leg|Foot|Toes|Thumb|Index|Middle|Ring|Little/,
          edit: ({ nodes }) => nodes.slice(8).forEach((node) => delete node.name),
        }),
        /no bone looks like a person's leftUpperArm/,
      ],
      [glb({ without: /Hand|Thumb|Index|Middle|Ring|Little/ }), /no bone looks like a person's leftHand, rightHand/],
      [glb({ body: { arm: 0.004 } }), /not a person's: .*upper arm is under the limit/],
      [mapFile({}, { version: 2 }), /version: this release reads map version 1 alone/],
      [mapFile({}, { bones: { leftHnad: "LeftHand" } }), /did you mean "leftHand"/],
      [mapFile({}, { bones: { head: "Haed" } }), /a.glb: bones.head: unknown bone "Haed"; did you mean "Head"/],
      [mapFile({}, { bones: { neck: "Neck", head: "Neck" } }), /given for (neck|head) too/],
      [
        mapFile({}, { bones: { leftHand: "LeftArm", leftLowerArm: "LeftForeArm", leftUpperArm: "LeftHand" } }),
        /the bone for left.* hangs from that for/,
      ],
      [
        mapFile(lips("Mund"), { shapes: { jawOpen: "Mnud" } }),
        /shapes.jawOpen: unknown morph "Mnud"; did you mean "Mund"/,
      ],
      [mapFile({}, { shapes: { jawOpen: 1 } }), /shapes.jawOpen: expected a morph's name/],
      [configFile({ characters: { ada: { avatar: "gone.vrm" } } }), /characters.ada.avatar: gone.vrm: cannot open it/],
    ];
    const { status, stdout } = await gestus(["check", ...cases.map(([file]) => file)]);
    assert.equal(status, 1);
    stdout
      .trim()
      .split("\n")
      .forEach((line, i, all) => {
        assert.equal(all.length, cases.length, stdout);
        assert.ok(line.startsWith(cases[i][0]), line);
        assert.match(line, cases[i][1]);
      });
  });

  it("survives damage to any part of a file's JSON", async () => {
    const JUNK = [null, -1, 0, 1, 3, 40, 1e9, 1e30, 1e-30, 0.5, "", "x", [], {}, [0, 0, 0], [1e9, 1e9, 1e9], true];
    const random = seededRandom(1);
    const pick = (items) => items[Math.floor(random() * items.length)];
    const originals = [
      { rolls: 1, ...FACES.arkit },
      HALF_BODY,
      ...[0, 1].map((vrm) => ({ vrm, lookAt: "bone", ...FACES.presets })),
    ].map(makeAvatar);
    const files = Array.from({ length: 400 }, () => {
      const { document, binary } = unpackGlb(pick(originals));
      for (let round = 0; round < 2; round++) {
        let [owner, key] = [document, pick(["nodes", "nodes", "extensions", "meshes", "skins", "accessors"])];
        while (Object.keys(typeof owner[key] === "object" ? (owner[key] ?? {}) : {}).length > 0 && random() < 0.9) {
          [owner, key] = [owner[key], pick(Object.keys(owner[key]))];
        }
        owner[key] = structuredClone(pick(JUNK));
      }
      return glb(packGlb(document, binary));
    });
    const { status, stdout } = await gestus(["check", ...files]);
    assert.equal(status, 1);
    for (const file of files) assert.ok(stdout.includes(file));
    assert.ok(stdout.match(/ m tall, /g).length > 20, "some of the damage is harmless, and reaches every stage");
  });
});
