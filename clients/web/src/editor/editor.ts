import { acceptCompletion, autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { xmlLanguage } from "@codemirror/lang-xml";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { type Diagnostic, forEachDiagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, type Line } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { closing } from "./closing.js";
import { type Behavior, insertion } from "./insertion.js";
import { theme } from "./theme.js";
import { wrapping } from "./wrapping.js";

/** A text with its caret and undo history. */
export type EditorDocument = EditorState;

/** The BML editor. Lines and columns count from 1. */
export class Editor {
  /** Called when the user has moved the caret, or edited the text. */
  onChange: (isEdited: boolean) => void = () => {};
  private readonly view: EditorView;
  private readonly extensions: Extension;

  constructor(host: HTMLElement, completion: CompletionSource) {
    this.extensions = [
      [xmlLanguage, closing, bracketMatching(), indentOnInput(), history(), theme],
      [lineNumbers(), lintGutter(), highlightActiveLine(), wrapping],
      placeholder("Type < to begin, and press Ctrl+Enter to play."),
      autocompletion({ override: [completion], icons: false }),
      // Tab is otherwise left alone, so that it leaves the editor; and Ctrl+Enter is the page's.
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        { key: "Mod-Enter", run: () => true },
      ]),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "BML" }),
      EditorView.updateListener.of(
        ({ docChanged, selectionSet }) => (docChanged || selectionSet) && this.onChange(docChanged),
      ),
    ];
    // In a shadow root CodeMirror adopts its styles. Elsewhere it writes a <style>, which the page's policy forbids.
    const root = host.attachShadow({ mode: "open" });
    this.view = new EditorView({ root, parent: root, extensions: this.extensions });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  set text(insert: string) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
  }

  get document(): EditorDocument {
    return this.view.state;
  }

  /** A string opens with no history. */
  open(doc: string | EditorDocument): void {
    this.view.setState(typeof doc === "string" ? EditorState.create({ doc, extensions: this.extensions }) : doc);
    this.view.scrollDOM.scrollTo(0, 0);
  }

  /** Marks a line, and returns a function that takes the caret to the mark, wherever edits have moved it. */
  mark(lineNumber: number, column: number | undefined, severity: "warning" | "error", message: string): () => void {
    const line = this.line(lineNumber);
    const from = this.offset(line);
    const added: Diagnostic = { from, to: line.to, severity, message };
    const others = this.marks();
    this.view.dispatch(setDiagnostics(this.view.state, [...others, added]));
    if (others.length === 0) this.view.dispatch({ effects: EditorView.scrollIntoView(from) });
    const sameMessage = (marks: Diagnostic[]) => marks.filter((each) => each.message === message);
    const rank = sameMessage(others).filter((each) => each.from <= from).length;
    return () => {
      const moved = sameMessage(this.marks())[rank];
      this.goTo(moved ? this.view.state.doc.lineAt(moved.from).number : lineNumber, column);
    };
  }

  clearMarks(): void {
    this.view.dispatch(setDiagnostics(this.view.state, []));
  }

  goTo(line: number, column?: number): void {
    this.view.dispatch({ selection: { anchor: this.offset(this.line(line), column) }, scrollIntoView: true });
    this.view.focus();
  }

  /** The caret stays on a word that it was timed to, for the next; otherwise the new behavior is selected. */
  insert(behavior: Behavior): void {
    const { state } = this.view;
    const { from, to, isTimed, ...edit } = insertion(this.text, state.selection.main.from, behavior);
    const changes = state.changes(edit.changes);
    this.view.dispatch({
      changes,
      selection: isTimed ? state.selection.map(changes, 1) : { anchor: from, head: to },
      effects: EditorView.scrollIntoView(to),
      userEvent: "input",
    });
    this.view.focus();
  }

  private marks(): Diagnostic[] {
    const marks: Diagnostic[] = [];
    forEachDiagnostic(this.view.state, (mark, from, to) => marks.push({ ...mark, from, to }));
    return marks;
  }

  private line(number: number): Line {
    const { doc } = this.view.state;
    return doc.line(Math.min(Math.max(number, 1), doc.lines));
  }

  private offset({ from, text }: Line, column?: number): number {
    return from + (column ? Math.min(column - 1, text.length) : text.length - text.trimStart().length);
  }
}
