import type { Playback } from "./playback.js";

/** Other clients may be speaking through the same character. */
export const newBlockId = (kind: string) => `${kind}-${Math.random().toString(36).slice(2, 12)}`;

const HALF_A_CHARACTER = /[\ud800-\udbff]$/;

/** Sends the pieces of an open line and closes it. It stops reading as soon as the line is over. */
export async function streamText(
  pieces: AsyncIterable<string>,
  playback: Playback,
  send: (text: string, more: boolean) => void,
): Promise<void> {
  let open = true;
  function close(): void {
    if (open) send("", false);
    open = false;
  }
  playback.signal.addEventListener("abort", close);
  let held = "";
  try {
    for await (const piece of pieces) {
      if (!open) break;
      if (typeof piece !== "string") throw new TypeError(`say takes pieces of text, and got ${typeof piece}`);
      const text = held + piece;
      held = HALF_A_CHARACTER.exec(text)?.[0] ?? "";
      if (text.length > held.length) send(text.slice(0, text.length - held.length), true);
    }
  } catch (error) {
    playback.fail(error);
  }
  close();
}
