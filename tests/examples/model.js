// A stand-in for an OpenAI-compatible service, on loopback. Each request takes the next of its `replies`.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setImmediate as nextTurn } from "node:timers/promises";

export const KEY = "sk-test-0123456789abcdef";
export const MODEL = "small-talk";

const ENVELOPE = { id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model: MODEL };
export const event = (body) => `data: ${JSON.stringify({ ...ENVELOPE, ...body })}\n\n`;
export const delta = (delta, finish_reason = null) => event({ choices: [{ index: 0, delta, finish_reason }] });
export const tokens = (text) =>
  text
    .match(/\s*\S{1,4}/gu)
    .map((content) => delta({ content }))
    .join("");
export const CLOSING = `${delta({}, "stop")}data: [DONE]\n\n`;

export const whole = (status, body, headers) => (response) =>
  response.writeHead(status, { "Content-Type": "application/json", ...headers }).end(JSON.stringify(body));

export const failure = (status, code, message, headers) =>
  whole(status, { error: { message, type: "invalid_request_error", param: null, code } }, headers);

/** Writes seven bytes at a time, so that lines and characters are split. `then` is what it does to the response. */
export const stream =
  (text, then = "end") =>
  async (response) => {
    response.writeHead(200, { "Content-Type": "text/event-stream; charset=utf-8" });
    const bytes = Buffer.from(text);
    for (let at = 0; at < bytes.length; at += 7) {
      await new Promise((done) => response.write(bytes.subarray(at, at + 7), done));
      await nextTurn();
    }
    if (then !== "hang") response[then]();
  };

export const saying = (text) =>
  stream(delta({ role: "assistant", content: "", refusal: null }) + tokens(text) + CLOSING);

export async function startModel() {
  const [replies, requests] = [[], []];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push({ ...body, closed: once(response, "close") });
    const [isAsPublished, hasKey] = [
      request.method === "POST" && request.url === "/v1/chat/completions" && body.model === MODEL && body.stream,
      request.headers.authorization === `Bearer ${KEY}`,
    ];
    if (!isAsPublished || !hasKey) return failure(400, null, "the request is not as published")(response);
    await (replies.shift() ?? failure(400, null, "no request was expected"))(response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => (server.closeAllConnections(), server.close());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, replies, requests, stop };
}
