import { element } from "../ui/dom.js";
import { type Fields, labelled, type Range, SECONDS, SHARE } from "./fields.js";

const COUNT: Range = { min: 1, max: 64, step: 1 };

/** The settings that an emoter's emotes share. */
export function emoterForm(fields: Fields, emoter: string): HTMLElement[] {
  const at = (...keys: string[]) => ["emoters", emoter, ...keys];
  const flag = (text: string, keys: string[], usual: boolean) =>
    labelled(text, fields.checkbox(text, fields.setting(at(...keys), usual)));
  const enabled = (text: string, key: string) => labelled(text, fields.checkbox(text, fields.enabled(at(key))));
  const number = (text: string, range: Range, keys: string[], usual: number) =>
    labelled(text, fields.number(text, range, fields.setting(at(...keys), usual)));
  const span = (text: string, keys: string[], usual: number[]) =>
    labelled(
      text,
      ...["from", "to"].map((end, index) =>
        fields.number(`${text} ${end}`, SECONDS, fields.item(at(...keys), usual, index)),
      ),
    );
  const link = fields.setting(["emphasis", "emoter"], "");
  const isLinked = { read: () => link.read() === emoter, write: (on: boolean) => link.write(on ? emoter : "") };
  const group = (...labels: HTMLElement[]) => element("div", "options", ...labels);
  return [
    group(
      flag("Random pool", ["random", "enabled"], true),
      number("Random chance", SHARE, ["random", "chance"], 0.5),
      flag("Chance per emote", ["random", "perEmoteChance"], false),
      number("Emotes per cycle", COUNT, ["random", "perCycle"], 1),
      span("Interval", ["random", "interval"], [2, 5]),
    ),
    group(
      labelled("Linked to speech", fields.checkbox("Linked to speech", isLinked)),
      labelled("Trigger", fields.number("Trigger", SHARE, fields.setting(["emphasis", "trigger"], 0))),
      number("Emphasis chance", SHARE, ["emphasis", "chance"], 1),
      number("Emphasizers per cycle", COUNT, ["emphasis", "perCycle"], 1),
      number("Least extent", SHARE, ["emphasis", "bias"], 0.25),
    ),
    group(
      enabled("Hold variation", "holdVariation"),
      span("Hold", ["holdVariation", "range"], [0.3, 1.5]),
      enabled("Fractional variation", "fractionalVariation"),
      number("Bias", SHARE, ["fractionalVariation", "bias"], 0.5),
    ),
  ];
}
