// Makes avatars of boxes, as the world's exporters would have written them. Each option changes how one body is written
// down, and only `body` changes the body.
import { Matrix4, Quaternion, Vector3 } from "three";
import { seededRandom } from "./samples.js";

const SIDES = { left: 1, right: -1 };
const FINGERS = { Index: 0.03, Middle: 0.01, Ring: -0.01, Little: -0.03 };
const PHALANGES = ["Proximal", "Intermediate", "Distal"];
const THUMB = ["ThumbMetacarpal", "ThumbProximal", "ThumbDistal"];

/** Metres. `head` is the side of a cube, and `girth` half the trunk's width. */
const USUAL_BODY = { leg: 0.8, arm: 0.5, head: 0.22, girth: 0.15 };

/** Joints in the T-pose, parents first, each with the far end of its bone. */
function jointsOf({ leg, arm, head }) {
  const joints = [];
  const add = (name, parent, at, end) =>
    joints.push({ name, parent, at: new Vector3(...at), end: new Vector3(...end) });
  const hip = leg + 0.08;
  const trunk = ["hips", "spine", "chest", "upperChest", "neck", "head"];
  const heights = [0.05, 0.14, 0.26, 0.38, 0.52, 0.6, 0.6 + head].map((height) => hip + height);
  trunk.forEach((name, i) => add(name, trunk[i - 1], [0, heights[i], 0], [0, heights[i + 1], 0]));
  const chin = heights[5];
  add("jaw", "head", [0, chin + 0.25 * head, 0], [0, chin + 0.1 * head, head / 2]);
  for (const [side, x] of Object.entries(SIDES)) {
    const chain = (names, parent, points) =>
      names.forEach((name, i) => {
        const [at, end] = [points[i], points[i + 1]].map(([out, y, z]) => [x * out, y, z]);
        add(side + name, i > 0 ? side + names[i - 1] : parent, at, end);
      });
    const [eye, y, wrist] = [chin + 0.55 * head, hip + 0.47, 0.19 + arm];
    chain(
      ["Eye"],
      "head",
      [0.4, 0.5].map((z) => [0.2 * head, eye, z * head]),
    );
    const foot = [
      [0.09, 0.02, 0.12],
      [0.09, 0.02, 0.18],
    ];
    chain(["UpperLeg", "LowerLeg", "Foot", "Toes"], "hips", [
      ...[hip, hip - 0.52 * leg, 0.08].map((y) => [0.09, y, 0]),
      ...foot,
    ]);
    const reach = [0.03, 0.19, 0.19 + 0.53 * arm, wrist, wrist + 0.09];
    chain(
      ["Shoulder", "UpperArm", "LowerArm", "Hand"],
      "upperChest",
      reach.map((out) => [out, y, 0]),
    );
    chain(
      THUMB,
      `${side}Hand`,
      [0.02, 0.05, 0.07, 0.09].map((out) => [wrist + out, y - 0.01, out]),
    );
    for (const [finger, z] of Object.entries(FINGERS)) {
      const points = [0.09, 0.13, 0.155, 0.175].map((out) => [wrist + out, y, z - 0.003]);
      chain(
        PHALANGES.map((part) => finger + part),
        `${side}Hand`,
        points,
      );
    }
  }
  return joints;
}

const sideOf = (name) => /^(left|right)?(.*)$/.exec(name).slice(1);

function namer(trunk, limbs, finger, sided) {
  const words = (text) => text.split(" ");
  const [middle, outer] = [
    words("hips spine chest upperChest neck head jaw"),
    words("Eye UpperLeg LowerLeg Foot Toes Shoulder UpperArm LowerArm Hand"),
  ];
  return (name) => {
    const [side, part] = sideOf(name);
    if (!side) return words(trunk)[middle.indexOf(part)];
    if (outer.includes(part)) return sided(words(limbs)[outer.indexOf(part)], side);
    const [, digit, phalanx] = /^([A-Z][a-z]+)(.*)$/.exec(part);
    const number = 1 + (digit === "Thumb" ? THUMB.indexOf(part) : PHALANGES.indexOf(phalanx));
    return sided(finger(digit === "Little" ? "Pinky" : digit, number), side);
  };
}

