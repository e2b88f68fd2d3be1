import { byId, element, link, showLog } from "../shared/page.js";
import type { Entry, StoryAction, StoryState } from "./state.js";

function entry({ kind, speaker, text }: Entry): HTMLElement {
  if (kind === "line") return element("p", "", element("b", "", speaker ?? ""), " ", text);
  return element("p", kind === "choice" ? "user" : "aside", text);
}

function button(label: string, action: StoryAction, className = ""): HTMLElement {
  return Object.assign(element("button", className, label), { onclick: () => send(action) });
}

let offered = "";
const send = link<StoryState, StoryAction>(({ log, choices, turn }) => {
  if (offered !== `${turn} ${choices}`) {
    offered = `${turn} ${choices}`;
    const buttons = choices.map((label, index) => button(label, { type: "choose", turn, index }));
    byId("choices").replaceChildren(
      ...(buttons.length > 0 ? buttons : [button("Skip line", { type: "skip" }, "aside")]),
    );
    byId("choices").querySelector("button")?.focus();
  }
  showLog(log.map(entry));
});
