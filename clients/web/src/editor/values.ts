// What an attribute may be set to: from the schema, from the server, and from the block itself.
import type { Entry, Catalog } from "../session/catalog.js";
import type { AttributeRule, ElementRule } from "./grammar.js";
import { descendants, type Outline } from "./outline.js";

export interface Vocabulary {
  grammar: ElementRule;
  catalog: Catalog;
  targets: string[];
  characters: string[];
}

const SYNC_ORDER = ["start", "ready", "attackPeak", "strokeStart", "stroke", "strokeEnd", "relax", "end"];
const BODY_PARTS = "ARMS LEFT_ARM RIGHT_ARM LEGS LEFT_LEG RIGHT_LEG HEAD SPINE WHOLEBODY".split(" ");
/** Their `target` is a block or a behavior, not a place. */
const STEERING = ["interrupt", "activate", "parametervaluechange"];

const plain = (names: string[]): Entry[] => names.map((name) => ({ name }));

/** The sync points of a block's behaviors, apart from the one that has the id `own`. */
function references(grammar: ElementRule, block: Outline | undefined, own?: string): Entry[] {
  const points = descendants(block?.children ?? []).flatMap(({ name, attributes, children }) => {
    const id = attributes.get("id");
    const rule = grammar.children.find((each) => each.isBehavior && each.name === name);
    if (!rule || !id || id === own) return [];
    const marks = descendants(children).flatMap(
      (child) =>
        (child.name === "sync" && child.attributes.get("id")) ||
        (child.name === "mark" && child.attributes.get("name")) ||
        [],
    );
    const [first, ...rest] = SYNC_ORDER.filter((sync) => rule.attributes.some((each) => each.name === sync));
    return [first, ...marks, ...rest].map((sync) => ({ name: `${id}:${sync}`, about: name }));
  });
  return [...points, ...plain(["bml:start", "bml:end"])];
}

export function valuesFor(
  element: Outline,
  attribute: AttributeRule,
  block: Outline | undefined,
  { grammar, catalog, targets, characters }: Vocabulary,
): Entry[] {
  const own = (name: string) => element.attributes.get(name);
  if (attribute.values) return plain(attribute.values);
  if (attribute.type === "Reference") return references(grammar, block, own("id"));
  if (attribute.name === "target" && !STEERING.includes(element.name)) {
    return [...plain(targets), ...characters.map((name) => ({ name, about: "character" }))];
  }
  switch (`${element.name} ${attribute.name}`) {
    case "bml characterId":
      return plain(characters);
    case "gesture lexeme":
      return catalog.lexemes();
    case "gesture name":
      return [...catalog.section("gestures"), ...catalog.section("clips")];
    case "gesture type":
      return plain(catalog.typesOf(own("lexeme") ?? own("name") ?? ""));
    case "gesture style":
    case "gesture emotion":
    case "pointing style":
    case "pointing emotion":
      return catalog.section("gestureStyles");
    case "head lexeme":
      return catalog.section("headMoves");
    case "faceLexeme lexeme":
    case "lexeme lexeme":
      return catalog.section("faceLexemes");
    case "faceFacs au":
    case "facs au":
      return catalog.section("actionUnits");
    case "stance type":
      return catalog.section("stances");
    case "pose lexeme":
      return catalog.section("poses");
    case "pose part":
      return plain(BODY_PARTS);
    case "emote name":
      return catalog
        .emotes()
        .filter(({ emoter }) => emoter === (own("emoter") ?? emoter))
        .map(({ name, emoter }) => ({ name, about: emoter }));
    case "emote emoter":
      return catalog.section("emoters");
    case "emotion name":
      return catalog.section("emotions");
    case "animation name":
      return catalog.section("clips");
    case "speech voice":
      return catalog.voices();
    default:
      return [];
  }
}
