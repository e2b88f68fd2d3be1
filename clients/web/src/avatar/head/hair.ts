// Side-parted hair, swept across the brow and gathered into a bun, with a few locks left loose.
import * as THREE from "three";
import { grey, point, type Builder, type Vertex } from "../builder";
import { TURN, at, bell, clamp, ease, mix, spline, steps, times, wobble } from "../curves";
import { LEFT_HAIRLINE, RIGHT_HAIRLINE, direction, onScalp, type Bearing } from "./scalp";

const skin = { head: 1 };

const BUN: Bearing = [180, 54];
const BUN_SIZE = { radius: 52, height: 74, coils: 8, twist: 1.7 };

interface Sweep {
  /** The hair is combed between these, which run from the parting or the hairline to the bun. */
  guides: Bearing[][];
  locks: number;
  segments: number;
  /** Millimetres off the scalp, by the way across the guides and along them. */
  body: (across: number, along: number) => number;
}

const quarterRound = (t: number) => Math.sqrt(1 - (1 - clamp(t)) ** 2);

/** Hair springs up from the parting, is fullest above the temple, and is drawn tight at the bun. */
const swept = (fullness: number, fromFace: number, along: number) =>
  quarterRound(fromFace / 0.2) *
  mix(quarterRound(along / 0.13), 1, ease(0.55, 1, fromFace)) *
  mix(8, fullness, bell((along - 0.33) / 0.42) * ease(1.4, 0.4, fromFace));

// prettier-ignore
const SWEEPS: readonly Sweep[] = [
  {
    guides: [
      [...RIGHT_HAIRLINE, [-128, 8], BUN],
      [[23, 50], [-5, 49], [-36, 40], [-60, 26], [-83, 14], [-109, 14], [-142, 27], BUN],
      [[30, 64], [-12, 67], [-55, 58], [-82, 46], [-105, 39], [-129, 38], [-155, 43], BUN],
      [[75, 79], [-30, 87], [-105, 77], [-135, 68], [-152, 62], [-163, 57], [-172, 53], BUN],
      [[160, 70], [170, 68], [176, 65], [180, 62], [180, 59], [180, 56], [180, 53], BUN],
    ],
    locks: 7,
    segments: 28,
    body: (across, along) => swept(20, across, along),
  },
  {
    guides: [
      [[160, 70], [162, 68], [165, 65], [168, 62], [171, 59], [174, 56], [177, 53], BUN],
      [[66, 78], [96, 72], [118, 66], [135, 61], [149, 57], [161, 54], [171, 52], BUN],
      [[26, 60], [50, 55], [70, 45], [88, 35], [108, 30], [130, 31], [155, 39], BUN],
      [...LEFT_HAIRLINE, [128, 8], BUN],
    ],
    locks: 6,
    segments: 24,
    body: (across, along) => swept(17, 1 - across, along),
  },
  {
    guides: [
      [[86, -4], [110, 8], [140, 26], BUN],
      [[103, -30], [118, -9], [146, 18], BUN],
      [[130, -52], [146, -22], [162, 14], BUN],
      [[180, -60], [180, -24], [180, 12], BUN],
      [[230, -52], [214, -22], [198, 14], BUN],
      [[257, -30], [242, -9], [214, 18], BUN],
      [[274, -4], [250, 8], [220, 26], BUN],
    ],
    locks: 9,
    segments: 11,
    body: (across, along) => mix(11, 6, along) * quarterRound(along / 0.3) * quarterRound(Math.min(across, 1 - across) / 0.14),
  },
];

interface LooseLock {
  /** Bearings, each with its millimetres off the scalp. */
  path: readonly (readonly [round: number, up: number, lift: number])[];
  /** Half the greatest width, in degrees. */
  width: number;
}

// prettier-ignore
const LOOSE_LOCKS: readonly LooseLock[] = [
  // Lies in the parting, where the scalp would show between the two sweeps.
  { width: 3.5, path: [[21, 42, 0], [24, 52, 1], [29, 63, 1], [70, 78.5, 1], [160, 70, 1]] },
  { width: 9, path: [[23, 43, 2], [6, 40, 16], [-20, 32, 17], [-44, 19, 13], [-61, 0, 10], [-67, -20, 7], [-62, -37, 4]] },
  { width: 8, path: [[24, 53, 2], [2, 54, 19], [-30, 44, 23], [-54, 28, 23], [-74, 11, 21], [-98, 2, 13]] },
  { width: 5.5, path: [[22, 41, 1], [11, 34, 9], [-8, 29, 10], [-29, 24, 8], [-47, 15, 5], [-59, 1, 3]] },
  { width: 6.5, path: [[20, 43, 2], [35, 40, 14], [50, 27, 15], [60, 8, 12], [66, -14, 8], [63, -34, 4]] },
];

