import type { Editor } from "./editor.js";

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

/** Fills the picker. What the user types is kept as one more entry, so that trying an example loses nothing. */
export async function offerExamples(picker: HTMLSelectElement, editor: Editor, onPick: () => void): Promise<void> {
  const draft = new Option("Your own block", "draft");
  const texts = new Map<string, string>();
  const keepDraft = () => {
    texts.set(draft.value, editor.text);
    picker.prepend(draft);
    picker.value = draft.value;
    withStorage((storage) => storage.setItem(DRAFT_KEY, editor.text));
  };
  editor.textarea.addEventListener("input", keepDraft);
  picker.addEventListener("change", () => {
    editor.text = texts.get(picker.value) ?? "";
    onPick();
  });
  editor.text ||= withStorage((storage) => storage.getItem(DRAFT_KEY)) ?? "";
  if (editor.text) keepDraft();

  const response = await fetch("examples.json");
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const examples: Example[] = await response.json();
  for (const { name, title, xml } of examples) {
    texts.set(name, xml);
    picker.append(new Option(title, name));
  }
  if (!texts.has(draft.value)) editor.text = examples[0]?.xml ?? "";
}
