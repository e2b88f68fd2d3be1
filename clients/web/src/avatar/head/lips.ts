import { glaze, mixTints, point, type Builder, type Tint } from "../builder";
import { at, bell, ease, mix } from "../curves";
import type { Features } from "./features";
import { complexion, flesh, lipLine, type FaceVertex, type FramePoint } from "./flesh";
import { MOUTH, faceDepth } from "./skull";

type Lips = Features["lips"];

/** The edges pass each other by a hair, or the teeth would glint between closed lips. */
const OVERLAP = 0.12;
const SEAM: Tint = [0.5, 0.34, 0.34];
const LINING: Tint = [0.26, 0.07, 0.075];
const THROAT: Tint = [0.07, 0.03, 0.032];

/** From the lips' border to where they meet: the share of their height, how far each lip pouts, and its colour. */
const VERMILION = [
  [1.14, 1.5, 0.9, 0],
  [0.97, 2.1, 1.8, 0.85],
  [0.78, 2.5, 2.8, 1],
  [0.54, 2.4, 3.3, 1],
  [0.3, 1.7, 2.7, 1],
  [0.11, 0.4, 1.2, 1],
  [0, -1.6, -1.6, 1],
] as const;

/** Shares of the way from the border to the window's frame. */
const SURROUND = [0.82, 0.64, 0.47, 0.32, 0.19, 0.08];

/** The inside of the mouth: width as a share of the lips', height, depth behind the face, and darkness. */
const CAVITY = [
  [1, 0.3, 4, 0],
  [1.03, 4, 6, 0.3],
  [1.2, 14, 12, 0.6],
  [1.08, 12, 26, 0.85],
  [0.85, 9, 46, 1],
  [0, 0, 58, 1],
] as const;

function onLip(lips: Lips, angle: number, share: number): { x: number; y: number } {
  const [u, arch] = [Math.cos(angle), Math.abs(Math.sin(angle))];
  const bow = 1 - 0.16 * bell(u / 0.15);
  const height = Math.sin(angle) > 0 ? lips.upper * bow * arch ** 1.7 : -lips.lower * arch ** 1.25;
  const x = (MOUTH.halfWidth + 0.9 * share) * u;
  return {
    x,
    y: lipLine(MOUTH.halfWidth * u) + share * height + (share > 0 ? 0.5 * share : -OVERLAP) * Math.sin(angle),
  };
}

const pout = (lips: Lips, angle: number, upper: number, lower: number) =>
  (upper > 0 ? lips.pout : 1) *
  (Math.sin(angle) > 0 ? upper : lower) *
  Math.abs(Math.sin(angle)) ** (upper > 0 ? 1.6 : 0.3);

function surround(lips: Lips, { angle, position: frame }: FramePoint, outward: number): FaceVertex {
  const [share, upper, lower] = VERMILION[0];
  const border = onLip(lips, angle, share);
  const [x, y] = [mix(border.x, frame.x, outward), mix(border.y, frame.y, outward)];
  return flesh(point(x, y, faceDepth(x, y) + pout(lips, angle, upper, lower) * (1 - outward) ** 3));
}

function vermilion(lips: Lips, angle: number, [share, upper, lower, rose]: (typeof VERMILION)[number]): FaceVertex {
  const { x, y } = onLip(lips, angle, share);
  const position = point(x, y, faceDepth(x, y) + pout(lips, angle, upper, lower));
  const tint = glaze(
    glaze(complexion(position), lips.colour, rose),
    SEAM,
    ease(0.3, 0, share) + (Math.sin(angle) > 0 ? 0.2 * rose : 0),
  );
  return flesh(position, tint, share === 0 ? { lower: -Math.sin(angle), away: 0 } : undefined);
}

function cavity(angle: number, [width, height, depth, darkness]: (typeof CAVITY)[number]): FaceVertex {
  const x = width * MOUTH.halfWidth * Math.cos(angle);
  const y = lipLine(x) + height * Math.sin(angle);
  const about = { lower: -Math.sin(angle) * Math.sign(width), away: Math.max(height, depth - 4) - 0.3 };
  return flesh(
    point(x, y, faceDepth(x, y) - depth - 0.5 * height * Math.cos(angle) ** 2),
    mixTints(LINING, THROAT, darkness),
    about,
  );
}

/** Returns the vertices at the middle of the upper and the lower lip's edge. */
export function addLips(builder: Builder<FaceVertex>, shape: Lips, frame: readonly FramePoint[]): [number, number] {
  const skin = builder.addRows(SURROUND.map((outward) => frame.map((each) => surround(shape, each, outward))));
  const lips = builder.addRows(VERMILION.map((loop) => frame.map(({ angle }) => vermilion(shape, angle, loop))));
  const inside = builder.addRows(CAVITY.map((loop) => frame.map(({ angle }) => cavity(angle, loop))));
  const edge = at(lips, lips.length - 1);
  builder.stitch("skin", [frame.map(({ vertex }) => vertex), ...skin, ...lips.slice(0, 2)], true);
  builder.stitch("lips", [...lips.slice(1), at(inside, 0)], true);
  builder.stitch("lining", inside, true);

  const middle = (wanted: number) =>
    at(
      edge,
      frame.findIndex(({ angle }) => Math.abs(angle - wanted) < 1e-3),
    );
  return [middle(Math.PI / 2), middle((3 * Math.PI) / 2)];
}
