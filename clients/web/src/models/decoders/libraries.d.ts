// The scripts that Emscripten wrote are imported as text, and their WebAssembly as bytes.
declare module "three/addons/libs/*.wasm" {
  const bytes: Uint8Array;
  export default bytes;
}

declare module "three/addons/libs/basis/*.js" {
  const source: string;
  export default source;
}

declare module "three/addons/libs/draco/*.js" {
  const source: string;
  export default source;
}
