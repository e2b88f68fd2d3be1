// Compresses a GLB with the makers' own encoders.
import draco3d from "draco3d";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { makeAvatar, packGlb, requireExtension, unpackGlb } from "./avatars.js";
import { scratchFile } from "./server.js";

const encoders = await draco3d.createEncoderModule();

/** Basis Universal 1.16's `basisu -ktx2`, of one picture: red and green above, blue and yellow below. */
export const KTX2 = Object.fromEntries(
  ["etc1s", "uastc"].map((name) => [name, readFileSync(new URL(`textures/${name}.ktx2`, import.meta.url))]),
);

/** Gives the path of what gltfpack made. It quantizes the attributes too, and keeps the names. */
export function gltfpackFile(glb, ...flags) {
  const out = scratchFile("packed.glb");
  execFileSync("gltfpack", ["-i", scratchFile("plain.glb", glb), "-o", out, "-kn", "-ke", ...flags], { stdio: "pipe" });
  return out;
}

export const withMeshopt = (glb, ...flags) => readFileSync(gltfpackFile(glb, "-cc", ...flags));

/** gltfpack refuses a file that has KTX2 already, so the texture passes through it as a PNG. */
export function withMeshoptAndKtx2(options, ktx2) {
  const edit = (document) => {
    Object.assign(document, { textures: [{ source: 0 }], extensionsUsed: undefined, extensionsRequired: undefined });
    document.images[0].mimeType = "image/png";
  };
  const { document, binary } = unpackGlb(withMeshopt(makeAvatar({ ...options, ktx2, edit })));
  document.images[0].mimeType = "image/ktx2";
  document.textures = [{ extensions: { KHR_texture_basisu: { source: 0 } } }];
  requireExtension(document, "KHR_texture_basisu");
  return packGlb(document, binary);
}

/** For a file of `makeAvatar`. Morphs are not compressed, so a mesh with morphs must keep the order of its vertices. */
export function withDraco(glb) {
  const { document, binary } = unpackGlb(glb);
  const [primitive] = document.meshes[0].primitives;
  const takeOut = (index) => {
    const accessor = document.accessors[index];
    const { byteOffset, byteLength } = document.bufferViews[accessor.bufferView];
    const bytes = new Uint8Array(binary.subarray(byteOffset, byteOffset + byteLength));
    binary.fill(0, byteOffset, byteOffset + byteLength);
    delete accessor.bufferView;
    return [accessor.count, new (accessor.componentType === 5126 ? Float32Array : Uint16Array)(bytes.buffer)];
  };
  const [builder, mesh, encoder] = [new encoders.MeshBuilder(), new encoders.Mesh(), new encoders.Encoder()];
  const [corners, indices] = takeOut(primitive.indices);
  builder.AddFacesToMesh(mesh, corners / 3, Uint32Array.from(indices));
  const attributes = {};
  for (const [name, index] of Object.entries(primitive.attributes).reverse()) {
    const [count, values] = takeOut(index);
    const add = values instanceof Float32Array ? "AddFloatAttribute" : "AddUInt16Attribute";
    const kind = name === "POSITION" ? encoders.POSITION : encoders.GENERIC;
    attributes[name] = builder[add](mesh, kind, count, values.length / count, values);
  }
  encoder.SetAttributeQuantization(encoders.POSITION, 14);
  encoder.SetEncodingMethod(primitive.targets ? encoders.MESH_SEQUENTIAL_ENCODING : encoders.MESH_EDGEBREAKER_ENCODING);
  const out = new encoders.DracoInt8Array();
  const stream = Buffer.from(
    Array.from({ length: encoder.EncodeMeshToDracoBuffer(mesh, out) }, (_, i) => out.GetValue(i)),
  );

  const bufferView = document.bufferViews.push({ buffer: 0, byteOffset: binary.length, byteLength: stream.length }) - 1;
  document.buffers[0].byteLength = binary.length + stream.length;
  primitive.extensions = { KHR_draco_mesh_compression: { bufferView, attributes } };
  requireExtension(document, "KHR_draco_mesh_compression");
  return packGlb(document, Buffer.concat([binary, stream]));
}
