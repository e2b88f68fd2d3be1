import { point, skinAlong, type Skin } from "../builder";
import { TURN, times } from "../curves";
import type * as THREE from "three";

export const spineSkin = (y: number): Skin =>
  skinAlong(y, [
    [0.96, "hips"],
    [1.07, "spine"],
    [1.17, "chest"],
    [1.28, "upperChest"],
  ]);

/** A level ellipse that starts at the front. Stacked upwards, such rings make a tube that faces outwards. */
export function levelRing(centre: THREE.Vector3, halfWidth: number, halfDepth: number, count: number): THREE.Vector3[] {
  return times(count, (index) => {
    const angle = (TURN * index) / count;
    return point(halfWidth * Math.sin(angle), 0, halfDepth * Math.cos(angle)).add(centre);
  });
}