const capital = (word) => word[0].toUpperCase() + word.slice(1);

export const NAMINGS = {
  mixamo: namer(
    "Hips Spine Spine1 Spine2 Neck Head Jaw",
    "Eye UpLeg Leg Foot ToeBase Shoulder Arm ForeArm Hand",
    (digit, number) => `Hand${digit}${number}`,
    (name, side) => capital(side) + name,
  ),
  unreal: namer(
    "pelvis spine_01 spine_02 spine_03 neck_01 head jaw",
    "eye thigh calf foot ball clavicle upperarm lowerarm hand",
    (digit, number) => `${digit.toLowerCase()}_0${number}`,
    (name, side) => `${name}_${side[0]}`,
  ),
  rigify: namer(
    "DEF-spine DEF-spine.001 DEF-spine.002 DEF-spine.003 DEF-spine.004 DEF-spine.006 DEF-jaw_master",
    "eye thigh shin foot toe shoulder upper_arm forearm hand",
    (digit, number) => `${digit === "Thumb" ? "" : "f_"}${digit.toLowerCase()}.0${number}`,
    (name, side) => `DEF-${name}.${side[0].toUpperCase()}`,
  ),
  /** Says nothing, so that only a table or a map can help. */
  opaque: (name) => `n${[...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 1000003, 7)}`,
};

/** A box's eight corners; the first four are its underside. */
function box(bone, [x, y, z], [width, height, depth], part) {
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].map(
    (i) => new Vector3(x + (i & 1 ? width : -width), y + (i & 4 ? height : -height), z + (i & 2 ? depth : -depth)),
  );
  return { bone, corners, part };
}

const BOX_FACES = [
  0, 1, 2, 2, 1, 3, 4, 6, 5, 5, 6, 7, 0, 4, 1, 1, 4, 5, 2, 3, 6, 6, 3, 7, 0, 2, 4, 4, 2, 6, 1, 5, 3, 3, 5, 7,
];

function boxesOf(joints, { head, girth }) {
  const boxes = joints.map(({ name, at, end }) => {
    const middle = at.clone().lerp(end, 0.5).toArray();
    const half = end
      .clone()
      .sub(at)
      .toArray()
      .map((length) => Math.abs(length) / 2);
    const thick = (radius) => half.map((each) => Math.max(each, radius));
    if (name === "head") return box(name, middle, thick(head / 2));
    if (name === "jaw") return box(name, [0, end.y, head / 2], [0.08 * head, 0.04 * head, 0.001]);
    if (name === "hips") return box(name, [0, at.y, 0], [girth, 2 * half[1], 0.7 * girth]);
    if (/spine|chest/i.test(name)) return box(name, middle, [girth, half[1], 0.7 * girth]);
    if (/Foot|Toes/.test(name)) return box(name, [middle[0], 0.02, middle[2]], [0.04, 0.02, half[2]]);
    if (/Eye/.test(name)) return box(name, middle, thick(0.051 * head), "eyeball");
    return box(name, middle, thick(/Leg/.test(name) ? 0.06 : /Arm|neck|Shoulder|Hand/.test(name) ? 0.025 : 0.008));
  });
  const find = (wanted) => joints.find(({ name }) => name === wanted).at;
  boxes.push(box("head", [0, find("head").y + 0.22 * head, head / 2], [0.15 * head, 0.02 * head, 0.001], "lips"));
  for (const side of Object.keys(SIDES)) {
    const { x, y } = find(`${side}Eye`);
    boxes.push(box("head", [x, y, head / 2], [0.08 * head, 0.01 * head, 0.001], `${side}Lid`));
  }
  return boxes;
}

