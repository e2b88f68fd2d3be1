// Builds the viewer into one flat folder: node clients/web/build.js OUTDIR
import { build } from "esbuild";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const here = path.dirname(fileURLToPath(import.meta.url));
const examplesFolder = path.join(here, "../../config/examples");
const schemasFolder = path.join(here, "../../schemas");
const FIRST_EXAMPLE = "hello.xml";
const OPTIONS = { bundle: true, format: "esm", target: "es2022", minify: true, logLevel: "warning" };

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
      const beside = path.join(examplesFolder, name.replace(/xml$/, "json"));
      const scene = fs.existsSync(beside) ? JSON.parse(fs.readFileSync(beside, "utf8")) : undefined;
      return { name, title: titleOf(xml) || name, xml, scene };
    });
}

/** What the editor completes from. Shorter names come first, and so the standard's elements before the extensions'. */
async function readGrammar() {
  const entryPoints = [path.join(here, "src/editor/grammar.ts")];
  const { outputFiles } = await build({ ...OPTIONS, entryPoints, write: false });
  const { grammarOf } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  const names = fs.readdirSync(schemasFolder).filter((name) => name.endsWith(".xsd"));
  names.sort((a, b) => a.length - b.length);
  return grammarOf(names.map((name) => fs.readFileSync(path.join(schemasFolder, name), "utf8")));
}

const [out, ...extra] = process.argv.slice(2);
if (!out || out.startsWith("-") || extra.length > 0) {
  console.error("usage: node clients/web/build.js OUTDIR");
  process.exit(2);
}

// A chunk's name changes with its content, so old ones would pile up.
for (const name of fs.existsSync(out) ? fs.readdirSync(out) : []) {
  if (/^part-\w{8}\.js$/.test(name)) fs.rmSync(path.join(out, name));
}

await Promise.all([
  // `gestus film` evaluates this as one script.
  build({
    ...OPTIONS,
    entryPoints: { film: path.join(here, "src/film/index.ts") },
    outdir: out,
    format: "iife",
    globalName: "film",
    define: { "import.meta.url": '"about:blank"' },
  }),
  build({
    ...OPTIONS,
    entryPoints: { viewer: path.join(here, "src/page/main.ts") },
    outdir: out,
    splitting: true,
    chunkNames: "part-[hash]",
    define: { BML_GRAMMAR: JSON.stringify(await readGrammar()), DECODERS_URL: '"decoders.js"' },
  }),
  // The server knows this one by its name.
  build({
    ...OPTIONS,
    entryPoints: { decoders: path.join(here, "src/models/decoders/worker.ts") },
    outdir: out,
    format: "iife",
  }),
  build({
    ...OPTIONS,
    entryPoints: { viewer: path.join(here, "static/css/index.css") },
    outdir: out,
    loader: { ".webp": "file" },
    assetNames: "[name]",
  }),
]).catch(() => process.exit(1));

fs.writeFileSync(path.join(out, "examples.json"), JSON.stringify(readExamples()));
// make goes by the date of index.html, so it is written last, and written anew.
for (const name of ["icon.svg", "index.html"]) {
  fs.writeFileSync(path.join(out, name), fs.readFileSync(path.join(here, "static", name)));
}
