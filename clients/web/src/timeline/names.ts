import { descendants, outlineOf } from "../editor/outline.js";

/** What a block's behaviors play, by their ids: a prediction does not say. Empty if the text leaves it in doubt. */
export function namesIn(xml: string, block: string): Map<string, string> {
  const blocks = outlineOf(xml);
  const source = blocks.length === 1 ? blocks : blocks.filter(({ attributes }) => attributes.get("id") === block);
  return new Map(
    descendants(source).flatMap(({ attributes }) => {
      const [id, name] = [attributes.get("id"), attributes.get("lexeme") ?? attributes.get("name")];
      return id && name ? [[id, name]] : [];
    }),
  );
}
