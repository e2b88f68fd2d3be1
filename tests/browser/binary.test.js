import assert from "node:assert/strict";
import { test } from "node:test";
import { degreesBetween } from "../support/motion.js";
import { assertNear, seededRandom } from "../support/samples.js";
import { importSource } from "./support/source.js";

const { decodeFrames } = await importSource("js/src/index.ts");

const joints = Array.from({ length: 55 }, (_, index) => ({ name: `joint${index}` }));
const shapes = Array.from({ length: 52 }, (_, index) => `shape${index}`);
const characters = new Map(["ann", "Zoë"].map((character) => [character, { character, joints, shapes }]));

// An encoder written from docs/protocol.md.
function mask(count, members) {
  const bytes = Buffer.alloc(Math.ceil(count / 8));
  for (const bit of members.keys()) bytes[Math.floor(bit / 8)] += 2 ** (bit % 8);
  return bytes;
}

function packRotation(rotation) {
  const sizes = rotation.map(Math.abs);
  const largest = sizes.indexOf(Math.max(...sizes));
  const [a, b, c] = rotation
    .filter((_, axis) => axis !== largest)
    .map((value) => Math.round(value * Math.sign(rotation[largest]) * Math.SQRT2 * 2047 + 2047));
  const bytes = Buffer.alloc(5);
  bytes.writeUIntLE(largest + a * 2 ** 2 + b * 2 ** 14 + c * 2 ** 26, 0, 5);
  return bytes;
}

function encode(time, frames) {
  const header = Buffer.from([0x47, 1, frames.length, 0, ...new Uint8Array(Float64Array.of(time).buffer)]);
  const parts = frames.flatMap(
    ({ name, root = [0, 0, 0], turned = new Map(), levels = new Map(), shapeCount = 52 }) => [
      Buffer.from([Buffer.byteLength(name), ...Buffer.from(name), ...new Uint8Array(Float32Array.from(root).buffer)]),
      mask(55, turned),
      ...[...turned.values()].map(packRotation),
      Buffer.from([shapeCount, ...mask(shapeCount, levels), ...levels.values()]),
    ],
  );
  return new Uint8Array(Buffer.concat([header, ...parts])).buffer;
}

test("any rotation of any joint decodes to within a tenth of a degree", () => {
  const random = seededRandom(1);
  for (let round = 0; round < 200; round++) {
    const chosen = [...joints.keys()].filter(() => random() < 0.7);
    const turned = new Map(
      chosen.map((joint) => {
        const parts = [0, 1, 2, 3].map(() => random() - 0.5);
        return [joint, parts.map((value) => value / Math.hypot(...parts))];
      }),
    );
    const [frame] = decodeFrames(encode(0, [{ name: "ann", turned }]), characters);
    for (const [joint, { name }] of joints.entries()) {
      assertNear(degreesBetween(frame.rotations[name], turned.get(joint) ?? [0, 0, 0, 1]), 0, 0.1, name);
    }
  }
});

test("a frame carries its time, name, root and only the driven shapes", () => {
  const levels = new Map([
    [0, 255],
    [8, 0],
    [51, 51],
  ]);
  const [frame] = decodeFrames(encode(86400.25, [{ name: "Zoë", root: [-1.5, 0.75, 2], levels }]), characters);
  assert.deepEqual([frame.time, frame.character, frame.root], [86400.25, "Zoë", [-1.5, 0.75, 2]]);
  assert.deepEqual(frame.weights, { shape0: 1, shape8: 0, shape51: 0.2 });
});

test("a frame that no character message describes is passed over, and the next is read", () => {
  const filled = { turned: new Map([[54, [0, 1, 0, 0]]]), levels: new Map([[3, 9]]) };
  const message = encode(1, [
    { name: "stranger", ...filled },
    { name: "Zoë", ...filled, shapeCount: 15 },
    { name: "ann", root: [1, 2, 3] },
  ]);
  const frames = decodeFrames(message, characters).map(({ character, root }) => [character, root]);
  assert.deepEqual(frames, [["ann", [1, 2, 3]]]);
});

test("a message that is cut anywhere, or has another layout, is refused by name", () => {
  const message = encode(1, [{ name: "ann", turned: new Map([[3, [1, 0, 0, 0]]]), levels: new Map([[3, 9]]) }]);
  for (let length = 0; length < message.byteLength; length++) {
    assert.throws(() => decodeFrames(message.slice(0, length), characters), /cut short/);
  }
  new Uint8Array(message)[1] = 3;
  assert.throws(() => decodeFrames(message, characters), /layout 3/);
  new Uint8Array(message)[0] = 0;
  assert.throws(() => decodeFrames(message, characters), /does not start as frames do/);
});
