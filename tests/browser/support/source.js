// Gives tests the TypeScript modules of clients/, in Node or in a page.
import { build } from "esbuild";
import { fileURLToPath } from "node:url";

async function bundle(module, options) {
  const entry = fileURLToPath(new URL(`../../../clients/${module}`, import.meta.url));
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    target: "es2022",
    write: false,
    ...options,
  });
  return outputFiles[0].text;
}

export async function importSource(module) {
  return import(`data:text/javascript,${encodeURIComponent(await bundle(module, { format: "esm" }))}`);
}

export async function injectSource(page, module, globalName) {
  await page.addScriptTag({ content: await bundle(module, { globalName }) });
}
