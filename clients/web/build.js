// Builds the viewer into one flat folder: node clients/web/build.js OUTDIR
import { build } from "esbuild";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const here = path.dirname(fileURLToPath(import.meta.url));
const examplesFolder = path.join(here, "../../config/examples");
const FIRST_EXAMPLE = "hello.xml";

/** The first line of the comment that opens the file. */
function titleOf(xml) {
  return /^\s*(?:<\?xml[^>]*>\s*)?<!--\s*([^\n]*?)\s*(?:-->|\n)/.exec(xml)?.[1];
}

function readExamples() {
  const names = fs.existsSync(examplesFolder) ? fs.readdirSync(examplesFolder).sort() : [];
  return names
    .filter((name) => name.endsWith(".xml"))
    .sort((a, b) => Number(b === FIRST_EXAMPLE) - Number(a === FIRST_EXAMPLE))
    .map((name) => {
      const xml = fs.readFileSync(path.join(examplesFolder, name), "utf8");
      return { name, title: titleOf(xml) || name, xml };
    });
}

const [out, ...extra] = process.argv.slice(2);
if (!out || out.startsWith("-") || extra.length > 0) {
  console.error("usage: node clients/web/build.js OUTDIR");
  process.exit(2);
}

await build({
  entryPoints: { viewer: path.join(here, "src/page/main.ts") },
  outdir: out,
  bundle: true,
  format: "esm",
  target: "es2022",
  minify: true,
  logLevel: "warning",
}).catch(() => process.exit(1));

fs.writeFileSync(path.join(out, "examples.json"), JSON.stringify(readExamples()));
// make goes by the date of index.html, so it is written last, and written anew.
for (const name of ["viewer.css", "icon.svg", "index.html"]) {
  fs.writeFileSync(path.join(out, name), fs.readFileSync(path.join(here, "static", name)));
}
