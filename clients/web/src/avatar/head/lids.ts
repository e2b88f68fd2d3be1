import type * as THREE from "three";
import { PLAIN, glaze, mixTints, point, type Builder, type Tint } from "../builder";
import { TURN, bell, ease, mix, steps, times } from "../curves";
import { complexion, flesh, type FaceVertex } from "./flesh";
import type { FramePoint } from "./skin";
import { LID_THICKNESS, faceDepth, overEyeball } from "./skull";

/** The lids of one eye; all zero at rest. */
export interface Lids {
  /** 1 meets the lower lid at rest; below zero is wide open. */
  upper: number;
  /** Millimetres by which the middle of the lower lid is raised. */
  lower: number;
  /** Millimetres by which the arches lean away from the nose. */
  lean: number;
}
export const RESTING_LIDS: Lids = { upper: 0, lower: 0, lean: 0 };

const OPENING = { x: 38, y: 87.5, halfWidth: 19.5, tilt: 2.2, above: 14.2, below: 9.6 };
/** The lids meet this many millimetres above the resting lower lid. */
export const MEETING = 2.5;

const LID_SHADE: Tint = [0.76, 0.58, 0.56];
const CREASE: Tint = [0.7, 0.54, 0.5];
const LOWER_LASHES: Tint = [0.5, 0.33, 0.3];
const WATERLINE: Tint = [0.85, 0.55, 0.55];
const LID_SHADOW: Tint = [0.3, 0.26, 0.3];

/** The rim of the left eye, by the angle from its outer corner over the top. */
function rim(angle: number, lids: Lids): { x: number; y: number } {
  const [u, arch] = [Math.cos(angle), Math.abs(Math.sin(angle))];
  const line = OPENING.y + OPENING.tilt * u;
  const lowerAt = (raised: number) => line - OPENING.below * arch ** 1.25 * (1 + 0.16 * u) + raised * arch ** 1.6;
  const open = line + OPENING.above * arch ** 1.05 * (1 - 0.08 * u);
  const y = Math.sin(angle) > 0 ? mix(open, lowerAt(MEETING + 0.0) - 0.4 * arch, lids.upper) : lowerAt(lids.lower);
  return { x: OPENING.x + OPENING.halfWidth * u + lids.lean * arch * arch, y };
}

/** Skin between the rim (0) and the window's frame (1). */
function lidPoint(angle: number, frame: THREE.Vector3, outward: number, lids: Lids): THREE.Vector3 {
  const [rest, moved] = [rim(angle, RESTING_LIDS), rim(angle, lids)];
  const upper = Math.sin(angle) > 0;
  const follows = upper && lids.upper > 0 ? (1 - Math.min(1, outward / 0.75)) ** 1.5 : (1 - outward) ** 1.5;
  const x = mix(rest.x, Math.abs(frame.x), outward) + (moved.x - rest.x) * follows;
  const y = mix(rest.y, frame.y, outward) + (moved.y - rest.y) * follows;
  const sunk = overEyeball(moved.x, moved.y, LID_THICKNESS) - faceDepth(moved.x, moved.y);
  return point(x, y, Math.max(faceDepth(x, y) + sunk * ease(0.95, 0, outward), overEyeball(x, y, LID_THICKNESS)));
}

function onEyeball({ x, y }: { x: number; y: number }, clearance: number): THREE.Vector3 {
  return point(x, y, overEyeball(x, y, clearance));
}

function lidVertex(side: number, withLids: (lids: Lids) => THREE.Vector3, slack: number, tint?: Tint): FaceVertex {
  const position = withLids(RESTING_LIDS);
  position.x *= side;
  return { ...flesh(position, tint), withLids, slack };
}

const LOOPS = [0.86, 0.72, 0.58, 0.46, 0.37, 0.28, 0.18, 0.1, 0.045, 0];
const CREASE_LOOP = 0.46;

