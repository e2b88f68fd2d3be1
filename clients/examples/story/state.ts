export interface Entry {
  kind: "line" | "narration" | "choice";
  speaker?: string;
  text: string;
}

export interface StoryState {
  title: string;
  log: Entry[];
  /** None while the characters are speaking. */
  choices: string[];
  /** Counts the sets of choices, so that a second click does not answer the next one. */
  turn: number;
}

export type StoryAction = { type: "choose"; turn: number; index: number } | { type: "skip" };
