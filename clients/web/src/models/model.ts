import { VRMUtils, type VRM } from "@pixiv/three-vrm";
import { Group, Vector3, type Bone, type Mesh, type Object3D } from "three";
import type { Frame, Joint } from "../../../js/src/messages.js";
import { ShapeDriver } from "../../../js/src/shapes.js";
import type { AvatarInfo } from "./description.js";
import { ModelFace } from "./face.js";
import { parting, skinFrom } from "./mouth-gauge.js";
import { Retarget } from "./retarget.js";
import { poseBones } from "./skeleton.js";

/** Seconds. Spring bones take steps no longer than the first; after a gap past the second they hang for the third. */
const SPRINGS = { step: 1 / 60, gap: 0.5, settle: 0.5 };

export interface Contents {
  scene: Object3D;
  /** Nodes and meshes, by the file's indices. */
  objects: Object3D[];
  meshes: Mesh[][];
  vrm?: VRM;
  brokenTextures: string[];
}

/** An avatar from a file. Add `object` to a scene, and `apply` frames to it. */
export class Model {
  readonly object = new Group();
  /** The 55 normalised joints. To pose it without a frame, set their quaternions and the hips' position, and `update`. */
  readonly bones: ReadonlyMap<string, Bone>;
  /** The file's own bone for each joint that it has. */
  readonly nodes: ReadonlyMap<string, Object3D>;
  /** The names that move something. */
  readonly shapes: readonly string[];
  readonly scene: Object3D;
  readonly vrm?: VRM;
  /** The pictures that could not be decoded, which it is drawn without. */
  readonly brokenTextures: readonly string[];
  private readonly retarget: Retarget;
  private readonly face: ModelFace;
  private readonly driver = new ShapeDriver((shape, weight) => this.setWeight(shape, weight));
  private time = NaN;

  constructor(
    { scene, objects, meshes, vrm, brokenTextures }: Contents,
    readonly info: AvatarInfo,
    joints: readonly Joint[],
  ) {
    const stand = new Group().add(scene);
    stand.quaternion.fromArray(info.rotation).normalize();
    stand.scale.setScalar(info.scale);
    stand.position.fromArray(info.position);
    this.object.add(stand);
    this.scene = scene;
    this.vrm = vrm;
    this.brokenTextures = brokenTextures;
    this.retarget = new Retarget(this.object, objects, info, joints);
    this.face = new ModelFace(info.shapes, meshes, vrm);
    this.bones = this.retarget.bones;
    this.nodes = this.retarget.nodes;
    this.shapes = this.face.shapes;
  }

  apply(frame: Frame): void {
    poseBones(this.bones, frame);
    this.driver.apply(frame.weights);
    this.update(frame.time - this.time);
    this.time = frame.time;
  }

  /** Moves the file's bones and shapes to the joints and weights, `seconds` after it last did. */
  update(seconds: number): void {
    this.pose();
    if (!this.vrm) return;
    const { springBoneManager: springs, materials = [] } = this.vrm;
    const follows = seconds > -SPRINGS.step && seconds <= SPRINGS.gap;
    const span = follows ? Math.max(seconds, 0) : SPRINGS.settle;
    this.object.updateMatrixWorld(true);
    if (!follows) springs?.reset();
    const steps = Math.ceil(span / SPRINGS.step - 0.1);
    for (let step = 0; step < steps; step++) springs?.update(span / steps);
    for (const material of materials) (material as { update?(seconds: number): void }).update?.(span);
  }

  /** Weights are held to 0..1, and unknown names are ignored. */
  setWeight(shape: string, weight: number): void {
    this.face.setWeight(shape, weight);
  }

  weight(shape: string): number {
    return this.face.weight(shape);
  }

  /** Metres by which the skin round the mouth is drawn apart. It visits every vertex, so it is not for each frame. */
  measure(): { mouthOpening: number } {
    const [head, jaw] = [this.retarget.bone("head"), this.retarget.bone("jaw")];
    const skin = () => {
      this.pose();
      this.object.updateMatrixWorld(true);
      return skinFrom(this.scene, head);
    };
    const [weights, turn] = [this.shapes.map((shape) => this.weight(shape)), jaw.quaternion.clone()];
    for (const shape of this.shapes) this.setWeight(shape, 0);
    jaw.quaternion.identity();
    const shut = skin();
    this.shapes.forEach((shape, index) => this.setWeight(shape, weights[index]));
    jaw.quaternion.copy(turn);
    const { mouth, skullRadius } = this.info.physique;
    return { mouthOpening: parting(shut, skin(), new Vector3().fromArray(mouth), 0.4 * skullRadius) };
  }

  dispose(): void {
    VRMUtils.deepDispose(this.scene);
  }

  private pose(): void {
    this.retarget.update();
    const eyes = [this.retarget.bone("leftEye"), this.retarget.bone("rightEye")];
    this.face.update(this.info.eyes === "lookAt" ? eyes : undefined);
    this.vrm?.nodeConstraintManager?.update();
  }
}
