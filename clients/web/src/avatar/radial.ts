import * as THREE from "three";
import { length, times } from "./curves";

const SIZE = 64;

/** A square picture whose colour and opacity depend on the distance from its middle, which is 1 at its sides. */
export function radialTexture(texel: (distance: number) => [color: THREE.Color, opacity: number]): THREE.DataTexture {
  const offset = (index: number) => (2 * index + 1) / SIZE - 1;
  const levels = times(SIZE * SIZE, (i) => {
    const [color, opacity] = texel(length(offset(i % SIZE), offset(Math.floor(i / SIZE))));
    return [...color.convertLinearToSRGB().toArray(), opacity];
  });
  const texture = new THREE.DataTexture(
    Uint8Array.from(levels.flat(), (level) => Math.round(255 * level)),
    SIZE,
    SIZE,
  );
  texture.colorSpace = THREE.SRGBColorSpace;
  texture.magFilter = texture.minFilter = THREE.LinearFilter;
  texture.needsUpdate = true;
  return texture;
}

/** A level square that shows a picture and hides nothing. */
export function floorDecal(map: THREE.Texture, side: number): THREE.Mesh<THREE.PlaneGeometry, THREE.MeshBasicMaterial> {
  const material = new THREE.MeshBasicMaterial({ map, transparent: true, depthWrite: false, toneMapped: false });
  return new THREE.Mesh(new THREE.PlaneGeometry(side, side).rotateX(-Math.PI / 2), material);
}
