import { find } from "../ui/dom.js";
import type { Session } from "../session/session.js";

export const BUILT_IN_TARGETS = ["user", "camera"];
/** The most that the page lists and draws. */
export const MAX_TARGETS = 64;

/** Binds a form that adds something to the scene. With nothing typed, it takes the first free name of `usual`. */
export function offerAdding(
  session: Session,
  form: string,
  usual: (index: number) => string,
  add: (name: string) => Promise<unknown>,
): void {
  const { characters, targets, props } = session.client;
  // Every character and prop is a target too, so they share their names.
  const isTaken = (name: string) =>
    characters.has(name) || targets.has(name) || props.has(name) || BUILT_IN_TARGETS.includes(name);
  const input = find<HTMLInputElement>(`${form}-name`);
  find(form).addEventListener("submit", async (event) => {
    event.preventDefault();
    const typed = input.value;
    let name = typed.trim();
    if (isTaken(name)) return session.fail(`The scene already has something called "${name}".`);
    for (let index = 0; !name; index++) if (!isTaken(usual(index))) name = usual(index);
    if ((await add(name)) && input.value === typed) input.value = "";
  });
}
