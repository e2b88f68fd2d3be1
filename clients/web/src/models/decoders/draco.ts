// Draco's decoder, as three.js ships it.
// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- Declarations of modules cannot be imported.
/// <reference path="./libraries.d.ts" />
import wasm from "three/addons/libs/draco/gltf/draco_decoder.wasm" with { type: "bytes" };
import script from "three/addons/libs/draco/gltf/draco_wasm_wrapper.js" with { type: "text" };
import { startLibrary } from "./emscripten.js";

/** Each kind of array, with Draco's name for its numbers. */
const ARRAYS = {
  Int8Array: [Int8Array, "DT_INT8"],
  Uint8Array: [Uint8Array, "DT_UINT8"],
  Int16Array: [Int16Array, "DT_INT16"],
  Uint16Array: [Uint16Array, "DT_UINT16"],
  Uint32Array: [Uint32Array, "DT_UINT32"],
  Float32Array: [Float32Array, "DT_FLOAT32"],
} as const;

export type ArrayName = keyof typeof ARRAYS;
type Numbers = InstanceType<(typeof ARRAYS)[ArrayName][0]>;

export interface DracoMesh {
  index: Numbers;
  attributes: { name: string; array: Numbers; itemSize: number }[];
}

interface Mesh {
  num_points(): number;
  num_faces(): number;
}

interface Decoder {
  DecodeArrayToMesh(bytes: Int8Array, length: number, mesh: Mesh): { ok(): boolean; error_msg(): string };
  GetAttributeByUniqueId(mesh: Mesh, id: number): { ptr: number; num_components(): number };
  GetAttributeDataArrayForAllPoints(mesh: Mesh, attribute: object, type: number, size: number, to: number): boolean;
  GetTrianglesUInt32Array(mesh: Mesh, size: number, to: number): boolean;
}

interface Library extends Record<(typeof ARRAYS)[ArrayName][1], number> {
  Decoder: new () => Decoder;
  Mesh: new () => Mesh;
  HEAPU8: Uint8Array<ArrayBuffer>;
  _malloc(size: number): number;
  _free(address: number): void;
  destroy(object: object): void;
}

let library: Promise<Library> | undefined;

/** `fill` writes the numbers into the library's memory. */
function copyOut(draco: Library, name: ArrayName, count: number, fill: (size: number, to: number) => boolean): Numbers {
  const size = count * ARRAYS[name][0].BYTES_PER_ELEMENT;
  const address = draco._malloc(size);
  try {
    if (address === 0 || !fill(size, address)) throw new Error(`a Draco mesh cannot be read as a ${name}`);
    return new ARRAYS[name][0](draco.HEAPU8.buffer.slice(address, address + size));
  } finally {
    draco._free(address);
  }
}

/** `ids` and `types` are by the names of the attributes that are wanted. */
export async function decodeDraco(
  bytes: ArrayBuffer,
  ids: Record<string, number>,
  types: Record<string, ArrayName>,
): Promise<DracoMesh> {
  const draco = await (library ??= startLibrary<Library>(script, "DracoDecoderModule", wasm));
  const [decoder, mesh] = [new draco.Decoder(), new draco.Mesh()];
  try {
    const status = decoder.DecodeArrayToMesh(new Int8Array(bytes), bytes.byteLength, mesh);
    if (!status.ok()) throw new Error(`a Draco mesh cannot be decoded: ${status.error_msg()}`);
    const attributes = Object.entries(types).map(([name, type]) => {
      const attribute = decoder.GetAttributeByUniqueId(mesh, ids[name]);
      if (attribute.ptr === 0) throw new Error(`a Draco mesh lacks its attribute "${name}"`);
      const itemSize = attribute.num_components();
      const array = copyOut(draco, type, itemSize * mesh.num_points(), (size, to) =>
        decoder.GetAttributeDataArrayForAllPoints(mesh, attribute, draco[ARRAYS[type][1]], size, to),
      );
      return { name, array, itemSize };
    });
    const index = copyOut(draco, "Uint32Array", 3 * mesh.num_faces(), (size, to) =>
      decoder.GetTrianglesUInt32Array(mesh, size, to),
    );
    return { index, attributes };
  } finally {
    draco.destroy(mesh);
    draco.destroy(decoder);
  }
}
