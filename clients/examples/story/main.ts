// Plays an Ink story on two characters. Usage: main.js [STORY.ink]
import { Compiler, CompilerOptions, type Story } from "inkjs/full";
import { readFileSync } from "node:fs";
import { fail } from "../shared/gestus.js";
import { startHost } from "../shared/host.js";
import type { Entry, StoryState } from "./state.js";
import { ACTORS, CONFIG, Speakers } from "./speakers.js";

const EMOTION_TAG = /\[\w+(:[\d.]+)?\]/g;

function compile(file: string | URL): Story {
  const errors: string[] = [];
  try {
    const options = new CompilerOptions(null, [], false, (message) => errors.push(message));
    return new Compiler(readFileSync(file, "utf8"), options).Compile();
  } catch (error) {
    return fail(`${file}: ${errors.join("\n") || (error as Error).message}`);
  }
}

const folder = new URL(".", import.meta.url);
const story = compile(process.argv[2] ?? new URL("story.ink", folder));
const host = await startHost<StoryState>({
  folder,
  port: 7482,
  config: CONFIG,
  character: ACTORS[0],
  view: { shot: "upper" },
});
const speakers = new Speakers(host.client);
const state: StoryState = { log: [], choices: [], turn: 0 };
let choose: ((index: number) => void) | undefined;

function tell(entry: Entry): void {
  state.log.push(entry);
  host.show(state);
}

async function ask(choices: string[]): Promise<number> {
  await speakers.awaitReader();
  host.show(Object.assign(state, { choices, turn: state.turn + 1 }));
  const index = await new Promise<number>((resolve) => (choose = resolve));
  host.show(Object.assign(state, { choices: [] }));
  return index;
}

async function playLine(line: string, tags: string[]): Promise<void> {
  const tag = (name: string) =>
    tags
      .find((each) => each.startsWith(`${name}:`))
      ?.slice(name.length + 1)
      .trim();
  const speaker = ACTORS.find((actor) => line.startsWith(`${actor}:`));
  if (!speaker) return tell({ kind: "narration", text: line });
  const text = line.slice(speaker.length + 1);
  tell({ kind: "line", speaker, text: text.replace(EMOTION_TAG, "").trim() });
  await speakers.perform({ speaker, text, toReader: tag("to") === "reader", point: tag("point") });
}

async function playStory(): Promise<void> {
  story.ResetState();
  state.log = [];
  for (;;) {
    while (story.canContinue) {
      const line = story.Continue()?.trim();
      if (line) await playLine(line, story.currentTags ?? []);
    }
    const choices = story.currentChoices.map(({ text }) => text);
    if (choices.length === 0) return;
    const index = await ask(choices);
    tell({ kind: "choice", text: choices[index] });
    story.ChooseChoiceIndex(index);
  }
}

await speakers.takePlaces();
host.open(({ type, turn, index }) => {
  if (type === "skip") speakers.skip();
  if (type === "choose" && turn === state.turn && typeof index === "number" && index in state.choices) choose?.(index);
});
// The first click also lets the browser play sound.
for (let invitation = "Begin"; ; invitation = "Begin again") {
  await ask([invitation]);
  await playStory().catch((error: Error) => tell({ kind: "narration", text: `The story broke off: ${error.message}` }));
}