export function addLids(builder: Builder<FaceVertex>, frame: readonly FramePoint[], side: number): void {
  const fromOuterCorner = (angle: number) => (side > 0 ? angle : Math.PI - angle);
  const loops = LOOPS.map((outward) =>
    frame.map(({ angle: around, position }) => {
      const angle = fromOuterCorner(around);
      const vertex = lidVertex(side, (lids) => lidPoint(angle, position, outward, lids), ease(0, 0.9, outward));
      const onUpper = ease(-0.1, 0.5, Math.sin(angle));
      let tint = glaze(complexion(vertex.position), LID_SHADE, mix(0.35, 0.75, onUpper) * ease(0.85, 0.1, outward));
      tint = glaze(tint, CREASE, 0.6 * onUpper * bell((outward - CREASE_LOOP) / 0.07));
      tint = glaze(tint, LOWER_LASHES, ease(0.1, 0.03, outward) * mix(0.35, 1, ease(-0.8, 0.6, Math.cos(angle))));
      return { ...vertex, tint };
    }),
  );
  const waterline = frame.map(({ angle }) =>
    lidVertex(side, (lids) => onEyeball(rim(fromOuterCorner(angle), lids), -1), 0, WATERLINE),
  );
  builder.stitch("skin", [frame.map(({ vertex }) => vertex), ...builder.addRows([...loops, waterline])], true);
}

/** The upper lashes are one bold stroke that thickens outwards and ends in a flick. */
export function addLashes(builder: Builder<FaceVertex>): void {
  const section = (angle: number, thickness: number, flick: number) =>
    [
      [-0.35, -1.5],
      [-0.45, 1.1],
      [0.55 * thickness, 1.2 + 0.5 * thickness],
      [thickness, 0.6 + 0.4 * thickness],
      [thickness, -1.2],
    ].map(([out = 0, ahead = 0]) => {
      const place = (lids: Lids) => {
        const edge = rim(angle, lids);
        const lifted = mix(1, 0.45, Math.max(0, lids.upper));
        const x = edge.x + 0.55 * out * Math.cos(angle) * (flick > 0 ? 0.2 : 1) + flick;
        const y = edge.y + out * mix(0.85, 1, Math.sin(angle)) + (0.42 + 0.03 * flick) * flick * lifted;
        const skin = flick > 0 ? faceDepth(x, y) : -Infinity;
        return point(x, y, Math.max(overEyeball(x, y, LID_THICKNESS), skin) + ahead * ease(9, 0, flick));
      };
      return lidVertex(1, place, 0, PLAIN);
    });
  const stroke = steps(Math.PI - 0.02, 0.06, 22).map((angle) => section(angle, mix(0.3, 3, ease(3.3, 0.7, angle)), 0));
  const flick = steps(0.3, 1, 3).map((t) => section(0.02, 3 * (1 - t), 5.5 * t));
  builder.sheet("lash", [...stroke, ...flick].reverse());
}

/** The soft shadow that the lids cast on the eyeball, as a film that multiplies what lies behind it. */
export function addLidShadow(builder: Builder<FaceVertex>): void {
  const rings = steps(0, 1, 4).map((inward) =>
    times(24, (index) => {
      const angle = (TURN * index) / 24;
      const place = (lids: Lids) => {
        const [edge, opposite] = [rim(angle, lids), rim(-angle, lids)];
        const y = mix(edge.y, opposite.y, inward * (Math.sin(angle) > 0 ? 0.36 : 0.16));
        return onEyeball({ x: mix(edge.x, OPENING.x, 0.28 * inward), y }, 0.8);
      };
      const depth = mix(0.3, 1, ease(-0.6, 0.5, Math.sin(angle))) * (1 - inward) ** 1.3;
      return lidVertex(1, place, 0, mixTints(PLAIN, LID_SHADOW, depth));
    }),
  );
  builder.tube("shadow", rings);
}
