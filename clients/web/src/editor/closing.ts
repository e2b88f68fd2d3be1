// Closes tags as they are opened, in such a way that typing a block in full gives just what was typed.
import { type ChangeSpec, EditorState, MapMode, StateField, type Transaction } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

const NAME = String.raw`[\p{L}_][\p{L}\p{N}:._-]*`;
const ATTRIBUTES = String.raw`(?:"[^"<]*"|'[^'<]*'|[^<>"'])*`;
const TAG = new RegExp(
  String.raw`<!--.*?(?:-->|$)|<!\[CDATA\[.*?(?:\]\]>|$)|<(/?)(${NAME})(?=[\s/>])${ATTRIBUTES}>`,
  "gsu",
);
/** By the character typed, the start of a tag whose value or self it would end. */
const ENDS: Record<string, RegExp | undefined> = {
  '"': new RegExp(`^<${ATTRIBUTES}"[^"]*$`),
  "/": new RegExp(`^<${ATTRIBUTES}$`),
  ">": new RegExp(`^<${ATTRIBUTES}$`),
};

interface Tag {
  name: string;
  isClosing: boolean;
  from: number;
  to: number;
}

/** All but the empty elements. The parser's tree is no help here, since it pairs tags up in order to recover. */
function tagsOf(xml: string): Tag[] {
  return [...xml.matchAll(TAG)].flatMap(({ 0: tag, 1: slash, 2: name, index }) =>
    name && !tag.endsWith("/>") ? { name, isClosing: slash === "/", from: index, to: index + tag.length } : [],
  );
}

/** How many more times an element is closed than opened. */
const surplus = (tags: Tag[], name: string) =>
  tags.reduce((sum, tag) => sum + (tag.name !== name ? 0 : tag.isClosing ? 1 : -1), 0);

/** Where the closing tags start that the editor wrote, and not the user. */
const supplied = StateField.define<number[]>({
  create: () => [],
  update(starts, transaction) {
    const kept = starts.flatMap((start) => transaction.changes.mapPos(start, 1, MapMode.TrackAfter) ?? []);
    if (!transaction.isUserEvent("input")) return kept;
    const caret = transaction.newSelection.main.head;
    transaction.changes.iterChanges((_, __, from, ___, text) => {
      const closing = tagsOf(text.toString()).filter((tag) => tag.isClosing && from + tag.from >= caret);
      kept.push(...closing.map((tag) => from + tag.from));
    });
    return kept;
  },
});

/** Closes the tag that was just opened, and takes away closing tags that the user's own have made needless. */
function mend(transaction: Transaction, typed: string): ChangeSpec[] {
  const xml = transaction.newDoc.toString();
  const [before, tags] = [tagsOf(transaction.startState.doc.toString()), tagsOf(xml)];
  const caret = transaction.newSelection.main.head;
  const opened = typed === ">" && tags.find(({ isClosing, to }) => !isClosing && to === caret);
  if (opened) return surplus(tags, opened.name) < 0 ? [{ from: caret, insert: `</${opened.name}>` }] : [];

  const ours = transaction.startState.field(supplied).map((start) => transaction.changes.mapPos(start, 1));
  const next = caret + xml.slice(caret).search(/\S|$/);
  const spare = tags.filter(({ isClosing, from }) => isClosing && (from === next || ours.includes(from)));
  const nearestFirst = [
    ...spare.filter(({ from }) => from >= caret),
    ...spare.filter(({ from }) => from < caret).reverse(),
  ];
  return [...new Set(spare.map(({ name }) => name))].flatMap((name) => {
    const count = surplus(tags, name) - Math.max(surplus(before, name), 0);
    const needless = nearestFirst.filter((tag) => tag.name === name).slice(0, Math.max(count, 0));
    return needless.map(({ from, to }) => ({ from: from === next ? caret : from, to }));
  });
}

const balance = EditorState.transactionFilter.of((transaction) => {
  if (!transaction.isUserEvent("input.type") && !transaction.isUserEvent("input.paste")) return transaction;
  let typed = "";
  transaction.changes.iterChanges((...range) => (typed += range[4].toString()));
  const changes = /[/>]/.test(typed) ? mend(transaction, typed) : [];
  return changes.length > 0 ? [transaction, { changes, sequential: true }] : transaction;
});

/** Completion writes the end of a value and of its tag ahead of the caret, and typing those steps over them. */
const stepOver = EditorView.inputHandler.of((view, from, to, typed) => {
  const { doc } = view.state;
  if (from !== to || view.composing || doc.sliceString(from, from + 1) !== typed) return false;
  const before = doc.sliceString(0, from);
  if (!ENDS[typed]?.test(before.slice(before.lastIndexOf("<")))) return false;
  view.dispatch({ selection: { anchor: from + 1 }, userEvent: "select" });
  return true;
});

export const closing = [supplied, balance, stepOver];
