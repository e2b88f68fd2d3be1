// Carries a frame's weights onto a file's morphs and expressions, and its gaze onto a VRM's lookAt.
import { VRMLookAtBoneApplier, VRMLookAtExpressionApplier, VRMLookAtRangeMap, type VRM } from "@pixiv/three-vrm";
import { MathUtils, Vector3, type Mesh, type Object3D, type Quaternion } from "three";
import type { AvatarInfo } from "./description.js";

/** Degrees. The engine's eyes turn about this far, where a VRM's ranges are mostly written for 90. */
const EYE_RANGE = 40;
/** Ranges that ask for more were written with a curve that holds them back, which three-vrm does not read. */
const MOST_LOOK_WEIGHT = 2;

interface Term {
  shape: string;
  weight: number;
}

/** One of the file's morphs, or one expression, and the shapes whose sum it is. */
interface Channel {
  terms: Term[];
  set(value: number): void;
}

const ahead = new Vector3();

/** The specification makes an override of an expression's own kind void. In three-vrm such a blink blocks itself. */
function dropOwnOverrides({ expressionManager: manager }: VRM): void {
  if (!manager) return;
  for (const expression of manager.expressions) {
    const name = expression.expressionName;
    if (manager.mouthExpressionNames.includes(name)) expression.overrideMouth = "none";
    if (manager.blinkExpressionNames.includes(name)) expression.overrideBlink = "none";
    if (manager.lookAtExpressionNames.includes(name)) expression.overrideLookAt = "none";
  }
}

/** Spreads the engine's range of gaze over the range that the VRM's author allowed its eye bones. */
function fitEyeRanges({ lookAt }: VRM): void {
  const applier = lookAt?.applier;
  if (!(applier instanceof VRMLookAtBoneApplier)) return;
  const fit = ({ outputScale }: VRMLookAtRangeMap) =>
    new VRMLookAtRangeMap(Math.max(outputScale, EYE_RANGE), outputScale);
  Object.assign(applier, {
    rangeMapHorizontalInner: fit(applier.rangeMapHorizontalInner),
    rangeMapHorizontalOuter: fit(applier.rangeMapHorizontalOuter),
    // The applier uses each of these for the other's direction.
    rangeMapVerticalDown: fit(applier.rangeMapVerticalUp),
    rangeMapVerticalUp: fit(applier.rangeMapVerticalDown),
  });
}

export class ModelFace {
  private readonly weights = new Map<string, number>();
  private readonly expressions = new Map<string, Channel>();
  private readonly morphs = new Map<string, Channel>();
  private readonly eyesAtRest = new Map<Object3D, Quaternion>();

  constructor(
    shapes: AvatarInfo["shapes"],
    meshes: readonly Mesh[][],
    private readonly vrm?: VRM,
  ) {
    if (vrm) {
      dropOwnOverrides(vrm);
      fitEyeRanges(vrm);
      for (const name of ["leftEye", "rightEye"] as const) {
        const eye = vrm.humanoid.getRawBoneNode(name);
        if (eye) this.eyesAtRest.set(eye, eye.quaternion.clone());
      }
    }
    for (const [shape, binds] of Object.entries(shapes)) {
      this.weights.set(shape, 0);
      for (const bind of binds) {
        const channel =
          "expression" in bind ? this.expression(bind.expression) : this.morph(meshes, bind.mesh, bind.morph);
        channel.terms.push({ shape, weight: bind.weight });
      }
    }
  }

  get shapes(): string[] {
    return [...this.weights.keys()];
  }

  setWeight(shape: string, weight: number): void {
    if (this.weights.has(shape)) this.weights.set(shape, MathUtils.clamp(weight, 0, 1) || 0);
  }

  weight(shape: string): number {
    return this.weights.get(shape) ?? 0;
  }

  /** `eyes` are the joints for a VRM's lookAt. Morphs come last, since expressions clear each one that they bind. */
  update(eyes?: readonly Object3D[]): void {
    for (const channel of this.expressions.values()) channel.set(this.sum(channel));
    if (eyes) this.look(eyes);
    this.vrm?.expressionManager?.update();
    for (const channel of this.morphs.values()) channel.set(this.sum(channel));
  }

  private look(eyes: readonly Object3D[]): void {
    const sum = new Vector3();
    for (const eye of eyes) sum.add(ahead.set(0, 0, 1).applyQuaternion(eye.quaternion));
    const left = MathUtils.radToDeg(Math.atan2(sum.x, sum.z));
    const down = MathUtils.radToDeg(Math.atan2(-sum.y, Math.hypot(sum.x, sum.z)));
    const applier = this.vrm?.lookAt?.applier;
    if (applier instanceof VRMLookAtBoneApplier) {
      applier.applyYawPitch(left, down);
    } else if (applier instanceof VRMLookAtExpressionApplier) {
      for (const [eye, rest] of this.eyesAtRest) eye.quaternion.copy(rest);
      this.lookBy("lookLeft", applier.rangeMapHorizontalOuter, left);
      this.lookBy("lookRight", applier.rangeMapHorizontalOuter, -left);
      this.lookBy("lookDown", applier.rangeMapVerticalDown, down);
      this.lookBy("lookUp", applier.rangeMapVerticalUp, -down);
    }
  }

  /** Not through the applier, which stops at 1, where some authors count on several times their morph. */
  private lookBy(name: string, range: VRMLookAtRangeMap, degrees: number): void {
    const expression = this.vrm?.expressionManager?.getExpression(name);
    const share = MathUtils.clamp(degrees / Math.min(range.inputMaxValue, EYE_RANGE), 0, 1);
    if (expression) expression.weight = share * Math.min(range.outputScale, MOST_LOOK_WEIGHT);
  }

  private sum({ terms }: Channel): number {
    return terms.reduce((total, { shape, weight }) => total + weight * this.weight(shape), 0);
  }

  private expression(name: string): Channel {
    const channel = this.expressions.get(name) ?? {
      terms: [],
      set: (value: number) => this.vrm?.expressionManager?.setValue(name, value),
    };
    this.expressions.set(name, channel);
    return channel;
  }

  private morph(meshes: readonly Mesh[][], mesh: number, index: number): Channel {
    const key = `${mesh} ${index}`;
    const channel = this.morphs.get(key) ?? this.newMorph(meshes.at(mesh) ?? [], index);
    this.morphs.set(key, channel);
    return channel;
  }

  /** It rests at the file's own weight, which may shape the character; and adds to what an expression gives it. */
  private newMorph(meshes: readonly Mesh[], index: number): Channel {
    const lists = meshes.flatMap(({ morphTargetInfluences: list }) => (list && index < list.length ? [list] : []));
    const isInExpression = this.vrm?.expressionManager?.expressions.some(({ binds }) =>
      binds.some((bind) => {
        const { primitives, index: bound } = bind as { primitives?: Mesh[]; index?: number };
        return bound === index && primitives?.some((primitive) => meshes.includes(primitive));
      }),
    );
    const rest = lists.at(0)?.[index] ?? 0;
    return {
      terms: [],
      set(value) {
        for (const list of lists) list[index] = (isInExpression ? list[index] : rest) + value;
      },
    };
  }
}
