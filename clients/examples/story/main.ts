// Plays an Ink story on its speakers. Usage: main.js [STORY.ink [CONFIG.json]]
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { startHost } from "../shared/host.js";
import { Cast, readConfig } from "./cast.js";
import { openScript, printsItself, tagValue } from "./ink.js";
import { Speakers } from "./speakers.js";
import type { Entry, StoryState } from "./state.js";
import { withoutTags } from "./tags.js";

const MOST_LINES_IN_A_ROW = 10_000;

const folder = new URL(".", import.meta.url);
const file = process.argv[2] || fileURLToPath(new URL("story.ink", folder));
const script = openScript(file);
const { story, title } = script;
const given = readConfig(file, process.argv[3]);
const cast = new Cast(script, given.config);
const host = await startHost<StoryState>({
  folder,
  port: 7482,
  config: cast.config,
  configFolder: dirname(given.file),
  character: cast.names[0],
  view: { shot: "upper" },
});
const speakers = new Speakers(host.client, cast);
const state: StoryState = { title, log: [], choices: [], turn: 0 };
let choose: ((index: number) => void) | undefined;

// Without this, Ink throws, and the line that it had just made is lost.
let mistakes: string[] = [];
story.onError = (message) => mistakes.push(message);

async function ask(choices: string[]): Promise<number> {
  host.show(state);
  await speakers.awaitReader();
  host.show(Object.assign(state, { choices, turn: state.turn + 1 }));
  const index = await new Promise<number>((resolve) => (choose = resolve));
  host.show(Object.assign(state, { choices: [] }));
  return index;
}

async function playLine(line: string, tags: string[], isChoice: boolean): Promise<void> {
  const { speaker, text } = cast.read(line, tags);
  const kind: Entry["kind"] = speaker ? "line" : isChoice ? "choice" : "narration";
  const voice = speaker ?? (isChoice ? undefined : cast.narrator);
  if (!voice) return void state.log.push({ kind, text });
  await speakers.bringOn(voice);
  state.log.push({ kind, speaker, text: await withoutTags(host.client, voice, text) });
  host.show(state);
  const to = speaker ? tagValue(tags, "to") : "reader";
  await speakers.perform({ speaker: voice, text, to, point: tagValue(tags, "point") });
}

/** Up to the next choices, or the end. */
async function playLines(startsWithChoice: boolean): Promise<void> {
  for (let count = 0; story.canContinue; count++) {
    if (count === MOST_LINES_IN_A_ROW) throw new Error(`it has gone on for ${count} lines with no choice`);
    const line = story.Continue()?.trim();
    const [tags, isChoice] = [story.currentTags ?? [], startsWithChoice && count === 0];
    const joined = line && isChoice && cast.splitChoice(line);
    if (joined) {
      await playLine(joined[0], [], true);
      await playLine(joined[1], tags, false);
    } else if (line) await playLine(line, tags, isChoice);
    for (const mistake of mistakes) console.error(`${file}: ${mistake}`);
    // A knot with no END simply ends the story.
    const error = mistakes.find((mistake) => /^RUNTIME ERROR/.test(mistake) && !/ran out of content/.test(mistake));
    mistakes = [];
    if (error) throw new Error(error);
  }
}

async function playStory(): Promise<void> {
  story.ResetState();
  state.log = [];
  await playLines(false);
  while (story.currentChoices.length > 0) {
    const choices = story.currentChoices.map(({ text }) => text);
    const index = await ask(choices);
    const isPrinted = printsItself(story, index);
    if (!isPrinted) state.log.push({ kind: "choice", text: choices[index] });
    story.ChooseChoiceIndex(index);
    await playLines(isPrinted);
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
  await playStory().catch(({ message }: Error) =>
    state.log.push({ kind: "narration", text: `The story broke off: ${message}` }),
  );
}
