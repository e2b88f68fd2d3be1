// node clients/bridge/build.js FOLDER writes the bridge and its example there, each as one file that needs only Node.
import { build } from "esbuild";
import { fileURLToPath } from "node:url";

const source = (path) => fileURLToPath(new URL(path, import.meta.url));

await build({
  entryPoints: { "gestus-bridge": source("src/main.ts"), planner: source("examples/planner.ts") },
  outdir: process.argv[2],
  outExtension: { ".js": ".cjs" },
  bundle: true,
  platform: "node",
  target: "node18",
  banner: { js: "#!/usr/bin/env node" },
});
