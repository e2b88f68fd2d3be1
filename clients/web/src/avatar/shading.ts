// Touches on three.js's standard shading that give the soft look of an animated film without an environment map.
import * as THREE from "three";
import { mix, wobble } from "./curves";

const SOFT_LIGHT = /* glsl */ `
  uniform vec3 wrap;
  uniform float glow;
  uniform float bloom;
  void RE_Direct_Wrapped(const in IncidentLight light, const in vec3 position, const in vec3 normal,
      const in vec3 view, const in vec3 coat, const in PhysicalMaterial material, inout ReflectedLight reflected) {
    RE_Direct_Physical(light, position, normal, view, coat, material, reflected);
    float facing = dot(normal, light.direction);
    vec3 soft = saturate((facing + wrap) / (1.0 + wrap));
    soft *= mix(soft, vec3(1.0), smoothstep(0.0, 0.5, soft));
    reflected.directDiffuse += (soft - saturate(facing)) * light.color * BRDF_Lambert(material.diffuseColor);
  }
  #undef RE_Direct
  #define RE_Direct RE_Direct_Wrapped`;

// Neutral tone mapping takes away the few percent of white that any surface reflects from its surroundings.
const AMBIENCE = /* glsl */ `
  float grazing = pow(1.0 - saturate(dot(normal, normalize(vViewPosition))), 2.5);
  totalEmissiveRadiance += glow * diffuseColor.rgb + 0.018 * vColor.g + bloom * grazing * vColor.g * sqrt(diffuseColor.rgb);`;

// Whatever is painted dark lies in a crevice, where no highlight would reach.
const CREVICES = /* glsl */ `
  reflectedLight.directSpecular *= smoothstep(0.4, 0.85, vColor.r);`;

export interface Softness {
  /** How far red, green and blue light reach past the terminator. */
  wrap: readonly [number, number, number];
  /** Light of its own, so that it never turns grey. */
  glow: number;
  /** The sheen of down or fibres at the silhouette. */
  bloom: number;
}

export function soften(material: THREE.MeshStandardMaterial, { wrap, glow, bloom }: Softness): THREE.Material {
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, { wrap: { value: wrap }, glow: { value: glow }, bloom: { value: bloom } });
    shader.fragmentShader = shader.fragmentShader
      .replace("#include <lights_physical_pars_fragment>", `$&${SOFT_LIGHT}`)
      .replace("#include <emissivemap_fragment>", `$&${AMBIENCE}`)
      .replace("#include <aomap_fragment>", `$&${CREVICES}`);
  };
  return material;
}

const STRANDS = 128;
const LOCKS_PER_REPEAT = 4;

function stripes(texel: (strand: number) => readonly number[]): THREE.DataTexture {
  const bytes = Array.from({ length: STRANDS }, (_, strand) => [...texel(strand), 1]).flat();
  const texture = new THREE.DataTexture(
    Uint8Array.from(bytes, (value) => 255 * value),
    1,
    STRANDS,
  );
  texture.wrapT = THREE.RepeatWrapping;
  texture.repeat.y = 1 / LOCKS_PER_REPEAT;
  texture.magFilter = THREE.LinearFilter;
  texture.minFilter = THREE.LinearMipmapLinearFilter;
  texture.generateMipmaps = texture.needsUpdate = true;
  return texture;
}

/** Lighter and darker strands, each tilted a little so that the highlight breaks up. */
export const STRAND_MAPS = {
  map: stripes((strand) => Array(3).fill(0.8 + 0.09 * wobble(strand) + 0.1 * wobble(strand >> 2))),
  normalMap: stripes((strand) => [0.5 + 0.05 * wobble(strand + 7), mix(0.5, 1, 0.2 * wobble((strand >> 1) + 3)), 1]),
};

const GRAINS = { across: 128, along: 32 };

/** Short hairs, each a little lighter or thinner than the next. */
export const STUBBLE_MAP = (() => {
  const bytes = Array.from({ length: GRAINS.across * GRAINS.along }, (_, hair) => [
    ...Array<number>(3).fill(0.78 + 0.22 * wobble(hair)),
    0.94 + 0.06 * wobble(hair + 3),
  ]).flat();
  const texture = new THREE.DataTexture(
    Uint8Array.from(bytes, (value) => 255 * value),
    GRAINS.across,
    GRAINS.along,
  );
  texture.wrapS = texture.wrapT = THREE.RepeatWrapping;
  texture.magFilter = THREE.LinearFilter;
  texture.minFilter = THREE.LinearMipmapLinearFilter;
  texture.generateMipmaps = texture.needsUpdate = true;
  return texture;
})();