const curveThrough = (points: THREE.Vector3[]) => new THREE.CatmullRomCurve3(points, false, "catmullrom");

/** Across a lock, from edge to edge. */
const ACROSS = [0, 0.06, 0.2, 0.4, 0.6, 0.8, 0.94, 1];
const arch = (across: number) => quarterRound(1 - Math.abs(2 * across - 1));

/** Each row runs across the lock. Adds the direction of the strands, and their place in the pattern. */
function addLock(builder: Builder, rows: Vertex[][], breadth = 1): void {
  const start = 5 * wobble(builder.vertices.length);
  rows.forEach((row, along) => {
    const [before, after] = [at(rows, Math.max(0, along - 1)), at(rows, Math.min(rows.length - 1, along + 1))];
    row.forEach((vertex, across) => {
      const direction = at(after, across).position.clone().sub(at(before, across).position).normalize();
      vertex.strand = { direction, place: start + breadth * (ACROSS[across] ?? 0) };
    });
  });
  builder.sheet("hair", rows);
}

function addSweep(builder: Builder, { guides, locks, segments, body }: Sweep): void {
  const curves = guides.map((guide) => curveThrough(guide.map(direction)));
  const stations = steps(0, 1, segments).map((t) => 0.94 * t ** 1.35);
  const combs = stations.map((along) => curveThrough(curves.map((curve) => curve.getPoint(along))));
  const border = (lock: number) => (lock + (lock % locks ? 0.22 * wobble(lock + locks) : 0)) / locks;
  for (let lock = 0; lock < locks; lock++) {
    const [from, to] = [Math.max(0, border(lock) - 0.01), Math.min(1, border(lock + 1) + 0.01)];
    const rows = stations.map((along, row) =>
      ACROSS.map((within) => {
        const across = mix(from, to, within);
        const ridge = arch(within) * (4.4 + 1.5 * wobble(lock + 2)) * ease(-0.02, 0.1, along);
        const position = onScalp(at(combs, row).getPoint(across).normalize(), body(across, along) + ridge - 1.5);
        const shade =
          mix(0.55, 1, arch(within)) * mix(0.55, 1, ease(0, 0.18, along)) * mix(1, 0.6, ease(0.75, 1, along));
        return { position, skin, tint: grey(shade * (1 + 0.1 * wobble(lock + 5))) };
      }),
    );
    addLock(builder, rows);
  }
}

function addLooseLock(builder: Builder, { path, width }: LooseLock): void {
  const curve = curveThrough(path.map(([round, up]) => direction([round, up])));
  const lift = spline(
    steps(0, 1, path.length - 1),
    path.map((stop) => stop[2]),
  );
  const rows = steps(0, 1, 4 * path.length).map((along) => {
    const centre = curve.getPoint(along).normalize();
    const sideways = curve.getTangent(along).cross(centre).normalize();
    const size = width * Math.sin(Math.PI * mix(0.12, 1, along ** 0.85)) ** 1.1;
    const place = (within: number, height: number, shade: number) => {
      const towards = centre.clone().addScaledVector(sideways, (2 * within - 1) * THREE.MathUtils.degToRad(size));
      const tint = grey(shade * mix(0.6, 1.15, ease(0, 0.25, along)));
      return { position: onScalp(towards.normalize(), lift(along) + height * size), skin, tint };
    };
    const top = ACROSS.map((within) => place(within, 0.75 * arch(within) - 0.2, mix(0.65, 1, arch(within))));
    return [...top, place(0.8, -0.8, 0.5), place(0.2, -0.8, 0.5), place(0, -0.2, 0.65)];
  });
  addLock(builder, rows, width / 9);
}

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
    const rows = steps(0.14, 1, 13).map((along) =>
      ACROSS.map((within) => {
        const angle = (TURN * (coil + 1.08 * within)) / coils + twist * along;
        const swell = 0.88 + (0.12 + 0.025 * wobble(coil)) * arch(within);
        const rise = 0.5 - 0.5 * swell * Math.cos(Math.PI * along) - 0.1 * ease(0.8, 1, along);
        const shade = mix(0.55, 1, arch(within)) * mix(0.5, 1, ease(0.1, 0.45, along));
        return {
          position: place(angle, radius * swell * Math.sin(Math.PI * along), height * rise - 2),
          skin,
          tint: grey(shade),
        };
      }),
    );
    addLock(builder, rows);
  }
  const band = steps(-2.2, 2.2, 6).map((angle) =>
    times(28, (index) => ({
      position: place((TURN * index) / 28, 34 + 7 * Math.cos(angle), 6 + 8 * Math.sin(angle)),
      skin,
    })),
  );
  builder.tube("blouse", band);
}

export function addHair(builder: Builder): void {
  for (const sweep of SWEEPS) addSweep(builder, sweep);
  for (const lock of LOOSE_LOCKS) addLooseLock(builder, lock);
  addBun(builder);
}
