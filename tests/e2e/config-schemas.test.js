// The config's schemas, held to their tables and to the program.
import Ajv from "ajv";
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { it } from "node:test";
import { configFile, gestus, scratchFile } from "../support/server.js";

const filesIn = (folder, ending) => readdirSync(folder).filter((name) => name.endsWith(ending));
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

const SCHEMAS = Object.fromEntries(
  filesIn("schemas", ".schema.json").map((name) => [name, readJson(`schemas/${name}`)]),
);
const ajv = new Ajv({ allowUnionTypes: true, strictTypes: false });
for (const [name, schema] of Object.entries(SCHEMAS)) ajv.addSchema(schema, name);
const fits = ajv.getSchema("config.schema.json");

/** The forms that a schema allows, but null, with every $ref followed. */
function formsOf({ schema, file }) {
  if (schema.anyOf) return schema.anyOf.flatMap((form) => formsOf({ schema: form, file }));
  if (!schema.$ref) return schema.type === "null" ? [] : [{ schema, file, type: [schema.type].flat()[0] }];
  const [other, pointer] = schema.$ref.split("#/");
  const target = pointer.split("/").reduce((at, key) => at[key], SCHEMAS[other || file]);
  return formsOf({ schema: target, file: other || file });
}

/** The least value of a form. */
function least({ schema, file, type }) {
  const below = (inner) => least(formsOf({ schema: inner, file })[0]);
  if (schema.enum) return schema.enum[0];
  if (type === "array") return Array(schema.minItems).fill(below(schema.items));
  if (type === "object")
    return Object.fromEntries((schema.required ?? []).map((k) => [k, below(schema.properties[k])]));
  if (type === "string") return ["a", "head", "http://a", "up"].find((text) => RegExp(schema.pattern ?? "").test(text));
  return type === "boolean" ? true : schema.minimum;
}

/** Values for one form, each with what the program must say of it; `accepted` ones must not get that message. */
function* trials(form) {
  const { minimum, maximum, minItems, maxItems, maxProperties, maxLength, items, additionalProperties } = form.schema;
  const inner = (schema) => least(formsOf({ schema, file: form.file })[0]);
  const around = function* (low, high, step, make, says) {
    for (const size of [low, high]) yield { value: make(size), says, accepted: true };
    for (const size of [low - step(low), high + step(high)])
      if (size >= 0 || minimum !== undefined) yield { value: make(size), says };
  };
  if (minimum !== undefined) {
    const step = (bound) => (form.type === "integer" ? 1 : Math.max(1e-3, Math.abs(bound) * 1e-5));
    yield* around(minimum, maximum, step, Number, /expected a (whole )?number from/);
    yield { value: "1", says: /expected a/ };
    if (form.type === "integer") yield { value: minimum + 0.5, says: /expected a whole number/ };
  }
  if (maxItems)
    yield* around(
      minItems,
      maxItems,
      () => 1,
      (n) => Array(n).fill(inner(items)),
      /expected an array/,
    );
  if (maxLength)
    yield* around(
      1,
      maxLength,
      () => 1,
      (n) => "a".repeat(n),
      /1 to \d+ bytes/,
    );
  if (maxProperties) {
    const entries = (n) => Array.from({ length: n }, (_, i) => [keyFor(form) + i, inner(additionalProperties)]);
    yield { value: Object.fromEntries(entries(maxProperties + 1)), says: RegExp(`at most ${maxProperties} entries`) };
  }
  if (form.type === "boolean") yield { value: 1, says: /expected true or false/ };
  for (const value of form.schema.enum?.filter(Boolean) ?? []) yield { value, says: /unknown value/, accepted: true };
  if (form.schema.enum) yield { value: "?", says: /unknown value/ };
  if (form.schema.properties) yield { value: { ...least(form), "?": 1 }, says: /unknown key "\?"/ };
}

function keyFor({ schema, file }) {
  const pattern = schema.propertyNames && formsOf({ schema: schema.propertyNames, file })[0].schema.pattern;
  return ["probe", "head", "7"].find((key) => RegExp(pattern ?? "").test(key));
}

