import { byId, element, link, showLog } from "../shared/page.js";
import type { ChatAction, ChatState, Turn } from "./state.js";

const STATUSES: Record<ChatState["status"], string> = {
  idle: "Ada is here.",
  listening: "Ada is listening.",
  awaiting: "Ada is thinking.",
  speaking: "Ada is speaking. Type, or press Escape, to cut in.",
};

function entry({ role, content, interrupted }: Turn): HTMLElement {
  if (role === "user") return element("p", "user", content);
  return element(
    "p",
    "",
    element("b", "", "Ada"),
    " ",
    content,
    interrupted ? element("span", "aside", " (cut off)") : "",
  );
}

let lastHistory: Turn[] = [];

function show({ history, speaking, status, problem, cancelled }: ChatState): void {
  lastHistory = history;
  byId("status").textContent = `${cancelled ? "The reply was cancelled. " : ""}${STATUSES[status]}`;
  byId("problem").textContent = problem && `Something went wrong: ${problem}`;
  showLog([...history, ...(speaking ? [{ role: "assistant", content: speaking } as const] : [])].map(entry));
}

// An example that has restarted has forgotten the conversation.
const send: (action: ChatAction) => void = link<ChatState, ChatAction>(show, () =>
  send({ type: "resume", history: lastHistory }),
);

const input = byId<HTMLInputElement>("text");
input.addEventListener("input", () => send({ type: "typing", typing: input.value !== "" }));
document.addEventListener("keydown", ({ key }) => key === "Escape" && send({ type: "stop" }));
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  if (input.value.trim() === "" || !byId("offline").hidden) return;
  send({ type: "send", text: input.value });
  input.value = "";
});
