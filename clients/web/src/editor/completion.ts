import { type Completion, type CompletionSource, pickedCompletion, startCompletion } from "@codemirror/autocomplete";
import type { ElementRule } from "./grammar.js";
import { suggest } from "./suggest.js";
import type { Vocabulary } from "./values.js";

/** Defined by build.js. */
declare const BML_GRAMMAR: ElementRule;

/** `live` is asked at each keystroke, so that it offers what the server has now. */
export function bmlCompletion(live: () => Omit<Vocabulary, "grammar">): CompletionSource {
  return ({ state, pos }) => {
    const found = suggest(state.doc.toString(), pos, { grammar: BML_GRAMMAR, ...live() });
    if (!found) return null;
    const options = found.options.map(({ label, detail, before, after = "" }, index): Completion => ({
      label,
      detail,
      type: found.kind,
      // Equal matches keep the order that they were written in, in which sync points follow one another.
      sortText: String(index).padStart(5, "0"),
      apply(view, completion, from, to) {
        view.dispatch({
          changes: { from, to: to + found.to - pos, insert: before + after },
          selection: { anchor: from + before.length },
          annotations: pickedCompletion.of(completion),
          userEvent: "input.complete",
          scrollIntoView: true,
        });
        if (after.startsWith('"')) startCompletion(view);
      },
    }));
    return { from: found.from, options };
  };
}
