#!/usr/bin/env node
// Prints the tables of config/settings/ and the JSON files that it is given as C, so that the engine reads no file.
import { readFileSync } from "node:fs";
import { CHARACTER, CONFIG, DEFAULTS, TABLES } from "../config/settings/index.js";

/** @typedef {import("../config/settings/rows.js").Row} Row */

const quote = (/** @type {string | undefined} */ text) => text && JSON.stringify(text);
const double = (/** @type {number | undefined} */ value) => (value === Infinity ? "INFINITY" : value?.toExponential());

/** The names of the arrays so far, by their contents. @type {Map<string, string>} */
const arrays = new Map();

/** @param {string} type @param {string[]} items */
function array(type, items) {
  const definition = `static const ${type} @[] = {\n${items.join(",\n")}};`;
  if (!arrays.has(definition)) arrays.set(definition, `ARRAY_${arrays.size}`);
  return arrays.get(definition);
}

/** What a reader gets if the key is absent. @param {Row} row */
function fallback({ facts }) {
  const value = facts.ifNull !== undefined ? facts.ifNull : facts.default;
  if (value === undefined || value === null) return {};
  if (facts.type === "choice") return { numbers: array("double", [facts.choices.indexOf(value)]), text: quote(value) };
  if (facts.type === "string") return { text: JSON.stringify(value) };
  const numbers = [value].flat();
  const isNumeric = numbers.length > 0 && numbers.every((item) => typeof item !== "object");
  return isNumeric ? { numbers: array("double", numbers.map(Number).map(double)) } : {};
}

/** @param {Row} row @param {string} [table] the one that lists it at the top level @returns {string} */
function initializer(row, table) {
  const { type, low, high, unit, required, printable, one_line, pattern, message, choices, rows, forms, item, names } =
    row.facts;
  const tableOf = (key) => Object.keys(TABLES).find((name) => TABLES[name][key] === rows[key]);
  const below = rows
    ? Object.entries(rows).map(([key, member]) => initializer(member, tableOf(key)))
    : (forms ?? (item && [item]))?.map((form) => initializer(form, table));
  const keys = choices ?? (rows && Object.keys(rows));
  const fields = {
    type: `SETTING_${type.toUpperCase()}`,
    low: double(low),
    high: double(forms?.length ?? high),
    unit,
    required,
    printable,
    one_line,
    pattern: quote(pattern),
    message: quote(message),
    table: quote(table),
    keys: keys && array("char *const", [...keys.map(quote), "NULL"]),
    below: below && array("Setting", below),
    key_rule: names && array("Setting", [initializer(names)]),
    ...fallback(row),
  };
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return `{${given.map(([field, value]) => `.${field} = ${value}`).join(", ")}}`;
}

const files = [Buffer.from(JSON.stringify(DEFAULTS)), ...process.argv.slice(2).map((at) => readFileSync(at))];
const texts = files.map((bytes) => `(const char *)${array("unsigned char", [`${bytes.join(",")},0`])}`);
const roots = `const Setting CONFIG_SETTINGS = ${initializer(CONFIG)};
const Setting CHARACTER_SETTINGS = ${initializer(CHARACTER)};`;

console.log(`#include "bml/base/setting.h"
#include "bml/config/defaults.h"
#include "bml/math/geometry.h"
${[...arrays].map(([definition, name]) => definition.replace("@", name)).join("\n")}
${roots}
const char *const DEFAULTS_FILES[] = {${texts.join(", ")}, NULL};`);
