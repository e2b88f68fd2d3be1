import { byId, element, link, showLog } from "../shared/page.js";
import type { Entry, StoryAction, StoryState } from "./state.js";

function entry({ kind, speaker, text }: Entry): HTMLElement {
  if (kind === "line") return element("p", "", element("b", "", speaker ?? ""), " ", text);
  return element("p", kind === "choice" ? "user" : "aside", text);
}

// "Skip line" keeps a place of its own, and the focus: a click or a key too many must never land on a choice.
const skip = byId("skip");
skip.onclick = () => skip.ariaDisabled === "false" && send({ type: "skip" });

function button(label: string, action: StoryAction): HTMLElement {
  function onclick({ detail }: MouseEvent): void {
    // The second half of a double click may find the next choices here already.
    if (detail <= 1) send(action);
    skip.focus();
  }
  return Object.assign(element("button", "", label), { onclick });
}

let offered = "";
const send = link<StoryState, StoryAction>(({ title, log, choices, turn }) => {
  document.title = byId("title").textContent = title;
  skip.ariaDisabled = String(choices.length > 0);
  if (offered !== `${turn} ${choices}`) {
    const buttons = choices.map((label, index) => button(label, { type: "choose", turn, index }));
    byId("choices").replaceChildren(...buttons);
    byId("choices").scrollTop = 0;
    if (turn === 1) buttons.at(0)?.focus();
    offered = `${turn} ${choices}`;
  }
  showLog(log.map(entry));
});
