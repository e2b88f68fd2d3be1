// Binary frames; docs/protocol.md has the layout.
import type { Character, Frame, JointOverlay, Overlay, Quat, Vec3 } from "./messages.js";

const MAGIC = 0x47;
const PLAIN_LAYOUT = 1;
const OVERLAY_LAYOUT = 2;
const JOINT_COUNT = 55;
const ROTATION_BYTES = 5;
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

function finite(value: number): number {
  if (!Number.isFinite(value)) throw new Error(`a binary frame message holds ${value}`);
  return value;
}

class Reader {
  private readonly view: DataView;
  private position = 0;

  constructor(private readonly buffer: ArrayBuffer) {
    this.view = new DataView(buffer);
  }

  private advance(count: number): number {
    if (this.position + count > this.buffer.byteLength) {
      throw new Error(`a binary frame message is cut short at byte ${this.buffer.byteLength}`);
    }
    this.position += count;
    return this.position - count;
  }

  byte = () => this.view.getUint8(this.advance(1));
  uint16 = () => this.view.getUint16(this.advance(2), true);
  float32 = () => finite(this.view.getFloat32(this.advance(4), true));
  float64 = () => finite(this.view.getFloat64(this.advance(8), true));
  share = () => this.uint16() / 0xffff;
  point = (): Vec3 => [this.float32(), this.float32(), this.float32()];
  bytes = (count: number) => new Uint8Array(this.buffer, this.advance(count), count);

  /** The indices of the bits that are set. */
  mask(bitCount: number): number[] {
    const bytes = this.bytes(Math.ceil(bitCount / 8));
    const indices = [];
    for (let bit = 0; bit < bytes.length * 8; bit++) if (bytes[bit >> 3] & (1 << (bit & 7))) indices.push(bit);
    if (indices[indices.length - 1] >= bitCount) throw new Error(`a binary frame has a bit past its ${bitCount}`);
    return indices;
  }

  rotation(): Quat {
    const at = this.advance(ROTATION_BYTES);
    const low = this.view.getUint32(at, true);
    const fields = [
      (low >>> 2) & 0xfff,
      (low >>> 14) & 0xfff,
      (low >>> 26) | ((this.view.getUint8(at + 4) & 0x3f) << 6),
    ];
    const parts = fields.map((field) => ((field - 2047) / 2047) * Math.SQRT1_2);
    parts.splice(low & 3, 0, Math.sqrt(Math.max(0, 1 - parts[0] ** 2 - parts[1] ** 2 - parts[2] ** 2)));
    return parts as Quat;
  }
}

function readOverlay(reader: Reader, character: Character | undefined): Overlay {
  const root = reader.point();
  const layers = new Map<number, JointOverlay>();
  for (const joint of reader.mask(JOINT_COUNT)) {
    layers.set(joint, { weight: reader.share(), rotation: reader.rotation() });
  }
  for (const joint of reader.mask(JOINT_COUNT)) {
    layers.set(joint, { weight: 0, ...layers.get(joint), additive: reader.rotation() });
  }
  return {
    root,
    joints: Object.fromEntries([...layers].map(([joint, layer]) => [character?.joints[joint]?.name, layer])),
    look: {
      head: reader.share(),
      eyes: reader.share(),
      chest: reader.rotation(),
      focus: reader.point(),
      idle: (reader.byte() & 1) === 1,
    },
  };
}

function readFrame(
  reader: Reader,
  layout: number,
  time: number,
  characters: ReadonlyMap<string, Character>,
): Frame | undefined {
  const name = utf8.decode(reader.bytes(reader.byte()));
  const root = reader.point();
  const turned = new Map(reader.mask(JOINT_COUNT).map((joint) => [joint, reader.rotation()]));
  const shapeCount = reader.byte();
  const driven = reader.mask(shapeCount);
  const levels = reader.bytes(driven.length);

  const character = characters.get(name);
  const overlay = layout === OVERLAY_LAYOUT && readOverlay(reader, character);
  if (character?.shapes.length !== shapeCount) return undefined;
  return {
    type: "frame",
    character: name,
    time,
    root,
    rotations: Object.fromEntries(character.joints.map(({ name }, joint) => [name, turned.get(joint) ?? [0, 0, 0, 1]])),
    weights: Object.fromEntries(driven.map((shape, index) => [character.shapes[shape], levels[index] / 255])),
    ...(overlay && { overlay }),
  };
}

/** Leaves out the frames that `characters` does not describe. Throws if the message is not in a layout that we know. */
export function decodeFrames(buffer: ArrayBuffer, characters: ReadonlyMap<string, Character>): Frame[] {
  const reader = new Reader(buffer);
  if (reader.byte() !== MAGIC) throw new Error("a binary message does not start as frames do");
  const version = reader.byte();
  if (version !== PLAIN_LAYOUT && version !== OVERLAY_LAYOUT) {
    throw new Error(`binary frames have layout ${version}, and this client reads layouts 1 and 2`);
  }
  const count = reader.uint16();
  const time = reader.float64();
  return Array.from({ length: count }, () => readFrame(reader, version, time, characters)).filter((frame) => !!frame);
}
