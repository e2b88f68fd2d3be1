export interface Turn {
  role: "user" | "assistant";
  /** Of the assistant's, only what was spoken. */
  content: string;
  interrupted?: boolean;
}

export interface ChatState {
  history: Turn[];
  /** The reply that is being spoken, as far as it has come. */
  speaking: string;
  status: "idle" | "listening" | "awaiting" | "speaking";
  problem: string;
}

export type ChatAction = { type: "send"; text: string } | { type: "typing"; typing: boolean } | { type: "stop" };
