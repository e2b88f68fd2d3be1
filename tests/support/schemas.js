import Ajv from "ajv";
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

// Nearly every test file compiles schemas, and optimising their code takes longer than it saves.
const ajv = new Ajv({ allowUnionTypes: true, code: { optimize: false } });

/** A function that says whether a value fits schemas/NAME.schema.json, which is its `schema`. */
export function validator(name) {
  return ajv.compile(JSON.parse(readFileSync(new URL(`../../schemas/${name}.schema.json`, import.meta.url))));
}

function asserting(name) {
  let fits;
  return (value) => {
    fits ??= validator(name);
    if (!fits(value)) assert.fail(`${JSON.stringify(fits.errors)} in ${JSON.stringify(value).slice(0, 500)}`);
    return value;
  };
}

export const validMessage = asserting("messages");
export const validCommand = asserting("commands");

/** The messages in JSON lines. */
export function parseMessages(text) {
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => validMessage(JSON.parse(line)));
}
