// The half of js-client-sync.js that runs in the browser. Errors are in seconds, and positive when the lips are late.
import { connect, followStream, SpeechPlayer } from "../../clients/js/src/index.ts";

const RATE = 16000;
const LINE_SECONDS = 40;
const BEEP = { at: 0.5, seconds: 0.2, hertz: 1000 };
const FOLLOWED_PERIOD = 2;

const TAP = `registerProcessor("tap", class extends AudioWorkletProcessor {
  last = -1;
  process([[input = []]]) {
    const index = input.findIndex((sample) => Math.abs(sample) > 0.05);
    if (index < 0) return true;
    const time = (currentFrame + index) / sampleRate;
    if (time - this.last > 0.3) this.port.postMessage(time);
    this.last = time;
    return true;
  }
});`;

const client = await connect({ url: new URLSearchParams(location.search).get("server") });
await client.command({ type: "create", character: "echo" });
const player = new SpeechPlayer(client);
const { context } = player;
await context.audioWorklet.addModule(URL.createObjectURL(new Blob([TAP], { type: "text/javascript" })));
const report = (kind, error) => void fetch("/report", { method: "POST", body: JSON.stringify({ kind, error }) });

/** What was drawn when; in a hidden tab, what would have been. */
const drawn = [];
function draw() {
  const jaw = client.frame("echo")?.weights.jawOpen ?? 0;
  drawn.push({ at: performance.now() / 1000, time: client.frame()?.time, jaw, hidden: document.hidden });
  if (drawn.length > 400) drawn.shift();
}
requestAnimationFrame(function loop() {
  draw();
  requestAnimationFrame(loop);
});
client.on("frame", ({ character }) => character === "echo" && document.hidden && draw());

/** Calls back a while after each beep, with the page's time at which it left the speakers. */
function tap(source, take) {
  const node = new AudioWorkletNode(context, "tap", { numberOfOutputs: 0 });
  source.connect(node);
  node.port.onmessage = async ({ data }) => {
    const { contextTime, performanceTime } = context.getOutputTimestamp();
    const heard = performanceTime / 1000 + data - contextTime;
    await client.next("frame", () => performance.now() / 1000 > heard + 0.6);
    take(heard);
  };
}

const lines = [];
client.on("speech", ({ time }) => lines.push(time));
tap(player.output, (heard) => {
  const { at, time, hidden } = drawn.reduce((a, b) => (Math.abs(a.at - heard) < Math.abs(b.at - heard) ? a : b));
  const shown = time + heard - at;
  const intoLine = shown - lines.findLast((start) => start < shown) - BEEP.at;
  report(hidden ? "speech, tab hidden" : "speech, tab shown", Math.round(intoLine) - intoLine);
});

const tone = new OscillatorNode(context, { frequency: BEEP.hertz });
const gate = new GainNode(context, { gain: 0 });
const stream = new MediaStreamAudioDestinationNode(context);
tone.connect(gate).connect(stream);
tone.start();
const follower = await followStream(client, stream.stream, { character: "echo", context });
tap(new MediaStreamAudioSourceNode(context, { mediaStream: stream.stream }), (heard) => {
  const recent = drawn.filter(({ at }) => at > heard - 0.2);
  const widest = Math.max(...recent.map(({ jaw }) => jaw));
  const lag = (recent.find(({ jaw }) => widest > 0.05 && jaw > widest / 2)?.at ?? heard + 1) - heard;
  report("a followed stream, played by the page", lag);
  report("a followed stream, held back by its lag", lag - follower.lag);
});

const isBeep = (time) => time % 1 >= BEEP.at && time % 1 < BEEP.at + BEEP.seconds;
const samples = Int16Array.from({ length: RATE * LINE_SECONDS }, (_, index) =>
  isBeep(index / RATE) ? 12000 * Math.sin((2 * Math.PI * BEEP.hertz * index) / RATE) : 0,
);
const pcm = btoa(Array.from(new Uint8Array(samples.buffer), (byte) => String.fromCharCode(byte)).join(""));
for (;;) {
  for (let at = FOLLOWED_PERIOD; at < LINE_SECONDS; at += FOLLOWED_PERIOD) {
    gate.gain.setValueAtTime(0.3, context.currentTime + at).setValueAtTime(0, context.currentTime + at + BEEP.seconds);
  }
  await client.command({ type: "audio", pcm, rate: RATE });
}
