import * as THREE from "three";
import type { Look } from "./look";
import { STRAND_MAPS, STUBBLE_MAP, soften, type Softness } from "./shading";

export const FINISHES = [
  "skin",
  "lips",
  "hair",
  "stubble",
  "brow",
  "lash",
  "eyeWhite",
  "iris",
  "glint",
  "shadow",
  "mouth",
  "lining",
  "top",
  "trim",
  "tie",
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

function hair(color: string): THREE.Material {
  const sheen = { roughness: 0.4, anisotropy: 0.85, anisotropyRotation: Math.PI / 2, specularIntensity: 1 };
  const specularColor = new THREE.Color(1.7, 1.15, 0.85);
  return soften(
    new THREE.MeshPhysicalMaterial({ color, specularColor, vertexColors: true, ...sheen, ...STRAND_MAPS }),
    SOLID,
  );
}

/** One material for each of FINISHES, in that order. */
export function createMaterials(look: Look): THREE.Material[] {
  const top = new THREE.Color(look.top);
  const isPale = top.getHSL({ h: 0, s: 0, l: 0 }).l > 0.3;
  const materials: Record<Finish, THREE.Material> = {
    skin: surface(look.skin, 0.56, FLESH),
    lips: surface(look.skin, 0.4, FLESH),
    hair: hair(look.hair),
    stubble: Object.assign(surface(new THREE.Color(look.hair).multiplyScalar(0.7), 1, SOLID), {
      map: STUBBLE_MAP,
      transparent: true,
      depthWrite: false,
    }),
    brow: surface(new THREE.Color(look.hair).multiplyScalar(0.55), 1, SOLID),
    lash: new THREE.MeshBasicMaterial({ color: 0x38261f, vertexColors: true, side: THREE.DoubleSide }),
    eyeWhite: surface(0xe2dedb, 1, MOIST),
    iris: surface(look.eyes, 1, MOIST),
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
    top: surface(top, 0.95, CLOTH),
    trim: surface(top.clone().multiplyScalar(look.clothes === "sweater" ? 0.8 : 1.35), 0.95, CLOTH),
    tie: surface(isPale ? 0x27345a : 0xd8c08a, 0.6, CLOTH),
    linen: surface(0xf0ede8, 0.85, SOLID),
    trousers: surface(look.trousers, 0.9, CLOTH),
    leather: surface(0x8d5330, 0.55, SOLID),
    gold: surface(0xe8b85c, 0.3, { ...SOLID, bloom: 0.4 }),
  };
  return FINISHES.map((name) => Object.assign(materials[name], { name }));
}
