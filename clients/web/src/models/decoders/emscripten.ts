/**
 * Starts a library that Emscripten built, whose script declares the function `name`. The script is no module, and is
 * shown no `process`, which would send it to look for its files.
 */
export function startLibrary<Library>(script: string, name: string, wasmBinary: Uint8Array): Promise<Library> {
  const start = new Function("process", `${script}\nreturn ${name};`)() as (settings: object) => Promise<Library>;
  return start({ wasmBinary });
}
