/** How far the item's centre is from another's along an arrow's direction, and across it. */
const ARROWS: Record<string, ((x: number, y: number) => [along: number, across: number]) | undefined> = {
  ArrowLeft: (x, y) => [-x, y],
  ArrowRight: (x, y) => [x, y],
  ArrowUp: (x, y) => [-y, x],
  ArrowDown: (x, y) => [y, x],
};

function nearest(items: HTMLElement[], from: HTMLElement, key: string): HTMLElement | undefined {
  const origin = from.getBoundingClientRect();
  const costs = items.map((item) => {
    const { x, y } = item.getBoundingClientRect();
    const [along, across] = ARROWS[key]?.(x - origin.x, y - origin.y) ?? [0, 0];
    return along > 1 ? along + 3 * Math.abs(across) : Infinity;
  });
  const least = Math.min(...costs);
  return least < Infinity ? items[costs.indexOf(least)] : undefined;
}

/**
 * Makes many items one stop of the Tab key, among which the arrows, Home and End move. Change the items inside the
 * function returned: the focus then stays on the one with the same `data-key`.
 */
export function rove(box: HTMLElement, selector: string): (change: () => void) => void {
  const items = () => [...box.querySelectorAll<HTMLElement>(selector)];
  const controlsOf = (item: HTMLElement) => (item.matches("button") ? [item] : [...item.querySelectorAll("button")]);
  const itemAt = (target: EventTarget | null) => items().find((item) => item.contains(target as Node));
  let current: string | undefined;
  const open = (chosen?: HTMLElement) => {
    current = chosen?.dataset.key;
    for (const item of items()) for (const control of controlsOf(item)) control.tabIndex = item === chosen ? 0 : -1;
  };

  box.addEventListener("focusin", ({ target }) => itemAt(target) && open(itemAt(target)));
  box.addEventListener("keydown", (event) => {
    const [all, from] = [items(), itemAt(event.target)];
    if (!from || event.altKey || event.ctrlKey || event.metaKey) return;
    const to = event.key === "Home" ? all[0] : event.key === "End" ? all.at(-1) : nearest(all, from, event.key);
    if (!to) return;
    event.preventDefault();
    controlsOf(to)[0].focus();
  });
  return (change) => {
    const hadFocus = itemAt(document.activeElement) !== undefined;
    change();
    const item = items().find(({ dataset }) => dataset.key === current) ?? items().at(0);
    open(item);
    if (hadFocus && item) controlsOf(item)[0].focus({ preventScroll: true });
  };
}
