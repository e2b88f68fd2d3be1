// The client's reader of binary frames, given real messages with seeded damage.
import assert from "node:assert/strict";
import { it } from "node:test";
import { importSource } from "../browser/support/source.js";
import { connect } from "../support/client.js";
import { GREETING, block, seededRandom } from "../support/samples.js";
import { startServer } from "../support/server.js";

const RUNS = Number(process.env.FUZZ_RUNS ?? 5000);
const { decodeFrames } = await importSource("js/src/binary.ts");

const allFinite = (value) =>
  typeof value === "object"
    ? Object.values(value).every(allFinite)
    : typeof value !== "number" || Number.isFinite(value);

function damage(message, random) {
  const below = (count) => Math.floor(random() * count);
  let bytes = [...message];
  for (let left = 1 + below(3); left > 0; left--) {
    const at = below(random() < 0.5 ? 48 : bytes.length);
    const kind = below(8);
    if (kind < 4) bytes[at % bytes.length] ^= 1 << below(8);
    else if (kind < 6) bytes.fill(kind === 4 ? 0 : 255, at, at + 1 + below(8));
    else if (kind === 6) bytes.splice(at, below(3), ...Array.from({ length: below(3) }, () => below(256)));
    else bytes = bytes.slice(0, at);
  }
  return Uint8Array.from(bytes).buffer;
}

it("a damaged binary message gives sound frames, or an error that says what is wrong", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const clients = await Promise.all([0, 1].map((overlay) => connect(server.url, { frames: "binary", overlay })));
  clients[0].send(block("b", GREETING, 'characterId="Zoë"'));
  await Promise.all(clients.map((client) => client.until({ id: "b:end" })));
  await server.stop();
  const characters = new Map(clients[0].all({ type: "character" }).map((message) => [message.character, message]));
  const seeds = clients.flatMap((client) => client.all({ type: "binary" }).map(({ bytes }) => bytes));

  const random = seededRandom(1);
  let decoded = 0;
  for (let run = 0; run < RUNS; run++) {
    const message = damage(seeds[run % seeds.length], random);
    const input = () => Buffer.from(message).toString("hex");
    let frames;
    try {
      frames = decodeFrames(message, characters);
    } catch (error) {
      assert.match(error.message, /binary/, `${error.stack} for ${input()}`);
      continue;
    }
    decoded += frames.length;
    if (!allFinite(frames)) assert.fail(`a number is not finite in ${input()}`);
    const shapes = frames.flatMap(({ weights, overlay }) => Object.keys({ ...weights, ...overlay?.joints }));
    if (shapes.includes("undefined")) assert.fail(`a shape or joint has no name in ${input()}`);
  }
  assert.ok(decoded > RUNS / 10);
});
