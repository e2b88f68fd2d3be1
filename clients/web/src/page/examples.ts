import type { Editor, EditorDocument } from "../editor/editor.js";
import type { SceneDocument } from "../session/scene-document.js";
import { recall, store } from "../session/storage.js";

interface Example {
  name: string;
  title: string;
  xml: string;
  scene?: SceneDocument;
}

const OPEN_KEY = "openDraft";

/** Both a draft's value in the picker and its key in the storage. */
const draftName = (index: number) => (index === 0 ? "draft" : `draft${index + 1}`);

/** The picker above the editor. Editing an example or a made block starts a new draft, so no draft is written over. */
export class Examples {
  /** What the example that was last opened plays in, edited or not. */
  scene?: SceneDocument;
  private readonly scenes = new Map<string, SceneDocument | undefined>();
  /** A draft keeps its caret and its undo history while another is open. */
  private readonly documents = new Map<string, string | EditorDocument>();
  private readonly drafts: HTMLOptionElement[] = [];
  private readonly made = new Option("Made from your text", "made");
  private readonly unstored = new Set<string>();

  constructor(
    private readonly picker: HTMLSelectElement,
    private readonly editor: Editor,
    private readonly onPick: () => void,
  ) {
    editor.onChange = (isEdited) => this.keep(isEdited);
    picker.addEventListener("change", () => this.open(picker.value));
    addEventListener("beforeunload", (event) => this.unstored.size > 0 && event.preventDefault());
    for (let text; (text = recall(draftName(this.drafts.length))) !== undefined;) {
      this.documents.set(this.addDraft(), text);
    }
    const last = this.drafts.find(({ value }) => value === recall(OPEN_KEY)) ?? this.drafts.at(0);
    if (last) this.open(last.value);
  }

  async load(): Promise<void> {
    const response = await fetch("examples.json");
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const examples: Example[] = await response.json();
    const wasEmpty = this.documents.size === 0;
    for (const { name, title, xml, scene } of examples) {
      this.scenes.set(name, scene);
      this.documents.set(name, xml);
      this.picker.append(new Option(title, name));
    }
    if (wasEmpty) this.open(this.picker.value);
  }

  /** Opens the BML that `say` made. */
  showMade(xml: string): void {
    this.documents.set(this.made.value, xml);
    this.picker.add(this.made, this.drafts.length);
    this.open(this.made.value);
  }

  private get isDraftOpen(): boolean {
    return this.drafts.some(({ selected }) => selected);
  }

  private addDraft(): string {
    const index = this.drafts.length;
    const draft = new Option(index === 0 ? "Your own block" : `Your own block ${index + 1}`, draftName(index));
    this.picker.add(draft, index);
    this.drafts.push(draft);
    return draft.value;
  }

  private keep(isEdited: boolean): void {
    if (isEdited && !this.isDraftOpen) this.picker.value = this.addDraft();
    if (!this.isDraftOpen) return;
    const name = this.picker.value;
    this.documents.set(name, this.editor.document);
    if (!isEdited) return;
    if (store(name, this.editor.text)) this.unstored.delete(name);
    else this.unstored.add(name);
    store(OPEN_KEY, name);
  }

  private open(name: string): void {
    this.picker.value = name;
    this.scene = this.scenes.get(name);
    if (this.isDraftOpen) store(OPEN_KEY, name);
    this.editor.open(this.documents.get(name) ?? "");
    this.onPick();
  }
}
