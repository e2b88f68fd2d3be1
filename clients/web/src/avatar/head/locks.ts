// The pieces of which every hairstyle is made.
import * as THREE from "three";
import { grey, type Builder, type Vertex } from "../builder";
import { at, clamp, ease, mix, spline, steps, wobble } from "../curves";
import { direction, onScalp, type Bearing } from "./scalp";

const skin = { head: 1 };

/** From a direction and millimetres off the scalp to a point. */
export type Surface = (towards: THREE.Vector3, lift: number) => THREE.Vector3;

export interface Sweep {
  /** The hair is combed between these, which run from its roots. Seen from outside, each lies left of the last. */
  guides: Bearing[][];
  locks: number;
  segments: number;
  /** Millimetres off the scalp, by the way across the guides and along them. */
  body: (across: number, along: number) => number;
  /** If the ends are cut rather than gathered: the share of its length by which a lock's edges are shorter. */
  ragged?: number;
  surface?: Surface;
}

export interface LooseLock {
  /** Bearings, each with its millimetres off the scalp. */
  path: readonly (readonly [round: number, up: number, lift: number])[];
  /** Half the greatest width, in degrees. */
  width: number;
}

export const quarterRound = (t: number): number => Math.sqrt(1 - (1 - clamp(t)) ** 2);

export const curveThrough = (points: THREE.Vector3[]): THREE.CatmullRomCurve3 =>
  new THREE.CatmullRomCurve3(points, false, "catmullrom");

/** Across a lock, from edge to edge. */
export const ACROSS = [0, 0.06, 0.2, 0.4, 0.6, 0.8, 0.94, 1];
export const arch = (across: number): number => quarterRound(1 - Math.abs(2 * across - 1));

/** Each row runs across the lock. Adds the direction of the strands, and their place in the pattern. */
export function addLock(builder: Builder, rows: Vertex[][], breadth = 1): void {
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

export function addSweep(builder: Builder, { guides, locks, segments, body, ragged, surface = onScalp }: Sweep): void {
  const curves = guides.map((guide) => curveThrough(guide.map(direction)));
  const stations = steps(0, 1, segments).map((t) => 0.94 * t ** 1.35);
  const combs = new Map<number, THREE.CatmullRomCurve3>();
  const comb = (along: number) => {
    const made = combs.get(along) ?? curveThrough(curves.map((curve) => curve.getPoint(along)));
    combs.set(along, made);
    return made;
  };
  const border = (lock: number) => (lock + (lock % locks ? 0.22 * wobble(lock + locks) : 0)) / locks;
  for (let lock = 0; lock < locks; lock++) {
    const [from, to] = [Math.max(0, border(lock) - 0.01), Math.min(1, border(lock + 1) + 0.01)];
    const rows = stations.map((station) =>
      ACROSS.map((within) => {
        const shorter = (ragged ?? 0) * (Math.abs(2 * within - 1) + 0.4 * wobble(lock + 9));
        const along = station * (1 - shorter * station ** 3);
        const thinning = ragged === undefined ? 1 : ease(0.96, 0.7, station);
        const across = mix(from, to, within);
        const ridge = arch(within) * (4.4 + 1.5 * wobble(lock + 2)) * ease(-0.02, 0.1, along) * thinning;
        const position = surface(comb(along).getPoint(across).normalize(), body(across, along) + ridge - 1.5);
        const shade =
          mix(0.55, 1, arch(within)) * mix(0.55, 1, ease(0, 0.18, along)) * mix(1, 0.6, ease(0.75, 1, along));
        return { position, skin, tint: grey(shade * (1 + 0.1 * wobble(lock + 5))) };
      }),
    );
    addLock(builder, rows);
  }
}

export function addLooseLock(builder: Builder, { path, width }: LooseLock): void {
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
