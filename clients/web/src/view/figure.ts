import { Vector3 } from "three";
import { createAvatar, type Avatar } from "../avatar/index.js";
import type { FigureSettings, Frame, Joint } from "../../../js/src/messages.js";
import { ShapeDriver } from "../../../js/src/shapes.js";
import { loadModel, type AvatarInfo, type Model } from "../models/index.js";
import { poseBones, statureOf } from "../models/skeleton.js";

/** An avatar that frames can move. */
export class Figure {
  readonly avatar: Avatar;
  /** Of the eyes above the floor, standing. Shots scale with it. */
  readonly eyeHeight: number;
  /** Metres from the eyes to the top of the head. A shot must leave more room for a large one. */
  readonly crown: number;
  private readonly aboveHips: number;
  private readonly shapes: ShapeDriver;

  /** With no model it is the built-in figure, as `settings` have it. */
  constructor(
    joints: readonly Joint[],
    settings?: FigureSettings,
    readonly model?: Model,
  ) {
    this.avatar = model ?? createAvatar(joints, settings);
    const stature = statureOf(joints, model?.info);
    this.eyeHeight = stature.eyeHeight;
    this.crown = stature.crown;
    this.aboveHips = stature.eyesAboveHips;
    this.shapes = new ShapeDriver((shape, weight) => this.avatar.setWeight(shape, weight));
  }

  /** `bytes` are the file that `avatar` describes. */
  static async load(joints: readonly Joint[], avatar: AvatarInfo, bytes: ArrayBuffer): Promise<Figure> {
    return new Figure(joints, undefined, await loadModel(bytes, avatar, joints));
  }

  apply(frame: Frame): void {
    if (this.model) return this.model.apply(frame);
    poseBones(this.avatar.bones, frame);
    this.shapes.apply(frame.weights);
  }

  /** Where the eyes would be if it held itself upright: steadier to aim at than the eyes themselves. */
  eyeLine(): Vector3 {
    const hips = this.avatar.bones.get("hips")?.getWorldPosition(new Vector3()) ?? new Vector3();
    return hips.setY(hips.y + this.aboveHips);
  }
}
