import { element } from "../ui/dom.js";
import type { Library, Path } from "./library.js";

/** How a control reads its value from the library, and writes it back. */
export interface Binding<Value> {
  read(): Value;
  write(value: Value): void;
}

export interface Range {
  min: number;
  max: number;
  step: number;
}

export const SHARE: Range = { min: 0, max: 1, step: 0.05 };
export const SECONDS: Range = { min: 0, max: 3600, step: 0.05 };

export function labelled(text: string, ...controls: HTMLElement[]): HTMLElement {
  return element("label", "", element("span", "", text), ...controls);
}

/** Makes controls, and keeps them true to the library without replacing them, so that none loses the focus. */
export class Fields {
  private updates: (() => void)[] = [];

  constructor(readonly library: Library) {}

  forget(): void {
    this.updates = [];
  }

  update(): void {
    for (const update of this.updates) update();
  }

  watch(update: () => void): void {
    this.updates.push(update);
    update();
  }

  setting<Value>(path: Path, usual: Value): Binding<Value> {
    return {
      read: () => (this.library.get(path) as Value | undefined) ?? usual,
      write: (value) => this.library.change(path, value),
    };
  }

  /** A section of the config is on once it is written, unless its `enabled` says otherwise. */
  enabled(section: Path): Binding<boolean> {
    const flag = this.setting([...section, "enabled"], true);
    return { ...flag, read: () => this.library.get(section) !== undefined && flag.read() };
  }

  /** One number of a list. */
  item(path: Path, usual: number[], index: number): Binding<number> {
    const replace = (value: number, list = usual) => list.map((old, at) => (at === index ? value : old));
    return {
      read: () => this.setting(path, usual).read()[index] ?? 0,
      write: (value) => this.library.change(path, (list?: number[]) => replace(value, list)),
    };
  }

  checkbox(name: string, binding: Binding<boolean>): HTMLInputElement {
    const input = this.input("checkbox", name);
    input.addEventListener("change", () => binding.write(input.checked));
    this.watch(() => (input.checked = binding.read()));
    return input;
  }

  number(name: string, range: Range, binding: Binding<number>): HTMLInputElement {
    const input = Object.assign(this.input("number", name), range);
    let isBeingTyped = false;
    input.addEventListener("input", () => (isBeingTyped = true));
    // Typing that is taken back ends with no "change".
    input.addEventListener("blur", () => (isBeingTyped = false));
    input.addEventListener("change", () => {
      isBeingTyped = false;
      if (Number.isFinite(input.valueAsNumber)) binding.write(input.valueAsNumber);
      else this.update();
    });
    this.watch(() => {
      if (!isBeingTyped) input.valueAsNumber = binding.read();
    });
    return input;
  }

  choice(name: string, choices: Record<string, string>, binding: Binding<string>): HTMLSelectElement {
    const select = element("select", "", ...Object.entries(choices).map(([value, text]) => new Option(text, value)));
    select.setAttribute("aria-label", name);
    select.addEventListener("change", () => binding.write(select.value));
    this.watch(() => (select.value = binding.read()));
    return select;
  }

  private input(type: string, name: string): HTMLInputElement {
    const input = Object.assign(element("input", ""), { type });
    input.setAttribute("aria-label", name);
    return input;
  }
}
