import type { Client } from "./client.js";
import { Emitter } from "./events.js";
import { heardNow } from "./heard.js";
import type { Line } from "./lines.js";
import { resamplePart } from "./parts.js";

/** Just long enough that a cut does not click. */
const FADE = 0.008;
/** A time nearer than this may have passed when the audio thread hears of it. */
const MARGIN = 0.015;
/** The most that a stop may trail the server's clock; with the fade and margin, under 100 ms. */
const STOP_LAG = 0.07;
/** With a display's frame on top, lips stay within 45 ms. */
const DRIFT_LIMIT = 0.02;
/** A drift must show in every reading for this long: single ones can be wild. */
const DRIFT_PATIENCE = 0.1;
const DRIFT_CHECK_MS = 25;
/** With no frames, nothing needs the sound to be quick to follow. */
const TIMER_MS = 200;
const DELAY_SLACK = 0.03;
const LONGEST_DELAY = 0.5;

/** A line's sound as it is scheduled. Times are on the audio context's clock. */
interface Voice {
  source: AudioBufferSourceNode;
  volume: GainNode;
  fade: GainNode;
  /** Where sample 0 falls. */
  origin: number;
  start: number;
  stop: number;
}

interface Sound {
  /** The scene time of the buffer's sample 0. */
  time: number;
  buffer?: AudioBuffer;
  voice?: Voice;
}

export interface PlayerEvents {
  /** `blocked` or `muted` has changed. */
  change: undefined;
  /** The line will be heard from scene time `time`, skipping `offset` seconds of its audio. */
  scheduled: { line: Line; time: number; offset: number };
  error: Error;
}

/** Plays a client's speech through Web Audio, so that each sample is heard at the `client.time()` that it belongs to. */
export class SpeechPlayer extends Emitter<PlayerEvents> {
  /** All speech passes through this on its way to the speakers. */
  readonly output: GainNode;
  private readonly sounds = new Map<Line, Sound>();
  /** Where each run starts on the audio context's clock. */
  private origins = new WeakMap<Line["run"], number>();
  private readonly shortestDelay: number;
  private readonly timer = setInterval(() => this.keepInStep(), TIMER_MS);
  private readonly subscriptions: (() => void)[];
  /** Since when, on the scene's clock, each run has been out of step, and which way. */
  private drifts = new Map<Line["run"], { since: number; sign: number }>();
  private checked = 0;
  private isMuted = false;

  constructor(
    private readonly client: Client,
    readonly context = new AudioContext(),
  ) {
    super();
    this.shortestDelay = client.delay;
    this.output = new GainNode(context);
    this.output.connect(context.destination);
    this.subscriptions = [
      // A hidden tab's timers may wait a minute, but its socket does not.
      client.on("frame", () => performance.now() - this.checked >= DRIFT_CHECK_MS && this.keepInStep()),
      client.on("line", (line) => this.update(line)),
    ];
    for (const line of client.lines.all) this.update(line);
    context.addEventListener("statechange", () => {
      this.origins = new WeakMap();
      for (const [line, sound] of this.sounds) this.restart(line, sound);
      this.emit("change", undefined);
    });
  }

  /** Browsers keep a page silent until it is clicked or typed in: call `unblock` from such an event. */
  get blocked(): boolean {
    return this.context.state !== "running";
  }

  unblock(): void {
    if (this.blocked) this.context.resume().catch((error) => this.emit("error", error));
  }

  get muted(): boolean {
    return this.isMuted;
  }

  set muted(muted: boolean) {
    this.isMuted = muted;
    this.output.gain.setTargetAtTime(muted ? 0 : 1, this.context.currentTime, FADE);
    this.emit("change", undefined);
  }

  /** When, on the audio context's clock, to play what should be heard at a scene time. */
  contextTime(sceneTime: number): number {
    return heardNow(this.context) + sceneTime - this.client.time();
  }

  close(): void {
    clearInterval(this.timer);
    for (const unsubscribe of this.subscriptions) unsubscribe();
    this.sounds.clear();
    this.output.disconnect();
  }

  private update(line: Line): void {
    const sound = this.sounds.get(line);
    if (sound?.voice) this.shape(line, sound.time, sound.voice);
    else if (!sound && line.stop === Infinity && line.speech.audio) void this.load(line, line.speech.audio);
  }

  private async load(line: Line, audio: string): Promise<void> {
    const sound: Sound = { time: line.speech.time };
    this.sounds.set(line, sound);
    try {
      const response = await fetch(this.client.audioUrl(audio));
      if (!response.ok) throw new Error(`the server answered ${response.status}`);
      const wav = await response.arrayBuffer();
      if (line.speech.part === undefined) sound.buffer = await this.context.decodeAudioData(wav);
      else this.decodePart(line, sound, wav);
    } catch (cause) {
      this.sounds.delete(line);
      if (line.stop !== Infinity) return;
      return this.emit("error", new Error(`no sound for ${line.speech.id}: ${(cause as Error).message}`, { cause }));
    }
    if (this.sounds.has(line)) this.restart(line, sound);
  }

