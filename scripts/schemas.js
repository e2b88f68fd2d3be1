#!/usr/bin/env node
// Writes the config's schemas and config/defaults.json from the tables of config/settings/, under the folder that it
// is given or the current one.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { format } from "prettier";
import { CHARACTER, CONFIG, DEFAULTS, TABLES } from "../config/settings/index.js";

/** @typedef {import("../config/settings/rows.js").Row} Row */
/** @typedef {Record<string, any>} Schema */

const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v, k)]));
const finite = (/** @type {number} */ value) => (value === Infinity ? undefined : value);

/** A config is laid over the defaults, where null removes a key. @param {Schema} schema @returns {Schema} */
function orNull(schema) {
  if (schema.enum) return { ...schema, enum: [...schema.enum, null] };
  if (schema.type) return { ...schema, type: [schema.type, "null"].flat() };
  return { anyOf: [schema, { type: "null" }] };
}

/** @type {Record<string, (facts: Record<string, any>, below: (row: Row, key?: string) => Schema) => Schema>} */
const FORMS = {
  anything: () => ({}),
  boolean: () => ({ type: "boolean" }),
  number: ({ low, high }) => ({ type: "number", minimum: low, maximum: high }),
  integer: ({ low, high }) => ({ type: "integer", minimum: low, maximum: high }),
  string: ({ low, high, pattern, printable, one_line }) => ({
    type: "string",
    minLength: low || undefined,
    maxLength: finite(high),
    pattern: printable ? "^[^\\u0000-\\u001f\\u007f-\\u009f]*$" : one_line ? "^[^\\u0000-\\u001f]*$" : pattern,
  }),
  choice: ({ choices }) => ({ enum: choices }),
  list: ({ item, low, high }, below) => ({ type: "array", minItems: low, maxItems: high, items: below(item) }),
  map: ({ item, high, names }, below) => ({
    type: "object",
    maxProperties: finite(high),
    propertyNames: names && below(names),
    additionalProperties: orNull(below(item)),
  }),
  group: ({ rows, whole }, below) => {
    const required = Object.keys(rows).filter((key) => rows[key].facts.required);
    return {
      type: "object",
      required: whole && required.length > 0 ? required : undefined,
      properties: mapValues(rows, (row, key) => (whole || required.includes(key) ? below(row) : orNull(below(row)))),
      additionalProperties: false,
    };
  },
  either: ({ forms }, below) => ({ anyOf: forms.map((form) => below(form)) }),
};

/** @param {Row} row @param {Schema} definitions takes the rows that have a name @returns {Schema} */
function schemaOf({ facts }, definitions) {
  const form = FORMS[facts.type](facts, (row) => schemaOf(row, definitions));
  const schema = { description: facts.description, ...form, ...facts.keywords, default: facts.default };
  if (!facts.name) return schema;
  definitions[facts.name] = schema;
  return { $ref: `#/definitions/${facts.name}` };
}

/** @param {string} name @param {unknown} value */
async function writeJson(name, value) {
  const path = join(process.argv[2] ?? ".", name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, await format(JSON.stringify(value), { parser: "json", printWidth: 120 }));
}

/** @param {string} name @param {Schema} schema */
async function write(name, schema) {
  await writeJson(`schemas/${name}.schema.json`, {
    $schema: "http://json-schema.org/draft-07/schema#",
    $id: `${name}.schema.json`,
    $comment: "Made from config/settings/ by `make schemas`.",
    title: name === "config" ? "Gestus config" : `Gestus config: ${name}`,
    type: "object",
    ...schema,
  });
}

/** @param {Row} row @param {Schema} definitions */
function topLevel(row, definitions) {
  const schema = schemaOf(row, definitions);
  return row.facts.required || row === CONFIG.facts.rows.version ? schema : orNull(schema);
}

/** @type {Schema} */
const elsewhere = {};
for (const [name, rows] of Object.entries(TABLES)) {
  const definitions = {};
  const properties = mapValues(rows, (row) => topLevel(row, definitions));
  await write(name, { properties, definitions });
  for (const key of Object.keys(rows)) elsewhere[key] = { $ref: `${name}.schema.json#/properties/${key}` };
}

const character = {
  type: "object",
  properties: mapValues(CHARACTER.facts.rows, (_, key) => ({ $ref: `#/properties/${key}` })),
  additionalProperties: false,
};
const definitions = { character };
const properties = mapValues(CONFIG.facts.rows, (row, key) => elsewhere[key] ?? topLevel(row, definitions));
await write("config", { properties, additionalProperties: false, definitions });
await writeJson("config/defaults.json", DEFAULTS);
