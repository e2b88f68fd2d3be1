// The half of scripts/viewer-thumbnails.js that runs in the browser.
import { MathUtils, PerspectiveCamera, Scene, Vector3, WebGLRenderer } from "three";
import { createStage } from "../avatar/index.js";
import type { Frame, Joint } from "../../../js/src/messages.js";
import { Figure } from "./figure.js";

const FIELD_OF_VIEW = 22;
/** In eye heights: how far below the eyes the middle is, and how much is shown. Then degrees round to its right. */
const SHOTS = {
  upper: { below: 0.14, span: 0.62, round: 16 },
  face: { below: 0.008, span: 0.19, round: 0 },
};

interface Sheet {
  joints: Joint[];
  takes: { shot: keyof typeof SHOTS; frame: Frame }[];
  size: number;
  columns: number;
}

export function drawThumbnails({ joints, takes, size, columns }: Sheet): HTMLCanvasElement {
  const canvas = document.createElement("canvas");
  canvas.width = columns * size;
  canvas.height = Math.ceil(takes.length / columns) * size;
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  if (!pen) throw new Error("the browser gave no canvas");

  const renderer = new WebGLRenderer({ antialias: true });
  renderer.setSize(size, size);
  const [scene, figure] = [new Scene(), new Figure(joints)];
  createStage(renderer, scene);
  scene.add(figure.avatar.object);
  const camera = new PerspectiveCamera(FIELD_OF_VIEW, 1, 0.05, 100);
  takes.forEach(({ shot, frame }, index) => {
    const { below, span, round } = SHOTS[shot];
    figure.apply(frame);
    const eyes = figure.eyeLine().setZ(0.06);
    const distance = (span * figure.eyeHeight) / 2 / Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2));
    camera.position.setFromSphericalCoords(distance, Math.PI / 2, -MathUtils.degToRad(round)).add(eyes);
    camera.lookAt(eyes.sub(new Vector3(0, below * figure.eyeHeight, 0)));
    renderer.render(scene, camera);
    pen.drawImage(renderer.domElement, (index % columns) * size, Math.floor(index / columns) * size);
  });
  return canvas;
}
