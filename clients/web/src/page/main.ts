// The stage, which is all of the bare mode. The workbench round it is loaded only when it is shown.
import type { Avatar } from "../avatar/index.js";
import { type Client, SpeechPlayer } from "../../../js/src/index.js";
import { AvatarGroup } from "../view/avatar-group.js";
import { View } from "../view/view.js";
import { readAddress } from "../session/address.js";
import { controlSound, explainEmptyStage, showFailures, showStatus } from "./controls.js";
import { find } from "../ui/dom.js";
import { Log } from "./log.js";
import { Session } from "../session/session.js";
import { Subtitles } from "./subtitles.js";
import type { Workbench } from "./workbench.js";

declare global {
  interface Window {
    /** For embedding and tests; docs/viewer.md describes it. */
    gestus: {
      client: Client;
      player: SpeechPlayer;
      avatars: ReadonlyMap<string, Avatar>;
      editor?: { text: string };
      /** Stops following the clock and shows one scene time, at full resolution. */
      hold(time?: number): void;
      release(): void;
    };
  }
}

const address = readAddress(location.search);
document.documentElement.dataset.mode = address.isBare ? "bare" : address.mayDrive ? "drive" : "watch";
if (address.background !== "studio") find("stage").style.background = address.background;

const session = new Session(address);
const { client } = session;
const player = new SpeechPlayer(client);
const group = new AvatarGroup(client, session.chosen);
const subtitles = address.hasSubtitles ? new Subtitles(find("subtitles"), session) : undefined;
const view = createView();
let workbench: Workbench | undefined;
let animation = 0;

function createView(): View | undefined {
  try {
    const view = new View(group, find("canvas"), address.background === "studio");
    view.cameraController.frame(address.shot);
    // An embedded picture must not take the wheel or a finger from the page round it.
    if (address.isBare) view.cameraController.controls.disconnect();
    return view;
  } catch (error) {
    console.error(error);
    find("no-webgl").hidden = false;
    find("shots").hidden = true;
    return undefined;
  }
}

function show(time: number, draw: () => void): void {
  group.pose(time);
  subtitles?.update(time);
  draw();
  workbench?.update(time);
}

function animate(previous: number): void {
  animation = requestAnimationFrame((now) => {
    animate(now);
    show(client.time(), () => view?.draw(Math.max(0, now - previous) / 1000));
  });
}

function hold(time = client.time()): void {
  cancelAnimationFrame(animation);
  show(time, () => view?.drawStill());
}

function release(): void {
  cancelAnimationFrame(animation);
  animate(performance.now());
}

async function openWorkbench(): Promise<void> {
  const log = new Log(find("log"), session);
  player.on("error", (error) => log.note(error.message));
  find("clear-log").addEventListener("click", () => log.clear());
  const { Workbench } = await import("./workbench.js");
  workbench = new Workbench(session, group, view);
  window.gestus.editor = workbench.editor;
  document.body.dataset.ready = "";
}

session.on("choose", (name) => (group.lead = name));
group.onProblem = (text) => session.fail(text);
showStatus(session);
showFailures(session);
explainEmptyStage(session);
controlSound(player, address.isMuted);
// A click on the page that embeds this one allows sound too, but is not seen here.
if (window.parent !== window) client.on("speech", () => player.unblock());
if (address.mistakes.length > 0) session.fail(address.mistakes.join(" "));
release();
window.gestus = { client, player, avatars: group.avatars, hold, release };
if (!address.isBare)
  openWorkbench().catch((error: Error) => session.fail(`The workbench did not load: ${error.message}`));
