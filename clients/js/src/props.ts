import { multiply, rotate } from "./math.js";
import type { Frame, Joint, Prop, PropRemoved, Quat, Vec3 } from "./messages.js";

const HISTORY_SECONDS = 2;
/** Times are rounded on the wire, and a binary frame's not as a message's is. */
const ROUNDING = 1e-3;

/** In the scene's axes, unless it is said to be local. */
export interface Pose {
  position: Vec3;
  rotation: Quat;
}

/** A character, as far as what it holds needs it. */
export interface Holder {
  joints: readonly Joint[];
  frame: Frame;
}

function within({ position, rotation }: Pose, local: Pose): Pose {
  const turned = rotate(rotation, local.position);
  return {
    position: position.map((value, axis) => value + turned[axis]) as Vec3,
    rotation: multiply(rotation, local.rotation),
  };
}

function jointPose(holder: Holder, { name, parent, offset }: Joint): Pose {
  const rotation = holder.frame.rotations[name] ?? [0, 0, 0, 1];
  if (parent < 0) return { position: holder.frame.root, rotation };
  return within(jointPose(holder, holder.joints[parent]), { position: offset, rotation });
}

/** The prop with its pose in the scene's axes, even if it is held. Undefined if `holderOf` lacks its holder. */
export function placeProp(prop: Prop, holderOf: (character: string) => Holder | undefined): Prop | undefined {
  if (!prop.holder) return prop;
  const holder = holderOf(prop.holder.character);
  const joint = holder?.joints.find(({ name }) => name === prop.holder?.joint);
  return holder && joint && { ...prop, ...within(jointPose(holder, joint), prop) };
}

/** Each prop's recent changes. A change is shown with the frame of its time, or a cup would jump to the hand. */
export class PropHistory {
  private readonly changes = new Map<string, (Prop | PropRemoved)[]>();

  push(change: Prop | PropRemoved): void {
    const changes = this.changes.get(change.name) ?? [];
    changes.push(change);
    while (changes.length > 1 && changes[1].time < change.time - HISTORY_SECONDS) changes.shift();
    this.changes.set(change.name, changes);
    if (!change.removed) return;
    for (const [name, others] of this.changes) {
      const last = others[others.length - 1];
      if (last.removed && last.time < change.time - HISTORY_SECONDS) this.changes.delete(name);
    }
  }

  /** A prop is there from the moment that it is first told of. */
  at(time: number): Prop[] {
    return [...this.changes.values()].flatMap((changes) => {
      let index = changes.length - 1;
      while (index > 0 && changes[index].time > time + ROUNDING) index--;
      const change = changes[index];
      return change.removed ? [] : change;
    });
  }

  clear(): void {
    this.changes.clear();
  }
}
