// A chat agent for any OpenAI-compatible endpoint. The key stays in this process.
import { fail } from "../shared/gestus.js";
import { startHost } from "../shared/host.js";
import { Agent } from "./agent.js";
import type { Endpoint } from "./completions.js";
import type { Patience } from "./patience.js";
import { isTurn, type ChatState } from "./state.js";

const INSTRUCTIONS =
  "You are Ada, a warm and curious companion. Your replies are spoken aloud, so keep them to two or three short " +
  "sentences. If your last reply stops short, the user cut in and heard no more.";
const LONGEST_TIMEOUT = 500;
// The example tells of a stalled reply itself, so Gestus must wait longer than it does.
const CONFIG = { say: { stageDirections: true }, stream: { timeout: LONGEST_TIMEOUT + 100 } };

function readEndpoint(): Endpoint {
  const { OPENAI_BASE_URL: url = "", OPENAI_MODEL: model = "", OPENAI_API_KEY: key = "" } = process.env;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url) || model === "") {
    fail(
      "Set OPENAI_BASE_URL to the service's URL, up to and including /v1, and OPENAI_MODEL to one of its models.\n" +
        "Set OPENAI_API_KEY too, if it needs a key.",
    );
  }
  return { url: new URL(url), model, key: key.trim() };
}

function readPatience(): Patience {
  if (!process.env.CHAT_TIMEOUT) return { first: 120, next: 20 };
  const seconds = Number(process.env.CHAT_TIMEOUT);
  if (!(seconds > 0 && seconds <= LONGEST_TIMEOUT)) fail(`CHAT_TIMEOUT takes seconds, up to ${LONGEST_TIMEOUT}.`);
  return { first: seconds, next: seconds };
}

const model = {
  endpoint: readEndpoint(),
  patience: readPatience(),
  instructions: process.env.CHAT_INSTRUCTIONS ?? INSTRUCTIONS,
};
const folder = new URL(".", import.meta.url);
const host = await startHost<ChatState>({
  folder,
  port: 7481,
  config: CONFIG,
  character: "Ada",
  view: { shot: "upper" },
});
const agent = new Agent(host.client, model, host.show);
host.open(({ type, text, typing, history }) => {
  if (type === "send" && typeof text === "string" && text.trim() !== "") agent.send(text.trim());
  if (type === "typing") agent.setTyping(typing === true);
  if (type === "stop") agent.stop();
  if (type === "resume" && Array.isArray(history)) agent.resume(history.filter(isTurn));
});
