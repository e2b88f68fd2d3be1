import { Vector3 } from "three";
import type { Prop, Vec3 } from "../../../js/src/index.js";
import type { AvatarGroup } from "../view/avatar-group.js";
import { Handle, type Movable } from "../view/handle.js";
import { Markers } from "../view/markers.js";
import { boundsOf, cornersOf } from "../view/prop-group.js";
import type { View } from "../view/view.js";
import { button, element, find } from "../ui/dom.js";
import { BUILT_IN_TARGETS, MAX_TARGETS } from "./names.js";
import type { Session } from "../session/session.js";

/** Metres between a head and its name. */
const NAME_GAP = 0.06;

/** A prop's pin is over it, so as not to hide it. A table's is near the floor, clear of what stands on it. */
const pinHeight = ({ shape, size, parts }: Prop) =>
  (parts ? 0 : size[1] / 2 + NAME_GAP) + (shape === "chair" ? size[1] : 0);

const rounded = (point: Vector3) => point.toArray().map((value) => Number(value.toFixed(3))) as Vec3;

/** What is pinned over the picture: each target and prop, and in company each character's name. All can be dragged. */
export class Pins {
  private readonly markers = new Markers();
  private readonly targets = new Map<string, Handle>();
  private readonly props = new Map<string, Handle>();
  private readonly names = new Map<string, Handle>();

  constructor(
    private readonly session: Session,
    private readonly group: AvatarGroup,
    private readonly view: View,
  ) {
    view.scene.add(this.markers.object);
  }

  update(): void {
    const { client, chosen } = this.session;
    const targets = new Map<string, Vector3>();
    for (const [name, position] of client.targets) {
      if (targets.size === MAX_TARGETS) break;
      if (!BUILT_IN_TARGETS.includes(name)) targets.set(name, new Vector3(...position));
    }
    follow(this.targets, targets, (name) => this.target(name));
    const places = [...this.targets.values()].map(({ position }) => position);
    this.markers.show(places);

    const props = this.group.props.shown.filter(({ holder }) => !holder).slice(0, MAX_TARGETS);
    const pinOf = (prop: Prop) =>
      [prop.name, new Vector3(0, pinHeight(prop), 0).add(new Vector3(...prop.position))] as const;
    // Pins would clutter a performance, so props have them only beside the Scene tab.
    follow(
      this.props,
      new Map(find("scene").hidden || !this.session.address.mayDrive ? [] : props.map(pinOf)),
      (name) => this.prop(name),
    );
    this.view.cameraController.landmarks = [...places, ...props.flatMap(cornersOf)];

    const heads = new Map<string, Vector3>();
    for (const name of client.characters.size > 1 ? this.group.avatars.keys() : []) {
      const figure = this.group.figure(name);
      if (figure?.avatar.object.visible)
        heads.set(name, figure.eyeLine().add({ x: 0, y: figure.crown + NAME_GAP, z: 0 }));
    }
    follow(this.names, heads, (name) => this.name(name));
    for (const [name, { node }] of this.names) node.ariaPressed = String(name === chosen);
  }

  private target(name: string): Handle {
    const { client, address } = this.session;
    if (!address.mayDrive) return new Handle(element("div", "target", element("span", "", name)), this.view);
    const move = (point: Vector3) => client.send({ type: "target", name, position: rounded(point) });
    return this.dot(name, "target", { isGrounded: false, move });
  }

  private prop(name: string): Handle {
    const { client } = this.session;
    const move = (point: Vector3) => {
      const prop = client.props.get(name);
      if (prop) client.send({ type: "prop", name, position: rounded(point.clone().setY(point.y - pinHeight(prop))) });
    };
    const lowest = () => {
      const prop = client.props.get(name);
      return prop ? pinHeight(prop) - boundsOf(prop).min.y : 0;
    };
    return this.dot(name, "target prop", { isGrounded: !!client.props.get(name)?.parts, lowest, move });
  }

  private dot(name: string, className: string, movable: Movable): Handle {
    const node = element("button", className, element("span", "", name));
    node.ariaLabel = `Move ${name}`;
    node.title = `Drag, or use the arrow keys.${movable.isGrounded ? "" : " With Shift it moves along the floor."}`;
    return new Handle(node, this.view, movable);
  }

  private name(character: string): Handle {
    const { session } = this;
    const node = button("name", `Character ${character}`, () => session.choose(character), session.badge(character));
    if (!session.address.mayDrive) return new Handle(node, this.view);
    node.title = "Click to choose. Drag, or use the arrow keys, to move.";
    const move = (point: Vector3) =>
      session.client.send({ type: "place", character, position: rounded(point.clone().setY(0)) });
    return new Handle(node, this.view, { isGrounded: true, move });
  }
}

/** Keeps a handle on each of the points, and no others. */
function follow(handles: Map<string, Handle>, points: Map<string, Vector3>, create: (name: string) => Handle): void {
  for (const [name, handle] of handles) if (!points.has(name) && handles.delete(name)) handle.remove();
  for (const [name, point] of points) {
    const handle = handles.get(name) ?? create(name);
    if (!handles.has(name)) find("pins").append(handle.node);
    handles.set(name, handle);
    handle.update(point);
  }
}
