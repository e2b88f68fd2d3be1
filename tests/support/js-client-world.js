// A page's world on simulated clocks: its own, its sound card's and the server's, with a network between.
import vm from "node:vm";
import { build } from "esbuild";
import { fileURLToPath } from "node:url";
import { seededRandom } from "./samples.js";

const entry = fileURLToPath(new URL("../../clients/js/src/index.ts", import.meta.url));
const { outputFiles } = await build({ entryPoints: [entry], bundle: true, write: false, globalName: "library" });

const BUFFER_SECONDS = 0.01;
const HIDDEN_TIMER_SECONDS = 60;

/** `time` is the truth. The test sets `latency`, `cardStalled`, `networkStalled` and `hidden` as it goes. */
export class World {
  time = 0;
  latency = 0.04;
  hidden = false;
  cardStalled = false;
  networkStalled = false;
  sources = [];
  #card = 2;
  #timers = [];
  #inFlight = [];
  #ticks = 0;
  #random = seededRandom(7);

  /** The rates are of true time. Some browsers have no `timestamps`. */
  constructor({ serverRate, cardRate, timestamps }) {
    Object.assign(this, { serverRate, cardRate });
    const globals = this.#globals();
    vm.runInNewContext(outputFiles[0].text, globals);
    this.client = new globals.library.Client();
    this.player = new globals.library.SpeechPlayer(this.client, this.#audioContext(timestamps));
    this.send({ type: "hello", protocol: 1, time: 0, epoch: "e" });
    this.send({ type: "character", character: "default", joints: [], shapes: [] });
  }

  get sceneTime() {
    return this.time * this.serverRate;
  }

  send(message) {
    this.#inFlight.push({ due: this.time + 0.002 + 0.03 * this.#random() ** 3, data: JSON.stringify(message) });
  }

  /** Its sound is `seconds` long, and knows its own time. */
  speak(seconds) {
    const time = this.sceneTime + 0.15;
    const words = [{ text: "la", start: 0, end: seconds }];
    const audio = `/?time=${time}&seconds=${seconds}`;
    this.send({ type: "speech", character: "default", id: `${time}`, time, audio, words, phonemes: [] });
  }

  step(seconds) {
    this.time += seconds;
    if (!this.cardStalled) this.#card += seconds * this.cardRate;
    for (; this.#ticks / 60 <= this.sceneTime; this.#ticks++) {
      const time = this.#ticks / 60;
      this.send({ type: "frame", character: "default", time, root: [0, 0, 0], rotations: {}, weights: {} });
    }
    while (!this.networkStalled && this.socket && this.#inFlight[0]?.due <= this.time) {
      this.socket.onmessage(this.#inFlight.shift());
    }
    for (const timer of this.#timers) {
      if (this.time < timer.last + (this.hidden ? HIDDEN_TIMER_SECONDS : timer.seconds)) continue;
      timer.last = this.time;
      timer.callback();
    }
  }

  /** The scene time of the newest sound that is leaving the speakers, if any is. */
  heard() {
    const now = this.#card - this.latency;
    this.sources = this.sources.filter(({ until }) => until > now - 1);
    const source = this.sources.findLast(({ from, until }) => from <= now && now < until);
    return source && source.time + now - source.from;
  }

  #audioContext(timestamps) {
    const rendered = () => Math.ceil(this.#card / BUFFER_SECONDS) * BUFFER_SECONDS;
    const getOutputTimestamp = () => ({
      contextTime: timestamps ? this.#card - this.latency + 0.006 * (this.#random() - 0.5) : 0,
      performanceTime: this.time * 1000,
    });
    return Object.defineProperties(
      { state: "running", sampleRate: 48000, baseLatency: 0, getOutputTimestamp, addEventListener() {} },
      {
        currentTime: { get: rendered },
        outputLatency: { get: () => this.latency },
        decodeAudioData: { value: async (sound) => sound },
      },
    );
  }

  #globals() {
    const node = { connect: (next) => next, disconnect() {} };
    const gain = new Proxy({}, { get: () => () => gain });
    const addSource = (source) => this.sources.push(source);
    const setSocket = (socket) => (this.socket = socket);
    return {
      URL,
      TextDecoder,
      AbortController,
      performance: { now: () => this.time * 1000 },
      setInterval: (callback, milliseconds) => this.#timers.push({ callback, seconds: milliseconds / 1000, last: 0 }),
      fetch: async ({ searchParams }) => ({
        ok: true,
        arrayBuffer: async () => ({ time: +searchParams.get("time"), duration: +searchParams.get("seconds") }),
      }),
      WebSocket: function () {
        return setSocket({ send() {} });
      },
      GainNode: function () {
        return { ...node, gain };
      },
      AudioBufferSourceNode: function (_, { buffer }) {
        const source = {};
        const start = (from, offset) =>
          addSource(
            Object.assign(source, { from, time: buffer.time + offset, until: from + buffer.duration - offset }),
          );
        return { ...node, start, stop: (when = 0) => (source.until = Math.min(source.until, when)) };
      },
    };
  }
}
