// All that surrounds the stage. A page that may only watch gets the camera, the names and the timeline.
import type { Cast } from "../view/cast.js";
import type { View } from "../view/view.js";
import { controlShots } from "./controls.js";
import { find } from "./dom.js";
import { Panel } from "./panel.js";
import { Pins } from "./pins.js";
import type { Session } from "./session.js";
import { Tabs } from "./tabs.js";
import { Timeline } from "./timeline/timeline.js";

export class Workbench {
  readonly editor?: { text: string };
  private readonly timeline: Timeline;
  private readonly pins?: Pins;
  private readonly updateShots?: () => void;

  constructor(session: Session, cast: Cast, view?: View) {
    const panel = session.address.mayDrive ? new Panel(session, cast, view?.director) : undefined;
    this.editor = panel?.editor;
    this.timeline = new Timeline(
      session,
      (name) => cast.avatars.has(name),
      ({ character, id }, { line }) => line && panel?.reveal(character, id, line),
    );
    this.pins = view && new Pins(session, cast, view);
    this.updateShots = view && controlShots(view.director);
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
