// The smallest file that is both an avatar and a clip: a triangle on each bone, two morphs and a short animation.

const sided = (side, x) => [
  [`${side}UpperArm`, "spine", [0.17 * x, 0.3, 0]],
  [`${side}LowerArm`, `${side}UpperArm`, [0.27 * x, 0, 0]],
  [`${side}Hand`, `${side}LowerArm`, [0.24 * x, 0, 0]],
  [`${side}UpperLeg`, "hips", [0.09 * x, -0.05, 0]],
  [`${side}LowerLeg`, `${side}UpperLeg`, [0, -0.42, 0]],
  [`${side}Foot`, `${side}LowerLeg`, [0, -0.4, 0]],
  [`${side}Eye`, "head", [0.03 * x, 0.07, 0.08]],
];
const BONES = [
  ["hips", undefined, [0, 0.95, 0]],
  ["spine", "hips", [0, 0.15, 0]],
  ["head", "spine", [0, 0.42, 0]],
  ...sided("left", 1),
  ...sided("right", -1),
];
const COMPONENT_TYPES = new Map([
  [Uint8Array, 5121],
  [Uint16Array, 5123],
  [Float32Array, 5126],
]);
const WIDTHS = { SCALAR: 1, VEC3: 3, VEC4: 4, MAT4: 16 };

function placeOf(name) {
  const [, parent, offset] = BONES.find((bone) => bone[0] === name);
  return parent ? placeOf(parent).map((value, axis) => value + offset[axis]) : offset;
}

const VRM = {
  glb: undefined,
  vrm0: {
    VRM: {
      humanoid: { humanBones: BONES.map(([bone], node) => ({ bone, node })) },
      firstPerson: { lookAtTypeName: "Bone" },
      blendShapeMaster: { blendShapeGroups: [{ presetName: "a", binds: [{ mesh: 0, index: 0, weight: 100 }] }] },
    },
  },
  vrm1: {
    VRMC_vrm: {
      humanoid: { humanBones: Object.fromEntries(BONES.map(([name], node) => [name, { node }])) },
      lookAt: { type: "expression" },
      expressions: { preset: { aa: { morphTargetBinds: [{ node: BONES.length, index: 0, weight: 1 }] } } },
    },
  },
};

/** Gives `{document, binary}`. `format` is glb, vrm0 or vrm1. */
export function doll(format = "glb") {
  const [accessors, bufferViews] = [[], []];
  let binary = Buffer.alloc(0);
  function add(Kind, type, numbers) {
    const bytes = Buffer.from(Kind.from(numbers).buffer);
    const bufferView = bufferViews.push({ buffer: 0, byteOffset: binary.length, byteLength: bytes.length }) - 1;
    binary = Buffer.concat([binary, bytes, Buffer.alloc(-bytes.length & 3)]);
    const count = numbers.length / WIDTHS[type];
    return accessors.push({ bufferView, componentType: COMPONENT_TYPES.get(Kind), type, count }) - 1;
  }

  const places = BONES.map(([name]) => placeOf(name));
  const corners = places.flatMap(([x, y, z]) => [x - 0.06, y - 0.08, z, x + 0.06, y, z + 0.08, x, y + 0.15, z - 0.06]);
  const perCorner = (values) => BONES.flatMap((_, bone) => [0, 1, 2].flatMap(() => values(bone)));
  const morph = add(
    Float32Array,
    "VEC3",
    perCorner((bone) => [0, bone === 2 ? -0.02 : 0, 0]),
  );
  const primitive = {
    attributes: {
      POSITION: add(Float32Array, "VEC3", corners),
      JOINTS_0: add(
        Uint8Array,
        "VEC4",
        perCorner((bone) => [bone, 0, 0, 0]),
      ),
      WEIGHTS_0: add(
        Float32Array,
        "VEC4",
        perCorner(() => [1, 0, 0, 0]),
      ),
    },
    indices: add(Uint16Array, "SCALAR", [...Array(3 * BONES.length).keys()]),
    targets: [{ POSITION: morph }, { POSITION: accessors.length + 1 }],
  };
  const inverses = places.flatMap(([x, y, z]) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1]);
  const skin = { joints: [...BONES.keys()], inverseBindMatrices: add(Float32Array, "MAT4", inverses) };
  const sparse = { count: 1, indices: { bufferView: 4, componentType: 5123 }, values: { bufferView: 0 } };
  accessors.push({ componentType: 5126, type: "VEC3", count: 3 * BONES.length, sparse });

  const input = add(Float32Array, "SCALAR", [0, 0.1]);
  const still = [0, 0, 0, 0];
  const tracks = [
    [0, "translation", "STEP", add(Float32Array, "VEC3", [0, 0.95, 0, 0, 0.94, 0.01])],
    [3, "rotation", "LINEAR", add(Float32Array, "VEC4", [0, 0, 0, 1, 0, 0, -0.28, 0.96])],
    [
      2,
      "rotation",
      "CUBICSPLINE",
      add(Float32Array, "VEC4", [still, [0, 0, 0, 1], still, still, [0.28, 0, 0, 0.96], still].flat()),
    ],
    [BONES.length, "weights", "LINEAR", add(Float32Array, "SCALAR", [0, 0, 1, 0.5])],
  ];
  const nodes = BONES.map(([name, , translation]) => {
    const children = [...BONES.keys()].filter((child) => BONES[child][1] === name);
    return { name, translation, rotation: [0, 0, 0, 1], ...(children.length > 0 && { children }) };
  });
  const document = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0, BONES.length] }],
    nodes: [...nodes, { name: "skin", mesh: 0, skin: 0, scale: [1, 1, 1] }],
    meshes: [{ primitives: [primitive], extras: { targetNames: ["viseme_aa", "eyeBlinkLeft"] } }],
    skins: [skin],
    animations: [
      {
        channels: tracks.map(([node, path], sampler) => ({ sampler, target: { node, path } })),
        samplers: tracks.map(([, , interpolation, output]) => ({ input, output, interpolation })),
      },
    ],
    accessors,
    bufferViews,
    buffers: [{ byteLength: binary.length }],
    extensions: VRM[format],
  };
  return { document, binary };
}

export function packGlb({ document, binary }) {
  const text = JSON.stringify(document);
  const json = Buffer.from(text + " ".repeat(-Buffer.byteLength(text) & 3));
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const length = 28 + json.length + binary.length;
  const parts = ["glTF", words(2, length, json.length), "JSON", json, words(binary.length), "BIN\0", binary];
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}