/** Turns joints about themselves with all below them, and gives each joint the matrix that moved it. */
function pose(joints, { armDrop, elbowBend, fingerCurl }) {
  const moves = new Map();
  for (const { name, parent, at } of joints) {
    const [side, part] = sideOf(name);
    const [axis, degrees] =
      part === "UpperArm"
        ? ["Z", -armDrop]
        : part === "LowerArm"
          ? ["Y", -elbowBend]
          : /^(Index|Middle|Ring|Little)/.test(part)
            ? ["Z", -fingerCurl]
            : ["Z", 0];
    const turn = new Matrix4()[`makeRotation${axis}`](((SIDES[side] ?? 0) * degrees * Math.PI) / 180);
    const about = new Matrix4()
      .makeTranslation(at)
      .multiply(turn)
      .multiply(new Matrix4().makeTranslation(at.clone().negate()));
    moves.set(name, (moves.get(parent)?.clone() ?? new Matrix4()).multiply(about));
  }
  return moves;
}

/** Packs a glTF document and its binary chunk. */
export function packGlb(document, binary = Buffer.alloc(0)) {
  const chunk = (type, bytes, filler) => {
    const padded = Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, filler)]);
    return [Buffer.from(new Uint32Array([padded.length]).buffer), Buffer.from(type), padded];
  };
  const body = Buffer.concat([
    ...chunk("JSON", Buffer.from(JSON.stringify(document)), " "),
    ...chunk("BIN\0", binary, 0),
  ]);
  return Buffer.concat([Buffer.from("glTF"), Buffer.from(new Uint32Array([2, body.length + 12]).buffer), body]);
}

export function unpackGlb(glb) {
  const end = 20 + glb.readUInt32LE(12);
  return { document: JSON.parse(glb.subarray(20, end)), binary: Buffer.from(glb.subarray(end + 8)) };
}

export function requireExtension(document, name) {
  for (const key of ["extensionsUsed", "extensionsRequired"]) (document[key] ??= []).push(name);
}

/** Lays a texture over the body as seen from the front, with its middle at the hips. */
function addKtx2(document, parts, write, ktx2, corners) {
  const [primitive] = document.meshes[0].primitives;
  const places = corners.flatMap(({ x, y }) => [0.5 + x / 2, 0.95 - y / 2]);
  primitive.attributes.TEXCOORD_0 = write("VEC2", places);
  primitive.material = 0;
  const { bufferView } = document.accessors[write("SCALAR", Array(Math.ceil(ktx2.length / 4)).fill(0))];
  document.accessors.pop();
  parts.at(-1).set(ktx2);
  document.bufferViews[bufferView].byteLength = ktx2.length;
  document.images = [{ bufferView, mimeType: "image/ktx2" }];
  document.textures = [{ extensions: { KHR_texture_basisu: { source: 0 } } }];
  document.materials = [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 }, metallicFactor: 0 } }];
  requireExtension(document, "KHR_texture_basisu");
}

function accessorWriter(document, parts) {
  return (type, values, Numbers = Float32Array) => {
    const width = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 }[type];
    const numbers = Numbers.from(values);
    const byteOffset = parts.reduce((total, part) => total + part.length, 0);
    const bound = (pick) => [0, 1, 2].map((axis) => pick(...numbers.filter((_, i) => i % 3 === axis)));
    parts.push(Buffer.from(numbers.buffer));
    document.buffers[0].byteLength = byteOffset + numbers.byteLength;
    const bufferView = document.bufferViews.push({ buffer: 0, byteOffset, byteLength: numbers.byteLength }) - 1;
    const accessor = {
      bufferView,
      type,
      count: values.length / width,
      componentType: Numbers === Float32Array ? 5126 : 5123,
    };
    return (
      document.accessors.push({ ...accessor, ...(type === "VEC3" && { min: bound(Math.min), max: bound(Math.max) }) }) -
      1
    );
  };
}

const VRM0_PRESETS = {
  aa: "a",
  ih: "i",
  ou: "u",
  ee: "e",
  oh: "o",
  happy: "joy",
  sad: "sorrow",
  lookLeft: "lookleft",
  lookRight: "lookright",
};

const VRM0_RANGES = ["HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp"];

