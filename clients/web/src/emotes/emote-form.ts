import type { Character } from "../../../js/src/index.js";
import { button, element } from "../ui/dom.js";
import { type Binding, type Fields, labelled, type Range, SECONDS, SHARE } from "./fields.js";
import { type Component, type EmoteName, type Path, pathOf } from "./library.js";

const DEGREES: Range = { min: -60, max: 60, step: 1 };
const USUAL_TIMES = { delay: 0, on: 0.3, hold: 1, off: 0.45 };
const TIMES = ["delay", "on", "hold", "off"] as const;
const STARTS = {
  immediately: "Immediately",
  afterDelay: "After the delay",
  afterBaseCycle: "After a base cycle",
  afterFullCycle: "After a full cycle",
};

function componentRow(fields: Fields, path: Path, index: number): HTMLElement {
  const current = () => (fields.library.get(path) as Component[] | undefined)?.[index] ?? {};
  const bind = (read: (component: Component) => number, edit: (value: number, old: Component) => Component) =>
    ({
      read: () => read(current()),
      write: (value) =>
        fields.library.change(path, (all: Component[]) =>
          all.map((old, at) => (at === index ? { ...old, ...edit(value, old) } : old)),
        ),
    }) satisfies Binding<number>;
  const { shape, bone } = current();
  const target = shape ?? bone ?? "";
  const maxOf = ({ max = 1 }: Component) => [max].flat();
  const extents = (bone ? [" X", " Y", " Z"] : [""]).map((axis, at) => {
    const edit = (value: number, old: Component) => ({
      max: bone ? maxOf(old).map((turn, other) => (other === at ? value : turn)) : value,
    });
    const binding = bind((component) => maxOf(component)[at] ?? 0, edit);
    return fields.number(`${target} max${axis}`, bone ? DEGREES : SHARE, binding);
  });
  const times = TIMES.map((key) => {
    const edit = (value: number) => ({ [key]: value });
    const binding = bind((component) => component[key] ?? USUAL_TIMES[key], edit);
    return element("td", "", fields.number(`${target} ${key}`, SECONDS, binding));
  });
  const drop = () => fields.library.change(path, (all: Component[]) => all.filter((_, at) => at !== index));
  const remove = button("", `Remove ${target}`, drop, "×");
  const cells = [element("td", "", ...extents), ...times, element("td", "", remove)];
  return element("tr", "", element("th", "", target), ...cells);
}

function componentAdder(fields: Fields, path: Path, character?: Character): HTMLElement {
  const shapes: Component[] = (character?.shapes ?? []).map((shape) => ({ shape, max: 0.5 }));
  const bones: Component[] = (character?.joints ?? []).map(({ name }) => ({ bone: name, max: [0, 0, 0] }));
  const offered = [...shapes, ...bones];
  const options = offered.map(({ shape, bone }) => new Option(shape ?? `${bone} (bone)`));
  const select = element("select", "", new Option("Add a component…"), ...options);
  select.setAttribute("aria-label", "Add a component");
  const add = () => {
    const added = offered[select.selectedIndex - 1];
    select.selectedIndex = 0;
    confirm.hidden = true;
    if (!added) return;
    select.focus();
    fields.library.change(path, (all: Component[]) => {
      const { delay, on, hold, off } = all[0] ?? {};
      return [...all, { ...added, delay, on, hold, off }];
    });
  };
  const confirm = Object.assign(button("", "Add this component", add, "Add"), { hidden: true });

  // On a closed list, each arrow or letter is a "change". Those only browse, until Enter or the button.
  let isBrowsing = false;
  const browse = (event: KeyboardEvent) => {
    if (event.key === "Enter" && !confirm.hidden) {
      event.preventDefault();
      return add();
    }
    isBrowsing = event.key !== "Enter";
    setTimeout(() => (isBrowsing = false));
  };
  for (const type of ["keydown", "keypress"] as const) select.addEventListener(type, browse);
  select.addEventListener("change", () => (isBrowsing ? (confirm.hidden = select.selectedIndex === 0) : add()));
  return element("div", "actions adder", select, confirm);
}

function options(fields: Fields, path: Path): HTMLElement {
  const flag = (text: string, key: string) =>
    labelled(text, fields.checkbox(text, fields.setting([...path, key], false)));
  const repeater = [...path, "repeater"];
  const delay = labelled(
    "Repeater delay",
    fields.number("Repeater delay", SECONDS, fields.setting([...repeater, "delay"], 0)),
  );
  const start = labelled(
    "Starts",
    fields.choice("Repeater start", STARTS, fields.setting([...repeater, "start"], "immediately")),
  );
  const always = flag("Always fire", "alwaysFire");
  fields.watch(() => {
    delay.hidden = start.hidden = !fields.enabled(repeater).read();
    always.hidden = fields.library.get([...path, "emphasizer"]) !== true;
  });
  const dynamics = labelled("Dynamics", fields.number("Dynamics", SHARE, fields.setting([...path, "dynamics"], 1)));
  const flags = [flag("Persistent", "persistent"), flag("Keeps its hold", "holdVariationExempt"), always];
  return element("div", "options", dynamics, ...flags, delay, start);
}

/** One emote's components and timings, and what else it has of its own. */
export function emoteForm(fields: Fields, emote: EmoteName, character?: Character): HTMLElement[] {
  const path = [...pathOf(emote), "components"];
  const headings = ["Component", "Max", "Delay", "On", "Hold", "Off", ""].map((text) => element("th", "", text));
  const rows = (fields.library.get(path) as Component[]).map((_, index) => componentRow(fields, path, index));
  const head = element("thead", "", element("tr", "", ...headings));
  const table = element("table", "components", head, element("tbody", "", ...rows));
  return [options(fields, pathOf(emote)), table, componentAdder(fields, path, character)];
}
