import * as THREE from "three";
import { ease } from "./curves";
import { floorDecal, radialTexture } from "./radial";

const BLOT = radialTexture((distance) => [new THREE.Color(0x1c2636), 0.5 * ease(1, 0.15, distance) ** 1.5]);

/** In lengths from the ankle to the toes' joint. */
const SIZE = { width: 1.7, length: 3.1, fadedAtHeight: 1.3 };

const [heel, toes] = [new THREE.Vector3(), new THREE.Vector3()];

/** The shade under a shoe, which keeps the character on the floor even where shadow maps are off. */
export class FootShadow extends THREE.Group {
  private readonly blot = floorDecal(BLOT, 1);

  /** It must follow the skeleton among its parent's children, so that the bones are updated first. */
  constructor(
    private readonly foot: THREE.Bone,
    private readonly toes: THREE.Bone,
  ) {
    super();
    const unit = toes.position.length();
    this.add(this.blot).scale.set(SIZE.width * unit, 1, SIZE.length * unit);
  }

  override updateMatrixWorld(force?: boolean): void {
    heel.setFromMatrixPosition(this.foot.matrixWorld);
    toes.setFromMatrixPosition(this.toes.matrixWorld);
    this.parent?.worldToLocal(heel);
    this.parent?.worldToLocal(toes);
    this.position.lerpVectors(heel, toes, 0.5).setY(0);
    this.rotation.y = Math.atan2(toes.x - heel.x, toes.z - heel.z);
    this.blot.material.opacity = ease(SIZE.fadedAtHeight, 0.2, Math.min(heel.y, toes.y) / this.toes.position.length());
    super.updateMatrixWorld(force);
  }

  override dispose(): void {
    super.dispose();
    this.blot.geometry.dispose();
    this.blot.material.dispose();
  }
}
