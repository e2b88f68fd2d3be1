// Streams a reply from an OpenAI-compatible /chat/completions. Its errors are fit to show: they never hold the key.
import { setTimeout as sleep } from "node:timers/promises";
import { serverSentEvents } from "./events.js";

const ATTEMPTS = 3;
const FIRST_WAIT_SECONDS = 0.5;
const LONGEST_WAIT_SECONDS = 20;
const LONGEST_ERROR = 300;

export interface Endpoint {
  /** Up to and including /v1, or whatever the service has there. */
  url: URL;
  model: string;
  key: string;
}

export interface ChatMessage {
  role: "system" | "user" | "assistant";
  content: string;
}

interface Said {
  content?: unknown;
  refusal?: unknown;
}

/** A chunk, a whole completion or an error. Services differ in what they leave out. */
interface Body {
  error?: string | { message?: string; code?: string } | null;
  choices?: { delta?: Said | null; message?: Said; finish_reason?: string | null }[] | null;
}

function parse(text: string): Body | undefined {
  try {
    return Object(JSON.parse(text));
  } catch {
    return undefined;
  }
}

function errorIn({ error }: Body = {}): string | undefined {
  return typeof error === "string" ? error : error ? (error.message ?? JSON.stringify(error)) : undefined;
}

/** Retry-After is seconds or a date. */
function secondsToWait({ headers }: Response, attempt: number): number {
  const after = headers.get("Retry-After") ?? "";
  const asked = /^[\d.]+$/.test(after) ? Number(after) : (Date.parse(after) - Date.now()) / 1000;
  return Number.isNaN(asked) ? FIRST_WAIT_SECONDS * 2 ** (attempt - 1) : Math.max(asked, 0);
}

async function request({ url, model, key }: Endpoint, messages: ChatMessage[], signal: AbortSignal): Promise<Response> {
  const address = new URL(url);
  address.pathname = `${url.pathname.replace(/\/(chat\/completions\/?)?$/, "")}/chat/completions`;
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(address, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
      body: JSON.stringify({ model, messages, stream: true }),
      redirect: "manual",
      signal,
    }).catch((error) => {
      throw new Error(`OPENAI_BASE_URL cannot be reached (${error.cause?.code ?? error.name})`);
    });
    if (response.ok) return response;

    const { status } = response;
    const body = parse(await response.text());
    // The service's own words for this one quote a part of the key.
    if (status === 401) throw new Error("the service answered 401: check OPENAI_API_KEY");
    const isOutOfCredit = typeof body?.error === "object" && body.error?.code === "insufficient_quota";
    const mayPass = (status === 429 && !isOutOfCredit) || status === 408 || status >= 500;
    const seconds = secondsToWait(response, attempt);
    if (!mayPass || attempt === ATTEMPTS || seconds > LONGEST_WAIT_SECONDS) {
      throw new Error(`the service answered ${status}: ${errorIn(body) ?? response.statusText}`);
    }
    await sleep(seconds * 1000, undefined, { signal });
  }
}

/** A service that cannot stream answers with one whole completion. */
async function* contents(response: Response): AsyncGenerator<string> {
  const isWhole = response.headers.get("Content-Type")?.includes("application/json") || !response.body;
  const events = isWhole
    ? [await response.text()]
    : serverSentEvents(response.body as unknown as AsyncIterable<Uint8Array>);
  let finished = isWhole;
  for await (const event of events) {
    if (event === "[DONE]") return;
    const body = parse(event);
    if (!body) throw new Error("the service sent something that is not JSON");
    if (errorIn(body)) throw new Error(`the service failed: ${errorIn(body)}`);
    const choice = body.choices?.[0];
    const { content, refusal } = choice?.delta ?? choice?.message ?? {};
    for (const text of [content, refusal]) if (typeof text === "string" && text !== "") yield text;
    if (choice?.finish_reason === "content_filter") throw new Error("the service's content filter stopped the reply");
    if (/^(abort|cancell?ed)$/.test(choice?.finish_reason ?? "")) throw new Error("the service cancelled the reply");
    finished ||= Boolean(choice?.finish_reason);
  }
  if (!finished) throw new Error("the reply broke off");
}

/** Some models open with their reasoning, between <think> and </think>. Blank space there goes too. */
async function* withoutReasoning(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let opening: string | undefined = "";
  for await (const piece of pieces) {
    if (opening === undefined) {
      yield piece;
      continue;
    }
    opening = `${opening}${piece}`.replace(/^\s*(<think>.*?<\/think>\s*)?/s, "");
    if ("<think>".startsWith(opening) || opening.startsWith("<think>")) continue;
    yield opening;
    opening = undefined;
  }
}

export async function* streamReply(
  endpoint: Endpoint,
  messages: ChatMessage[],
  signal: AbortSignal,
): AsyncGenerator<string> {
  try {
    yield* withoutReasoning(contents(await request(endpoint, messages, signal)));
  } catch (error) {
    const message = error instanceof TypeError ? "the reply broke off" : (error as Error).message;
    throw new Error((endpoint.key ? message.replaceAll(endpoint.key, "[key]") : message).slice(0, LONGEST_ERROR));
  }
}
