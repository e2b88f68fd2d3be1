import { Scene, Vector2, WebGLRenderer } from "three";
import { createStage } from "../avatar/index.js";
import type { Client } from "../client/index.js";
import { Director } from "./camera.js";
import type { Cast } from "./cast.js";
import { Markers } from "./markers.js";
import { Resolution } from "./resolution.js";

const highestRatio = () => Math.min(devicePixelRatio, 2);

/** Draws a cast on a canvas. The constructor throws if the browser has no WebGL. */
export class View {
  readonly scene = new Scene();
  readonly renderer: WebGLRenderer;
  readonly director: Director;
  private readonly markers: Markers;
  private readonly resolution = new Resolution();

  constructor(
    client: Client,
    private readonly cast: Cast,
    private readonly canvas: HTMLCanvasElement,
    labels: HTMLElement,
  ) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.director = new Director(canvas);
    this.markers = new Markers(client, labels);
    createStage(this.renderer, this.scene);
    this.scene.add(cast.object, this.markers.object);
  }

  /** One frame of an animation, `seconds` after the last. */
  draw(seconds: number): void {
    this.resolution.record(seconds, highestRatio());
    this.render(this.resolution.ratio(highestRatio()), seconds);
  }

  /** At full resolution however long it takes, and with the camera where it was heading. */
  drawStill(): void {
    this.render(highestRatio(), Infinity);
  }

  private render(ratio: number, seconds: number): void {
    const size = new Vector2(this.canvas.clientWidth, this.canvas.clientHeight);
    if (size.x === 0 || size.y === 0) return;
    const { camera, shot } = this.director;
    if (ratio !== this.renderer.getPixelRatio() || !size.equals(this.renderer.getSize(new Vector2()))) {
      this.renderer.setDrawingBufferSize(size.x, size.y, ratio);
      camera.aspect = size.x / size.y;
      camera.updateProjectionMatrix();
    }
    const { puppets, leadPuppet } = this.cast;
    this.director.update(shot === "face" ? puppets.filter((puppet) => puppet === leadPuppet) : puppets, seconds);
    camera.updateMatrixWorld();
    this.markers.update(camera);
    this.renderer.render(this.scene, camera);
  }
}
