// Builds the package into dist/. Its "three" entry is the part of the viewer that draws characters.
import { build } from "esbuild";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";

const here = path.dirname(fileURLToPath(import.meta.url));
const dist = path.join(here, "dist");
const entries = {
  index: path.join(here, "src/index.ts"),
  node: path.join(here, "src/node.ts"),
  three: path.join(here, "../web/src/three.ts"),
};

fs.rmSync(dist, { recursive: true, force: true });

// The decoders that three.js ships as plain files are bundled too, since no application would know to serve them.
const decoders = {
  name: "decoders",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^three\/addons\/libs\/(basis|draco)\// }, (file) => ({
      path: createRequire(import.meta.url).resolve(file.path),
    })),
};

// three-vrm is bundled: as a dependency it would bring three.js to those who need neither.
await build({
  entryPoints: entries,
  outdir: dist,
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  external: ["three", "ws"],
  plugins: [decoders],
  logLevel: "warning",
}).catch(() => process.exit(1));

const { diagnostics } = ts
  .createProgram([entries.index, entries.three], {
    strict: true,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    types: [],
    noCheck: true,
    declaration: true,
    emitDeclarationOnly: true,
    stripInternal: true,
    rootDir: path.join(here, ".."),
    outDir: path.join(dist, "types"),
  })
  .emit();
for (const { messageText } of diagnostics) console.error(ts.flattenDiagnosticMessageText(messageText, "\n"));
if (diagnostics.length > 0) process.exit(1);
