// All that surrounds the stage. A page that may only watch gets the camera, the names and the timeline.
import type { AvatarGroup } from "../view/avatar-group.js";
import type { View } from "../view/view.js";
import { controlShots } from "./controls.js";
import { find } from "../ui/dom.js";
import { Panel } from "./panel.js";
import { Pins } from "./pins.js";
import type { Session } from "../session/session.js";
import { Tabs } from "./tabs.js";
import { Timeline } from "../timeline/timeline.js";

export class Workbench {
  readonly editor?: { text: string };
  private readonly timeline: Timeline;
  private readonly pins?: Pins;
  private readonly updateShots?: () => void;

  constructor(session: Session, group: AvatarGroup, view?: View) {
    const panel = session.address.mayDrive ? new Panel(session, group, view?.cameraController) : undefined;
    this.editor = panel?.editor;
    this.timeline = new Timeline(
      session,
      (name) => group.avatars.has(name),
      ({ character, id }, { line }) => line && panel?.reveal(character, id, line),
    );
    this.pins = view && new Pins(session, group, view);
    this.updateShots = view && controlShots(view.cameraController);
    new Tabs(find("dock-tabs"), (name) => {
      find("clock").hidden = name !== "timeline";
      find("clear-log").hidden = name !== "log";
      find("log").scrollTop = find("log").scrollHeight;
    });
  }

  update(time: number): void {
    this.timeline.update(time);
    this.pins?.update();
    this.updateShots?.();
  }
}
