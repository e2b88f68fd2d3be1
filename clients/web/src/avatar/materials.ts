import * as THREE from "three";
import { at } from "./curves";
import { STRAND_MAPS, soften, type Softness } from "./shading";

interface Palette {
  skin: number;
  hair: number;
  iris: number;
  blouse: number;
  trousers: number;
}

/** Blouses stay far from the skin in hue and tone, because gestures are read against them. */
const PALETTES: readonly Palette[] = [
  { skin: 0xefbb9f, hair: 0x5f3220, iris: 0x6e4020, blouse: 0x1d7079, trousers: 0x333d5c },
  { skin: 0x9c6446, hair: 0x241a1a, iris: 0x53301a, blouse: 0xa08fd8, trousers: 0x39506b },
  { skin: 0xf3c7ae, hair: 0xa8502a, iris: 0x4d8455, blouse: 0x4a7040, trousers: 0x4a4441 },
  { skin: 0xdfae86, hair: 0x1f1c24, iris: 0x4f301c, blouse: 0x9c2f45, trousers: 0x30323b },
  { skin: 0xf0c2a6, hair: 0xc4995a, iris: 0x4a7fae, blouse: 0x35508f, trousers: 0x54423a },
  { skin: 0xbd8560, hair: 0x37241c, iris: 0x6b4a1f, blouse: 0x7fb3a0, trousers: 0x2c3038 },
];

export const FINISHES = [
  "skin",
  "lips",
  "hair",
  "brow",
  "lash",
  "eyeWhite",
  "iris",
  "glint",
  "shadow",
  "mouth",
  "lining",
  "blouse",
  "linen",
  "trousers",
  "leather",
  "gold",
] as const;
export type Finish = (typeof FINISHES)[number];

const FLESH: Softness = { wrap: [0.7, 0.5, 0.46], glow: 0, bloom: 0.1 };
const CLOTH: Softness = { wrap: [0.12, 0.12, 0.12], glow: 0, bloom: 0.2 };
const SOLID: Softness = { wrap: [0.2, 0.2, 0.2], glow: 0, bloom: 0.08 };
const MOIST: Softness = { wrap: [0.6, 0.6, 0.6], glow: 0.35, bloom: 0 };

function surface(color: THREE.ColorRepresentation, roughness: number, softness: Softness): THREE.Material {
  return soften(new THREE.MeshStandardMaterial({ color, roughness, vertexColors: true }), softness);
}

function hair(color: number): THREE.Material {
  const sheen = { roughness: 0.4, anisotropy: 0.85, anisotropyRotation: Math.PI / 2, specularIntensity: 1 };
  const specularColor = new THREE.Color(1.7, 1.15, 0.85);
  return soften(
    new THREE.MeshPhysicalMaterial({ color, specularColor, vertexColors: true, ...sheen, ...STRAND_MAPS }),
    SOLID,
  );
}

/** One material for each of FINISHES, in that order. */
export function createMaterials(variant: number): THREE.Material[] {
  const palette = at(PALETTES, Math.abs(Math.trunc(variant)) % PALETTES.length || 0);
  const materials: Record<Finish, THREE.Material> = {
    skin: surface(palette.skin, 0.56, FLESH),
    lips: surface(palette.skin, 0.4, FLESH),
    hair: hair(palette.hair),
    brow: surface(new THREE.Color(palette.hair).multiplyScalar(0.55), 1, SOLID),
    lash: new THREE.MeshBasicMaterial({ color: 0x38261f, vertexColors: true, side: THREE.DoubleSide }),
    eyeWhite: surface(0xe2dedb, 1, MOIST),
    iris: surface(palette.iris, 1, MOIST),
    glint: new THREE.MeshBasicMaterial({ toneMapped: false }),
    shadow: new THREE.MeshBasicMaterial({
      vertexColors: true,
      blending: THREE.MultiplyBlending,
      premultipliedAlpha: true,
      transparent: true,
      depthWrite: false,
      toneMapped: false,
    }),
    mouth: surface(0xe0e0e0, 0.8, MOIST),
    lining: new THREE.MeshBasicMaterial({ vertexColors: true, side: THREE.DoubleSide }),
    blouse: surface(palette.blouse, 0.95, CLOTH),
    linen: surface(0xf0ede8, 0.85, SOLID),
    trousers: surface(palette.trousers, 0.9, CLOTH),
    leather: surface(0x8d5330, 0.55, SOLID),
    gold: surface(0xe8b85c, 0.3, { ...SOLID, bloom: 0.4 }),
  };
  return FINISHES.map((name) => Object.assign(materials[name], { name }));
}
