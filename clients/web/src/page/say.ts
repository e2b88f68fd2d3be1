import { find } from "../ui/dom.js";
import { madeBy, type Session } from "../session/session.js";

/** The box for plain text, which the server turns into a performance. */
export function offerSay(session: Session, showBml: (xml: string) => void): void {
  const [input, show] = [find<HTMLInputElement>("say-text"), find<HTMLButtonElement>("say-bml")];
  let lastMade: Promise<string | undefined> | undefined;

  const make = async (text: string, play: boolean) =>
    madeBy(await session.send({ type: "say", text, bml: true, play }));

  function update(): void {
    show.disabled = !input.value.trim() && !lastMade;
    input.placeholder =
      session.client.characters.size > 1 ? `Text for ${session.chosen} to say` : "Type something to say";
  }

  find("say").addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = input.value;
    if (!text.trim()) return;
    input.value = "";
    lastMade = make(text, true);
    if (!(await lastMade)) input.value ||= text;
    update();
  });
  show.addEventListener("click", async () => {
    const xml = await (input.value.trim() ? make(input.value, false) : lastMade);
    if (xml) showBml(xml);
  });
  input.addEventListener("input", update);
  session.on("choose", update);
  for (const event of ["character", "removed"] as const) session.client.on(event, update);
  update();
}
