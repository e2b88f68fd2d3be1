let last = "";

/** One line, whatever a peer put in the text. What repeats, as a failure to connect does, is told once. */
export function log(text: string): void {
  if (text === last) return;
  last = text;
  console.error(`gestus-bridge: ${text.slice(0, 1000).replace(/\p{Cc}/gu, " ")}`);
}
