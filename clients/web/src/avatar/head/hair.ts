// Side-parted hair, swept across the brow and gathered into a bun. It is laid out in bearings from the middle of
// the skull: degrees round from the front towards the left, and degrees up.
import * as THREE from "three";
import { grey, point, type Builder, type Vertex } from "../builder";
import { TURN, at, bell, column, ease, length, mix, steps, times } from "../curves";
import { insideSkull } from "./skull";

type Bearing = readonly [round: number, up: number];

const CENTRE = point(0, 110, 0);
const DEGREE = Math.PI / 180;
const skin = { head: 1 };

const BUN: Bearing = [180, 42];
const BUN_SIZE = { radius: 47, height: 66, coils: 9, twist: 1.5 };

/** Each sweep is combed between guides that run from the parting or the hairline to the bun. */
const RIGHT_SWEEP: Bearing[][] = [
  [[22, 39], [2, 32], [-26, 24], [-52, 13], [-74, 1], [-98, 1], [-135, 14], BUN],
  [[23, 49], [-6, 48], [-38, 39], [-64, 27], [-88, 18], [-114, 19], [-146, 28], BUN],
  [[30, 64], [-12, 67], [-55, 58], [-84, 46], [-108, 39], [-132, 37], [-158, 39], BUN],
  [[75, 79], [-30, 87], [-105, 76], [-135, 65], [-152, 57], [-163, 51], [-172, 46], BUN],
  [[160, 66], [170, 63], [176, 60], [180, 56], [180, 52], [180, 49], [180, 46], BUN],
];
const LEFT_SWEEP: Bearing[][] = [
  [[160, 66], [162, 63], [165, 60], [168, 56], [171, 52], [174, 49], [177, 46], BUN],
  [[66, 78], [96, 71], [118, 64], [135, 57], [149, 52], [161, 48], [171, 45], BUN],
  [[26, 60], [52, 55], [74, 46], [94, 38], [115, 34], [137, 34], [160, 37], BUN],
  [[19, 39], [36, 33], [52, 22], [64, 11], [78, 1], [100, 1], [135, 14], BUN],
];
const NAPE_SWEEP: Bearing[][] = [
  [[92, 4], [112, 12], [142, 24], BUN],
  [[112, -20], [124, -4], [148, 18], BUN],
  [[142, -40], [150, -16], [164, 14], BUN],
  [[180, -44], [180, -18], [180, 12], BUN],
  [[218, -40], [210, -16], [196, 14], BUN],
  [[248, -20], [236, -4], [212, 18], BUN],
  [[268, 4], [248, 12], [218, 24], BUN],
];

const fringeEdge = column([
  [-110, -4],
  [-98, 1],
  [-74, 1],
  [-52, 13],
  [-26, 24],
  [2, 32],
  [20, 38],
  [36, 33],
  [52, 22],
  [64, 11],
  [78, 1],
  [100, 1],
  [110, -4],
]);

const direction = ([round, up]: Bearing) =>
  point(0, 0, 0).setFromSphericalCoords(1, (90 - up) * DEGREE, round * DEGREE);

/** How deep a point of the skin lies in the hair's shadow. */
export function underFringe({ x, y, z }: THREE.Vector3): number {
  const up = Math.atan2(y - CENTRE.y, length(x, z)) / DEGREE;
  return ease(-11, 2, up - fringeEdge(Math.atan2(x, z) / DEGREE));
}

function onScalp(towards: THREE.Vector3, lift: number): THREE.Vector3 {
  let [inside, outside] = [60, 124];
  while (outside - inside > 0.05) {
    const radius = (inside + outside) / 2;
    if (insideSkull(radius * towards.x, CENTRE.y + radius * towards.y, radius * towards.z)) inside = radius;
    else outside = radius;
  }
  return CENTRE.clone().addScaledVector(towards, inside + lift);
}

const curveThrough = (points: THREE.Vector3[]) => new THREE.CatmullRomCurve3(points, false, "catmullrom");

/** Repeatable variety, from -1 to 1. */
const wobble = (seed: number) => Math.sin(seed * seed * 12.9898 + seed * 4.1);

/** Across a lock, from edge to edge. */
const ACROSS = [0, 0.07, 0.2, 0.38, 0.62, 0.8, 0.93, 1];
const arch = (across: number) => Math.sqrt(Math.max(0, 1 - (2 * across - 1) ** 2));

/** Rows run across the hair and follow it. */
function addLock(builder: Builder, rows: Vertex[][]): void {
  rows.forEach((row, along) => {
    const [before, after] = [at(rows, Math.max(0, along - 1)), at(rows, Math.min(rows.length - 1, along + 1))];
    row.forEach(
      (vertex, across) =>
        (vertex.grain = at(after, across).position.clone().sub(at(before, across).position).normalize()),
    );
  });
  builder.sheet("hair", rows);
}

interface Sweep {
  guides: Bearing[][];
  locks: number;
  segments: number;
  /** Millimetres off the scalp, by the way across the sweep and along it. */
  body: (across: number, along: number) => number;
}

