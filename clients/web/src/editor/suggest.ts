// What may be typed at the caret. The text is mid-edit, so the tag at the caret is read apart from the rest.
import { escapeXml } from "../../../js/src/xml.js";
import type { AttributeRule, ElementRule } from "./grammar.js";
import { ancestorsAt, freshId, localName, type Outline, outlineOf, prefixFor, unescapeXml } from "./outline.js";
import { valuesFor, type Vocabulary } from "./values.js";

export interface Suggestion {
  label: string;
  detail?: string;
  /** What replaces the word, and what follows the caret then. */
  before: string;
  after?: string;
}

export interface Suggestions {
  kind: "element" | "attribute" | "value";
  from: number;
  to: number;
  options: Suggestion[];
}

const COMPLETE_ATTRIBUTES = String.raw`(?:\s+[\w:.-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'))*`;
const IN_ELEMENT_NAME = /^<([\w:.-]*)$/;
const IN_ATTRIBUTE_NAME = new RegExp(String.raw`^<[\w:.-]+${COMPLETE_ATTRIBUTES}\s+([\w:.-]*)$`);
const IN_VALUE = new RegExp(String.raw`^<[\w:.-]+${COMPLETE_ATTRIBUTES}\s+([\w:.-]+)\s*=\s*(?:"([^"]*)|'([^']*))$`);
const ATTRIBUTE = /([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
/** The server takes these namespaces' elements with no prefix too. */
const UNDECLARED = /^urn:gestus|bml-initiative/;
/** Optional to the schema, but what nearly every use needs. */
const USUAL: Record<string, string | undefined> = {
  gesture: "lexeme",
  gaze: "target",
  gazeShift: "target",
  headDirectionShift: "target",
  wait: "duration",
};

function ruleAt(grammar: ElementRule, names: string[]): ElementRule | undefined {
  const top: ElementRule = { ...grammar, children: [grammar] };
  return names.reduce<ElementRule | undefined>((rule, name) => rule?.children.find((each) => each.name === name), top);
}

/** As this block must spell it, if it can. */
function spelling({ name, namespace }: ElementRule | AttributeRule, block?: Outline): string | undefined {
  if (!namespace || namespace === block?.attributes.get("xmlns")) return name;
  const prefix = prefixFor(block, namespace);
  return prefix ? prefix + name : UNDECLARED.test(namespace) ? name : undefined;
}

/** The whole element, with the caret in the first thing that needs filling in. */
function template(rule: ElementRule, label: string, elements: Outline[]): Pick<Suggestion, "before" | "after"> {
  const id = rule.isBehavior ? ` id="${freshId(elements, rule.name[0])}"` : "";
  const needed = rule.attributes.filter(({ name, required }) => required || name === USUAL[rule.name]);
  const holdsMore = rule.hasText || rule.children.some(({ name }) => name !== "description");
  const [open, close] = rule.name === "speech" ? ["><text>", `</text></${label}>`] : [">", `</${label}>`];
  const ending = holdsMore ? open + close : "/>";
  if (needed.length === 0) return { before: label + id + (holdsMore ? open : ending), after: holdsMore ? close : "" };
  const others = needed.slice(1).map(({ name }) => ` ${name}=""`);
  return { before: `${label}${id} ${needed[0].name}="`, after: `"${others.join("")}${ending}` };
}

function describe({ required, range, type }: AttributeRule): string | undefined {
  const kind = range ? `${range[0]} to ${range[1]}` : type === "Reference" ? "sync point" : undefined;
  return required ? ["required", kind].filter(Boolean).join(", ") : kind;
}

export function suggest(xml: string, caret: number, vocabulary: Vocabulary): Suggestions | undefined {
  const start = caret > 0 ? xml.lastIndexOf("<", caret - 1) : -1;
  if (start < 0 || xml.lastIndexOf("<!--", start) > xml.lastIndexOf("-->", start)) return undefined;
  const typed = xml.slice(start, caret);
  const rest = /^[^<>]*>/.exec(xml.slice(caret))?.[0] ?? "";
  const wordEnd = caret + (/^[\w:.-]*/.exec(rest)?.[0].length ?? 0);
  const name = localName(/^<([\w:.-]*)/.exec(typed)?.[1] ?? "");

  // A tag with no end would take in all that follows it.
  const elements = outlineOf(rest ? xml : xml.slice(0, start) + xml.slice(caret));
  const ancestors = ancestorsAt(elements, start);
  const [block] = ancestors;
  const path = ancestors.map((each) => each.name);

  const inName = IN_ELEMENT_NAME.exec(typed);
  if (inName) {
    const rules = ruleAt(vocabulary.grammar, path)?.children ?? [];
    const options = rules.flatMap((rule) => {
      const label = spelling(rule, block);
      return label ? { label, ...(rest ? { before: label } : template(rule, label, elements)) } : [];
    });
    return { kind: "element", from: start + 1, to: wordEnd, options };
  }

  const rule = ruleAt(vocabulary.grammar, [...path, name]);
  if (!rule) return undefined;
  const written = [...(typed + rest).matchAll(ATTRIBUTE)].map(
    (match) => [match[1], unescapeXml(match[2] ?? match[3])] as const,
  );
  const element: Outline = { name, attributes: new Map(written), children: [], from: start, to: caret };

  const inAttribute = IN_ATTRIBUTE_NAME.exec(typed);
  if (inAttribute) {
    const hasValue = xml[wordEnd] === "=";
    const options = rule.attributes.flatMap((attribute) => {
      const label = spelling(attribute, block ?? element);
      if (!label || element.attributes.has(label)) return [];
      return {
        label,
        detail: describe(attribute),
        ...(hasValue ? { before: label } : { before: `${label}="`, after: '"' }),
      };
    });
    return { kind: "attribute", from: caret - inAttribute[1].length, to: wordEnd, options };
  }

  const inValue = IN_VALUE.exec(typed);
  const attribute = inValue && rule.attributes.find((each) => each.name === localName(inValue[1]));
  if (!attribute) return undefined;
  const [value, quote] = inValue[2] === undefined ? [inValue[3], "'"] : [inValue[2], '"'];
  const remainder = new RegExp(`^[^<=\\n${quote}]*${quote}`).exec(xml.slice(caret))?.[0] ?? "";
  const options = valuesFor(element, attribute, block, vocabulary).map(({ name, about }) => ({
    label: name,
    detail: about,
    before: escapeXml(name) + quote,
  }));
  return { kind: "value", from: caret - value.length, to: caret + remainder.length, options };
}
