// A stand-in for OpenAI's hearing, model and voice, on loopback. Flite speaks for it.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { saying, whole } from "../examples/model.js";
import { scratchFile } from "../support/server.js";

/** As 16-bit mono samples. */
export function speak(text, rate) {
  const wav = scratchFile("speech.wav");
  execFileSync("flite", ["-voice", "slt", "-t", text, "-o", wav]);
  return execFileSync("ffmpeg", ["-v", "error", "-i", wav, "-ar", String(rate), "-f", "s16le", "-"]);
}

/** It hears `question` in any sound, and its model answers the user's last message with `answer`. */
export async function startService(question, answer) {
  const [prompts, spoken] = [[], []];
  const routes = {
    "/v1/audio/transcriptions": (_, response) => whole(200, { text: question })(response),
    "/v1/chat/completions": (body, response) => {
      const { messages, stream } = JSON.parse(body);
      prompts.push(messages[0].content);
      const content = answer(messages.findLast(({ role }) => role === "user").content);
      return (stream ? saying(content) : whole(200, { choices: [{ message: { content } }] }))(response);
    },
    "/v1/audio/speech": (body, response) => {
      const { input } = JSON.parse(body);
      spoken.push(input);
      response.writeHead(200, { "Content-Type": "audio/pcm" }).end(speak(input, 24000));
    },
  };
  const server = createServer(async (request, response) => {
    const route = routes[request.url] ?? (() => response.writeHead(404).end());
    await route(await buffer(request), response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => (server.closeAllConnections(), server.close());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, prompts, spoken, stop };
}
