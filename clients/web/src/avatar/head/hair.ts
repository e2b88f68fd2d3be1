import type * as THREE from "three";
import type { Builder } from "../builder";
import type { Look } from "../look";
import { addBob, addCropped, addShort } from "./cut-hair";
import { underHair } from "./scalp";
import { addBun, addPonytail } from "./tied-hair";

interface Hairstyle {
  add(builder: Builder): void;
  /** How deep a point of the skin lies in its shadow. */
  shade(position: THREE.Vector3): number;
  hidesEars?: boolean;
}

export const HAIRSTYLES: Record<Look["hairstyle"], Hairstyle> = {
  bun: { add: addBun, shade: underHair },
  ponytail: { add: addPonytail, shade: underHair },
  bob: { add: addBob, shade: underHair, hidesEars: true },
  short: { add: addShort, shade: () => 0 },
  cropped: { add: addCropped, shade: () => 0 },
  bald: { add: () => undefined, shade: () => 0 },
};
