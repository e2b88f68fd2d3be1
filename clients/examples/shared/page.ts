// What the examples' pages share: the link to their host, and a little DOM.
const RETRY_MS = 1000;

export const byId = <Found extends HTMLElement>(id: string) => document.getElementById(id) as Found;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Replaces only the entries that have changed, so that a screen reader reads each once. */
export function showLog(entries: HTMLElement[]): void {
  const log = byId("log");
  const changed = entries.findIndex((entry, i) => !entry.isEqualNode(log.children[i] ?? null));
  const kept = changed < 0 ? entries.length : changed;
  while (log.children.length > kept) log.lastElementChild?.remove();
  log.append(...entries.slice(kept));
  log.scrollTop = log.scrollHeight;
}

/**
 * Calls `show` with each state of the host, and gives the function that sends it an action. While the host is away the
 * stage is empty, and all that has the class "live" is hidden. `resume` is called when a host is back.
 */
export function link<State, Action>(show: (state: State) => void, resume?: () => void): (action: Action) => void {
  const stage = document.querySelector("iframe") as HTMLIFrameElement;
  let socket: WebSocket;
  let isAway = false;
  function setAway(away: boolean): void {
    if (away === isAway) return;
    isAway = away;
    byId("offline").hidden = !away;
    for (const live of document.querySelectorAll<HTMLElement>(".live")) live.hidden = away;
    stage.src = away ? "about:blank" : "stage";
    if (!away) resume?.();
  }
  function open(): void {
    socket = new WebSocket(`ws://${location.host}/`);
    socket.onopen = () => setAway(false);
    socket.onmessage = ({ data }) => show(JSON.parse(data));
    socket.onclose = () => {
      setAway(true);
      setTimeout(open, RETRY_MS);
    };
  }
  open();
  return (action) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(action));
}
