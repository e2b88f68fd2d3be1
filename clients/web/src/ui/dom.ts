/** A string child becomes a text node, so nothing that a user wrote is ever read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export function find<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  const node = document.getElementById(id);
  if (!node) throw new Error(`the page has no #${id}`);
  return node as Kind;
}

/** Leaves the page alone when nothing changes, which matters to what runs every frame. */
export function setText(node: HTMLElement, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

/** Scrolls a message onto a small screen, after any scrolling that the editor has asked for. */
export function reveal(node: HTMLElement): void {
  requestAnimationFrame(() => node.scrollIntoView({ block: "nearest" }));
}

export function button(
  className: string,
  name: string,
  click: () => void,
  ...children: (Node | string)[]
): HTMLButtonElement {
  const node = element("button", className, ...children);
  node.type = "button";
  node.setAttribute("aria-label", name);
  node.addEventListener("click", click);
  return node;
}

/** While it has the key `typed`, its value is the user's. If `send` gives nothing, `reset` must put the old one back. */
export function numberField(
  name: string,
  step: number,
  send: (value: number) => Promise<unknown>,
  reset: () => void,
): HTMLInputElement {
  const field = Object.assign(element("input", ""), { type: "number", step: String(step) });
  field.setAttribute("aria-label", name);
  let isSending = false;
  field.addEventListener("input", () => (field.dataset.typed = ""));
  // Typing that is taken back ends with no "change".
  field.addEventListener("blur", () => isSending || delete field.dataset.typed);
  field.addEventListener("change", async () => {
    isSending = true;
    const isTaken = Number.isFinite(field.valueAsNumber) && (await send(field.valueAsNumber));
    isSending = false;
    delete field.dataset.typed;
    if (!isTaken) reset();
  });
  return field;
}

export function download(name: string, json: string): void {
  const href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
  Object.assign(element("a", ""), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A tap on a button leaves the focus where it is in iOS, and a number that was being typed would not count yet. */
export function commitBeforeClicks(box: HTMLElement): void {
  const commit = ({ target }: Event) => {
    const field = box.querySelector<HTMLElement>("input[type=number]:focus");
    if (target instanceof Element && target.closest("button")) field?.blur();
  };
  box.addEventListener("click", commit, { capture: true });
}

/** One of the symbols in index.html. */
export function icon(name: string): SVGElement {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  use.setAttribute("href", `#icon-${name}`);
  svg.setAttribute("aria-hidden", "true");
  svg.append(use);
  return svg;
}

/** Runs `work` once, however often it is asked for meanwhile: a crowded scene is announced a message at a time. */
export function batched(work: () => void): () => void {
  let timer: number | undefined;
  return () => {
    timer ??= window.setTimeout(() => {
      timer = undefined;
      work();
    }, 30);
  };
}
