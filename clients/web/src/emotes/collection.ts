import { button, download, element, find, reveal, setText } from "../ui/dom.js";
import type { Session } from "../session/session.js";
import { emoteForm } from "./emote-form.js";
import { emoterForm } from "./emoter-form.js";
import { Fields } from "./fields.js";
import { type Emote, Library, pathOf } from "./library.js";

const FIRST_EMOTER = "expressions";

/** The Tune tab: every emote of an emoter with its pools, to preview, try and adjust. */
export class Collection {
  private readonly library: Library;
  private readonly fields: Fields;
  private readonly chooser = find<HTMLSelectElement>("emoter");
  private emoter = FIRST_EMOTER;
  private opened?: string;
  /** What the controls were last built for. While it is the same, they are only brought up to date. */
  private layout = "";
  private isShown = false;

  constructor(private readonly session: Session) {
    this.library = new Library(session, (failure) => {
      setText(find("emote-problem"), failure);
      if (failure) reveal(find("emote-problem"));
      this.draw();
    });
    this.fields = new Fields(this.library);
    this.chooser.addEventListener("change", () => {
      this.emoter = this.chooser.value;
      this.opened = undefined;
      this.library.preview();
      this.draw();
    });
    find("download").addEventListener("click", () => this.download());
    session.on("choose", () => this.isShown && this.library.load());
    session.client.on("restart", () => (this.library.previewed = undefined));
    session.client.on("hello", () => this.isShown && this.library.load());
    addEventListener("pagehide", () => this.library.abandonPreview());
  }

  show(isShown: boolean): void {
    this.isShown = isShown;
    if (isShown) this.library.load();
    else this.library.preview();
  }

  private draw(): void {
    const emoters = Object.keys(this.library.settings.emoters ?? {});
    if (!emoters.includes(this.emoter)) this.emoter = emoters[0] ?? FIRST_EMOTER;
    const emotes = (this.library.get(["emoters", this.emoter, "emotes"]) ?? {}) as Record<string, Emote>;
    const targets = Object.values(emotes).map(({ components }) => components.map(({ shape, bone }) => [shape, bone]));
    const layout = JSON.stringify([emoters, this.emoter, Object.keys(emotes), targets, this.opened]);
    if (layout === this.layout) return this.fields.update();
    this.layout = layout;

    const focused = document.activeElement?.getAttribute("aria-label");
    this.fields.forget();
    this.chooser.replaceChildren(...emoters.map((name) => new Option(name, name, false, name === this.emoter)));
    find("emoter-settings").replaceChildren(...emoterForm(this.fields, this.emoter));
    find("emote-rows").replaceChildren(...Object.keys(emotes).flatMap((name) => this.rows(name)));
    if (focused)
      find("emote-rows")
        .querySelector<HTMLElement>(`[aria-label="${CSS.escape(focused)}"]`)
        ?.focus();
  }

  private rows(name: string): HTMLElement[] {
    const { fields, library } = this;
    const emote = { emoter: this.emoter, name };
    const path = pathOf(emote);
    const isPreviewed = () => library.previewed?.name === name;
    const toggle = () => {
      this.opened = this.opened === name ? undefined : name;
      this.draw();
    };
    const opener = button("", `Adjust ${name}`, toggle, name);
    opener.setAttribute("aria-expanded", String(this.opened === name));
    const preview = button("", `Preview ${name}`, () => library.preview(isPreviewed() ? undefined : emote), "Preview");
    fields.watch(() => preview.setAttribute("aria-pressed", String(isPreviewed())));
    const cells = [
      fields.checkbox(`${name} is random`, fields.setting([...path, "random"], false)),
      fields.checkbox(`${name} is an emphasizer`, fields.setting([...path, "emphasizer"], false)),
      fields.checkbox(`${name} is a repeater`, fields.enabled([...path, "repeater"])),
    ].map((control) => element("td", "", control));
    const play = button("", `Try ${name}`, () => library.play(emote), "Try");
    const row = element("tr", "emote", element("th", "", opener), ...cells, element("td", "actions", preview, play));
    if (this.opened !== name) return [row];
    const form = element(
      "td",
      "",
      ...emoteForm(fields, emote, this.session.client.characters.get(this.session.chosen)),
    );
    form.colSpan = row.childElementCount;
    return [row, element("tr", "adjust", form)];
  }

  private async download(): Promise<void> {
    download("emotes.json", await this.library.file());
  }
}
