// A chat agent for any OpenAI-compatible endpoint. The key stays in this process.
import { fail } from "../shared/gestus.js";
import { startHost } from "../shared/host.js";
import { Agent } from "./agent.js";
import type { Endpoint } from "./completions.js";
import type { ChatState } from "./state.js";

const INSTRUCTIONS =
  "You are Ada, a warm and curious companion. Your replies are spoken aloud, so keep them to two or three short " +
  "sentences of plain text. You may open a sentence with one tag for your face: [happy], [amused], [surprised], " +
  "[thoughtful], [sympathetic], [worried] or [sad]. If your last reply stops short, the user cut in and heard no more.";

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

const endpoint = readEndpoint();
const folder = new URL(".", import.meta.url);
const host = await startHost<ChatState>({ folder, config: {}, character: "Ada", view: { shot: "upper" } });
const agent = new Agent(host.client, endpoint, process.env.CHAT_INSTRUCTIONS ?? INSTRUCTIONS, host.show);
host.open(({ type, text, typing }) => {
  if (type === "send" && typeof text === "string" && text.trim() !== "") agent.send(text.trim());
  if (type === "typing") agent.setTyping(typing === true);
  if (type === "stop") agent.stop();
});