function addSweep(builder: Builder, { guides, locks, segments, body }: Sweep): void {
  const curves = guides.map((guide) => curveThrough(guide.map(direction)));
  const stations = steps(0, 1, segments).map((t) => t ** 1.35);
  const combs = stations.map((along) => curveThrough(curves.map((curve) => curve.getPoint(along))));
  const border = (lock: number) => (lock + (lock % locks ? 0.22 * wobble(lock + locks) : 0)) / locks;
  for (let lock = 0; lock < locks; lock++) {
    const [from, to] = [Math.max(0, border(lock) - 0.012), Math.min(1, border(lock + 1) + 0.012)];
    const rows = stations.map((along, row) =>
      ACROSS.map((within, strand) => {
        const across = mix(from, to, within);
        const ridge = arch(within) * (3.4 + 1.2 * wobble(lock + 2)) * ease(-0.02, 0.1, along);
        const position = onScalp(at(combs, row).getPoint(across).normalize(), body(across, along) + ridge - 1);
        const shade = mix(0.62, 1, arch(within)) * mix(0.6, 1, ease(0, 0.15, along)) * mix(1, 0.6, ease(0.8, 1, along));
        return { position, skin, tint: grey(shade * (1 + 0.12 * wobble(9 * lock + strand))) };
      }),
    );
    addLock(builder, rows);
  }
}

const quarterRound = (t: number) => Math.sqrt(1 - (1 - Math.min(1, Math.max(0, t))) ** 2);

/** Hair springs up from the parting, is fullest over the brow, and is drawn tight at the bun. */
const swept = (fullness: number, fromEdge: number, along: number) =>
  quarterRound(fromEdge / 0.14) *
  quarterRound(along / 0.16) *
  mix(6, fullness, bell((along - 0.22) / 0.42) * ease(1.25, 0.3, fromEdge));

function addBun(builder: Builder): void {
  const axis = direction(BUN);
  const base = onScalp(axis, 0);
  const turn = new THREE.Quaternion().setFromUnitVectors(point(0, 1, 0), axis);
  const place = (angle: number, radius: number, height: number) =>
    point(radius * Math.sin(angle), height, radius * Math.cos(angle))
      .applyQuaternion(turn)
      .add(base);
  const { radius, height, coils, twist } = BUN_SIZE;
  for (let coil = 0; coil < coils; coil++) {
    const rows = steps(0.1, 1, 11).map((along) =>
      ACROSS.map((within, strand) => {
        const angle = (TURN * (coil + 1.1 * within)) / coils + twist * along * (1 + 0.5 * along ** 3);
        const swell = 0.9 + (0.1 + 0.025 * wobble(coil)) * arch(within);
        const rise = 0.5 - 0.5 * swell * Math.cos(Math.PI * along) - 0.1 * ease(0.8, 1, along);
        const shade =
          mix(0.55, 1, arch(within)) * mix(0.5, 1, ease(0.1, 0.45, along)) * (1 + 0.12 * wobble(7 * coil + strand));
        return {
          position: place(angle, radius * swell * Math.sin(Math.PI * along), 4 + height * rise),
          skin,
          tint: grey(shade),
        };
      }),
    );
    addLock(builder, rows);
  }
  const band = steps(-2, 2, 5).map((angle) =>
    times(24, (index) => ({
      position: place((TURN * index) / 24, 31 + 5.5 * Math.cos(angle), 8 + 5.5 * Math.sin(angle)),
      skin,
    })),
  );
  builder.tube("sweater", band);
}

/** A loose lock that hangs before the ear. */
function addWisp(
  builder: Builder,
  side: number,
  path: readonly (readonly [number, number, number])[],
  width: number,
): void {
  const curve = curveThrough(path.map(([x, y, z]) => point(side * x, y, z)));
  const rows = steps(0, 1, 14).map((along) => {
    const [centre, tangent] = [curve.getPoint(along), curve.getTangent(along)];
    const sideways = tangent
      .clone()
      .cross(point(side, 0, 0.7))
      .normalize();
    const outwards = sideways.clone().cross(tangent);
    const size = width * Math.sin(Math.PI * mix(0.3, 1, along)) ** 0.9;
    return steps(0, TURN, 8).map((angle) => {
      const position = centre
        .clone()
        .addScaledVector(sideways, -size * Math.sin(angle))
        .addScaledVector(outwards, -0.5 * size * Math.cos(angle));
      return { position, skin, tint: grey(0.9) };
    });
  });
  addLock(builder, rows);
}

const WISP = [
  [70, 138, 42],
  [80, 112, 38],
  [83, 86, 32],
  [81, 60, 31],
  [75, 38, 38],
] as const;

export function addHair(builder: Builder): void {
  addSweep(builder, { guides: RIGHT_SWEEP, locks: 8, segments: 24, body: (across, along) => swept(19, across, along) });
  addSweep(builder, {
    guides: LEFT_SWEEP,
    locks: 6,
    segments: 20,
    body: (across, along) => swept(14, 1 - across, along),
  });
  addSweep(builder, {
    guides: NAPE_SWEEP,
    locks: 10,
    segments: 10,
    body: (across, along) => 5 * quarterRound(along / 0.3) * quarterRound(Math.min(across, 1 - across) / 0.1),
  });
  addBun(builder);
  for (const side of [1, -1]) addWisp(builder, side, WISP, 6);
}
