// Gives tests the JavaScript client as Node loads it, built from its source.
import { build } from "esbuild";
import { fileURLToPath, pathToFileURL } from "node:url";
import { scratchFile } from "./server.js";

export async function importPackage() {
  const outfile = scratchFile("gestus.cjs");
  const entry = fileURLToPath(new URL("../../clients/js/src/node.ts", import.meta.url));
  await build({ entryPoints: [entry], bundle: true, platform: "node", outfile });
  return (await import(pathToFileURL(outfile))).default;
}
