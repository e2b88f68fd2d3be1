import * as THREE from "three";
import { ease } from "./curves";
import { floorDecal, radialTexture } from "./radial";

const BACKDROP = { middle: 0xdde6ec, edge: 0xa9bccb };
const FLOOR = { color: 0xeef0ef, radius: 4.5 };
const KEY_DIRECTION = new THREE.Vector3(0.45, 0.72, 1).normalize();

/** Metres. The shadow's box moves in whole steps, or its edges would crawl as the characters sway. */
const SHADOW = { step: 0.25, margin: 0.45, near: 3 };

function lamp(color: number, intensity: number, from: THREE.Vector3): THREE.DirectionalLight {
  const light = new THREE.DirectionalLight(color, intensity);
  light.position.copy(from);
  return light;
}

function createBackdrop(): THREE.Texture {
  const edge = new THREE.Color(BACKDROP.edge);
  return radialTexture((distance) => [new THREE.Color(BACKDROP.middle).lerp(edge, ease(0, 1.6, distance)), 1]);
}

/** A pool of light that fades into the backdrop, and a far wider sheet that shows nothing but shadows. */
function createFloor(): THREE.Object3D[] {
  const glow = radialTexture((distance) => [new THREE.Color(FLOOR.color), 0.9 * ease(1, 0, distance) ** 2]);
  const pool = floorDecal(glow, 2 * FLOOR.radius);
  const shadows = new THREE.Mesh(
    new THREE.PlaneGeometry(200, 200).rotateX(-Math.PI / 2),
    new THREE.ShadowMaterial({ color: 0x24344a, opacity: 0.2, depthWrite: false }),
  );
  pool.renderOrder = -2;
  shadows.renderOrder = -1;
  shadows.receiveShadow = true;
  return [pool, shadows];
}

/** Wraps the key light's shadow round the skeletons in the scene, wherever they have walked, and the things near them. */
function aimShadow(key: THREE.DirectionalLight, scene: THREE.Scene): void {
  const [bounds, place] = [new THREE.Box3(), new THREE.Vector3()];
  scene.traverseVisible((object) => {
    if (object instanceof THREE.Bone) bounds.expandByPoint(place.setFromMatrixPosition(object.matrixWorld));
  });
  if (bounds.isEmpty()) return;
  const near = bounds.clone().expandByScalar(SHADOW.near);
  scene.traverseVisible((object) => {
    if (!object.castShadow || !(object instanceof THREE.Mesh) || object instanceof THREE.SkinnedMesh) return;
    const part = new THREE.Box3().setFromObject(object).intersect(near);
    if (!part.isEmpty()) bounds.union(part);
  });

  const texels = key.shadow.mapSize.x;
  const centre = bounds.getCenter(key.target.position).divideScalar(SHADOW.step).round().multiplyScalar(SHADOW.step);
  const reach = SHADOW.step * Math.ceil((bounds.getSize(place).length() / 2 + SHADOW.margin) / SHADOW.step);
  key.position.copy(centre).addScaledVector(KEY_DIRECTION, reach);
  key.updateMatrixWorld();
  key.target.updateMatrixWorld();
  key.shadow.normalBias = (10 * reach) / texels;
  Object.assign(key.shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach, near: 0, far: 5 * reach });
  key.shadow.camera.updateProjectionMatrix();
}

/** A portrait studio: a warm key, a cool fill and a rim light, before a seamless backdrop unless `hasStudio` is false. */
export function createStage(renderer: THREE.WebGLRenderer, scene: THREE.Scene, { hasStudio = true } = {}): void {
  renderer.toneMapping = THREE.NeutralToneMapping;
  renderer.shadowMap.enabled = true;
  if (hasStudio) {
    scene.background = createBackdrop();
    scene.add(...createFloor());
  }

  const key = lamp(0xfff4ea, 2.05, KEY_DIRECTION);
  key.castShadow = true;
  key.shadow.mapSize.set(1024, 1024);
  key.shadow.radius = 3;
  key.shadow.intensity = 0.7;
  scene.onBeforeRender = () => aimShadow(key, scene);

  const fill = lamp(0xe4ecff, 0.5, new THREE.Vector3(-1, 0.1, 0.7));
  const rim = lamp(0xffffff, 1.5, new THREE.Vector3(-0.6, 0.6, -1));
  scene.add(key, fill, rim, new THREE.HemisphereLight(0xf4f6ff, 0xd2b8ae, 1.2));
}
