import { escapeXml, type Vec3 } from "../client/index.js";
import { batched, button, element, find } from "./dom.js";
import { BUILT_IN_TARGETS, MAX_TARGETS, offerAdding } from "./names.js";
import type { Session } from "./session.js";

/** From the chosen character: in the picture, and clear of its face and hands. */
const PLACES: Vec3[] = [
  [0.5, 1.5, 0.7],
  [-0.5, 1.5, 0.7],
  [0.5, 1.2, 0.7],
  [-0.5, 1.2, 0.7],
];

/** The Scene tab's list of targets: add one, type its place, and have it looked or pointed at. */
export class Targets {
  private readonly list = find("targets");
  private readonly rows = new Map<string, { node: HTMLElement; fields: HTMLInputElement[] }>();

  constructor(private readonly session: Session) {
    const redraw = batched(() => this.draw());
    for (const event of ["hello", "target"] as const) session.client.on(event, redraw);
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
    const [rootX, , rootZ] = client.frame(chosen)?.root ?? [0, 0, 0];
    const count = [...client.targets.keys()].filter((each) => !BUILT_IN_TARGETS.includes(each)).length;
    const [x, y, z] = PLACES[count % PLACES.length];
    const position = [rootX + (rootX > 0.3 ? -x : x), y, rootZ + z].map((value) => Number(value.toFixed(1))) as Vec3;
    return this.session.send({ type: "target", name, position });
  }

  /** Rows are kept, so that none loses the focus as its target moves. */
  private draw(): void {
    const listed = new Map([...this.session.client.targets].slice(0, MAX_TARGETS));
    for (const [name, { node }] of this.rows) if (!listed.has(name) && this.rows.delete(name)) node.remove();
    for (const [name, position] of listed) {
      const row = this.rows.get(name) ?? this.addRow(name);
      row.fields.forEach((field, axis) => field.dataset.typed ?? (field.value = position[axis].toFixed(2)));
    }
  }

  private addRow(name: string): { node: HTMLElement; fields: HTMLInputElement[] } {
    const fields = ["x", "y", "z"].map((label, axis) => this.field(name, label, axis));
    const target = `target="${escapeXml(name)}"`;
    const play = (behaviors: string) => () => this.session.send(`<bml>${behaviors}</bml>`);
    const look = button("", `Look at ${name}`, play(`<gazeShift id="look" ${target}/>`), "Look");
    const point = button("", `Point at ${name}`, play(`<pointing id="point" ${target} relax="start+2.5"/>`), "Point");
    const cells = [...fields, look, point].map((control) => element("td", "", control));
    const row = { node: element("tr", "", element("th", "", name), ...cells), fields };
    this.rows.set(name, row);
    this.list.append(row.node);
    return row;
  }

  private field(name: string, label: string, axis: number): HTMLInputElement {
    const field = Object.assign(element("input", ""), { type: "number", step: "0.05" });
    field.setAttribute("aria-label", `${name} ${label}`);
    let isSending = false;
    field.addEventListener("input", () => (field.dataset.typed = ""));
    // Typing that is taken back ends with no "change".
    field.addEventListener("blur", () => isSending || delete field.dataset.typed);
    field.addEventListener("change", async () => {
      isSending = true;
      // From the row, which may be ahead of what the server has told us.
      const position = this.rows.get(name)?.fields.map(({ valueAsNumber }) => valueAsNumber) as Vec3;
      const isMoved = Number.isFinite(position[axis]) && (await this.session.send({ type: "target", name, position }));
      isSending = false;
      delete field.dataset.typed;
      if (!isMoved) this.draw();
    });
    return field;
  }
}
