import Ajv from "ajv";
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const ajv = new Ajv({ allowUnionTypes: true });

/** A function that says whether a value fits schemas/NAME.schema.json, which is its `schema`. */
export function validator(name) {
  return ajv.compile(JSON.parse(readFileSync(new URL(`../../schemas/${name}.schema.json`, import.meta.url))));
}

function asserting(fits) {
  return (value) => {
    if (!fits(value)) assert.fail(`${JSON.stringify(fits.errors)} in ${JSON.stringify(value).slice(0, 500)}`);
    return value;
  };
}

export const validMessage = asserting(validator("messages"));
export const validCommand = asserting(validator("commands"));

/** The messages in JSON lines. */
export function parseMessages(text) {
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => validMessage(JSON.parse(line)));
}
