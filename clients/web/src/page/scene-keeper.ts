import { fetchAvatarFile, sendAvatar, type AvatarInfo } from "../models/index.js";
import { fetchScene, restoreScene, type SceneDocument } from "../session/scene-document.js";
import { reasonOf, type Session } from "../session/session.js";
import { find } from "../ui/dom.js";

/** The server sends no message when a character is placed or set, so the page asks. */
const PAUSE_MS = 1500;

const namesIn = ({ characters, targets, props }: SceneDocument) => [
  ...characters.map(({ name }) => name),
  ...Object.keys({ ...targets, ...props }),
];

const wearersIn = ({ characters }: SceneDocument) =>
  characters.flatMap(({ name, config }) => (config?.avatar ? { name, avatar: config.avatar } : []));

/** Keeps a copy of the scene and of its uploaded avatars, and gives them back to a server that has started again. */
export class SceneKeeper {
  private kept?: SceneDocument;
  /** Those of the first copy too: the config and the server make them again, though the user may have removed them. */
  private firstNames?: string[];
  private files = new Map<string, Blob>();
  /** Counts connections: what is fetched over the end of one may be another server's. */
  private connection = 0;
  private isRestoring = false;
  private undo?: () => void;

  constructor(private readonly session: Session) {
    const { client } = session;
    client.on("status", () => this.connection++);
    client.on("restart", () => void this.restore());
    find("restored-undo").addEventListener("click", () => this.undo?.());
    for (const id of ["restored-undo", "restored-dismiss"])
      find(id).addEventListener("click", () => (find("restored").hidden = true));
    void this.watch();
  }

  /** While its Undo is on offer, that keeps the scene from before the first time. */
  async replace(document: SceneDocument, notice: string): Promise<void> {
    const isRepeat = !find("restored").hidden && find("restored-notice").textContent === notice;
    const before = await fetchScene(this.session);
    await restoreScene(this.session, document);
    if (!isRepeat) this.offerUndo(before, notice);
  }

  private offerUndo(before: SceneDocument, notice: string): void {
    const { session } = this;
    this.undo = () => void restoreScene(session, before).catch((error: Error) => session.fail(reasonOf(error)));
    find("restored-notice").textContent = notice;
    find("restored").hidden = false;
  }

  private async watch(): Promise<void> {
    const { client } = this.session;
    while (client.status !== "closed") {
      // A failure is a lost connection, which the status tells of.
      if (client.status === "connected" && !this.isRestoring) await this.copy().catch(() => undefined);
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
  }

  private async copy(): Promise<void> {
    const { client } = this.session;
    const connection = this.connection;
    const document = await fetchScene(this.session);
    const files = new Map<string, Blob>();
    for (const { avatar } of wearersIn(document)) {
      const file = files.get(avatar.id) ?? this.files.get(avatar.id) ?? (await this.fetchFile(avatar));
      if (file) files.set(avatar.id, file);
    }
    // A dead socket is noticed late. If this one still answers, the document was its server's.
    if (!(await client.ping()) || connection !== this.connection || client.status !== "connected") return;
    [this.kept, this.files] = [document, files];
    this.firstNames ??= ["default", ...namesIn(document)];
  }

  private fetchFile(avatar: AvatarInfo): Promise<Blob | undefined> {
    return fetchAvatarFile(this.session.client, avatar).then(
      (bytes) => new Blob([bytes]),
      () => undefined,
    );
  }

  private async restore(): Promise<void> {
    const { kept, session } = this;
    if (!kept) return;
    this.isRestoring = true;
    try {
      const fresh = await fetchScene(session);
      const whole = this.withNewcomers(kept, fresh);
      // Nothing was lost, or another page has been quicker.
      if (JSON.stringify(whole) === JSON.stringify(fresh)) return;
      for (const { name, avatar } of wearersIn(whole)) await this.upload(name, avatar);
      await restoreScene(session, whole);
      this.offerUndo(fresh, "The server started again, and this page brought its scene back.");
    } catch (error) {
      session.fail(`The scene was not brought back: ${reasonOf(error as Error)}`);
    } finally {
      this.isRestoring = false;
    }
  }

  /** What a new config or another client has added stays. */
  private withNewcomers(kept: SceneDocument, fresh: SceneDocument): SceneDocument {
    const known = new Set([...namesIn(kept), ...(this.firstNames ?? [])]);
    const newOnes = (things: object) => Object.fromEntries(Object.entries(things).filter(([name]) => !known.has(name)));
    return {
      ...kept,
      characters: [...kept.characters, ...fresh.characters.filter(({ name }) => !known.has(name))],
      targets: { ...kept.targets, ...newOnes(fresh.targets) },
      props: { ...kept.props, ...newOnes(fresh.props) },
    };
  }

  /** The document puts the description back. The file may need a map of its bones to be taken at all. */
  private async upload(character: string, avatar: AvatarInfo): Promise<void> {
    const { client } = this.session;
    const file = this.files.get(avatar.id);
    if (!file) return;
    const model = new File([file], avatar.name);
    const bones = Object.fromEntries(Object.entries(avatar.bones).map(([joint, bone]) => [joint, bone?.name]));
    await sendAvatar(client, character, [model])
      .catch(() => sendAvatar(client, character, [model, new File([JSON.stringify({ bones })], "bones.json")]))
      .catch((error: Error) => this.session.fail(reasonOf(error)));
  }
}
