import type { Avatar } from "../avatar/index.js";
import { Client, SpeechPlayer } from "../client/index.js";
import { Collection } from "../emotes/collection.js";
import { Cast } from "../view/cast.js";
import { View } from "../view/view.js";
import { controlShots, controlSound, showStatus } from "./controls.js";
import { find } from "./dom.js";
import { Editor } from "./editor.js";
import { offerExamples } from "./examples.js";
import { Log } from "./log.js";
import { Problems } from "./problems.js";
import { Subtitles } from "./subtitles.js";
import { Transport } from "./transport.js";

declare global {
  interface Window {
    /** For embedding and tests; docs/viewer.md describes it. */
    gestus: {
      client: Client;
      player: SpeechPlayer;
      avatars: ReadonlyMap<string, Avatar>;
      /** Stops following the clock and shows one scene time, at full resolution. */
      hold(time?: number): void;
      release(): void;
    };
  }
}

const query = new URLSearchParams(location.search);
const character = query.get("character") || "default";
const scene = query.get("scene") || undefined;

const client = new Client({
  url: new URL(".", location.href),
  scene,
  create: query.get("character") || undefined,
  token: query.get("token") || undefined,
});
const player = new SpeechPlayer(client);
const cast = new Cast(client, character);
const log = new Log(find("log"), client, character);
const subtitles = new Subtitles(find("subtitles"), client);
const view = createView();
const updateShots = view && controlShots(view.director);
let animation = 0;

function createView(): View | undefined {
  try {
    return new View(client, cast, find("canvas"), find("labels"));
  } catch (error) {
    console.error(error);
    find("no-webgl").hidden = false;
    find("shots").hidden = true;
    return undefined;
  }
}

function setUpEditor(): void {
  const editor = new Editor(find("source"), find("source-copy"));
  const transport = new Transport(client, character, editor, new Problems(find("problems"), editor));
  find("play").addEventListener("click", () => transport.play());
  find("stop").addEventListener("click", () => transport.stop([...cast.avatars.keys()]));
  addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!event.repeat) transport.play();
  });
  offerExamples(find("examples"), editor, () => transport.forget()).catch((error: Error) => {
    log.note(`The examples did not load: ${error.message}`);
  });
}

function setUpTabs(): void {
  const address = new URL("config", client.url);
  for (const key of ["scene", "character", "token"]) {
    const value = query.get(key);
    if (value) address.searchParams.set(key, value);
  }
  const collection = new Collection(client, character, address);
  const choose = (isEmotes: boolean) => {
    find("emotes").hidden = !isEmotes;
    find("show-emotes").setAttribute("aria-pressed", String(isEmotes));
    find("show-bml").setAttribute("aria-pressed", String(!isEmotes));
    collection.show(isEmotes);
    if (isEmotes) view?.director.frame("face");
  };
  find("show-bml").addEventListener("click", () => choose(false));
  find("show-emotes").addEventListener("click", () => choose(true));
}

function show(time: number): void {
  cast.pose(time);
  subtitles.update(time);
  updateShots?.();
}

function animate(previous: number): void {
  animation = requestAnimationFrame((now) => {
    animate(now);
    show(client.time());
    view?.draw(Math.max(0, now - previous) / 1000);
  });
}

function hold(time = client.time()): void {
  cancelAnimationFrame(animation);
  show(time);
  view?.drawStill();
}

function release(): void {
  cancelAnimationFrame(animation);
  animate(performance.now());
}

client.on("hello", () => client.send({ type: "create", character }));
player.on("error", (error) => log.note(error.message));
find("clear-log").addEventListener("click", () => log.clear());
find("where").textContent = [scene, query.get("character")].filter(Boolean).join(" / ");
showStatus(client);
controlSound(player);
setUpEditor();
setUpTabs();
release();
window.gestus = { client, player, avatars: cast.avatars, hold, release };
