import type { Editor } from "./editor/editor.js";

interface Example {
  name: string;
  title: string;
  xml: string;
}

const DRAFT_KEY = "gestus.draft";

/** A page that is embedded, or whose storage is full, may have none; it then only forgets the draft on reload. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/** The picker above the editor. What the user types is one more entry, so that trying another loses nothing. */
export class Examples {
  private readonly texts = new Map<string, string>();
  private readonly draft = new Option("Your own block", "draft");
  private readonly made = new Option("Made from your text", "made");

  constructor(
    private readonly picker: HTMLSelectElement,
    private readonly editor: Editor,
    private readonly onPick: () => void,
  ) {
    editor.onEdit = () => {
      this.keep(this.draft, editor.text);
      withStorage((storage) => storage.setItem(DRAFT_KEY, editor.text));
    };
    picker.addEventListener("change", () => this.open());
    const saved = withStorage((storage) => storage.getItem(DRAFT_KEY));
    if (!saved) return;
    this.keep(this.draft, saved);
    this.open();
  }

  async load(): Promise<void> {
    const response = await fetch("examples.json");
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const examples: Example[] = await response.json();
    const wasEmpty = this.texts.size === 0;
    for (const { name, title, xml } of examples) {
      this.texts.set(name, xml);
      this.picker.append(new Option(title, name));
    }
    if (wasEmpty) this.open();
  }

  /** Opens the BML that `say` made. */
  showMade(xml: string): void {
    this.keep(this.made, xml);
    this.open();
  }

  private keep(option: HTMLOptionElement, text: string): void {
    this.texts.set(option.value, text);
    if (!option.isConnected) this.picker.prepend(option);
    this.picker.value = option.value;
  }

  private open(): void {
    this.editor.open(this.texts.get(this.picker.value) ?? "");
    this.onPick();
  }
}
