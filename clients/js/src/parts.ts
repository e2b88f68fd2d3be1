// The parts of a streamed line must join without a click. A browser would resample each as if silence lay round it, and
// start it on a sample of its own. Here they are all laid on one grid, each with its filter's tails, which add up to
// just what resampling the whole would give.

const RADIUS = 8;
const STEPS = 256;
const HEADER_BYTES = 44;
const RATE_AT = 24;

const sinc = (x: number) => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x));
const KERNEL = Float32Array.from({ length: RADIUS * STEPS + 2 }, (_, step) =>
  step < RADIUS * STEPS ? sinc(step / STEPS) * sinc(step / STEPS / RADIUS) : 0,
);

function lanczos(distance: number): number {
  const at = Math.abs(distance) * STEPS;
  const step = Math.floor(at);
  return KERNEL[step] + (at - step) * (KERNEL[step + 1] - KERNEL[step]);
}

/** The server's WAV of a part that starts `seconds` into its run, at `rate`. `first` counts from the run's start. */
export function resamplePart(wav: ArrayBuffer, seconds: number, rate: number) {
  const ownRate = new DataView(wav).getUint32(RATE_AT, true);
  const source = new Int16Array(wav, HEADER_BYTES);
  const before = Math.round(seconds * ownRate);
  // Going down in rate, the filter widens so as to keep out what would alias.
  const width = Math.max(1, ownRate / rate);
  const reach = ownRate === rate ? 0 : RADIUS * width;
  const first = Math.ceil(((before - reach) * rate) / ownRate);
  const samples = new Float32Array(Math.ceil(((before + source.length + reach) * rate) / ownRate) - first);
  for (let index = 0; index < samples.length; index++) {
    const position = ((first + index) * ownRate) / rate - before;
    const last = Math.min(source.length - 1, Math.floor(position + reach));
    let sum = 0;
    for (let tap = Math.max(0, Math.ceil(position - reach)); tap <= last; tap++) {
      sum += source[tap] * lanczos((position - tap) / width);
    }
    samples[index] = sum / width / 32768;
  }
  return { samples, first };
}
