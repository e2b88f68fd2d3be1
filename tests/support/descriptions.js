// Has the program describe avatars.
import Ajv from "ajv";
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { makeAvatar } from "./avatars.js";
import { parseMessages } from "./schemas.js";
import { configFile, gestus, scratchFile } from "./server.js";

const schema = (name) =>
  new Ajv({ allowUnionTypes: true }).compile(JSON.parse(readFileSync(`schemas/${name}.schema.json`)));
const [fitsDescription, fitsMap] = [schema("avatar"), schema("avatar-map")];

export const glb = (options) => scratchFile("a.glb", Buffer.isBuffer(options) ? options : makeAvatar(options));

/** The `character` message of each avatar, which is a GLB's bytes, or options that may have a `map`. */
export async function describeAll(avatars) {
  const entries = Object.entries(avatars).map(([name, options]) => {
    const map = Buffer.isBuffer(options) ? undefined : options.map;
    assert.ok(!map || fitsMap(map));
    return [name, { avatar: map ? { file: glb(options), ...map } : glb(options) }];
  });
  const input = entries.map(([character]) => JSON.stringify({ type: "create", character })).join("\n");
  const config = configFile({ characters: Object.fromEntries(entries) });
  const { status, stdout, stderr } = await gestus(["render", "-", "--seconds", "0", "--config", config], { input });
  assert.equal(status, 0, stderr);
  const messages = parseMessages(stdout).filter(({ type }) => type === "character");
  for (const { avatar } of messages) assert.ok(fitsDescription(avatar), JSON.stringify(fitsDescription.errors));
  return Object.fromEntries(messages.map((message) => [message.character, message]));
}

const numbersIn = (value, path = "") =>
  typeof value === "number"
    ? [[path, value]]
    : Object.entries(value).flatMap(([key, each]) => numbersIn(each, `${path}.${key}`));

export function assertAlike(actual, wanted, what, within = 0.002) {
  const known = Object.fromEntries(numbersIn(actual));
  for (const [path, value] of numbersIn(wanted))
    assert.ok(Math.abs(known[path] - value) < within, `${what}${path} is ${known[path]}, not ${value}`);
}
