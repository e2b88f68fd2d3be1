// Opens an Ink story, and finds out from its compiled form what it holds.
import { Compiler, CompilerOptions, Story } from "inkjs/full";
import { readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { fail } from "../shared/gestus.js";

export interface Script {
  story: Story;
  title: string;
  /** Every piece of text and every tag, in the order of the file. */
  texts: string[];
  tags: string[];
}

/** Without its byte order mark. */
export const readText = (file: string) => new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));

/** The value of a tag such as `# to: reader`. */
export function tagValue(tags: string[], name: string): string | undefined {
  const pairs = tags.map((tag) => tag.match(/^\s*([^:]*?)\s*:\s*(.*?)\s*$/));
  return pairs.find((pair) => pair?.[1].toLowerCase() === name)?.[2] || undefined;
}

function compile(file: string): Story {
  const messages: string[] = [];
  // Ink finds every INCLUDE from the folder of the first file.
  const files = { ResolveInkFilename: (name: string) => resolve(dirname(file), name), LoadInkFileContents: readText };
  try {
    if (file.endsWith(".json")) return new Story(readText(file));
    const options = new CompilerOptions(basename(file), [], false, (message) => messages.push(message), files);
    return new Compiler(readText(file), options).Compile();
  } catch (error) {
    return fail(`${file}: ${messages.join("\n") || (error as Error).message}`);
  }
}

/** In Ink's JSON, text starts with ^, a tag lies between # and /#, and a choice's label between str and /str. */
function survey(node: unknown, found: { texts: string[]; tags: string[]; externals: Set<string> }): void {
  if (typeof node !== "object" || node === null) return;
  if ("x()" in node) found.externals.add(String(node["x()"]));
  let into: string[] | undefined = found.texts;
  for (const item of Object.values(node)) {
    if (item === "#" || item === "str") into = item === "#" ? found.tags : undefined;
    else if (item === "/#" || item === "/str") into = found.texts;
    else if (typeof item === "string" && item.startsWith("^")) into?.push(item.slice(1));
    else survey(item, found);
  }
}

export function openScript(file: string): Script {
  const story = compile(file);
  const found = { texts: [], tags: [], externals: new Set<string>() };
  survey(JSON.parse(story.ToJson() as string).root, found);
  story.allowExternalFunctionFallbacks = true;
  for (const name of found.externals) {
    if (story.HasFunction(name)) continue;
    console.error(`${file}: EXTERNAL ${name} has no fallback function, so it does nothing and gives 0`);
    story.BindExternalFunctionGeneral(name, () => 0, true);
  }
  const title = tagValue(found.tags, "title") ?? basename(file).replace(/(\.ink)?(\.json)?$/, "");
  return { story, title, texts: found.texts, tags: found.tags };
}

/** Whether Ink will print the start of this choice as the next line, as it does with all that stands before a [. */
export function printsItself(story: Story, index: number): boolean {
  const { targetPath } = story.currentChoices[index];
  return targetPath !== null && story.ContentAtPath(targetPath).container?.namedContent.has("$r2") === true;
}
