/** Just under 30 frames a second, which a display that saves power gives however light the work. */
const SLOW_FRAME = 0.036;
const FAST_FRAME = 0.019;
const LOWEST_RATIO = 0.7;
const REVIEW_SECONDS = 0.7;
const REVIEW_FRAMES = 4;

/** Chooses the canvas's pixel ratio from how long frames take. */
export class Resolution {
  private lowered = Infinity;
  private durations: number[] = [];
  private fastReviews = 0;
  /** Doubles each time that the ratio has to come down, so that it does not flicker between two values. */
  private patience = 1;

  /** The ratio to use, on a display that could use `highest`. */
  ratio(highest: number): number {
    return Math.min(highest, this.lowered);
  }

  record(seconds: number, highest: number): void {
    this.durations.push(seconds);
    if (this.durations.length < REVIEW_FRAMES || this.durations.reduce((a, b) => a + b) < REVIEW_SECONDS) return;
    // The median passes over single stalls, such as a shader being compiled or a spell in a hidden tab.
    const typical = this.durations.sort((a, b) => a - b)[(this.durations.length - 1) >> 1];
    this.durations = [];
    this.fastReviews = typical < FAST_FRAME ? this.fastReviews + 1 : 0;

    const ratio = this.ratio(highest);
    if (typical > SLOW_FRAME && ratio > LOWEST_RATIO) {
      this.lowered = Math.max(LOWEST_RATIO, ratio * Math.min(0.85, Math.sqrt(SLOW_FRAME / typical)));
      this.patience = Math.min(this.patience * 2, 64);
    } else if (this.fastReviews >= this.patience && ratio < highest) {
      this.lowered = ratio * 1.25;
    }
  }
}
