import { Box3, MathUtils, PerspectiveCamera, Vector3 } from "three";
import type { Character, Frame, Vec3 } from "../../../js/src/messages.js";
import { avatarOf } from "../models/index.js";
import { statureOf } from "../models/skeleton.js";

/** From about as far as the built-in targets `user` and `camera` are, so that a look at them meets the viewer's. */
const FIELD_OF_VIEW = 30;
const FACE_FIELD_OF_VIEW = 18;
/** In eye heights: what a shot shows below the eyes, above the head, and to each side. */
const SHOTS = {
  face: { below: 0.17, above: 0.04, aside: 0.13 },
  upper: { below: 0.53, above: 0.12, aside: 0.45 },
  full: { below: 1.1, above: 0.15, aside: 0.5 },
};
const UP = new Vector3(0, 1, 0);

/** Angles are in degrees. */
export type CameraChoice =
  { shot: keyof typeof SHOTS; angle: number } | { position: Vec3; target: Vec3; fieldOfView?: number };

/** Finds one place for the camera from which the whole film is in the picture. */
export class Framing {
  /** Turned so that the camera looks along -Z. */
  private readonly bounds = new Box3();
  private readonly eyes = new Box3();

  constructor(private readonly choice: CameraChoice) {}

  include(character: Character, frame: Frame): void {
    if (!("shot" in this.choice)) return;
    const { below, above, aside } = SHOTS[this.choice.shot];
    const { eyeHeight: size, eyesAboveHips, crown } = statureOf(character.joints, avatarOf(character));
    const eyes = new Vector3(...frame.root).applyAxisAngle(UP, -MathUtils.degToRad(this.choice.angle));
    eyes.y += eyesAboveHips;
    // A cartoon's head may be half of its height.
    const [down, sideways] = [Math.max(below * Math.min(size, eyes.y), 1.2 * crown), Math.max(aside * size, crown)];
    this.eyes.expandByPoint(eyes);
    this.bounds.expandByPoint(new Vector3(-sideways, -down, 0).add(eyes));
    this.bounds.expandByPoint(new Vector3(sideways, crown + above * size, 0).add(eyes));
  }

  camera(aspect: number): PerspectiveCamera {
    const { choice } = this;
    const usual = "shot" in choice && choice.shot === "face" ? FACE_FIELD_OF_VIEW : FIELD_OF_VIEW;
    const camera = new PerspectiveCamera("shot" in choice ? usual : (choice.fieldOfView ?? usual), aspect, 0.05, 500);
    const [position, target] = "shot" in choice ? this.fit(camera, choice.angle) : [choice.position, choice.target];
    camera.position.set(...position);
    camera.lookAt(...target);
    return camera;
  }

  private fit({ aspect, fov }: PerspectiveCamera, angle: number): [position: Vec3, target: Vec3] {
    const size = this.bounds.getSize(new Vector3());
    const target = this.bounds.getCenter(new Vector3()).setZ(this.bounds.max.z);
    const distance = Math.max(size.y, size.x / aspect) / 2 / Math.tan(MathUtils.degToRad(fov / 2));
    const position = new Vector3(target.x, this.eyes.getCenter(new Vector3()).y, target.z + distance);
    const turned = (point: Vector3) => point.applyAxisAngle(UP, MathUtils.degToRad(angle)).toArray();
    return [turned(position), turned(target)];
  }
}