  private decodePart({ speech, run }: Line, sound: Sound, wav: ArrayBuffer): void {
    const { sampleRate } = this.context;
    const { samples, first } = resamplePart(wav, speech.time - run.time, sampleRate);
    sound.time = run.time + first / sampleRate;
    sound.buffer = new AudioBuffer({ length: samples.length, sampleRate });
    sound.buffer.copyToChannel(samples, 0);
  }

  /** The clocks are compared once for a whole run, so that its parts stay exactly as far apart as they were sent. */
  private originOf(run: Line["run"]): number {
    const { sampleRate } = this.context;
    const origin = this.origins.get(run) ?? Math.round(this.contextTime(run.time) * sampleRate) / sampleRate;
    this.origins.set(run, origin);
    return origin;
  }

  /** Schedules what is left of the line, and fades out whatever was playing it. */
  private restart(line: Line, sound: Sound): void {
    const earliest = this.context.currentTime + MARGIN;
    if (sound.voice) this.silence(sound.voice, earliest);
    sound.voice = undefined;
    if (!sound.buffer || this.blocked) return;

    const { time } = sound;
    const origin = this.originOf(line.run) + time - line.run.time;
    const offset = Math.max(line.speech.from ? line.start - time : 0, earliest - origin);
    if (offset >= Math.min(sound.buffer.duration, this.stopOf(line) - time)) return;
    sound.voice = this.startVoice(sound.buffer, origin, offset);
    this.shape(line, time, sound.voice);
    this.emit("scheduled", { line, time: time + offset, offset });
  }

  private startVoice(buffer: AudioBuffer, origin: number, offset: number): Voice {
    const start = origin + offset;
    const source = new AudioBufferSourceNode(this.context, { buffer });
    const [volume, fade] = [new GainNode(this.context), new GainNode(this.context)];
    source.connect(volume).connect(fade).connect(this.output);
    source.onended = () => fade.disconnect();
    if (offset > 0) fade.gain.setValueAtTime(0, start).linearRampToValueAtTime(1, start + FADE);
    source.start(start, offset);
    return { source, volume, fade, origin, start, stop: Infinity };
  }

  /** A listener who interrupts must not wait out a long playout delay. */
  private stopOf(line: Line): number {
    return line.stop - Math.max(0, this.client.delay - STOP_LAG);
  }

  /** Gives a voice its line's volume and stop. */
  private shape(line: Line, soundTime: number, voice: Voice): void {
    const toContext = voice.origin - soundTime;
    const now = this.context.currentTime;
    const { gain } = voice.volume;
    gain.cancelScheduledValues(now).setValueAtTime(line.volumeAt(now - toContext), now);
    for (const { time, volume } of line.volumes) {
      if (time + toContext > now) gain.linearRampToValueAtTime(volume, time + toContext);
    }
    if (line.stop <= line.start) this.silence(voice, now);
    else if (line.stop < Infinity) this.silence(voice, Math.max(now, this.contextTime(this.stopOf(line))));
  }

  private silence(voice: Voice, when: number): void {
    if (when >= voice.stop) return;
    voice.stop = when;
    if (when <= voice.start) return voice.source.stop();
    voice.fade.gain.setTargetAtTime(0, when, FADE / 4);
    voice.source.stop(when + 2 * FADE);
  }

  /** The sound card's clock and the scene's run apart, and either may stall. */
  private keepInStep(): void {
    this.checked = performance.now();
    // Slow speakers, such as wireless ones, need the picture held back too, or each line would lose its start.
    const latency = Math.min(this.context.baseLatency + (this.context.outputLatency || 0), LONGEST_DELAY);
    const delay = Math.max(this.shortestDelay, latency);
    if (Math.abs(delay - this.client.delay) > DELAY_SLACK) this.client.delay = delay;

    const now = this.client.time();
    const drifts: typeof this.drifts = new Map();
    for (const [line, { time, buffer, voice }] of this.sounds) {
      if (!buffer) continue;
      if (now > Math.min(line.stop, time + buffer.duration)) {
        if (voice) this.silence(voice, this.context.currentTime);
        this.sounds.delete(line);
        continue;
      }
      const drift = this.contextTime(line.run.time) - this.originOf(line.run);
      const [known, sign] = [this.drifts.get(line.run), Math.sign(drift)];
      if (Math.abs(drift) > DRIFT_LIMIT) drifts.set(line.run, known?.sign === sign ? known : { since: now, sign });
    }
    for (const [run, { since }] of drifts) {
      if (Math.abs(now - since) < DRIFT_PATIENCE) continue;
      drifts.delete(run);
      this.origins.delete(run);
      for (const [line, sound] of this.sounds) if (line.run === run) this.restart(line, sound);
    }
    this.drifts = drifts;
  }
}
