import { escapeXml, type Vec3 } from "../../../js/src/index.js";
import { batched, button, element, find, numberField } from "../ui/dom.js";
import { MAX_TARGETS, offerAdding } from "./names.js";
import type { Session } from "../session/session.js";

/** Metres. The first places are in the picture, and clear of the chosen character's face and hands. */
const HEIGHTS = [1.5, 1.2, 0.9, 1.8];
const [ASIDE, AHEAD, SPACING] = [0.5, 0.7, 0.3];

/** The nearest place in front of `root` that no target is at. */
function freePlace([rootX, , rootZ]: Vec3, taken: Vec3[]): Vec3 {
  const sides = rootX > 0.3 ? [-1, 1] : [1, -1];
  const isFree = ([x, y, z]: number[]) =>
    taken.every((other) => Math.hypot(other[0] - x, other[1] - y, other[2] - z) > SPACING / 2);
  for (let aside = ASIDE; ; aside += SPACING) {
    const places = HEIGHTS.flatMap((y) => sides.map((side) => [rootX + side * aside, y, rootZ + AHEAD]));
    const place = places.map((each) => each.map((value) => Number(value.toFixed(1)))).find(isFree);
    if (place) return place as Vec3;
  }
}

/** The Scene tab's list of targets: add one, type its place, and have it or a character looked or pointed at. */
export class Targets {
  private readonly list = find("targets");
  private readonly rows = new Map<string, { node: HTMLElement; fields: HTMLInputElement[] }>();

  constructor(private readonly session: Session) {
    const redraw = batched(() => this.draw());
    for (const event of ["hello", "target", "prop", "character", "removed"] as const) session.client.on(event, redraw);
    session.on("choose", redraw);
    offerAdding(
      session,
      "add-target",
      (index) => `target${index + 1}`,
      (name) => this.add(name),
    );
    redraw();
  }

  private add(name: string): Promise<unknown> {
    const { client, chosen } = this.session;
    const position = freePlace(client.frame(chosen)?.root ?? [0, 0, 0], [...client.targets.values()]);
    return this.session.send({ type: "target", name, position });
  }

  /** Rows are kept, so that none loses the focus as its target moves. Characters have no numbers. */
  private draw(): void {
    const { client, chosen } = this.session;
    const people = [...client.characters.keys()].filter((name) => name !== chosen).slice(0, MAX_TARGETS);
    const listed = new Map<string, Vec3 | undefined>([
      ...people.map((name) => [name, undefined] as const),
      ...[...client.targets].slice(0, MAX_TARGETS),
    ]);
    for (const [name, { node, fields }] of this.rows) {
      if (listed.has(name) && fields.length > 0 === !!listed.get(name)) continue;
      this.rows.delete(name);
      node.remove();
    }
    [...listed].forEach(([name, position], index) => {
      const { node, fields } = this.rows.get(name) ?? this.addRow(name, !!position);
      if (this.list.children[index] !== node) this.list.insertBefore(node, this.list.children[index] ?? null);
      position?.forEach((value, axis) => fields[axis].dataset.typed ?? (fields[axis].value = value.toFixed(2)));
    });
  }

  private addRow(name: string, hasPlace: boolean): { node: HTMLElement; fields: HTMLInputElement[] } {
    const fields = hasPlace ? ["x", "y", "z"].map((label) => this.field(name, label)) : [];
    const target = `target="${escapeXml(name)}"`;
    const play = (behaviors: string) => () => this.session.send(`<bml>${behaviors}</bml>`);
    const look = button("", `Look at ${name}`, play(`<gazeShift id="look" ${target}/>`), "Look");
    const point = button("", `Point at ${name}`, play(`<pointing id="point" ${target} relax="start+2.5"/>`), "Point");
    const cells = [...fields, look, point].map((control) => element("td", "", control));
    const heading = Object.assign(element("th", "", name), { colSpan: 4 - fields.length });
    const row = { node: element("tr", "", heading, ...cells), fields };
    this.rows.set(name, row);
    return row;
  }

  private field(name: string, label: string): HTMLInputElement {
    const send = () => {
      // From the row, which may be ahead of what the server has told us.
      const position = this.rows.get(name)?.fields.map(({ valueAsNumber }) => valueAsNumber) as Vec3;
      return this.session.send({ type: "target", name, position });
    };
    return numberField(`${name} ${label}`, 0.05, send, () => this.draw());
  }
}