function vrmExtension(version, bones, meshNode, { morphs, expressions, lookAt, rules = {} }) {
  const indexOf = (morph) => Object.keys(morphs).indexOf(morph);
  const entries = Object.entries(expressions);
  if (version === 1) {
    const humanBones = Object.fromEntries(bones.map(([name, node]) => [name, { node }]));
    const bound = ([name, morph]) => [
      name,
      { morphTargetBinds: [{ node: meshNode, index: indexOf(morph), weight: 1 }], ...rules[name] },
    ];
    const isPreset = ([name]) => /^[a-z]/.test(name);
    const [preset, custom] = [isPreset, (entry) => !isPreset(entry)].map((test) =>
      Object.fromEntries(entries.filter(test).map(bound)),
    );
    const meta = { name: "boxes", authors: ["a test"], licenseUrl: "https://vrm.dev/licenses/1.0/" };
    return {
      VRMC_vrm: {
        specVersion: "1.0",
        meta,
        humanoid: { humanBones },
        expressions: { preset, custom },
        ...(lookAt && { lookAt: { type: lookAt } }),
      },
    };
  }
  const oldName = (name) => name.replace("ThumbProximal", "ThumbIntermediate").replace("Metacarpal", "Proximal");
  const blendShapeGroups = entries.map(([name, morph]) => ({
    name,
    presetName: VRM0_PRESETS[name] ?? (/^[a-z]/.test(name) ? name : "unknown"),
    binds: [{ mesh: 0, index: indexOf(morph), weight: 100 }],
    ...rules[name],
  }));
  return {
    VRM: {
      meta: { title: "boxes" },
      humanoid: { humanBones: bones.map(([name, node]) => ({ bone: oldName(name), node })) },
      blendShapeMaster: { blendShapeGroups },
      firstPerson: {
        ...(lookAt && { lookAtTypeName: lookAt === "bone" ? "Bone" : "BlendShape" }),
        ...Object.fromEntries(VRM0_RANGES.map((range) => [`lookAt${range}`, { curve: [0, 0, 0, 1, 1, 1, 1, 0] }])),
      },
    },
  };
}

/**
 * Returns a GLB's bytes.
 * - `naming`, `prefix`, `root`: what the nodes are called.
 * - `rolls`: a seed that gives every node's axes a direction of their own.
 * - `rootScale`, `unit`, `turn`: the root's scale, the file's units to a metre, and the turn of the whole body.
 * - `armDrop`, `elbowBend`, `fingerCurl`: degrees by which it rests out of the T-pose.
 * - `without`: a pattern of joints to leave out. `between` adds a node halfway along each bone.
 * - `hang`: for a joint, the joint that its node hangs from, or "root".
 * - `morphs`: for each name, what it moves: "lips", "pout", "leftLid", "rightLid", "Lid" or "eyeball".
 * `vrm` is 0 or 1, and then `expressions` name morphs, and `rules` have more members for them.
 * - `unseen`: a pattern of joints that have no box. `worn` are further boxes: [joint, middle, half sizes].
 * - `ktx2`: the bytes of its texture.
 * - `edit` changes the document last.
 */