/** Every trial at and below a place, as a whole config. A definition is walked once in each top-level group. */
function* probes(place, path, wrap, seen) {
  for (const form of formsOf(place)) {
    if (seen.has(form.schema)) continue;
    seen.add(form.schema);
    for (const trial of trials(form)) yield { ...trial, path, config: wrap(trial.value) };
    const { properties = {}, additionalProperties, items } = form.schema;
    const members = additionalProperties ? { [keyFor(form)]: additionalProperties } : properties;
    for (const [key, schema] of Object.entries(members)) {
      const within = (value) => wrap({ ...least(form), [key]: value });
      if (key !== "version") yield* probes({ schema, file: form.file }, `${path}.${key}`, within, seen);
    }
    const first = (value) => wrap([value, ...least(form).slice(1)]);
    if (items) yield* probes({ schema: items, file: form.file }, `${path}[0]`, first, seen);
  }
}

/** What `check` says of each config; "" if it is good. */
async function verdicts(configs) {
  const files = configs.map((config) => configFile(config));
  const lines = (await gestus(["check", ...files])).stdout.split("\n");
  return files.map((file) => lines.find((line) => line.startsWith(`${file}:`)) ?? "");
}

it("has schemas and defaults that are current; `make schemas` renews them", () => {
  const made = dirname(scratchFile("made", ""));
  execFileSync(process.execPath, ["scripts/schemas.js", made]);
  for (const path of ["config/defaults.json", ...filesIn(join(made, "schemas"), ".json").map((n) => `schemas/${n}`)])
    assert.equal(readFileSync(path, "utf8"), readFileSync(join(made, path), "utf8"), path);
});

it("has defaults that fit the schema", () => {
  for (const name of filesIn("config", ".json"))
    assert.ok(fits(readJson(`config/${name}`)), `${name}: ${JSON.stringify(fits.errors)}`);
});

// `characters` repeats the others, and an avatar has schemas of its own.
const GROUPS = Object.entries(SCHEMAS["config.schema.json"].properties).filter(
  ([key]) => !["$schema", "version", "avatar", "baseClip", "clipFiles", "characters"].includes(key),
);

for (const [group, schema] of GROUPS)
  it(`agrees with the program on the types and bounds in "${group}"`, { timeout: 300_000 }, async () => {
    const wrap = (value) => ({ clipFiles: { a: "" }, [group]: value }); // so that no clip is sought on the disk
    const all = [...probes({ schema, file: "config.schema.json" }, group, wrap, new Set())];
    assert.ok(all.some(({ accepted }) => accepted) && all.some(({ accepted }) => !accepted));
    (await verdicts(all.map(({ config }) => config))).forEach((said, i) => {
      const { path, says, accepted = false, config, value } = all[i];
      const about = `${path} = ${JSON.stringify(value).slice(0, 80)}: ${said}`;
      assert.equal(said.includes(` ${path}: `) && says.test(said), !accepted, about);
      if (!accepted) assert.ok(!fits(config), about);
    });
  });

it("agrees with the program on patterns, null and what a character may have", async () => {
  const origins = [
    "*",
    "null",
    "http://a:1",
    "http://[::1]",
    "http://a/",
    "a.example",
    "http://a;b",
    "http://é",
    "http://*",
  ];
  const configs = [
    ...["*", "a.example", "a.example:80", "*.example", ""].map((host) => ({ server: { allowedHosts: [host] } })),
    ...origins.map((origin) => ({ server: { allowedOrigins: [origin] } })),
    ...["", "pt-BR", "-a", "e n", "a".repeat(35), "a".repeat(36)].map((language) => ({ speech: { language } })),
    ...["1", "999", "0", "1000", "AU1"].map((unit) => ({ actionUnits: { [unit]: {} } })),
    ...["blink", "mood", "freeze", "build", "limits"].map((key) => ({ [key]: null })),
    ...[{ blink: { hold: 1 } }, { blink: { hold: 3 } }, { limits: {} }, { version: 2 }].map((a) => ({
      characters: { a },
    })),
  ];
  const said = await verdicts(configs);
  configs.forEach((config, i) => assert.equal(said[i] === "", fits(config), `${JSON.stringify(config)}: ${said[i]}`));
});
