import { fetchScene, restoreScene, type SceneDocument } from "../session/scene-document.js";
import { reasonOf, type Session } from "../session/session.js";
import { download, find } from "../ui/dom.js";

const MOST_MIB = 16;

async function readScene(file: File): Promise<SceneDocument> {
  if (file.size > MOST_MIB * 2 ** 20) throw new Error(`it is past the limit of ${MOST_MIB} MiB`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error("it is not text in UTF-8", { cause });
  }
  const document = JSON.parse(text) as SceneDocument | null;
  // Any other command would be obeyed.
  if (document?.type !== "scene") throw new Error('it is not a scene: its "type" must be "scene"');
  return document;
}

/** The Scene tab's Save and Open. */
export function offerSceneFiles(session: Session): void {
  const picker = find<HTMLInputElement>("scene-file");
  find("save-scene").addEventListener("click", () =>
    fetchScene(session).then(
      (document) => download(`${session.address.scene ?? "scene"}.json`, `${JSON.stringify(document, null, 2)}\n`),
      (error: Error) => session.fail(`Not saved: ${reasonOf(error)}`),
    ),
  );
  find("open-scene").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    const file = picker.files?.[0];
    picker.value = ""; // Or the same file could not be picked again.
    session.fail("");
    if (file)
      readScene(file)
        .then((document) => restoreScene(session, document))
        .catch((error: Error) => session.fail(`${file.name}: ${reasonOf(error)}`));
  });
}