export function makeAvatar(options = {}) {
  const {
    naming = "mixamo",
    prefix = "",
    root = "Armature",
    rolls,
    rootScale = 1,
    unit = 1,
    vrm,
    without,
    between,
    hang = {},
    edit,
  } = options;
  const {
    morphs = {},
    armDrop = 0,
    elbowBend = 0,
    fingerCurl = 0,
    turn = new Quaternion(0, vrm === 0 ? 1 : 0, 0, vrm === 0 ? 0 : 1),
  } = options;
  const body = { ...USUAL_BODY, ...options.body };
  const joints = jointsOf(body);
  const space = new Matrix4().compose(new Vector3(), turn, new Vector3().setScalar(unit));
  const moves = pose(joints, { armDrop, elbowBend, fingerCurl });
  const place = (bone, point) => point.clone().applyMatrix4(moves.get(bone)).applyMatrix4(space);
  const random = seededRandom(rolls ?? 0);

  const [nodes, worlds, nodeOf] = [[], [], new Map()];
  function addNode(name, parent, position) {
    const axes = rolls ? new Quaternion(...[0, 0, 0, 0].map(() => random() - 0.5)).normalize() : new Quaternion();
    const world = new Matrix4().compose(position, axes, new Vector3().setScalar(rootScale));
    const [translation, rotation, scale] = [new Vector3(), new Quaternion(), new Vector3()];
    (worlds[parent]?.clone().invert() ?? new Matrix4()).multiply(world).decompose(translation, rotation, scale);
    if (parent !== undefined) (nodes[parent].children ??= []).push(nodes.length);
    worlds.push(world);
    return (
      nodes.push({ name, translation: translation.toArray(), rotation: rotation.toArray(), scale: scale.toArray() }) - 1
    );
  }
  nodeOf.set("root", addNode(root, undefined, new Vector3()));
  const kept = joints.filter(({ name }) => !without?.test(name));
  for (const { name, parent = "root", at, end } of joints) {
    let above = nodeOf.get(hang[name] ?? parent);
    if (without?.test(name)) {
      nodeOf.set(name, above);
      continue;
    }
    if (between && parent !== "root") {
      const halfway = new Vector3().setFromMatrixPosition(worlds[above]).lerp(place(name, at), 0.5);
      if (!/^(spine|chest|upperChest|neck|head)$/.test(name))
        above = addNode(`${prefix}extra${nodes.length}`, above, halfway);
    }
    nodeOf.set(name, addNode(prefix + NAMINGS[naming](name), above, place(name, at)));
    if (/Distal/.test(name)) addNode(`${prefix}${NAMINGS[naming](name)}_end`, nodeOf.get(name), place(name, end));
  }

  const document = { asset: { version: "2.0" }, scene: 0, nodes, buffers: [{}], bufferViews: [], accessors: [] };
  const parts = [];
  const write = accessorWriter(document, parts);
  const boxes = boxesOf(joints, body).filter(({ bone }) => !options.unseen?.test(bone));
  boxes.push(...(options.worn ?? []).map((each) => box(...each)));
  const perCorner = (value) => boxes.flatMap((each) => each.corners.flatMap((corner, i) => value(each, corner, i)));
  const [down, ahead] = [
    [0, -0.02, 0],
    [0, 0, 0.01],
  ].map((move) => new Vector3(...move).applyMatrix4(space).toArray());
  const moveOf = (moved, part, corner) =>
    moved === "pout" && part === "lips" ? ahead : part?.endsWith(moved) && corner < 4 ? down : [0, 0, 0];
  const primitive = {
    attributes: {
      POSITION: write(
        "VEC3",
        perCorner(({ bone }, corner) => place(bone, corner).toArray()),
      ),
      JOINTS_0: write(
        "VEC4",
        perCorner(({ bone }) => [nodeOf.get(bone), 0, 0, 0]),
        Uint16Array,
      ),
      WEIGHTS_0: write(
        "VEC4",
        perCorner(() => [1, 0, 0, 0]),
      ),
    },
    indices: write(
      "SCALAR",
      boxes.flatMap((_, i) => BOX_FACES.map((corner) => 8 * i + corner)),
      Uint16Array,
    ),
  };
  const targets = Object.values(morphs).map((moved) => ({
    POSITION: write(
      "VEC3",
      perCorner(({ part }, _, i) => moveOf(moved, part, i)),
    ),
  }));
  const face = targets.length > 0;
  document.meshes = [
    {
      primitives: [{ ...primitive, ...(face && { targets }) }],
      ...(face && { extras: { targetNames: Object.keys(morphs) } }),
    },
  ];
  const inverseBindMatrices = write(
    "MAT4",
    worlds.flatMap((world) => world.clone().invert().toArray()),
  );
  document.skins = [{ joints: worlds.map((_, node) => node), inverseBindMatrices }];
  const meshNode = nodes.push({ name: "Head", mesh: 0, skin: 0 }) - 1;
  document.scenes = [{ nodes: [meshNode, 0] }];
  if (vrm !== undefined) {
    const bones = kept.map(({ name }) => [name, nodeOf.get(name)]);
    document.extensions = vrmExtension(vrm, bones, meshNode, { expressions: {}, ...options, morphs });
    document.extensionsUsed = Object.keys(document.extensions);
  }
  if (options.ktx2)
    addKtx2(
      document,
      parts,
      write,
      options.ktx2,
      perCorner((_, corner) => corner),
    );
  edit?.(document);
  return packGlb(document, Buffer.concat(parts));
}

