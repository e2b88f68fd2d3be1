// The small controls and notices that lie over the stage.
import type { SpeechPlayer, Status } from "../../../js/src/index.js";
import type { CameraController, Shot } from "../view/camera.js";
import { MAX_DRAWN } from "../view/avatar-group.js";
import { find, setText } from "../ui/dom.js";
import { blamesConnection, type Session } from "../session/session.js";

const STATUS_TEXT: Record<Status, string> = {
  connecting: "Connecting…",
  connected: "Connected",
  reconnecting: "No connection. Retrying…",
  closed: "The scene was closed",
};

export function showStatus({ client, address }: Session): void {
  setText(find("where"), address.scene ?? "");
  const status = find("status");
  const update = () => {
    const count = client.characters.size;
    const isCrowded = client.status === "connected" && count > MAX_DRAWN;
    status.dataset.status = client.status;
    setText(status, isCrowded ? `Showing ${MAX_DRAWN} of ${count} characters` : STATUS_TEXT[client.status]);
  };
  for (const event of ["status", "character", "removed"] as const) client.on(event, update);
  client.on("status", async () => {
    const refusal = client.status === "reconnecting" && (await client.refusal());
    setText(find("refusal"), (client.status === "reconnecting" && refusal) || "");
  });
  update();
}

/** Says why the stage is empty, which in the bare mode nothing else does. */
export function explainEmptyStage({ client }: Session): void {
  let [scene, isEmpty] = ["", true];
  const show = (text: string) => setText(find("empty"), isEmpty ? text : "");
  const count = () => {
    isEmpty = client.characters.size === 0;
    show(`There is no character in the scene "${scene}" yet.`);
  };
  client.on("hello", (hello) => (scene = hello.scene));
  for (const event of ["pong", "character", "removed"] as const) client.on(event, count);
  client.on("status", (status) => show(status === "connected" ? "" : STATUS_TEXT[status]));
}

/** The last one stays until it is dismissed, something else is sent, or the connection that it blames is back. */
export function showFailures(session: Session): void {
  const box = find("failure");
  const show = (message: string) => {
    setText(find("failure-text"), message);
    box.hidden = !message;
  };
  session.on("failure", show);
  session.client.on("hello", () => blamesConnection(find("failure-text").textContent) && show(""));
  find("dismiss").addEventListener("click", () => show(""));
}

export function controlSound(player: SpeechPlayer, isMuted: boolean): void {
  if (isMuted) player.muted = true;
  const [prompt, mute] = [find("unblock"), find("mute")];
  const update = () => {
    prompt.hidden = !player.blocked || player.muted;
    mute.setAttribute("aria-pressed", String(player.muted));
  };
  // Any click or key will do; the prompt only gives the user a reason for one.
  for (const event of ["click", "keydown"]) addEventListener(event, () => player.unblock(), { capture: true });
  mute.addEventListener("click", () => (player.muted = !player.muted));
  player.on("change", update);
  update();
}

/** Returns a function that brings the buttons up to date. */
export function controlShots(cameraController: CameraController): () => void {
  const buttons = [...find("shots").querySelectorAll("button")];
  for (const button of buttons) button.addEventListener("click", () => cameraController.frame(button.value as Shot));
  find("canvas").addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
    if (!ctrlKey && !metaKey && !altKey) buttons[Number(key) - 1]?.click();
  });
  return () => {
    for (const button of buttons) {
      const pressed = String(button.value === cameraController.shot);
      if (button.getAttribute("aria-pressed") !== pressed) button.setAttribute("aria-pressed", pressed);
    }
  };
}
