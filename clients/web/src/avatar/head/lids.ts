import type * as THREE from "three";
import { PLAIN, glaze, mixTints, point, type Builder, type Tint } from "../builder";
import { TURN, bell, ease, mix, steps, times } from "../curves";
import type { Features } from "./features";
import { complexion, flesh, type FaceVertex, type FramePoint, type Lids } from "./flesh";
import { LID_THICKNESS, faceDepth, overEyeball } from "./skull";

export const RESTING_LIDS: Lids = { upper: 0, lower: 0, lean: 0 };

const OPENING = { x: 38, y: 87.6, halfWidth: 19.8 };
const SURROUND = { x: 6.5, y: 10.5 };
/** The lids meet this many millimetres above the resting lower lid. */
export const MEETING = 2;

const LID_SHADE: Tint = [0.76, 0.58, 0.56];
const CREASE: Tint = [0.7, 0.54, 0.5];
const LOWER_LASHES: Tint = [0.5, 0.33, 0.3];
const WATERLINE: Tint = [0.85, 0.55, 0.55];
const LID_SHADOW: Tint = [0.3, 0.26, 0.3];

/** The rim of the left eye, by the angle from its outer corner over the top. */
function rim({ eye }: Features, angle: number, lids: Lids): { x: number; y: number } {
  const [u, arch] = [Math.cos(angle), Math.abs(Math.sin(angle))];
  const line = OPENING.y + eye.tilt * u;
  const lowerAt = (raised: number) => line - eye.below * arch ** 1.35 * (1 + 0.16 * u) + raised * arch ** 1.6;
  const open = line + eye.above * arch ** 1.1 * (1 - 0.06 * u);
  const y = Math.sin(angle) > 0 ? mix(open, lowerAt(MEETING) - 0.4 * arch, lids.upper) : lowerAt(lids.lower);
  return { x: OPENING.x + OPENING.halfWidth * u + lids.lean * arch * arch, y };
}

