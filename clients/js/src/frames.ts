import { IDENTITY, mix, mixRotations, mixVectors } from "./math.js";
import type { Frame, JointOverlay, Overlay, Quat } from "./messages.js";

const HISTORY_SECONDS = 2;
/** Seconds. A connection can be dead long before it is known to be. */
const LONGEST_HOLD = 1;
const RELAX_SECONDS = 0.15;

function mixJoints(a: JointOverlay | undefined, b: JointOverlay | undefined, share: number): JointOverlay {
  const [from, to] = [a?.rotation ?? b?.rotation, b?.rotation ?? a?.rotation];
  return {
    weight: mix(a?.weight ?? 0, b?.weight ?? 0, share),
    rotation: from && to && mixRotations(from, to, share),
    additive: mixRotations(a?.additive ?? IDENTITY, b?.additive ?? IDENTITY, share),
  };
}

function mixOverlays(a: Overlay, b: Overlay, share: number): Overlay {
  const joints = Object.keys({ ...a.joints, ...b.joints });
  return {
    root: mixVectors(a.root, b.root, share),
    joints: Object.fromEntries(joints.map((joint) => [joint, mixJoints(a.joints[joint], b.joints[joint], share)])),
    look: {
      head: mix(a.look.head, b.look.head, share),
      eyes: mix(a.look.eyes, b.look.eyes, share),
      idle: a.look.idle,
      chest: mixRotations(a.look.chest, b.look.chest, share),
      focus: mixVectors(a.look.focus, b.look.focus, share),
    },
  };
}

function mixFrames(a: Frame, b: Frame, time: number): Frame {
  const share = (time - a.time) / (b.time - a.time);
  const weight = (frame: Frame, shape: string) => (Object.hasOwn(frame.weights, shape) ? frame.weights[shape] : 0);
  const shapes = Object.keys({ ...a.weights, ...b.weights });
  return {
    ...a,
    time,
    ...(a.overlay && b.overlay && { overlay: mixOverlays(a.overlay, b.overlay, share) }),
    root: mixVectors(a.root, b.root, share),
    rotations: Object.fromEntries(
      Object.entries(b.rotations).map(([joint, to]) => [joint, mixRotations(a.rotations[joint] ?? to, to, share)]),
    ),
    weights: Object.fromEntries(shapes.map((shape) => [shape, mix(weight(a, shape), weight(b, shape), share)])),
  };
}

/** The frame with its face a share of the way to rest. */
function relaxed(frame: Frame, share: number): Frame {
  const { weights, rotations, overlay } = frame;
  const shut = (jaw?: Quat) => jaw && mixRotations(jaw, IDENTITY, share);
  const [jaw, layer] = [shut(rotations.jaw), overlay?.joints.jaw];
  const shutLayer = layer && { ...layer, rotation: shut(layer.rotation), additive: shut(layer.additive) };
  return {
    ...frame,
    weights: Object.fromEntries(Object.entries(weights).map(([shape, weight]) => [shape, mix(weight, 0, share)])),
    ...(jaw && { rotations: { ...rotations, jaw } }),
    ...(overlay && shutLayer && { overlay: { ...overlay, joints: { ...overlay.joints, jaw: shutLayer } } }),
  };
}

/** One character's recent frames. */
export class FrameBuffer {
  private readonly frames: Frame[] = [];
  private endedAt = Infinity;

  push(frame: Frame): void {
    if (frame.time <= (this.frames.at(-1)?.time ?? -Infinity)) return;
    this.frames.push(frame);
    while (this.frames.length > 2 && this.frames[1].time < frame.time - HISTORY_SECONDS) this.frames.shift();
  }

  /** No more frames will come, as was found at this time. */
  end(time: number): void {
    this.endedAt = Math.min(this.endedAt, time);
  }

  /** Interpolates. Beyond its frames it holds the nearest, but lets the face go, or it would stop in mid-word. */
  at(time: number): Frame | undefined {
    const next = this.frames.findIndex((frame) => frame.time > time);
    const last = this.frames.at(-1);
    if (next < 0 && last) {
      const overdue = time - Math.max(last.time, Math.min(this.endedAt, last.time + LONGEST_HOLD));
      return overdue > 0 ? relaxed(last, Math.min(overdue / RELAX_SECONDS, 1)) : last;
    }
    if (next <= 0) return this.frames.at(next);
    const before = this.frames[next - 1];
    return before.time === time ? before : mixFrames(before, this.frames[next], time);
  }
}