const moving = (part, names) => Object.fromEntries(names.split(" ").map((name) => [name, part]));
const VISEMES = "sil PP FF TH DD kk CH SS nn RR aa E I O U".split(" ");

/** Options for each kind of face. */
export const FACES = {
  arkit: {
    morphs: {
      jawOpen: "lips",
      ...moving("pout", "mouthPucker mouthSmileLeft mouthSmileRight"),
      eyeBlinkLeft: "leftLid",
      eyeBlinkRight: "rightLid",
    },
  },
  visemes: {
    morphs: Object.fromEntries(VISEMES.map((name) => [`viseme_${name}`, /aa|E|O/.test(name) ? "lips" : "pout"])),
  },
  presets: {
    morphs: { ...moving("lips", "m0 m1 m2 m3 m4"), ...moving("Lid", "m5 m6") },
    expressions: { aa: "m0", ih: "m1", ou: "m2", ee: "m3", oh: "m4", blink: "m5", happy: "m6" },
  },
};

const LIMBS = /Shoulder|Arm|Leg|Foot|Toes/;

/** A head, a trunk and two floating hands, as made for VR. */
export const HALF_BODY = { without: new RegExp(`${LIMBS.source}|[cC]hest`), unseen: LIMBS };

const QUARTER_TURN = Math.SQRT1_2;
const FLAT_RIGIFY = {
  leftUpperLeg: "root",
  rightUpperLeg: "root",
  leftShoulder: "root",
  rightShoulder: "root",
  leftUpperArm: "root",
  rightUpperArm: "root",
  leftIndexProximal: "root",
};

/** Nodes that move no skin, ahead of the bones and under names like theirs. */
function addControls({ nodes }) {
  const names = ["ik_hand_l", "hand_tweak_r", "Foot_L", "head"];
  const controls = nodes.push({ name: "controls", children: names.map((name) => nodes.push({ name }) - 1) }) - 1;
  nodes[0].children.unshift(controls);
}

/** One body, written down in ways that must make no difference. */
export const WRITINGS = {
  "bone rolls and eye axes": { rolls: 1 },
  "a prefix and a renamed root": { prefix: "mixamorig7:", root: "Left hand prop" },
  "a prefix that looks like a side": { prefix: "R2_Top_", naming: "unreal" },
  "a root scaled by 0.01": { rootScale: 0.01, rolls: 2 },
  centimetres: { unit: 100 },
  "0.01 applied twice": { unit: 0.01, rootScale: 0.01 },
  "Z up, facing -Y": { turn: new Quaternion(QUARTER_TURN, 0, 0, QUARTER_TURN), naming: "unreal" },
  "facing -Z": { turn: new Quaternion(0, 1, 0, 0) },
  "an A-pose with bent elbows and fingers": { armDrop: 50, elbowBend: 25, fingerCurl: 15, rolls: 3, naming: "unreal" },
  "bones in between": { between: true, rolls: 4 },
  "Rigify's names": { naming: "rigify", armDrop: 35, rolls: 5, between: true },
  "Rigify's limbs, hanging from nothing": { naming: "rigify", armDrop: 35, rolls: 6, hang: FLAT_RIGIFY },
  "a Biped's tree": {
    hang: { leftUpperLeg: "spine", rightUpperLeg: "spine", leftShoulder: "neck", rightShoulder: "neck" },
  },
  "feet that hang from the root": { naming: "unreal", hang: { leftFoot: "root", rightFoot: "root" }, rolls: 8 },
  "controls beside the bones": { naming: "unreal", edit: addControls },
  "VRM 0.x": { vrm: 0, naming: "opaque" },
  "VRM 1.0": { vrm: 1, naming: "opaque", rolls: 7 },
};
