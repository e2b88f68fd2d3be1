import { Euler, MathUtils, Quaternion } from "three";
import type { Vec3 } from "../../../js/src/index.js";
import { batched, button, element, find, icon } from "../ui/dom.js";
import { offerAdding } from "./names.js";
import type { Session } from "../session/session.js";

const MAX_LISTED = 50;
const NAMES = ["Ada", "Bea", "Cleo", "Dara", "Edie", "Fay", "Gwen"];
/** Metres between newcomers, and the degrees by which they turn towards the middle. */
const SPACING = 0.95;
const TURN = 18;
/** Degrees by which the hips may sway without moving the Facing slider. */
const SWAY = 4;
/** How long the slider is left to the user, while the character turns after it. */
const TURNING_MS = 2000;

/** The Scene tab's list of characters: add, choose, turn and remove. */
export class Characters {
  private readonly list = find("characters");
  private readonly facing = find<HTMLInputElement>("facing");
  /** Added here, and to be chosen once the socket has told of it. */
  private awaited?: string;
  private turnedAt = -Infinity;

  constructor(private readonly session: Session) {
    const { client } = session;
    const redraw = batched(() => this.draw());
    for (const event of ["hello", "character", "removed"] as const) client.on(event, redraw);
    session.on("choose", redraw);
    client.on("character", ({ character }) => {
      if (character !== this.awaited) return;
      this.awaited = undefined;
      session.choose(character);
    });
    offerAdding(
      session,
      "add-character",
      (index) => NAMES[index] ?? `character${index + 1}`,
      (name) => this.add(name),
    );
    this.facing.addEventListener("input", () => {
      this.turnedAt = performance.now();
      client.send({ type: "place", character: session.chosen, yaw: this.facing.valueAsNumber });
    });
    session.on("choose", () => (this.turnedAt = -Infinity));
    const follow = batched(() => this.followFacing());
    client.on("frame", () => find("scene").hidden || follow());
    redraw();
  }

  private add(name: string): Promise<unknown> {
    const { client } = this.session;
    const places = [...client.characters.keys()].map((each) => client.frame(each)?.root ?? [0, 0, 0]);
    let x = 0;
    const isTaken = ([otherX, , otherZ]: Vec3 | number[]) => Math.hypot(otherX - x, otherZ) < 0.7 * SPACING;
    while (places.some(isTaken)) x = x > 0 ? -x : SPACING - x;
    this.awaited = name;
    return this.session.send({ type: "place", position: [x, 0, 0], yaw: -TURN * Math.sign(x) }, name);
  }

  private draw(): void {
    const { chosen, client } = this.session;
    const names = [...client.characters.keys()];
    const listed = names.filter((name, index) => index < MAX_LISTED || name === chosen);
    const focused = this.list.querySelector(":focus")?.getAttribute("aria-label");
    this.list.replaceChildren(...listed.map((name) => this.row(name, names.length > 1)));
    if (listed.length < names.length)
      this.list.append(element("li", "more", `and ${names.length - listed.length} more`));
    if (focused) {
      const same = this.list.querySelector<HTMLElement>(`[aria-label="${CSS.escape(focused)}"]`);
      (same ?? this.list.querySelector<HTMLElement>("[aria-pressed=true]"))?.focus();
    }
    find("chosen").replaceChildren(this.session.badge(chosen));
  }

  /** A walk, a gaze or another client may turn the character too. */
  private followFacing(): void {
    const hips = this.session.client.frame(this.session.chosen)?.rotations.hips;
    if (!hips || performance.now() - this.turnedAt < TURNING_MS) return;
    const yaw = MathUtils.radToDeg(new Euler().setFromQuaternion(new Quaternion().fromArray(hips), "YXZ").y);
    const error = MathUtils.euclideanModulo(yaw - this.facing.valueAsNumber + 180, 360) - 180;
    if (Math.abs(error) > SWAY) this.facing.valueAsNumber = yaw;
  }

  private row(name: string, hasCompany: boolean): HTMLElement {
    const { session } = this;
    const choose = button("choose", `Choose ${name}`, () => session.choose(name), session.badge(name));
    choose.setAttribute("aria-pressed", String(name === session.chosen));
    const remove = button("remove", `Remove ${name}`, () => session.send({ type: "remove" }, name), icon("close"));
    return element("li", "", choose, ...(hasCompany ? [remove] : []));
  }
}
