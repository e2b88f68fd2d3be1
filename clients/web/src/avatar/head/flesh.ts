import type * as THREE from "three";
import { PLAIN, glaze, type Tint, type Vertex } from "../builder";
import { bell, clamp, ease, length, mix } from "../curves";
import { MOUTH } from "./skull";

/** Where a point lies about the line of the lips, in elliptic coordinates whose foci are the mouth's corners. */
export interface AboutLips {
  /** 1 at the middle of the lower lip and below it, -1 for the upper lip, 0 at the corners and beyond them. */
  lower: number;
  /** Millimetres from the line. */
  away: number;
}

/** The lids of one eye; all zero at rest. */
export interface Lids {
  /** 1 meets the lower lid at rest; below zero is wide open. */
  upper: number;
  /** Millimetres by which the middle of the lower lid is raised. */
  lower: number;
  /** Millimetres by which the arches lean away from the nose. */
  lean: number;
}

/** A point on a window's frame, and its angle round the opening: 0 at the corner towards +X, then over the top. */
export interface FramePoint {
  vertex: number;
  position: THREE.Vector3;
  angle: number;
}

export interface FaceVertex extends Vertex, AboutLips {
  /** Flesh follows every expression; teeth only the jaw. */
  tissue: "flesh" | "teeth" | "tongue";
  /** How much it follows the jaw. */
  jaw: number;
  /** 0 on the rim of an eye, which only the lids may move lest it leave the eyeball; 1 away from the eyes. */
  slack: number;
  /** Where the left eye's lids put it. */
  withLids?: (lids: Lids) => THREE.Vector3;
}

/** The share of the jaw's movement that the corners of the mouth take. */
export const CORNER_FOLLOWS_JAW = 0.38;

/** The closed lips rest in the hint of a smile. */
export function lipLine(x: number): number {
  const u = clamp(x / MOUTH.halfWidth, -1.3, 1.3);
  return MOUTH.y + 2 * u * u + 1.3 * u ** 4 - 0.3 * bell(u / 0.2);
}

function aboutLips({ x, y }: THREE.Vector3): AboutLips {
  const below = lipLine(x) - y;
  const [toLeft, toRight] = [length(x - MOUTH.halfWidth, below), length(x + MOUTH.halfWidth, below)];
  const across = (toRight - toLeft) / (2 * MOUTH.halfWidth);
  const away = Math.sqrt(Math.max(0, ((toLeft + toRight) / 2) ** 2 - MOUTH.halfWidth ** 2));
  return { lower: Math.sign(below) * Math.sqrt(Math.max(0, 1 - across * across)), away };
}

function jawShare({ y, z }: THREE.Vector3, { lower, away }: AboutLips): number {
  const part = Math.abs(lower) ** 0.95;
  const byLips = mix(CORNER_FOLLOWS_JAW, lower > 0 ? 1 : 0, part);
  const byHeight = ease(58, -4, y);
  return mix(byLips, byHeight, ease(8, 50, away)) * ease(-25, 45, z);
}

const BLUSH: Tint = [1, 0.68, 0.74];
const SHADE: Tint = [0.66, 0.5, 0.46];
const NOSTRIL: Tint = [0.42, 0.22, 0.2];

export function complexion(position: THREE.Vector3): Tint {
  const { y, z } = position;
  const [x, onFront] = [Math.abs(position.x), ease(20, 60, z)];
  const shade =
    0.2 * bell((x - 20) / 9, (y - 96) / 14) +
    0.25 * bell(x / 13, (y - 48) / 4) +
    0.3 * bell((length(x - 9, y - 55) - 7) / 1.8) * ease(9, 14, x) * ease(62, 55, y) +
    0.3 * bell(x / 13, (y - 17) / 3.5) +
    0.5 * bell((x - MOUTH.halfWidth - 0.5) / 2.5, (y - lipLine(MOUTH.halfWidth)) / 2.2);
  const underJaw = ease(24, -10, y) * ease(75, 35, z);
  const tint = glaze(PLAIN, SHADE, shade * onFront + 0.6 * underJaw);
  return glaze(tint, NOSTRIL, 0.8 * onFront * bell((x - 7) / 2.8, (y - 50.6 - 0.15 * (x - 7)) / 1.3));
}

/** Adds what differs from one look to another: the cheeks' colour, and the shadow of the hair. */
export function flush({ position: { x, y, z }, tint = PLAIN }: Vertex, blush: number, underHair: number): Tint {
  const rosy = 0.6 * bell((Math.abs(x) - 47) / 19, (y - 58) / 15) + 0.45 * bell(x / 11, (y - 58) / 10);
  return glaze(glaze(tint, BLUSH, blush * rosy * ease(20, 60, z)), SHADE, 0.7 * underHair);
}

const onJaw = (jaw: number) => ({ head: 1 - jaw, jaw });

/** On the line of the lips a position cannot tell which lip is meant, so there the caller says. */
export function flesh(position: THREE.Vector3, tint = complexion(position), about = aboutLips(position)): FaceVertex {
  const jaw = jawShare(position, about);
  return { position, tint, ...about, tissue: "flesh", jaw, slack: 1, skin: onJaw(jaw) };
}

export function inMouth(tissue: "teeth" | "tongue", jaw: number, position: THREE.Vector3, tint: Tint): FaceVertex {
  return { position, tint, lower: 0, away: 0, tissue, jaw, slack: 1, skin: onJaw(jaw) };
}
