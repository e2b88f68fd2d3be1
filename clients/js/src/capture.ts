const PROCESSOR = "gestus-capture";
const LOWEST_RATE = 16000;
const CHUNK_SECONDS = 0.016;

/** It is text so that the package stays one file, which any bundler can take. */
const WORKLET = `registerProcessor("${PROCESSOR}", class extends AudioWorkletProcessor {
  constructor({ processorOptions }) {
    super();
    Object.assign(this, processorOptions, { count: 0, sums: new Float32Array(processorOptions.length), open: true });
    this.port.onmessage = () => (this.open = false);
  }
  process([[input]]) {
    for (let index = 0; index < (input?.length ?? 128); index++) {
      this.sums[Math.floor(this.count / this.step)] += (input?.[index] ?? 0) / this.step;
      if (++this.count < this.length * this.step) continue;
      this.port.postMessage({ samples: this.sums, end: (currentFrame + index + 1) / sampleRate });
      this.sums.fill(0);
      this.count = 0;
    }
    return this.open;
  }
});`;

export interface Chunk {
  samples: Float32Array;
  rate: number;
  /** On the audio context's clock. */
  end: number;
}

const loaded = new WeakMap<BaseAudioContext, Promise<void>>();

async function load(context: BaseAudioContext): Promise<void> {
  if (!context.audioWorklet) throw new Error("following sound needs a page on https or localhost");
  const url = URL.createObjectURL(new Blob([WORKLET], { type: "text/javascript" }));
  await context.audioWorklet.addModule(url).finally(() => URL.revokeObjectURL(url));
}

/** Hands over a node's sound in mono, at a rate that is enough for lips. Returns a function that stops it. */
export async function capture(source: AudioNode, take: (chunk: Chunk) => void): Promise<() => void> {
  const { context } = source;
  if (!loaded.has(context)) loaded.set(context, load(context));
  await loaded.get(context);
  let step = Math.max(1, Math.floor(context.sampleRate / LOWEST_RATE));
  while (step > 1 && context.sampleRate % step !== 0) step--;
  const rate = Math.round(context.sampleRate / step);
  const node = new AudioWorkletNode(context, PROCESSOR, {
    numberOfOutputs: 0,
    channelCount: 1,
    channelCountMode: "explicit",
    processorOptions: { step, length: Math.round(rate * CHUNK_SECONDS) },
  });
  node.port.onmessage = ({ data }) => take({ ...data, rate });
  source.connect(node);
  return () => {
    node.port.onmessage = null;
    node.port.postMessage("stop");
    source.disconnect(node);
  };
}
