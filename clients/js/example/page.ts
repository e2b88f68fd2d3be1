// A character in your own three.js scene, who says what you type. The address may have ?server=URL.
import { connect, SpeechPlayer } from "gestus";
import { bindThree } from "gestus/three";
import * as THREE from "three";

const form = document.forms[0];
const [field, status] = [form.elements[0] as HTMLInputElement, form.elements[2] as HTMLOutputElement];
addEventListener("unhandledrejection", ({ reason }) => (status.value = reason.message));
addEventListener("error", ({ error }) => (status.value = error.message));

const renderer = new THREE.WebGLRenderer({ canvas: document.querySelector("canvas") ?? undefined, antialias: true });
renderer.toneMapping = THREE.NeutralToneMapping;
const camera = new THREE.PerspectiveCamera(30, 1);
camera.position.set(0, 1.35, 2);
const sun = new THREE.DirectionalLight(0xffffff, 2);
sun.position.set(1, 2, 3);
const scene = new THREE.Scene().add(sun, new THREE.HemisphereLight(0xffffff, 0xd2b8ae, 1.4));
scene.background = new THREE.Color(0xdde6ec);

const client = await connect({ url: new URLSearchParams(location.search).get("server") ?? undefined });
const player = new SpeechPlayer(client);
const characters = bindThree(client, scene);
renderer.setAnimationLoop(() => {
  characters.update();
  renderer.render(scene, camera);
});

status.value = "Ready.";
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  player.unblock();
  const { spoken } = await client.say(field.value);
  status.value = `Said: ${spoken}`;
});
