// The controls that drive the scene: the tabs beside the stage, and the box for plain text.
import { Collection } from "../emotes/collection.js";
import type { CameraController } from "../view/camera.js";
import type { AvatarGroup } from "../view/avatar-group.js";
import { offerAvatars } from "./avatars.js";
import { Characters } from "./characters.js";
import { commitBeforeClicks, find } from "../ui/dom.js";
import { bmlCompletion } from "../editor/completion.js";
import { Editor } from "../editor/editor.js";
import { Examples } from "./examples.js";
import { offerFigures } from "./figure-form.js";
import { Galleries } from "./galleries.js";
import { BUILT_IN_TARGETS } from "./names.js";
import { Problems } from "./problems.js";
import { Props } from "./props.js";
import { Catalog } from "../session/catalog.js";
import { offerSay } from "./say.js";
import { offerSceneFiles } from "./scene-files.js";
import { SceneKeeper } from "./scene-keeper.js";
import type { Session } from "../session/session.js";
import { Tabs } from "./tabs.js";
import { Targets } from "./targets.js";
import { Transport } from "./transport.js";

export class Panel {
  readonly editor: Editor;
  private readonly tabs: Tabs;
  private readonly transport: Transport;
  private readonly galleries: Galleries;
  private catalog = new Catalog();
  /** Counts requests for it, so that a slow answer cannot replace a later one. */
  private requests = 0;

  constructor(
    private readonly session: Session,
    group: AvatarGroup,
    cameraController?: CameraController,
  ) {
    const { client } = session;
    const live = () => ({
      catalog: this.catalog,
      targets: [...new Set([...client.targets.keys(), ...client.props.keys(), ...BUILT_IN_TARGETS])],
      characters: [...client.characters.keys()],
    });
    this.editor = new Editor(find("editor"), bmlCompletion(live));
    const keeper = new SceneKeeper(session);
    this.transport = new Transport(session, this.editor, new Problems(find("problems"), this.editor), async () => {
      if (!examples.scene) return;
      await keeper.replace(examples.scene, "The example has set its own scene.");
      if (cameraController?.shot) cameraController.frame("wide");
    });
    const examples = new Examples(find("examples"), this.editor, () => this.transport.forget());
    examples.load().catch((error: Error) => session.fail(`The examples did not load: ${error.message}`));
    this.bindTransport(group);
    commitBeforeClicks(find("panel"));

    const collection = new Collection(session);
    this.tabs = new Tabs(find("tabs"), (name) => {
      collection.show(name === "tune");
      // A face is too small to read in the other shots, and the hands are outside its own.
      if (name === "emotes" || name === "tune") cameraController?.frame("face");
      else if (cameraController?.shot === "face") cameraController.frame("upper");
      void this.refresh();
    });
    this.galleries = new Galleries(session, (behavior) => {
      this.tabs.show("bml");
      this.editor.insert(behavior);
    });
    offerSay(session, (xml) => {
      this.tabs.show("bml");
      examples.showMade(xml);
    });
    new Characters(session);
    offerFigures(session);
    new Props(session, () => cameraController?.shot && cameraController.frame("wide"));
    new Targets(session);
    offerSceneFiles(session);
    offerAvatars(session, () => this.tabs.show("scene"));

    // The server does not say when a config changes, so it is asked whenever the answer is about to matter.
    find("editor").addEventListener("focusin", () => this.refresh());
    session.on("choose", () => this.refresh());
    client.on("character", ({ character }) => character === session.chosen && this.refresh());
    void this.refresh();
  }

  /** Takes the caret to a line of a block, if that is what the editor played. */
  reveal(character: string, block: string, line: number): void {
    if (!this.transport.hasPlayed(character, block)) return;
    this.tabs.show("bml");
    this.editor.goTo(line);
  }

  private bindTransport(group: AvatarGroup): void {
    find("play").addEventListener("click", () => this.transport.play());
    find("stop").addEventListener("click", () => this.transport.stop([...group.avatars.keys()]));
    addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      if (event.repeat) return;
      const form = event.target instanceof Element && event.target.closest("form");
      if (form) form.requestSubmit();
      else this.transport.play();
    });
  }

  private async refresh(): Promise<void> {
    const { chosen, client } = this.session;
    if (!client.characters.has(chosen)) return;
    const request = ++this.requests;
    // If this fails the status says why, and the old names are better than none.
    const config = await this.session.fetchConfig(chosen).catch(() => undefined);
    if (!config || request !== this.requests) return;
    this.catalog = new Catalog(config);
    this.galleries.show(this.catalog);
  }
}
