import type { Frame, Quat, Vec3 } from "./messages.js";

const HISTORY_SECONDS = 2;

const mix = (a: number, b: number, share: number) => a + (b - a) * share;

function mixRotations(a: Quat, b: Quat, share: number): Quat {
  const sign = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] < 0 ? -1 : 1;
  const mixed = a.map((value, axis) => mix(value, sign * b[axis], share));
  const length = Math.hypot(...mixed);
  return mixed.map((value) => value / length) as Quat;
}

function mixFrames(a: Frame, b: Frame, time: number): Frame {
  const share = (time - a.time) / (b.time - a.time);
  const weight = (frame: Frame, shape: string) => (Object.hasOwn(frame.weights, shape) ? frame.weights[shape] : 0);
  const shapes = Object.keys({ ...a.weights, ...b.weights });
  return {
    ...a,
    time,
    root: a.root.map((value, axis) => mix(value, b.root[axis], share)) as Vec3,
    rotations: Object.fromEntries(
      Object.entries(b.rotations).map(([joint, to]) => [joint, mixRotations(a.rotations[joint] ?? to, to, share)]),
    ),
    weights: Object.fromEntries(shapes.map((shape) => [shape, mix(weight(a, shape), weight(b, shape), share)])),
  };
}

/** One character's recent frames. */
export class FrameBuffer {
  private readonly frames: Frame[] = [];

  push(frame: Frame): void {
    if (frame.time <= (this.frames.at(-1)?.time ?? -Infinity)) return;
    this.frames.push(frame);
    while (this.frames.length > 2 && this.frames[1].time < frame.time - HISTORY_SECONDS) this.frames.shift();
  }

  /** Interpolates; beyond the frames that it has, it holds the nearest. */
  at(time: number): Frame | undefined {
    const next = this.frames.findIndex((frame) => frame.time > time);
    if (next <= 0) return this.frames.at(next);
    const before = this.frames[next - 1];
    return before.time === time ? before : mixFrames(before, this.frames[next], time);
  }
}
