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
  "glint",
  "shadow",
  "mouth",
  "lining",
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

/** Light scatters under skin and through cloth, so it wraps past the terminator: red furthest, in flesh. */
function wrapped(material: THREE.MeshStandardMaterial, wrap: readonly [number, number, number]): THREE.Material {
  material.onBeforeCompile = (shader) => {
    shader.uniforms.wrap = { value: new THREE.Vector3(...wrap) };
    shader.fragmentShader = shader.fragmentShader.replace(
      "#include <lights_physical_pars_fragment>",
      `#include <lights_physical_pars_fragment>
      uniform vec3 wrap;
      void RE_Direct_Wrapped(const in IncidentLight light, const in vec3 position, const in vec3 normal,
          const in vec3 view, const in vec3 coat, const in PhysicalMaterial material, inout ReflectedLight reflected) {
        RE_Direct_Physical(light, position, normal, view, coat, material, reflected);
        float facing = dot(normal, light.direction);
        vec3 soft = saturate((facing + wrap) / (1.0 + wrap));
        soft *= mix(soft, vec3(1.0), smoothstep(0.0, 0.5, soft));
        reflected.directDiffuse += (soft - saturate(facing)) * light.color * BRDF_Lambert(material.diffuseColor);
      }
      #undef RE_Direct
      #define RE_Direct RE_Direct_Wrapped`,
    );
  };
  return material;
}

const FLESH = [0.75, 0.5, 0.45] as const;
const CLOTH = [0.4, 0.4, 0.4] as const;

/** Lit from within as well, so that eyes and teeth never turn grey. */
function glowing(material: THREE.MeshStandardMaterial, glow: number): THREE.Material {
  material.emissive.copy(material.color).multiplyScalar(glow);
  material.onBeforeCompile = (shader) => {
    shader.fragmentShader = shader.fragmentShader.replace(
      "#include <emissivemap_fragment>",
      "totalEmissiveRadiance *= vColor.rgb;",
    );
  };
  return material;
}

/** One material for each of FINISHES, in that order. */
export function createMaterials(variant: number): THREE.Material[] {
  const palette = at(PALETTES, Math.abs(Math.trunc(variant)) % PALETTES.length || 0);
  const materials: Record<Finish, THREE.Material> = {
    skin: wrapped(surface(palette.skin, 0.58), FLESH),
    lips: wrapped(surface(palette.skin, 0.4), FLESH),
    hair: new THREE.MeshPhysicalMaterial({
      color: palette.hair,
      vertexColors: true,
      roughness: 0.42,
      anisotropy: 0.7,
      anisotropyRotation: Math.PI / 2,
      specularColor: 0xffd9bd,
      side: THREE.DoubleSide,
    }),
    brow: surface(new THREE.Color(palette.hair).multiplyScalar(0.7), 0.9),
    lash: new THREE.MeshBasicMaterial({ color: 0x38261f, side: THREE.DoubleSide }),
    eyeWhite: glowing(surface(0xd8d4d2, 0.9), 0.45),
    iris: glowing(surface(palette.iris, 0.9), 0.4),
    glint: new THREE.MeshBasicMaterial({ toneMapped: false }),
    shadow: new THREE.MeshBasicMaterial({
      vertexColors: true,
      blending: THREE.MultiplyBlending,
      premultipliedAlpha: true,
      transparent: true,
      depthWrite: false,
      toneMapped: false,
    }),
    mouth: glowing(surface(0xd0d0d0, 0.5), 0.35),
    lining: new THREE.MeshBasicMaterial({ color: 0xd0b0a8, vertexColors: true, side: THREE.DoubleSide }),
    sweater: wrapped(surface(palette.sweater, 0.95), CLOTH),
    shirt: wrapped(surface(0xf6f2ea, 0.85), CLOTH),
    trousers: wrapped(surface(palette.trousers, 0.9), CLOTH),
    leather: surface(0x8d5330, 0.55),
    gold: surface(0xf0bf58, 0.3),
  };
  return FINISHES.map((finish) => materials[finish]);
}
