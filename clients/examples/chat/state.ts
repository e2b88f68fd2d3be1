export interface Turn {
  role: "user" | "assistant";
  /** Of the assistant's, only what was spoken. */
  content: string;
  interrupted?: boolean;
}

export function isTurn(value: unknown): value is Turn {
  const { role, content } = Object(value);
  return (role === "user" || role === "assistant") && typeof content === "string";
}

export interface ChatState {
  history: Turn[];
  /** The reply that is being spoken, as far as it has come. */
  speaking: string;
  status: "idle" | "listening" | "awaiting" | "speaking";
  /** Why the last reply failed, in words for the user. */
  problem: string;
  /** The last reply was stopped before a word of it was heard. */
  cancelled: boolean;
}

export type ChatAction =
  | { type: "send"; text: string }
  | { type: "typing"; typing: boolean }
  | { type: "stop" }
  | { type: "resume"; history: Turn[] };
