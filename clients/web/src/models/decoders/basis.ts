// Basis Universal's transcoder, as three.js ships it. A model is loaded without its renderer, so the formats that the
// GPU reads are not known, and a texture becomes plain RGBA, as a PNG does.
import script from "three/addons/libs/basis/basis_transcoder.js" with { type: "text" };
import wasm from "three/addons/libs/basis/basis_transcoder.wasm" with { type: "bytes" };
import { startLibrary } from "./emscripten.js";

const LONGEST_SIDE = 8192;
const RGBA32 = 13;

export interface Pixels {
  data: Uint8Array;
  width: number;
  height: number;
}

interface Ktx2File {
  isValid(): boolean;
  getWidth(): number;
  getHeight(): number;
  startTranscoding(): number;
  /** The place is the level, layer and face; the options are the format, its alpha flag and two channels. */
  transcodeImage(to: Uint8Array, ...placeAndOptions: number[]): number;
  close(): void;
  delete(): void;
}

interface Library {
  initializeBasis(): void;
  KTX2File: new (bytes: Uint8Array) => Ktx2File;
}

let library: Promise<Library> | undefined;

export async function transcodeKtx2(bytes: ArrayBuffer): Promise<Pixels> {
  const basis = await (library ??= startLibrary<Library>(script, "BASIS", wasm));
  basis.initializeBasis();
  const file = new basis.KTX2File(new Uint8Array(bytes));
  try {
    if (!file.isValid()) throw new Error("a texture is not KTX2 with ETC1S or UASTC");
    const [width, height] = [file.getWidth(), file.getHeight()];
    if (Math.max(width, height) > LONGEST_SIDE) {
      throw new Error(`a KTX2 texture is past the limit of ${LONGEST_SIDE} pixels a side`);
    }
    const data = new Uint8Array(4 * width * height);
    if (!file.startTranscoding() || !file.transcodeImage(data, 0, 0, 0, RGBA32, 0, -1, -1)) {
      throw new Error("a KTX2 texture is damaged");
    }
    return { data, width, height };
  } finally {
    file.close();
    file.delete();
  }
}
