import { capture, type Chunk } from "./capture.js";
import type { Client } from "./client.js";
import { heardNow } from "./heard.js";
import type { Prediction } from "./messages.js";
import { encodePcm, newBlockId } from "./streaming.js";

const QUIET_SECONDS = 0.6;
/** How late a chunk may be sent. The server would hold back all that follows a later one. */
const STALE = 0.04;
const USUAL_LAG = 0.15;
const LONGEST_LAG = 1;

export interface FollowOptions {
  character?: string;
  context?: AudioContext;
  /** Play the stream, held back until the lips have caught up. The page must then not play it too. */
  play?: boolean;
  /** The root mean square, of full scale, below which there is no speech. */
  threshold?: number;
}

export interface Follower {
  readonly context: AudioContext;
  /** Seconds by which the lips of the latest line trail the stream, were it played at once. */
  readonly lag: number;
  close(): void;
}

interface OpenLine {
  block: string;
  /** Its first sample, on the audio context's clock. */
  first: number;
  /** The scene time by which the sound sent so far would have lasted its length. */
  sentUntil: number;
  quiet: number;
}

/** Sends each stretch of sound as a silent line. It takes chunks as they come, and needs no browser. */
export class LineCutter {
  lag = USUAL_LAG;
  private line?: OpenLine;
  private skipping = false;

  constructor(
    private readonly client: Client,
    private readonly context: AudioContext,
    private readonly character: string,
    private readonly threshold: number,
  ) {}

  take({ samples, rate, end }: Chunk): void {
    const seconds = samples.length / rate;
    const now = this.client.time();
    // After a stall of the page, all that piled up goes: the lips miss it, and are then in step again.
    const age = this.context.currentTime - end;
    this.skipping = age > (this.skipping ? STALE / 2 : STALE);
    if (this.skipping) return;

    const loud = Math.sqrt(samples.reduce((sum, sample) => sum + sample ** 2, 0) / samples.length) > this.threshold;
    if (loud) this.line ??= { block: newBlockId("follow"), first: end - seconds, sentUntil: now, quiet: 0 };
    const { line, character } = this;
    if (!line) return;
    line.quiet = loud ? 0 : line.quiet + seconds;
    if (line.quiet > QUIET_SECONDS) return this.closeLine();
    // A sound card that runs fast would leave the lips ever further behind.
    if (line.sentUntil - now > STALE) return;
    line.sentUntil = (now - line.sentUntil > STALE ? now : line.sentUntil) + seconds;
    const chunk = { character, block: line.block, rate, pcm: encodePcm(samples), silent: true, more: true };
    if (!this.client.send({ type: "audio", ...chunk })) this.line = undefined;
  }

  /** Returns whether `lag` is new. */
  hear({ character, block, start, behaviors }: Prediction): boolean {
    const offset = behaviors[0]?.syncs.start;
    if (character !== this.character || block !== this.line?.block || start === null || offset == null) return false;
    this.lag = heardNow(this.context) + start + offset - this.client.time() - this.line.first;
    return true;
  }

  closeLine(): void {
    if (this.line) this.client.send({ type: "audio", character: this.character, block: this.line.block });
    this.line = undefined;
  }
}

/** Moves a character's lips by sound that the page has, such as a WebRTC track. No client is sent that sound. */
export async function followStream(
  client: Client,
  stream: MediaStream,
  options: FollowOptions = {},
): Promise<Follower> {
  const { character = client.character, context = new AudioContext(), threshold = 0.003 } = options;
  const source = new MediaStreamAudioSourceNode(context, { mediaStream: stream });
  const cutter = new LineCutter(client, context, character, threshold);
  const stopCapture = await capture(source, (chunk) => cutter.take(chunk));
  const delay = new DelayNode(context, { delayTime: cutter.lag, maxDelayTime: LONGEST_LAG });
  if (options.play) source.connect(delay).connect(context.destination);

  const subscriptions = [
    // A line is predicted while the silence before it is still leaving the delay, so the change is not heard.
    client.on("prediction", (prediction) => {
      if (cutter.hear(prediction)) delay.delayTime.value = Math.min(Math.max(cutter.lag, 0), LONGEST_LAG);
    }),
    client.on("status", (status) => (status === "closed" ? close() : cutter.closeLine())),
  ];
  let closed = false;
  function close(): void {
    if (closed) return;
    closed = true;
    for (const unsubscribe of subscriptions) unsubscribe();
    stopCapture();
    cutter.closeLine();
    source.disconnect();
    delay.disconnect();
    if (!options.context) void context.close();
  }
  return {
    context,
    close,
    get lag() {
      return cutter.lag;
    },
  };
}
