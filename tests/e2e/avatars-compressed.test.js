// Files that meshopt or Draco compressed read as their plain twins do.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, rmSync } from "node:fs";
import { spawnSync } from "node:child_process";
import { describe, it } from "node:test";
import { FACES, makeAvatar, packGlb, unpackGlb } from "../support/avatars.js";
import { KTX2, gltfpackFile, withDraco, withMeshopt } from "../support/compress.js";
import { doll, packGlb as packDoll } from "../support/doll.js";
import { assertAlike, describeAll } from "../support/descriptions.js";
import { seededRandom } from "../support/samples.js";
import { parseMessages } from "../support/schemas.js";
import { configFile, gestus, scratchFile } from "../support/server.js";

const STOUT = { body: { girth: 0.21, head: 0.3 }, armDrop: 40, rolls: 3 };
const plain = makeAvatar({ ...STOUT, ...FACES.arkit });

function edited(glb, edit) {
  const { document, binary } = unpackGlb(glb);
  edit(document, binary);
  return packGlb(document, binary);
}

const meshoptOf = ({ bufferViews }) => bufferViews[0].extensions.EXT_meshopt_compression;
const dracoOf = ({ meshes }) => meshes[0].primitives[0].extensions.KHR_draco_mesh_compression;
const streamOf = (document, binary) => binary.subarray(document.bufferViews.at(-1).byteOffset);

describe("a compressed avatar", { timeout: 300_000 }, () => {
  it("has the measures and the shapes of its plain twin", async () => {
    const ratified = (document) =>
      Object.assign(document, JSON.parse(JSON.stringify(document).replaceAll("EXT_meshopt", "KHR_meshopt")));
    const { twin, reordered, ...others } = await describeAll({
      twin: plain,
      meshopt: withMeshopt(plain),
      normalised: withMeshopt(plain, "-vpn"),
      floats: withMeshopt(plain, "-noq"),
      ratified: edited(withMeshopt(plain), ratified),
      quantized: readFileSync(gltfpackFile(plain)),
      fallback: readFileSync(gltfpackFile(plain, "-cf")),
      draco: withDraco(plain),
      ktx2: makeAvatar({ ...STOUT, ...FACES.arkit, ktx2: KTX2.etc1s }),
      reordered: withDraco(makeAvatar(STOUT)),
    });
    for (const [name, { avatar }] of Object.entries(others)) {
      assertAlike(avatar.physique, twin.avatar.physique, name);
      assert.deepEqual(avatar.shapes, twin.avatar.shapes, name);
    }
    const { height, ribs, pelvis, skullRadius } = twin.avatar.physique;
    assertAlike(reordered.avatar.physique, { height, ribs, pelvis, skullRadius }, "reordered");
  });

  it("is refused with the cause if it is damaged, or too large when decoded", async () => {
    const [meshopt, draco] = [withMeshopt(plain), withDraco(plain)];
    // An Edgebreaker header that claims 2 ** 27 points, triangles and symbols.
    const many = [0x80, 0x80, 0x80, 0x40];
    const greedy = [...Buffer.from("DRACO"), 2, 2, 1, 1, 0, 0, 0, ...many, ...many, 0, ...many, 0];
    const cases = [
      [meshopt, (file) => (meshoptOf(file).byteLength -= 9), /bufferViews.*: its compressed bytes are damaged/],
      [meshopt, (file) => (meshoptOf(file).count = 2e9), /past the limit of 256 MiB when decoded/],
      [meshopt, (file) => (meshoptOf(file).byteStride = 6), /do not go together/],
      [meshopt, (file) => (meshoptOf(file).byteOffset = 1e6), /runs past the end of its buffer/],
      [draco, (file, binary) => streamOf(file, binary).write("LIZARD"), /cannot be decoded: Draco says "Not a Draco/],
      [draco, (file) => (file.bufferViews.at(-1).byteLength = 200), /draco_mesh_compression: it cannot be decoded/],
      [draco, (file) => (dracoOf(file).attributes.POSITION = 9), /no attribute 9 with the 3 numbers of POSITION/],
      [draco, (file, binary) => streamOf(file, binary).set(greedy), /it needs more than the limit of 1024 MiB/],
    ];
    const files = cases.map(([glb, edit]) => scratchFile("a.glb", edited(glb, edit)));
    const lines = (await gestus(["check", ...files])).stdout.trim().split("\n");
    assert.equal(lines.length, cases.length, lines.join("\n"));
    cases.forEach(([, , cause], i) => assert.match(lines[i], cause));
  });

  it("is survived with damage anywhere in its compressed bytes", async () => {
    const random = seededRandom(2);
    const originals = [withMeshopt(plain), withDraco(plain), withDraco(makeAvatar())];
    const files = Array.from({ length: 60 }, (_, i) => {
      const damage = (document, binary) => {
        const bytes = i % 3 === 0 ? binary : streamOf(document, binary);
        bytes[Math.floor(random() ** 2 * bytes.length)] = 256 * random();
      };
      return scratchFile("a.glb", edited(originals[i % 3], damage));
    });
    const { status, stdout } = await gestus(["check", ...files]);
    assert.equal(status, 1);
    for (const file of files) assert.ok(stdout.includes(file));
  });

  it("says what is missing if Draco's program is not beside ours", () => {
    const alone = scratchFile("gestus");
    copyFileSync(process.env.GESTUS ?? "build/gestus", alone);
    const { stdout } = spawnSync(alone, ["check", scratchFile("a.glb", withDraco(plain))], { encoding: "utf8" });
    rmSync(alone);
    assert.match(stdout, /gestus-draco, which belongs beside gestus, cannot be started/);
  });
});

describe("a clip", { timeout: 300_000 }, () => {
  async function lastFrame(file) {
    const input = '<bml><animation name="c" start="0"/></bml>';
    const args = ["render", "-", "--still", "--seconds", "0.6", "--config", configFile({ clips: { c: { file } } })];
    const { status, stdout, stderr } = await gestus(args, { input });
    assert.equal(status, 0, stderr);
    return parseMessages(stdout).findLast(({ type }) => type === "frame");
  }

  it("plays the same when meshopt compressed it, or when its accessors name its morphs", async () => {
    const { document, binary } = doll();
    const times = document.bufferViews[document.accessors[document.animations[0].samplers[0].input].bufferView];
    binary.writeFloatLE(1, times.byteOffset + 4);
    document.meshes[0].extras.targetNames = ["jawOpen", "cheekPuff"];
    const glb = packDoll({ document, binary });
    const wanted = await lastFrame(scratchFile("c.glb", glb));
    assert.ok(wanted.weights.jawOpen > 0.2);

    const onAccessors = ({ meshes: [mesh], accessors }) => {
      mesh.primitives[0].targets.forEach(({ POSITION }, i) => (accessors[POSITION].name = mesh.extras.targetNames[i]));
      delete mesh.extras;
    };
    for (const file of [withMeshopt(glb), readFileSync(gltfpackFile(glb, "-cf")), edited(glb, onAccessors)]) {
      const { rotations, weights } = await lastFrame(scratchFile("c.glb", file));
      assertAlike(rotations, wanted.rotations, "rotations", 0.01);
      assertAlike(weights, { jawOpen: wanted.weights.jawOpen }, "weights", 0.01);
    }
  });
});
