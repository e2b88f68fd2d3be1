// What the tables in this folder are written with. A row says all that is known of one setting.
import { readFileSync, readdirSync } from "node:fs";

export class Row {
  /** @param {Record<string, any>} facts */
  constructor(facts) {
    this.facts = facts;
  }

  /** @param {Record<string, any>} facts */
  with(facts) {
    return new Row({ ...this.facts, name: undefined, ...facts });
  }

  /** What editors show. @param {string} description */
  about(description) {
    return this.with({ description });
  }

  /** Without one, a reader keeps what it had, such as the value that an entry inherits. @param {unknown} value */
  default(value) {
    return this.with({ default: value });
  }

  /** Its value once a config has removed it with null, if that is not the default. @param {unknown} value */
  ifNull(value) {
    return this.with({ ifNull: value });
  }

  /** It must be there once the config has been laid over the defaults. */
  required() {
    return this.with({ required: true, name: this.facts.name });
  }

  /** Of a group: each of its keys is required, and so is the group. */
  allRequired() {
    const rows = Object.entries(this.facts.rows).map(([key, row]) => [key, row.required()]);
    return this.with({ rows: Object.fromEntries(rows), required: true });
  }

  /** Of a group: it is never laid over another, so the schema asks for its required keys, and takes no null. */
  whole() {
    return this.with({ whole: true });
  }

  /** Said of a wrong value, in place of its type and range. @param {string} message */
  otherwise(message) {
    return this.with({ message });
  }

  /** Of a string. The pattern must mean the same in POSIX and in JavaScript. @param {string} pattern */
  matching(pattern) {
    return this.with({ pattern });
  }

  /** Of a map: what its keys must be. @param {Row} names */
  keys(names) {
    return this.with({ names });
  }

  /** JSON Schema keywords for a rule that the reader checks in its own code. @param {object} keywords */
  schema(keywords) {
    return this.with({ keywords });
  }

  /** The schema spells it out once, under this name in its definitions. @param {string} name */
  named(name) {
    return this.with({ name });
  }
}

/** @typedef {(low: number, high: number) => Row} Ranged */

/** @type {Ranged} */
export const number = (low, high) => new Row({ type: "number", low, high });
/** @type {Ranged} */
export const integer = (low, high) => new Row({ type: "integer", low, high });
/** The engine reads it as radians. @type {Ranged} */
export const degrees = (low, high) => number(low, high).with({ unit: "DEGREES" });
/** Its range is in bytes. */
export const string = (low = 0, high = Infinity) => new Row({ type: "string", low, high });
/** A string with no control character. */
export const name = (high = 64) => string(1, high).with({ printable: true });
/** A string with no character below the space. Stored configs may have the other control characters in such names. */
export const line = (high) => string(1, high).with({ one_line: true });
export const boolean = new Row({ type: "boolean" });
/** Its reader checks it. */
export const anything = new Row({ type: "anything" });
/** The engine reads its index, so the order is that of the C enum. @param {string[]} choices */
export const choice = (...choices) => new Row({ type: "choice", choices });
/** @param {Row} item @param {number} low @param {number} high */
export const list = (item, low, high) => new Row({ type: "list", item, low, high });
/** An object whose keys the user chooses. @param {Row} item */
export const map = (item, high = Infinity) => new Row({ type: "map", item, low: 0, high });
/** @param {Record<string, Row>} rows */
export const group = (rows) => new Row({ type: "group", rows });
/** Forms that differ in JSON type, or groups that differ in their first key. @param {Row[]} forms */
export const either = (...forms) => new Row({ type: "either", forms });
/** The same row under each key, for a group. @param {string[]} keys @param {Row} row */
export const each = (keys, row) => Object.fromEntries(keys.map((key) => [key, row]));

export const INT32_MAX = 2 ** 31 - 1;
export const share = number(0, 1);
export const VISEMES = ["sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "I", "O", "U"];
export const LANGUAGE_TAG = "[A-Za-z0-9][A-Za-z0-9-]{0,34}";
export const language = string()
  .matching(`^(${LANGUAGE_TAG})?$`)
  .otherwise('expected a tag such as "de" or "pt-BR"')
  .default("");

const ENGINE = new URL("../../bml/", import.meta.url);
const headers = readdirSync(ENGINE, { recursive: true })
  .filter((path) => path.endsWith(".h"))
  .map((path) => readFileSync(new URL(path, ENGINE), "utf8"))
  .join("");

/** A limit that the engine's code needs too, such as the size of an array, from its header. @param {string} symbol */
export function constant(symbol) {
  const found = [...headers.matchAll(new RegExp(`(?:#define ${symbol}|\\b${symbol} =) ([\\d.]+)F?\\s*[,}/\\n]`, "g"))];
  if (found.length !== 1) throw new Error(`${symbol} must be a plain number in one header of bml/`);
  return Number(found[0][1]);
}
