// The half of scripts/contact-sheet.js that runs in the browser.
import { Box3, Euler, MathUtils, PerspectiveCamera, Quaternion, Scene, Vector3, WebGLRenderer } from "three";
import { createStage } from "../avatar/index.js";
import type { FigureSettings, Frame, Joint, Prop } from "../../../js/src/messages.js";
import { placeProp } from "../../../js/src/props.js";
import type { AvatarInfo, Model } from "../models/index.js";
import { Figure } from "../view/figure.js";
import { PropGroup, cornersOf } from "../view/prop-group.js";

const FIELD_OF_VIEW = 20;
const GAP = 2;
const CAPTION_HEIGHT = 20;
/** How far the hips may stray before the camera follows, so that a sway shows and a walk stays in the picture. */
const LEASH = 0.15;

/** Metres round a character's hips that the scene shot shows. */
const ELBOW_ROOM = 0.45;

interface Rig {
  character?: string;
  joints: Joint[];
  figure?: FigureSettings;
  avatar?: AvatarInfo;
}

interface Posed {
  /** An index into the sheet's rigs. */
  rig: number;
  frame: Frame;
}

interface Cell extends Posed {
  column: number;
  row: number;
  /** The hips in the input's first frame. */
  home: Frame["root"];
  /** Degrees round to the left, and up. */
  view: [number, number];
  others?: Posed[];
  props?: Prop[];
  caption: string;
  note: string;
}

interface Sheet {
  rigs: Rig[];
  cells: Cell[];
  shot: "scene" | "full" | "upper" | "face" | "mouth";
  size: number;
  /** In base64: avatars by their id, and props' models by their address. */
  files?: Record<string, string | undefined>;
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
function subject(figure: Figure, cell: Cell, shot: Exclude<Sheet["shot"], "scene">): Subject {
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

/** The cell's props with their poses in the scene, but for those of a holder who is not drawn. */
function propsOf(cell: Cell, rigs: Rig[]): Prop[] {
  const holderOf = (name: string) => {
    const posed = [cell, ...(cell.others ?? [])].find(({ rig }) => rigs[rig].character === name);
    return posed && { joints: rigs[posed.rig].joints, frame: posed.frame };
  };
  return (cell.props ?? []).flatMap((prop) => placeProp(prop, holderOf) ?? []);
}

/** Round all that any of the cells shows. */
function extentOf({ cells, rigs }: Sheet, figures: Figure[]): Vector3[] {
  return cells.flatMap((cell) => [
    ...propsOf(cell, rigs).flatMap(cornersOf),
    ...[cell, ...(cell.others ?? [])].flatMap(({ rig, frame: { root } }) =>
      [0, figures[rig].eyeHeight + figures[rig].crown].flatMap((y) =>
        [-ELBOW_ROOM, ELBOW_ROOM].map((aside) => new Vector3(root[0] + aside, y, root[2] + aside)),
      ),
    ),
  ]);
}

/** Fills the picture with the points, as seen from an angle. */
function fit(points: Vector3[], angle: Quaternion): Subject {
  const inverse = angle.clone().invert();
  const box = new Box3().setFromPoints(points.map((point) => point.clone().applyQuaternion(inverse)));
  const { x, y } = box.getSize(new Vector3());
  const centre = box.getCenter(new Vector3()).setZ(box.max.z).applyQuaternion(angle);
  return { centre, span: 1.04 * Math.max(x, y), turn: new Quaternion() };
}

const angleOf = ([round, up]: Cell["view"]) =>
  new Quaternion().setFromEuler(new Euler(MathUtils.degToRad(-up), MathUtils.degToRad(round), 0, "YXZ"));

function aim(camera: PerspectiveCamera, { centre, span, turn }: Subject, angle: Quaternion): void {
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
export async function drawSheet(sheet: Sheet): Promise<string> {
  const { rigs, cells, shot, size, files = {} } = sheet;
  const fileOf = (key: string) => bytesOf(files[key] ?? "");
  const figures = await Promise.all(
    rigs.map(({ joints, figure, avatar }) =>
      avatar ? Figure.load(joints, avatar, fileOf(avatar.id)) : new Figure(joints, figure),
    ),
  );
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
  const camera = new PerspectiveCamera(FIELD_OF_VIEW, 1, 0.05, 500);
  const props = new PropGroup(async (model) => fileOf(model));
  scene.add(props.object);
  const extent = shot === "scene" ? extentOf(sheet, figures) : [];
  for (const cell of cells) {
    const cast = [cell, ...(cell.others ?? [])];
    for (const { rig, frame } of cast) figures[rig].apply(frame);
    props.show(propsOf(cell, rigs));
    await props.loaded();
    const [angle, objects] = [angleOf(cell.view), cast.map(({ rig }) => figures[rig].avatar.object)];
    aim(camera, shot === "scene" ? fit(extent, angle) : subject(figures[cell.rig], cell, shot), angle);
    scene.add(...objects);
    renderer.render(scene, camera);
    scene.remove(...objects);
    pen.drawImage(renderer.domElement, cell.column * stepX, cell.row * stepY);
    drawCaption(pen, cell, cell.column * stepX, cell.row * stepY + size, size);
  }
  return canvas.toDataURL("image/png");
}
