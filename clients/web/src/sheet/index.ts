// The half of scripts/contact-sheet.js that runs in the browser.
import { MathUtils, PerspectiveCamera, Quaternion, Scene, Vector3, WebGLRenderer } from "three";
import { createStage } from "../avatar/index.js";
import type { Frame, Joint } from "../../../js/src/messages.js";
import type { AvatarInfo, Model } from "../models/index.js";
import { Figure } from "../view/figure.js";

const VIEW_DEGREES = { front: 0, side: 90, "three-quarter": 35 };
const FIELD_OF_VIEW = 20;
const GAP = 2;
const CAPTION_HEIGHT = 20;
/** How far the hips may stray before the camera follows, so that a sway shows and a walk stays in the picture. */
const LEASH = 0.15;

interface Cell {
  column: number;
  row: number;
  /** An index into the sheet's rigs. */
  rig: number;
  frame: Frame;
  /** The hips in the input's first frame. */
  home: Frame["root"];
  view: keyof typeof VIEW_DEGREES;
  caption: string;
  note: string;
}

interface Sheet {
  rigs: Joint[][];
  cells: Cell[];
  shot: "full" | "upper" | "face" | "mouth";
  size: number;
}

interface Subject {
  centre: Vector3;
  span: number;
  turn: Quaternion;
}

function faceOf({ bones, info: { physique } }: Model, shot: "face" | "mouth"): Subject {
  const [head, turn] = [bones.get("head"), new Quaternion()];
  const centre = new Vector3().fromArray(shot === "face" ? physique.skull : physique.mouth);
  head?.localToWorld(centre);
  if (shot === "mouth") head?.getWorldQuaternion(turn);
  return { centre, span: physique.skullRadius * (shot === "face" ? 3.6 : 1.4), turn };
}

/** What the camera looks at, how many metres it shows, and how it is turned before the view's own angle. */
function subject(figure: Figure, cell: Cell, shot: Sheet["shot"]): Subject {
  const position = (name: string) => figure.avatar.bones.get(name)?.getWorldPosition(new Vector3()) ?? new Vector3();
  const turn = new Quaternion();
  if (shot === "full" || shot === "upper") {
    const hips = position("hips");
    const centre = new Vector3().fromArray(cell.home).sub(hips).clampLength(0, LEASH).add(hips);
    const size = Math.max(figure.eyeHeight, (figure.eyeHeight + figure.crown) / 1.09);
    if (shot === "full") return { centre: centre.setY(size * 0.6), span: size * 1.34, turn };
    const trunk = figure.eyeLine().y - hips.y;
    const span = figure.model ? 1.6 * (trunk + figure.crown) : size * 0.8;
    return { centre: centre.setY(centre.y + span * 0.275), span, turn };
  }
  if (figure.model) return faceOf(figure.model, shot);
  const eyes = position("leftEye").lerp(position("rightEye"), 0.5);
  const head = position("head");
  const scale = eyes.distanceTo(head);
  if (shot === "face") return { centre: eyes.lerp(head, 0.15), span: scale * 3.2, turn };
  figure.avatar.bones.get("head")?.getWorldQuaternion(turn);
  const centre = new Vector3(0, -0.62, 0.15).multiplyScalar(scale).applyQuaternion(turn).add(eyes);
  return { centre, span: scale * 1.25, turn };
}

function aim(camera: PerspectiveCamera, figure: Figure, cell: Cell, shot: Sheet["shot"]): void {
  const { centre, span, turn } = subject(figure, cell, shot);
  const angle = new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), MathUtils.degToRad(VIEW_DEGREES[cell.view]));
  const distance = span / 2 / Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2));
  camera.quaternion.copy(turn).multiply(angle);
  camera.position.set(0, 0, distance).applyQuaternion(camera.quaternion).add(centre);
}

function drawCaption(pen: CanvasRenderingContext2D, cell: Cell, x: number, y: number, width: number): void {
  pen.font = `${width < 200 ? 10 : 12}px sans-serif`;
  pen.textBaseline = "middle";
  pen.textAlign = "right";
  pen.fillStyle = "#9aa3ad";
  pen.fillText(cell.note, x + width - 5, y + CAPTION_HEIGHT / 2);
  pen.textAlign = "left";
  pen.fillStyle = "#f2f4f6";
  pen.fillText(cell.caption, x + 5, y + CAPTION_HEIGHT / 2, width - 16 - pen.measureText(cell.note).width);
}

function bytesOf(base64: string): ArrayBuffer {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index)).buffer;
}

/** Returns the PNG as a data URL. */
export function drawSheet({ rigs, cells, shot, size }: Sheet, figures = rigs.map((rig) => new Figure(rig))): string {
  const [stepX, stepY] = [size + GAP, size + CAPTION_HEIGHT + GAP];
  const canvas = document.createElement("canvas");
  canvas.width = (Math.max(...cells.map((cell) => cell.column)) + 1) * stepX - GAP;
  canvas.height = (Math.max(...cells.map((cell) => cell.row)) + 1) * stepY - GAP;
  // Keeps the sheet in main memory: drawing it through software GL is far slower.
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  if (!pen) throw new Error("the browser gave no canvas");
  pen.fillStyle = "#1b1f24";
  pen.fillRect(0, 0, canvas.width, canvas.height);

  const renderer = new WebGLRenderer({ antialias: true });
  renderer.setSize(size, size);
  const scene = new Scene();
  createStage(renderer, scene);
  const camera = new PerspectiveCamera(FIELD_OF_VIEW, 1, 0.05, 100);
  for (const cell of cells) {
    const figure = figures[cell.rig];
    figure.apply(cell.frame);
    aim(camera, figure, cell, shot);
    scene.add(figure.avatar.object);
    renderer.render(scene, camera);
    scene.remove(figure.avatar.object);
    pen.drawImage(renderer.domElement, cell.column * stepX, cell.row * stepY);
    drawCaption(pen, cell, cell.column * stepX, cell.row * stepY + size, size);
  }
  return canvas.toDataURL("image/png");
}

/** The same, where a rig may have an avatar. `files` holds their bytes in base64, by id. */
export async function drawSheetWithAvatars(
  sheet: Sheet & { avatars: (AvatarInfo | null)[]; files: Record<string, string> },
): Promise<string> {
  const figures = sheet.rigs.map((joints, index) => {
    const avatar = sheet.avatars[index];
    return avatar ? Figure.load(joints, avatar, bytesOf(sheet.files[avatar.id])) : new Figure(joints);
  });
  return drawSheet(sheet, await Promise.all(figures));
}
