import { Box3, MathUtils, PerspectiveCamera, Spherical, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Figure } from "./figure.js";

/** Shows the upper body from about where the built-in targets `user` and `camera` are, so that a look meets ours. */
const FIELD_OF_VIEW = 33;
/** In eye heights: what a shot shows below and above the eyes, and to each side. Then degrees round and up. */
const SHOTS = {
  face: { below: 0.22, above: 0.17, aside: 0.13, round: 0, up: 0 },
  upper: { below: 0.58, above: 0.25, aside: 0.45, round: 0, up: 0 },
  full: { below: 1.3, above: 0.28, aside: 0.5, round: 0, up: 0 },
  side: { below: 0.7, above: 0.28, aside: 0.55, round: -72, up: 0 },
  wide: { below: 1.45, above: 0.45, aside: 0.8, round: -28, up: 14 },
};
/** Metres round a target that the wide shot shows. */
const TARGET_MARGIN = 0.35;
/** In eye heights, from the eyes to the top of the head. The shots leave room for this much. */
const USUAL_CROWN = 0.1;
const UP = new Vector3(0, 1, 0);
/** In eye heights. Movement within it is acting, which the camera must not cancel. */
const SLACK = 0.07;
const FOLLOW_RATE = 4;
/** Turn, tilt and zoom. */
const KEYS: Record<string, [number, number, number] | undefined> = {
  ArrowLeft: [-0.12, 0, 1],
  ArrowRight: [0.12, 0, 1],
  ArrowUp: [0, -0.08, 1],
  ArrowDown: [0, 0.08, 1],
  "+": [0, 0, 0.9],
  "=": [0, 0, 0.9],
  "-": [0, 0, 1.1],
};

export type Shot = keyof typeof SHOTS;

export const isShot = (name: string): name is Shot => Object.hasOwn(SHOTS, name);

/** Keeps the characters in the picture, until the user takes over by pointer or keys. */
export class CameraController {
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW, 1, 0.05, 200);
  readonly controls: OrbitControls;
  /** Undefined while the user has the camera. */
  shot: Shot | undefined = "upper";
  /** What the wide shot takes in, besides the characters. */
  landmarks: Vector3[] = [];
  /** Set while something is dragged, which would otherwise slide from under the pointer. */
  isHeld = false;
  /** In the shot's own axes, in which the camera looks along -Z. */
  private readonly framed = new Box3();
  private eyeLevel = 0;
  private placed = false;

  constructor(canvas: HTMLCanvasElement) {
    this.camera.position.set(0, 1.56, 2);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.target.set(0, 1.3, 0);
    this.controls.minDistance = 0.35;
    this.controls.maxDistance = 100;
    this.controls.maxPolarAngle = MathUtils.degToRad(100);
    this.controls.addEventListener("start", () => (this.shot = undefined));
    canvas.addEventListener("keydown", (event) => this.steer(event));
  }

  frame(shot: Shot): void {
    this.shot = shot;
    this.framed.makeEmpty();
  }

  update(figures: Figure[], seconds: number): void {
    if (this.shot && !this.isHeld && figures.length > 0) {
      this.follow(figures, this.shot);
      this.approach(this.shot, this.placed ? 1 - Math.exp(-FOLLOW_RATE * seconds) : 1);
      this.placed = true;
    }
    this.controls.update();
  }

  private follow(figures: Figure[], shot: Shot): void {
    const { below, above, aside, round } = SHOTS[shot];
    const turned = (point: Vector3) => point.clone().applyAxisAngle(UP, -MathUtils.degToRad(round));
    const wanted = new Box3();
    let eyeLevel = 0;
    for (const figure of figures) {
      const { x, y, z } = turned(figure.eyeLine());
      const size = figure.eyeHeight;
      const surplus = Math.max(0, figure.crown - USUAL_CROWN * size);
      const reach = Math.max(aside * size, figure.crown);
      wanted.expandByPoint(new Vector3(x - reach, y - Math.max(below * Math.min(size, y), figure.crown), z));
      wanted.expandByPoint(new Vector3(x + reach, y + above * size + surplus, z));
      eyeLevel += y / figures.length;
    }
    for (const landmark of shot === "wide" ? this.landmarks : []) {
      wanted.union(new Box3().expandByPoint(turned(landmark)).expandByScalar(TARGET_MARGIN));
    }
    const moved = Math.max(wanted.min.distanceTo(this.framed.min), wanted.max.distanceTo(this.framed.max));
    if (moved < SLACK * figures[0].eyeHeight) return;
    this.framed.copy(wanted);
    this.eyeLevel = eyeLevel;
  }

  private approach(shot: Shot, share: number): void {
    const [round, up] = [SHOTS[shot].round, SHOTS[shot].up].map(MathUtils.degToRad);
    const size = this.framed.getSize(new Vector3());
    const centre = this.framed.getCenter(new Vector3());
    const span = Math.max(size.y, size.x / this.camera.aspect);
    const distance = span / 2 / Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2));
    const place = new Vector3(centre.x, this.eyeLevel + distance * Math.tan(up), this.framed.max.z + distance);
    this.controls.target.lerp(centre.applyAxisAngle(UP, round), share);
    this.camera.position.lerp(place.applyAxisAngle(UP, round), share);
  }

  private steer(event: KeyboardEvent): void {
    const move = KEYS[event.key];
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.shot = undefined;
    const orbit = new Spherical().setFromVector3(this.camera.position.sub(this.controls.target));
    orbit.set(orbit.radius * move[2], orbit.phi + move[1], orbit.theta + move[0]).makeSafe();
    this.camera.position.setFromSpherical(orbit).add(this.controls.target);
  }
}
