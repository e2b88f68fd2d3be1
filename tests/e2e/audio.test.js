import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { withAlsa } from "../support/alsa.js";
import { eventually, request } from "../support/http.js";
import { peak, readWav, samplesOf } from "../support/samples.js";
import { scratchFile, startServer } from "../support/server.js";

it("plays speech through the sound card, in real time", { timeout: 300_000 }, async (t) => {
  const card = scratchFile("card.raw", "");
  const env = withAlsa(`pcm.!default { type file  file "${card}"  format raw  slave.pcm { type null } }`);
  const started = Date.now();
  const server = await startServer({ args: ["--audio"], env });
  t.after(() => server.stop());
  const { json } = await request(`${server.url}/say?wait=1`, { body: "Hello there, how are you today?" });
  const line = readWav((await request(server.url + json.find(({ type }) => type === "speech").audio)).bytes);

  // The card runs at three times the voice's rate, so every third sample is the voice's own.
  assert.equal(line.rate, 16000);
  const pieces = Array.from({ length: line.samples.length / 800 }, (_, i) => line.samples.slice(i * 800, i * 800 + 32));
  const loud = pieces.filter((piece) => peak(piece) > 1000).map(String);
  const heard = () => {
    const played = samplesOf(readFileSync(card));
    const thirds = [0, 1, 2].map((phase) => String(played.filter((_, i) => i % 3 === phase)));
    return loud.filter((piece) => thirds.some((third) => third.includes(piece))).length;
  };
  await eventually(() => heard() > loud.length / 2); // A loaded machine may drop some.
  await server.stop();
  assert.ok(readFileSync(card).length / 2 / 48000 < (Date.now() - started) / 1000 + 1);
  assert.equal(server.output.stderr, "");
});

it("says once that there is no sound card, and goes on", { timeout: 300_000 }, async (t) => {
  const server = await startServer({ args: ["--audio"], env: withAlsa("pcm.!default { type hw  card 99 }") });
  t.after(() => server.stop());
  assert.equal((await request(`${server.url}/say?wait=1`, { body: "Hello." })).json.at(-1).reason, "done");
  assert.match(server.output.stderr, /^gestus: there is no sound card.*\n$/);
});
