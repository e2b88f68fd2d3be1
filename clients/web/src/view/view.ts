import { Light, Scene, Vector2, WebGLRenderer } from "three";
import { createStage } from "../avatar/index.js";
import { CameraController } from "./camera.js";
import type { AvatarGroup } from "./avatar-group.js";
import { Resolution } from "./resolution.js";

const highestRatio = () => Math.min(devicePixelRatio, 2);

function isSoftware(gl: WebGLRenderingContext | WebGL2RenderingContext): boolean {
  const name = gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  return /swiftshader|llvmpipe|software|basic render/i.test(name);
}

/** Draws avatars on a canvas. With no studio, what is behind the canvas shows. It throws if the browser has no WebGL. */
export class View {
  readonly scene = new Scene();
  readonly renderer: WebGLRenderer;
  readonly cameraController: CameraController;
  /** Of the canvas, in CSS pixels, as last drawn. */
  readonly size = new Vector2();
  private readonly resolution = new Resolution();
  /** With no GPU, shadows are for stills alone: they draw every vertex again, which no lower resolution makes up for. */
  private readonly stillLights: Light[] = [];

  constructor(
    private readonly group: AvatarGroup,
    private readonly canvas: HTMLCanvasElement,
    hasStudio: boolean,
  ) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true, alpha: !hasStudio });
    this.cameraController = new CameraController(canvas);
    createStage(this.renderer, this.scene, { hasStudio });
    if (isSoftware(this.renderer.getContext())) {
      this.scene.traverse((node) => node instanceof Light && node.castShadow && this.stillLights.push(node));
    }
    this.scene.add(group.object);
  }

  /** One frame of an animation, `seconds` after the last. */
  draw(seconds: number): void {
    for (const light of this.stillLights) light.castShadow = false;
    this.resolution.record(seconds, highestRatio());
    this.render(this.resolution.ratio(highestRatio()), seconds);
  }

  /** At full resolution however long it takes, and with the camera where it was heading. */
  drawStill(): void {
    for (const light of this.stillLights) light.castShadow = true;
    this.render(highestRatio(), Infinity);
  }

  private render(ratio: number, seconds: number): void {
    const size = this.size.set(this.canvas.clientWidth, this.canvas.clientHeight);
    if (size.x === 0 || size.y === 0) return;
    const { camera, shot } = this.cameraController;
    if (ratio !== this.renderer.getPixelRatio() || !size.equals(this.renderer.getSize(new Vector2()))) {
      this.renderer.setDrawingBufferSize(size.x, size.y, ratio);
      camera.aspect = size.x / size.y;
      camera.updateProjectionMatrix();
    }
    const { figures, leadFigure } = this.group;
    this.cameraController.update(
      shot === "face" ? figures.filter((figure) => figure === leadFigure) : figures,
      seconds,
    );
    camera.updateMatrixWorld();
    this.renderer.render(this.scene, camera);
  }
}
