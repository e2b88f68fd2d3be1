import { Euler, MathUtils, Quaternion } from "three";
import { xml, type Prop, type Vec3 } from "../../../js/src/index.js";
import type { Session } from "../session/session.js";
import { batched, button, element, find, icon, numberField, setText } from "../ui/dom.js";
import { MAX_TARGETS, offerAdding } from "./names.js";

/** Metres. A new prop has this much room round it, on the floor or on a table. */
const ROOM = { floor: 0.6, table: 0.2 };
/** The height of the middle of each shape at its usual size, above what it stands on. */
const MIDDLES: Record<Prop["shape"], number> = { box: 0.1, cylinder: 0.05, sphere: 0.05, chair: 0, table: 0 };
const FIELDS = ["x", "y", "z", "turn", "width", "height", "depth"];

const isFurniture = (shape: Prop["shape"]) => MIDDLES[shape] === 0;

const yawOf = ({ rotation }: Prop) =>
  MathUtils.radToDeg(new Euler().setFromQuaternion(new Quaternion().fromArray(rotation), "YXZ").y);

/** The nearest place to the left or right of `middle` that is clear of the others, each of which has a radius. */
function freeBeside([x, y, z]: Vec3, room: number, others: [Vec3, number][]): Vec3 {
  let aside = 0;
  const isTaken = ([place, radius]: [Vec3, number]) => Math.hypot(place[0] - x - aside, place[2] - z) < room + radius;
  while (others.some(isTaken)) aside = aside > 0 ? -aside : room / 2 - aside;
  return [x + aside, y, z].map((value) => Number(value.toFixed(3))) as Vec3;
}

interface Row {
  node: HTMLElement;
  shape: Prop["shape"];
  holder: HTMLElement;
  fields: HTMLInputElement[];
}

/** The Scene tab's list of props: add one, type its place and size, have it used, and remove it. */
export class Props {
  private readonly list = find("props");
  private readonly shape = find<HTMLSelectElement>("add-prop-shape");
  private readonly rows = new Map<string, Row>();

  constructor(
    private readonly session: Session,
    showRoom: () => void,
  ) {
    const redraw = batched(() => this.draw());
    for (const event of ["hello", "prop"] as const) session.client.on(event, redraw);
    offerAdding(
      session,
      "add-prop",
      (index) => `${this.shape.value}${index > 0 ? index + 1 : ""}`,
      (name) => {
        showRoom();
        return this.add(name, this.shape.value as Prop["shape"]);
      },
    );
    redraw();
  }

  /** Small things go on the first table, if there is one. The rest go on the floor, before the chosen character. */
  private add(name: string, shape: Prop["shape"]): Promise<unknown> {
    const { client, chosen } = this.session;
    const props = [...client.props.values()].filter(({ holder }) => !holder);
    const taken = (among: Prop[]) => among.map(({ position, size }): [Vec3, number] => [position, size[0] / 2]);
    const table = isFurniture(shape) ? undefined : props.find((prop) => prop.shape === "table");
    if (table) {
      const top: Vec3 = [table.position[0], table.position[1] + table.size[1] + MIDDLES[shape], table.position[2]];
      const position = freeBeside(top, ROOM.table, taken(props.filter((prop) => !isFurniture(prop.shape))));
      const isOnIt = Math.abs(position[0] - top[0]) < table.size[0] / 2;
      if (isOnIt) return this.session.send({ type: "prop", name, shape, position });
    }
    const [x, , z] = client.frame(chosen)?.root ?? [0, 0, 0];
    const people = [...client.characters.keys()].map((each): [Vec3, number] => [
      client.frame(each)?.root ?? [0, 0, 0],
      0.2,
    ]);
    const ahead: Vec3 = [Number(x.toFixed(1)), MIDDLES[shape], Number(z.toFixed(1)) + 1];
    return this.session.send({
      type: "prop",
      name,
      shape,
      position: freeBeside(ahead, ROOM.floor, [...taken(props), ...people]),
    });
  }

  /** Rows are kept, so that none loses the focus as its prop moves. */
  private draw(): void {
    const listed = new Map([...this.session.client.props].slice(0, MAX_TARGETS));
    for (const [name, { node, shape }] of this.rows)
      if (listed.get(name)?.shape !== shape && this.rows.delete(name)) node.remove();
    for (const [name, prop] of listed) {
      const { fields, holder } = this.rows.get(name) ?? this.addRow(prop);
      setText(holder, prop.holder ? `held by ${prop.holder.character}` : "");
      [...prop.position, yawOf(prop), ...prop.size].forEach((value, index) => {
        const [field, isTurn] = [fields[index], FIELDS[index] === "turn"];
        field.disabled = !!prop.holder && index <= FIELDS.indexOf("turn");
        if (field.dataset.typed === undefined) field.value = field.disabled ? "" : value.toFixed(isTurn ? 0 : 2);
      });
    }
  }

  private addRow({ name, shape }: Prop): Row {
    const { session } = this;
    const fields = FIELDS.map((label, index) =>
      numberField(
        `${name} ${label}`,
        label === "turn" ? 15 : 0.05,
        (value) => this.change(name, index, value),
        () => this.draw(),
      ),
    );
    const [label, behavior] =
      shape === "chair"
        ? ["Sit on", xml`<postureShift id="sit"><stance type="SITTING" target="${name}"/></postureShift>`]
        : shape === "table"
          ? ["Walk to", xml`<locomotion id="walk" target="${name}"/>`]
          : ["Pick up", xml`<reach id="reach" action="PICK_UP" target="${name}"/>`];
    const holder = element("span", "holder");
    const use = button("", `${label} ${name}`, () => session.send(`<bml>${behavior}</bml>`), label);
    const remove = button(
      "remove",
      `Remove ${name}`,
      () => session.send({ type: "prop", name, remove: true }),
      icon("close"),
    );
    const labelled = fields.map((field, index) => element("label", "", FIELDS[index], field));
    const node = element("li", "", element("header", "", element("b", "", name), holder, use, remove), ...labelled);
    const row = { node, shape, holder, fields };
    this.rows.set(name, row);
    this.list.append(node);
    return row;
  }

  /** The fields show two decimals, so the other numbers come from the prop itself, unless they are being sent too. */
  private change(name: string, index: number, value: number): Promise<unknown> {
    const [prop, row] = [this.session.client.props.get(name), this.rows.get(name)];
    if (!prop || !row) return Promise.resolve();
    const numbers = [...prop.position, value, ...prop.size].map((known, each) =>
      row.fields[each].dataset.typed === undefined ? known : row.fields[each].valueAsNumber,
    );
    const turn = FIELDS.indexOf("turn");
    const [position, size] = [numbers.slice(0, turn), numbers.slice(turn + 1)] as Vec3[];
    return this.session.send({
      type: "prop",
      name,
      ...(index < turn ? { position } : index > turn ? { size } : { yaw: value }),
    });
  }
}
