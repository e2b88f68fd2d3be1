import { find } from "../ui/dom.js";

/** A tab list. Each tab's `aria-controls` is both its name and its panel's id. */
export class Tabs {
  private readonly tabs: HTMLElement[];

  constructor(
    list: HTMLElement,
    private readonly onShow: (name: string) => void,
  ) {
    this.tabs = [...list.querySelectorAll<HTMLElement>("[role=tab]")];
    this.tabs.forEach((tab, index) => {
      tab.addEventListener("click", () => this.show(nameOf(tab)));
      tab.addEventListener("keydown", (event) => {
        const wanted = { ArrowLeft: index - 1, ArrowRight: (index + 1) % this.tabs.length, Home: 0, End: -1 }[
          event.key
        ];
        if (wanted === undefined || event.altKey) return;
        event.preventDefault();
        this.tabs.at(wanted)?.focus();
        this.tabs.at(wanted)?.click();
      });
    });
    this.select(nameOf(this.tabs[0]));
  }

  show(name: string): void {
    this.select(name);
    this.onShow(name);
  }

  private select(name: string): void {
    for (const tab of this.tabs) {
      const isShown = nameOf(tab) === name;
      tab.setAttribute("aria-selected", String(isShown));
      tab.tabIndex = isShown ? 0 : -1;
      find(nameOf(tab)).hidden = !isShown;
    }
  }
}

const nameOf = (tab: HTMLElement) => tab.getAttribute("aria-controls") ?? "";
