/** A typed event emitter. */
export class Emitter<Events> {
  private readonly listeners = new Map<keyof Events, Set<(value: never) => void>>();

  /** Returns a function that ends the subscription. */
  on<Type extends keyof Events>(type: Type, listener: (value: Events[Type]) => void): () => void {
    const listeners = this.listeners.get(type) ?? new Set();
    this.listeners.set(type, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  /** The next event of a type that passes the test. */
  next<Type extends keyof Events>(type: Type, test?: (value: Events[Type]) => boolean): Promise<Events[Type]> {
    return new Promise((resolve) => {
      const unsubscribe = this.on(type, (value) => {
        if (test && !test(value)) return;
        unsubscribe();
        resolve(value);
      });
    });
  }

  protected emit<Type extends keyof Events>(type: Type, value: Events[Type]): void {
    const listeners = this.listeners.get(type) ?? new Set();
    // A copy, or one that a listener adds would hear the event that is already under way.
    for (const listener of [...listeners]) if (listeners.has(listener)) listener(value as never);
  }
}
