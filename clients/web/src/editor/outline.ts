import { xmlLanguage } from "@codemirror/lang-xml";

/** An element of a document that need not be well-formed. Offsets count UTF-16 units. */
export interface Outline {
  /** Without its prefix. */
  name: string;
  attributes: Map<string, string>;
  children: Outline[];
  from: number;
  to: number;
  /** What lies between its tags. An empty element has none, and one left open runs to its parent's end. */
  content?: { from: number; to: number };
}

type SyntaxNode = ReturnType<typeof xmlLanguage.parser.parse>["topNode"];

const ENTITIES = new Map(Object.entries({ "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'" }));
const LAST_CODE_POINT = 0x10ffff;

export const localName = (name: string): string => name.slice(name.indexOf(":") + 1);

function read(node: SyntaxNode, xml: string): Outline {
  const textOf = (part?: SyntaxNode | null) => (part ? xml.slice(part.from, part.to) : "");
  const tag = node.firstChild;
  const attributes = (tag?.getChildren("Attribute") ?? []).map((attribute): [string, string] => [
    textOf(attribute.getChild("AttributeName")),
    unescapeXml(textOf(attribute.getChild("AttributeValue")).slice(1, -1)),
  ]);
  return {
    name: localName(textOf(tag?.getChild("TagName"))),
    attributes: new Map(attributes),
    children: node.getChildren("Element").map((child) => read(child, xml)),
    from: node.from,
    to: node.to,
    content: tag?.name === "OpenTag" ? { from: tag.to, to: node.getChild("CloseTag")?.from ?? node.to } : undefined,
  };
}

/** The document's top elements. */
export function outlineOf(xml: string): Outline[] {
  return xmlLanguage.parser
    .parse(xml)
    .topNode.getChildren("Element")
    .map((node) => read(node, xml));
}

/** The elements whose content holds an offset, the outermost first. */
export function ancestorsAt(elements: Outline[], offset: number): Outline[] {
  const holder = elements.find(({ content }) => content && content.from <= offset && offset <= content.to);
  return holder ? [holder, ...ancestorsAt(holder.children, offset)] : [];
}

export function descendants(elements: Outline[]): Outline[] {
  return elements.flatMap((element) => [element, ...descendants(element.children)]);
}

/** The first of `stem`1, `stem`2 and so on that no element has as its id, or as the name of a mark. */
export function freshId(elements: Outline[], stem: string): string {
  const used = new Set(descendants(elements).map(({ attributes }) => attributes.get("id") ?? attributes.get("name")));
  let number = 1;
  while (used.has(stem + number)) number++;
  return stem + number;
}

/** The prefix that an element declares for a namespace, with its colon. */
export function prefixFor(element: Outline | undefined, namespace: string): string | undefined {
  const declared = [...(element?.attributes ?? [])].find(
    ([name, uri]) => name.startsWith("xmlns:") && uri === namespace,
  );
  return declared && `${localName(declared[0])}:`;
}

export function unescapeXml(text: string): string {
  return text.replace(/&(?:#(\w+)|\w+);/g, (written, number?: string) => {
    const code = Number(`0${number}`);
    if (code <= LAST_CODE_POINT) return String.fromCodePoint(code);
    return ENTITIES.get(written) ?? written;
  });
}
