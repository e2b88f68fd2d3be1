// Each library is loaded when a file first needs it.
import type { ArrayName } from "./draco.js";

export const CODECS = {
  async meshopt(count: number, stride: number, bytes: Uint8Array, mode: string, filter?: string) {
    const { MeshoptDecoder } = await import("three/addons/libs/meshopt_decoder.module.js");
    return MeshoptDecoder.decodeGltfBufferAsync(count, stride, bytes, mode, filter);
  },
  async draco(bytes: ArrayBuffer, ids: Record<string, number>, types: Record<string, ArrayName>) {
    return (await import("./draco.js")).decodeDraco(bytes, ids, types);
  },
  async ktx2(bytes: ArrayBuffer) {
    return (await import("./basis.js")).transcodeKtx2(bytes);
  },
};

export type Codecs = typeof CODECS;
