// Boils the schemas down to what completion needs. build.js runs this, and gives the page the result.
import { descendants, localName, type Outline, outlineOf } from "./outline.js";

export interface AttributeRule {
  name: string;
  /** Of an attribute that takes a prefix. */
  namespace?: string;
  required?: boolean;
  /** The name of its simple type: "Reference" is a time. */
  type?: string;
  values?: string[];
  range?: [number, number];
}

export interface ElementRule {
  name: string;
  namespace: string;
  isBehavior: boolean;
  hasText: boolean;
  attributes: AttributeRule[];
  children: ElementRule[];
}

type Parts = Pick<ElementRule, "attributes" | "children">;

/** The parts of XML Schema that ours use; none of its elements holds itself. */
class SchemaSet {
  private readonly namespaces = new Map<Outline, string>();
  private readonly globals = new Map<string, Outline>();
  private readonly prefixes = new Map<string, string>();

  constructor(schemas: Outline[]) {
    for (const { attributes, children } of schemas) {
      const namespace = attributes.get("targetNamespace") ?? "";
      for (const [name, uri] of attributes) if (name.startsWith("xmlns:")) this.prefixes.set(localName(name), uri);
      for (const node of descendants(children)) this.namespaces.set(node, namespace);
      for (const node of children) this.globals.set(`${node.name} ${namespace} ${node.attributes.get("name")}`, node);
    }
  }

  need(kind: string, reference = ""): Outline {
    const node = this.globals.get(`${kind} ${this.prefixes.get(reference.split(":")[0])} ${localName(reference)}`);
    if (!node) throw new Error(`the schemas have no ${kind} "${reference}"`);
    return node;
  }

  element(node: Outline): ElementRule {
    const named = node.attributes.get("type");
    const type = named ? this.need("complexType", named) : node.children[0];
    return {
      name: node.attributes.get("name") ?? "",
      namespace: this.namespaces.get(node) ?? "",
      isBehavior: node.attributes.has("substitutionGroup"),
      hasText: type.attributes.get("mixed") === "true",
      ...this.parts(type),
    };
  }

  private parts(holder: Outline): Parts {
    const all = holder.children.flatMap((node): Parts[] => {
      const reference = node.attributes.get("ref");
      switch (node.name) {
        case "attribute":
          return [{ attributes: [this.attribute(node)], children: [] }];
        case "element":
          return [{ attributes: [], children: this.candidates(node).map((each) => this.element(each)) }];
        case "attributeGroup":
          return [this.parts(this.need("attributeGroup", reference))];
        case "extension":
          return [this.parts(this.need("complexType", node.attributes.get("base"))), this.parts(node)];
        default:
          return [this.parts(node)];
      }
    });
    return { attributes: all.flatMap((part) => part.attributes), children: all.flatMap((part) => part.children) };
  }

  /** The elements that may stand where this one is named. */
  private candidates(node: Outline): Outline[] {
    const reference = node.attributes.get("ref");
    const element = reference ? this.need("element", reference) : node;
    if (element.attributes.get("abstract") !== "true") return [element];
    return [...this.globals.values()].filter(({ attributes }) => attributes.get("substitutionGroup") === reference);
  }

  private attribute(node: Outline): AttributeRule {
    const type = node.attributes.get("type");
    const facets = descendants([!type || type.startsWith("xs:") ? node : this.need("simpleType", type)]);
    const facet = (kind: string) =>
      facets.flatMap(({ name, attributes }) => (name === kind && attributes.get("value")) || []);
    const values = type === "xs:boolean" ? ["true", "false"] : facet("enumeration");
    const [[least], [most]] = [facet("minInclusive"), facet("maxInclusive")];
    return {
      name: node.attributes.get("name") ?? "",
      namespace: node.attributes.get("form") === "qualified" ? this.namespaces.get(node) : undefined,
      required: node.attributes.get("use") === "required" || undefined,
      type: type && localName(type),
      values: values.length > 0 ? values : undefined,
      range: least && most ? [Number(least), Number(most)] : undefined,
    };
  }
}

/** The rule of `<bml>`, from the texts of the schemas. */
export function grammarOf(schemas: string[]): ElementRule {
  const set = new SchemaSet(schemas.flatMap(outlineOf));
  return set.element(set.need("element", "bml:bml"));
}
