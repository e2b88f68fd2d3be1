// A motion file's own forward kinematics, worked out without Gestus.
import { readFileSync } from "node:fs";
import { AnimationMixer, MathUtils, Object3D, PropertyBinding, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** An End Site is called `PARENT-end`. three's own loader adds positions to offsets, which these files do not mean. */
function openBvh(text) {
  const [head, motion] = text.split("MOTION");
  const root = new Object3D();
  const channels = [];
  let node = root;
  for (const line of head.split("\n")) {
    const [word, ...rest] = line.trim().split(/\s+/);
    if (["ROOT", "JOINT", "End"].includes(word)) {
      const name = PropertyBinding.sanitizeNodeName(rest[0]);
      const child = Object.assign(new Object3D(), { name: word === "End" ? `${node.name}-end` : name });
      node.add(child);
      node = child;
    } else if (word === "OFFSET") node.position.fromArray(rest.map(Number));
    else if (word === "CHANNELS") channels.push(...rest.slice(1).map((kind) => [node, kind]));
    else if (word === "}") node = node.parent;
  }
  const [, timing, ...rows] = motion.trim().split(/\s*\n/);
  const step = Number(timing.split(":")[1]);
  const seek = (time) => {
    const row = rows[Math.round(time / step)].trim().split(/\s+/).map(Number);
    root.traverse((each) => each.quaternion.identity());
    channels.forEach(([each, kind], i) => {
      if (kind.endsWith("position")) each.position[kind[0].toLowerCase()] = row[i];
      else each[`rotate${kind[0]}`](MathUtils.degToRad(row[i]));
    });
  };
  return { root, seek, step };
}

async function openGlb(bytes, name) {
  const { scene, animations } = await new GLTFLoader().parseAsync(new Uint8Array(bytes).buffer, "");
  const mixer = new AnimationMixer(scene);
  mixer.clipAction(animations.find((clip) => clip.name === name) ?? animations[0]).play();
  return { root: scene, seek: (time) => mixer.setTime(time), step: 1 / 60 };
}

/** `seek` poses the file, `place` tells where a node then is, and `step` is the time between frames. */
export async function openCapture(path, clip) {
  const bytes = readFileSync(path);
  const { root, seek, step } = path.endsWith(".bvh") ? openBvh(String(bytes)) : await openGlb(bytes, clip);
  const place = (name) => root.getObjectByName(PropertyBinding.sanitizeNodeName(name)).getWorldPosition(new Vector3());
  return { seek, place, step };
}
