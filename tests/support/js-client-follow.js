// The half of tests/browser/js-client-follow.test.js that runs in the browser.
import { connect, followStream } from "../../clients/js/src/index.ts";

/** A vowel that goes on until it has opened the mouth. */
async function follow(play) {
  const client = await connect({ url: new URLSearchParams(location.search).get("server"), scene: `play-${play}` });
  const context = new AudioContext();
  const seen = { speeches: 0, toSpeakers: 0, warnings: [] };
  const { connect: connectNode } = AudioNode.prototype;
  AudioNode.prototype.connect = function (next) {
    seen.toSpeakers += next === context.destination;
    return connectNode.call(this, next);
  };
  client.on("speech", () => seen.speeches++);
  client.on("warning", ({ message }) => seen.warnings.push(message));

  const tone = new OscillatorNode(context, { frequency: 900 });
  const output = tone.connect(new GainNode(context, { gain: 0.3 })).connect(context.createMediaStreamDestination());
  await followStream(client, output.stream, { context, play });
  tone.start();
  await client.next("frame", ({ weights }) => weights.jawOpen > 0.1);
  tone.stop();
  const { reason } = await client.next("progress", (progress) => progress.reason !== undefined);
  client.close();
  return { ...seen, reason };
}

const results = [];
for (const play of [false, true]) results.push(await follow(play).catch((error) => error.stack));
await fetch("/", { method: "POST", body: JSON.stringify(results) });
