const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;" };
/** Control characters, halves of surrogate pairs and the like, which XML cannot hold even when escaped. */
const FORBIDDEN = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** Safe as an element's text, and as an attribute's value. */
export function escapeXml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => ENTITIES[character]).replace(FORBIDDEN, " ");
}

/** A template whose values are escaped: xml`<text>${reply}</text>`. */
export function xml(markup: TemplateStringsArray, ...values: (string | number)[]): string {
  return markup.reduce((joined, piece, index) => joined + escapeXml(String(values[index - 1])) + piece);
}
