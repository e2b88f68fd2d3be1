/** The seconds that a model may take over its first word, and over each after it. */
export interface Patience {
  first: number;
  next: number;
}

/** Throws once the model has stalled. The caller must then abort the request, which may still be open. */
export async function* unlessStalled(pieces: AsyncIterator<string>, { first, next }: Patience): AsyncGenerator<string> {
  let [seconds, message] = [first, `the model gave no answer within ${first} s. Please ask again.`];
  for (;;) {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const stalled = new Promise<never>((_, reject) => (timer = setTimeout(reject, seconds * 1000, new Error(message))));
    const piece = await Promise.race([pieces.next(), stalled]).finally(() => clearTimeout(timer));
    if (piece.done) return;
    yield piece.value;
    [seconds, message] = [next, "the model stopped in the middle of its reply. Please ask again."];
  }
}
