const BUCKET_SECONDS = 0.5;
const BUCKETS = 8;
/** Small errors are worked off at this share of real time, which nobody sees. */
const SLEW = 0.02;
const JUMP_AHEAD = 0.03;
const JUMP_BACK = 0.15;

/**
 * Estimates the scene's clock from the times that messages carry. Delay only ever makes a message look old, so the
 * estimate follows the least delayed one of late. Local times are seconds on any steady clock.
 */
export class SceneClock {
  /** Dropped by count and not by age, so that a stall's backlog of old messages cannot pull the clock back. */
  private buckets: { opened: number; offset: number }[] = [];
  private offset = 0;
  private observed = 0;

  reset(): void {
    this.buckets = [];
  }

  observe(sceneTime: number, localTime: number): void {
    if (!Number.isFinite(sceneTime)) return;
    const offset = sceneTime - localTime;
    const newest = this.buckets.at(-1);
    if (newest && localTime - newest.opened < BUCKET_SECONDS) newest.offset = Math.max(newest.offset, offset);
    else if (this.buckets.push({ opened: localTime, offset }) > BUCKETS) this.buckets.shift();

    const error = Math.max(...this.buckets.map((bucket) => bucket.offset)) - this.offset;
    const step = SLEW * (localTime - this.observed);
    const jumps = !newest || error > JUMP_AHEAD || error < -JUMP_BACK;
    this.offset += jumps ? error : Math.min(step, Math.max(-step, error));
    this.observed = localTime;
  }

  at(localTime: number): number {
    return localTime + this.offset;
  }
}
