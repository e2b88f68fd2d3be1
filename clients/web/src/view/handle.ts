import { MathUtils, Vector3 } from "three";
import type { View } from "./view.js";

/** Metres a key press. */
const STEP = 0.05;
/** Pixels that a press may wander and still be a click. */
const CLICK_SLOP = 4;
/** A key pressed within this of the last goes on from it, since the server may not have answered yet. */
const KEY_RUN_MS = 1500;
/** Pixels between the picture's edges and a handle whose point is beyond them, clear of the controls there. */
const EDGE = { side: 30, top: 72, bottom: 22 };
/** Right, up and away. */
const KEYS: Record<string, [number, number, number] | undefined> = {
  ArrowLeft: [-1, 0, 0],
  ArrowRight: [1, 0, 0],
  ArrowUp: [0, 1, 0],
  ArrowDown: [0, -1, 0],
  PageUp: [0, 0, 1],
  PageDown: [0, 0, -1],
};

export interface Movable {
  /** It stays at its height: up and down move it along the floor, as they do for anything with Shift. */
  isGrounded: boolean;
  /** The height of the point when what it moves is on the floor; by default 0. */
  lowest?(): number;
  move(position: Vector3): void;
}

/** An element that stays over a point of the scene, and may move it by mouse, finger or keys. */
export class Handle {
  readonly position = new Vector3();
  private pointer?: { id: number; x: number; y: number; hasMoved: boolean };
  private movedAt = -Infinity;

  constructor(
    readonly node: HTMLElement,
    private readonly view: View,
    movable?: Movable,
  ) {
    if (!movable) return;
    node.addEventListener("pointerdown", (event) => this.grab(event));
    node.addEventListener("pointermove", (event) => this.drag(event, movable));
    node.addEventListener("lostpointercapture", () => this.drop());
    node.addEventListener("keydown", (event) => this.press(event, movable));
  }

  /** Follows the point, unless the user is ahead of it. */
  update(point: Vector3): void {
    if (!this.pointer && performance.now() - this.movedAt > KEY_RUN_MS) this.position.copy(point);
    const { camera } = this.view.cameraController;
    const { x: width, y: height } = this.view.size;
    const projected = this.position.clone().project(camera);
    const [x, y] = [((1 + projected.x) * width) / 2, ((1 - projected.y) * height) / 2];
    const [left, top] = [
      MathUtils.clamp(x, EDGE.side, width - EDGE.side),
      MathUtils.clamp(y, EDGE.top, height - EDGE.bottom),
    ];
    this.node.hidden = !this.pointer && this.depth() < camera.near;
    this.node.classList.toggle("beyond", Math.hypot(x - left, y - top) > EDGE.bottom);
    this.node.style.translate = `${left.toFixed(1)}px ${top.toFixed(1)}px`;
  }

  remove(): void {
    this.drop();
    this.node.remove();
  }

  private depth(): number {
    return -this.position.clone().applyMatrix4(this.view.cameraController.camera.matrixWorldInverse).z;
  }

  private grab({ button, pointerId, clientX, clientY }: PointerEvent): void {
    if (button !== 0 || this.pointer) return;
    this.node.setPointerCapture(pointerId);
    this.pointer = { id: pointerId, x: clientX, y: clientY, hasMoved: false };
    this.view.cameraController.isHeld = true;
  }

  private drag({ pointerId, clientX, clientY, shiftKey }: PointerEvent, movable: Movable): void {
    if (pointerId !== this.pointer?.id) return;
    const [right, up] = [clientX - this.pointer.x, this.pointer.y - clientY];
    if (!this.pointer.hasMoved && Math.hypot(right, up) < CLICK_SLOP) return;
    this.pointer = { id: pointerId, x: clientX, y: clientY, hasMoved: true };
    const { camera } = this.view.cameraController;
    const metres = (2 * Math.max(this.depth(), 0.5) * Math.tan(MathUtils.degToRad(camera.fov / 2))) / this.view.size.y;
    if (shiftKey || movable.isGrounded) this.shift(movable, right * metres, 0, 2 * up * metres);
    else this.shift(movable, right * metres, up * metres, 0);
  }

  private drop(): void {
    if (this.pointer) this.view.cameraController.isHeld = false;
    this.pointer = undefined;
  }

  private press(event: KeyboardEvent, movable: Movable): void {
    const direction = KEYS[event.key];
    if (!direction || event.ctrlKey || event.metaKey || event.altKey) return;
    const [right, up, away] = direction;
    event.preventDefault();
    if (event.shiftKey || movable.isGrounded) this.shift(movable, right * STEP, 0, (up + away) * STEP);
    else this.shift(movable, right * STEP, up * STEP, away * STEP);
  }

  /** In metres: across the picture, straight up, and along the floor away from the camera. */
  private shift(movable: Movable, right: number, up: number, away: number): void {
    const across = new Vector3().setFromMatrixColumn(this.view.cameraController.camera.matrixWorld, 0);
    this.position.addScaledVector(across, right).addScaledVector(new Vector3(across.z, 0, -across.x), away);
    this.position.y = Math.max(Math.min(movable.lowest?.() ?? 0, this.position.y), this.position.y + up);
    this.movedAt = performance.now();
    movable.move(this.position);
  }
}
