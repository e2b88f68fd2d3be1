import type { FigureSettings } from "../../../js/src/index.js";
import { lookOf, type Look } from "../avatar/look.js";
import { avatarOf } from "../models/index.js";
import type { Session } from "../session/session.js";
import { find } from "../ui/dom.js";

/** The chosen character's figure. Each control is named after its setting. */
export function offerFigures(session: Session): void {
  const { client } = session;
  const form = find("figure");
  const controls = [...form.querySelectorAll<HTMLInputElement | HTMLSelectElement>("[name]")];

  function update(): void {
    const character = client.characters.get(session.chosen);
    const look = lookOf(character?.figure);
    form.hidden = !!avatarOf(character);
    for (const control of controls) control.value = look[control.name as keyof Look];
  }

  for (const control of controls)
    control.addEventListener("change", async () => {
      // Whole, since an object would replace a setting that is just "man".
      const now = client.characters.get(session.chosen)?.figure;
      const figure: FigureSettings = { ...now, variant: undefined, [control.name]: control.value };
      if (!(await session.send({ type: "set", config: { figure } }))) update();
    });
  client.on("character", ({ character }) => character === session.chosen && update());
  session.on("choose", update);
  update();
}
