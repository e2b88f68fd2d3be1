import * as THREE from "three";
import { at } from "./curves";

interface Palette {
  skin: number;
  hair: number;
  iris: number;
  sweater: number;
  trousers: number;
}

/** Sweaters stay far from the skin in hue and tone, because gestures are read against them. */
const PALETTES: readonly Palette[] = [
  { skin: 0xeab596, hair: 0x5a2e1e, iris: 0x7a4a22, sweater: 0x1d7079, trousers: 0x2a3350 },
  { skin: 0x9c6446, hair: 0x241a1a, iris: 0x53301a, sweater: 0xe3aa35, trousers: 0x39506b },
  { skin: 0xf3c7ae, hair: 0xa8502a, iris: 0x4d8455, sweater: 0x35508f, trousers: 0x4a4441 },
  { skin: 0xdfae86, hair: 0x1f1c24, iris: 0x4f301c, sweater: 0x9c2f45, trousers: 0x30323b },
  { skin: 0xf0c2a6, hair: 0xc4995a, iris: 0x4a7fae, sweater: 0x3f6b47, trousers: 0x54423a },
  { skin: 0xbd8560, hair: 0x37241c, iris: 0x6b4a1f, sweater: 0x5d4691, trousers: 0x2c3038 },
];

export const FINISHES = [
  "skin",
  "lips",
  "hair",
  "brow",
  "lash",
  "eyeWhite",
  "iris",
  "mouth",
  "sweater",
  "shirt",
  "trousers",
  "leather",
  "gold",
] as const;
export type Finish = (typeof FINISHES)[number];

function surface(color: THREE.ColorRepresentation, roughness: number): THREE.MeshStandardMaterial {
  return new THREE.MeshStandardMaterial({ color, roughness, vertexColors: true });
}

/** One material for each of FINISHES, in that order. */
export function createMaterials(variant: number): THREE.Material[] {
  const palette = at(PALETTES, Math.abs(Math.trunc(variant)) % PALETTES.length || 0);
  const materials: Record<Finish, THREE.Material> = {
    skin: surface(palette.skin, 0.6),
    lips: surface(palette.skin, 0.42),
    hair: surface(palette.hair, 0.5),
    brow: surface(new THREE.Color(palette.hair).multiplyScalar(0.6), 0.9),
    lash: surface(0x1e1210, 1),
    eyeWhite: surface(0xffffff, 0.3),
    iris: surface(palette.iris, 0.3),
    mouth: surface(0xffffff, 0.6),
    sweater: surface(palette.sweater, 0.95),
    shirt: surface(0xf6f2ea, 0.85),
    trousers: surface(palette.trousers, 0.9),
    leather: surface(0x8d5330, 0.55),
    gold: surface(0xf0bf58, 0.3),
  };
  return FINISHES.map((finish) => materials[finish]);
}
