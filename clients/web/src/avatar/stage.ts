import * as THREE from "three";

const BACKDROP = 0xc9d6df;

/** Half the side of the square of floor, about the origin, on which characters cast shadows. */
const SHADOW_REACH = 4;

function lamp(color: number, intensity: number, x: number, y: number, z: number): THREE.DirectionalLight {
  const light = new THREE.DirectionalLight(color, intensity);
  light.position.set(x, y, z).setLength(10);
  return light;
}

/** A portrait studio: a warm key, a cool fill and a rim light, before a seamless backdrop. */
export function createStage(renderer: THREE.WebGLRenderer, scene: THREE.Scene): void {
  renderer.toneMapping = THREE.NeutralToneMapping;
  renderer.shadowMap.enabled = true;
  scene.background = new THREE.Color(BACKDROP);

  const key = lamp(0xfff3e6, 2, 0.5, 0.7, 1);
  key.castShadow = true;
  key.shadow.mapSize.set(1024, 1024);
  key.shadow.radius = 3;
  key.shadow.normalBias = 0.02;
  Object.assign(key.shadow.camera, {
    left: -SHADOW_REACH,
    right: SHADOW_REACH,
    top: SHADOW_REACH,
    bottom: -SHADOW_REACH,
    near: 2,
    far: 20,
  });

  const floor = new THREE.Mesh(new THREE.PlaneGeometry(40, 40), new THREE.ShadowMaterial({ opacity: 0.2 }));
  floor.rotation.x = -Math.PI / 2;
  floor.receiveShadow = true;

  const sky = new THREE.HemisphereLight(0xf4f6ff, 0xc7a998, 1.25);
  scene.add(key, lamp(0xe4ecff, 0.5, -1, 0.1, 0.7), lamp(0xffffff, 1.6, -0.7, 0.6, -1), sky, floor);
}
