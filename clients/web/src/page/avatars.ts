import { avatarOf, removeAvatar, sendAvatar } from "../models/index.js";
import { element, find, setText } from "../ui/dom.js";
import { reasonOf, type Session } from "../session/session.js";

/** Has files dropped anywhere on the page go to `take`, and not be opened by the browser or the editor. */
function acceptDrops(title: () => string, take: (files: File[], folder?: string) => void): void {
  const cover = find("drop");
  /** The elements that the pointer has entered and not left. */
  let depth = 0;
  const on = (type: "dragenter" | "dragover" | "dragleave" | "drop", handle: (transfer: DataTransfer) => unknown) =>
    addEventListener(
      type,
      (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        event.stopPropagation();
        handle(event.dataTransfer);
        cover.hidden = depth <= 0;
      },
      { capture: true },
    );
  on("dragenter", () => depth++);
  on("dragover", () => setText(find("drop-title"), title()));
  on("dragleave", () => (depth = Math.max(0, depth - 1)));
  on("drop", ({ files, items }) => {
    depth = 0;
    take([...files], [...items].map((item) => item.webkitGetAsEntry()).find((entry) => entry?.isDirectory)?.name);
  });
}

/** `fetch` would take a file that it cannot read for a failed connection. */
async function checkReadable(files: File[]): Promise<void> {
  for (const file of files) {
    const reader = file.stream().getReader();
    await reader.read().catch((cause) => {
      throw new Error(`${file.name} cannot be read. It may be a folder, or have been moved.`, { cause });
    });
    await reader.cancel();
  }
}

/** Dresses the chosen character in a file that is dropped or picked, and lists what could not be mapped. */
export function offerAvatars(session: Session, showSettings: () => void): void {
  const { client } = session;
  const picker = find<HTMLInputElement>("avatar-files");
  let sending = 0;

  function update(): void {
    const avatar = avatarOf(client.characters.get(session.chosen));
    setText(find("avatar-name"), sending > 0 ? "Sending…" : (avatar?.name ?? "Built in"));
    find("avatar-remove").hidden = !avatar;
    find("avatar-notes").replaceChildren(...(avatar?.notes ?? []).map((note) => element("li", "", note)));
  }

  async function change(request: Promise<void>): Promise<void> {
    session.fail("");
    sending++;
    update();
    await request.catch((error: Error) => session.fail(reasonOf(error)));
    sending--;
    update();
  }

  function dress(files: File[], folder?: string): void {
    showSettings();
    if (folder !== undefined) return session.fail(`${folder} is a folder. Drop the VRM or GLB file that is in it.`);
    const character = session.chosen;
    if (files.length > 0) void change(checkReadable(files).then(() => sendAvatar(client, character, files)));
  }

  acceptDrops(() => (client.characters.size > 1 ? `Drop an avatar for ${session.chosen}` : "Drop an avatar"), dress);
  find("avatar-pick").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    dress([...(picker.files ?? [])]);
    picker.value = ""; // Or a map that was edited could not be picked again.
  });
  find("avatar-remove").addEventListener("click", () => {
    find("avatar-pick").focus();
    void change(removeAvatar(client, session.chosen));
  });
  client.on("character", ({ character }) => character === session.chosen && update());
  session.on("choose", update);
  update();
}