/** Skin between the rim (0) and the window's frame (1). */
function lidPoint(features: Features, angle: number, frame: THREE.Vector3, outward: number, lids: Lids): THREE.Vector3 {
  const [rest, moved] = [rim(features, angle, RESTING_LIDS), rim(features, angle, lids)];
  const upper = Math.sin(angle) > 0;
  const follows = upper && lids.upper > 0 ? (1 - Math.min(1, outward / 0.75)) ** 1.5 : (1 - outward) ** 1.5;
  // The inner loops echo the rim; only the outer ones square up to the frame.
  const [outX, outY] = [SURROUND.x * Math.cos(angle), SURROUND.y * Math.sin(angle)];
  const square = ease(0.25, 1.5, outward) / ease(0.25, 1.5, 1);
  const x = rest.x + outX * outward + (Math.abs(frame.x) - rest.x - outX) * square + (moved.x - rest.x) * follows;
  const y = rest.y + outY * outward + (frame.y - rest.y - outY) * square + (moved.y - rest.y) * follows;
  const sunk = overEyeball(moved.x, moved.y, LID_THICKNESS) - faceDepth(moved.x, moved.y);
  return point(x, y, Math.max(faceDepth(x, y) + sunk * ease(0.8, 0, outward), overEyeball(x, y, LID_THICKNESS)));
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

export function addLids(
  builder: Builder<FaceVertex>,
  features: Features,
  frame: readonly FramePoint[],
  side: number,
): void {
  const fromOuterCorner = (angle: number) => (side > 0 ? angle : Math.PI - angle);
  const loops = LOOPS.map((outward) =>
    frame.map(({ angle: around, position }) => {
      const angle = fromOuterCorner(around);
      const vertex = lidVertex(
        side,
        (lids) => lidPoint(features, angle, position, outward, lids),
        ease(0, 0.9, outward),
      );
      const onUpper = ease(0.1, 0.8, Math.sin(angle));
      let tint = glaze(
        complexion(vertex.position),
        LID_SHADE,
        mix(0.3, mix(0.45, 0.8, features.makeUp), onUpper) * ease(0.8, 0.15, outward),
      );
      tint = glaze(tint, CREASE, 0.5 * onUpper * bell((outward - CREASE_LOOP) / 0.07));
      tint = glaze(
        tint,
        LOWER_LASHES,
        mix(0.6, 1, features.makeUp) * ease(0.1, 0.03, outward) * mix(0.35, 1, ease(-0.8, 0.6, Math.cos(angle))),
      );
      return { ...vertex, tint };
    }),
  );
  const waterline = frame.map(({ angle }) =>
    lidVertex(side, (lids) => onEyeball(rim(features, fromOuterCorner(angle), lids), -1), 0, WATERLINE),
  );
  builder.stitch("skin", [frame.map(({ vertex }) => vertex), ...builder.addRows([...loops, waterline])], true);
}

/** Towards the outer corner, the lashes' far edge leaves the rim and runs out to this point of a wing. */
const WING = { x: 1.8, y: 2, from: 0.9 };

/** The stroke ends in a flick, rooted between these angles from the outer corner. */
const FLICK = { from: 0.1, to: 0.55, length: 6 };

function addFlick(builder: Builder<FaceVertex>, features: Features): void {
  const rows = steps(0, 1, 6).map((along) =>
    [FLICK.from, FLICK.to].map((angle) => {
      const place = (lids: Lids) => {
        const root = onEyeball(rim(features, angle, lids), LID_THICKNESS + 1.2);
        root.y += angle === FLICK.to ? 2.4 : 0;
        const corner = onEyeball(rim(features, 0, lids), LID_THICKNESS);
        const tip = corner.addScaledVector(point(1, mix(1, 0.3, lids.upper), -0.7), FLICK.length);
        root.lerp(tip, along).y -= 0.7 * Math.sin(Math.PI * along);
        return root.setZ(Math.max(root.z, faceDepth(root.x, root.y) + 0.8));
      };
      return lidVertex(1, place, 0, PLAIN);
    }),
  );
  builder.sheet("lash", rows);
}

/** The upper lashes are one bold stroke that thickens outwards. */
export function addLashes(builder: Builder<FaceVertex>, features: Features): void {
  const section = (angle: number, lids: Lids) => {
    const edge = rim(features, angle, lids);
    const thickness = mix(0.15, mix(1.1, 2.9, features.makeUp), ease(3.2, 1.3, angle)) * mix(1, 0.8, lids.upper);
    const wing = features.makeUp * Math.max(0, 1 - angle / WING.from) ** 2;
    const x = edge.x + mix(0.5 * thickness * Math.cos(angle), WING.x, wing);
    const y = edge.y + mix(thickness, WING.y * mix(1, 0.25, lids.upper), wing);
    const far = point(
      x,
      y,
      mix(overEyeball(x, y, LID_THICKNESS), faceDepth(x, y), Math.max(ease(0, 0.8, wing), 0.5 * Math.sin(angle) ** 4)),
    );
    const near = { x: edge.x, y: edge.y - 0.35 };
    const jut = 0.6 * thickness * (1 - 0.7 * wing);
    return [
      onEyeball(near, mix(0.3, LID_THICKNESS, ease(2.3, 3.1, angle))),
      onEyeball(near, LID_THICKNESS + 0.4),
      far.clone().setZ(far.z + jut),
      far.setZ(far.z - 1.5),
    ];
  };
  const rows = steps(0, Math.PI - 0.02, 26).map((angle) =>
    times(4, (index) => lidVertex(1, (lids) => section(Math.max(angle, 1e-3), lids)[index], 0, PLAIN)),
  );
  builder.sheet("lash", rows);
  if (features.makeUp > 0) addFlick(builder, features);
}

/** The soft shadow that the lids cast on the eyeball, as a film that multiplies what lies behind it. */
export function addLidShadow(builder: Builder<FaceVertex>, features: Features): void {
  const rings = steps(0, 1, 4).map((inward) =>
    times(24, (index) => {
      const angle = (TURN * index) / 24;
      const place = (lids: Lids) => {
        const [edge, opposite] = [rim(features, angle, lids), rim(features, -angle, lids)];
        const y = mix(edge.y, opposite.y, inward * (Math.sin(angle) > 0 ? 0.36 : 0.16));
        return onEyeball({ x: mix(edge.x, OPENING.x, 0.28 * inward), y }, 0.8);
      };
      const depth = mix(0.3, 1, ease(-0.6, 0.5, Math.sin(angle))) * (1 - inward) ** 1.3;
      return lidVertex(1, place, 0, mixTints(PLAIN, LID_SHADOW, depth));
    }),
  );
  builder.tube("shadow", rings);
}
