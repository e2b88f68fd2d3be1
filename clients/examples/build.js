// Builds each example into OUTDIR/NAME: main.js for Node, and its page.
import { build } from "esbuild";
import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = fileURLToPath(new URL(".", import.meta.url));

for (const name of ["story", "chat"]) {
  const [from, outdir] = [join(here, name), join(process.argv[2], name)];
  const common = { bundle: true, format: "esm", outdir, logLevel: "warning" };
  await build({ ...common, entryPoints: [join(from, "page.ts")] });
  await build({ ...common, entryPoints: [join(from, "main.ts")], platform: "node", external: ["ws", "inkjs"] });
  copyFileSync(join(here, "shared/style.css"), join(outdir, "style.css"));
  for (const file of readdirSync(from))
    if (/\.(html|ink|json)$/.test(file)) copyFileSync(join(from, file), join(outdir, file));
}
