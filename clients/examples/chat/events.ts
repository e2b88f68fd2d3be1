const LONGEST_EVENT = 1 << 20;

/** The data of each server-sent event. Lines and characters may be split anywhere. */
export async function* serverSentEvents(body: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let [held, data] = ["", ""];
  function* take(line: string): Generator<string> {
    if (line.startsWith("data:")) data += `${line.slice("data:".length)}\n`;
    if (line !== "" || data === "") return;
    if (data.trim() !== "") yield data.trim();
    data = "";
  }
  for await (const bytes of body) {
    // A carriage return at the very end may yet be followed by its line feed.
    const lines = (held + decoder.decode(bytes, { stream: true })).split(/\r\n|\n|\r(?!$)/);
    held = lines.pop() ?? "";
    for (const line of lines) yield* take(line);
    if (held.length + data.length > LONGEST_EVENT) throw new Error(`an event is over ${LONGEST_EVENT} characters`);
  }
  yield* take(held.trimEnd());
  yield* take("");
}
