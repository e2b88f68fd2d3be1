// A receiver of the VMC protocol, written from its specification and from Unity's HumanBodyBones.
import { fromBuffer } from "osc-min";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { Quaternion, Vector3 } from "three";
import { PATIENCE_MS } from "../../support/client.js";

const chain = (...names) => names.slice(1).map((name, i) => [name, names[i]]);
const limbs = (side) => {
  const on = (...names) => names.map((name) => side + name);
  return [
    ...chain("Head", ...on("Eye")),
    ...chain("Hips", ...on("UpperLeg", "LowerLeg", "Foot", "Toes")),
    ...chain("UpperChest", ...on("Shoulder", "UpperArm", "LowerArm", "Hand")),
    ...["Thumb", "Index", "Middle", "Ring", "Little"].flatMap((finger) =>
      chain(...on("Hand", `${finger}Proximal`, `${finger}Intermediate`, `${finger}Distal`)),
    ),
  ];
};

/** Parents first. */
export const UNITY_PARENTS = Object.fromEntries([
  ...chain(null, "Hips", "Spine", "Chest", "UpperChest", "Neck", "Head", "Jaw"),
  ...limbs("Left"),
  ...limbs("Right"),
]);

/** Each bone of a frame in Unity's world. A bone that was not sent is passed over. */
export function placeBones({ root, bones }) {
  const placed = {};
  for (const name of Object.keys(UNITY_PARENTS).filter((name) => bones[name])) {
    let parent = UNITY_PARENTS[name];
    while (parent && !placed[parent]) parent = UNITY_PARENTS[parent];
    const above = placed[parent] ?? root;
    placed[name] = {
      position: bones[name].position.clone().applyQuaternion(above.rotation).add(above.position),
      rotation: above.rotation.clone().multiply(bones[name].rotation),
    };
  }
  return placed;
}

/** Listens on loopback. `frames` has those that came whole, from OK to Apply. */
export async function marionette(port = 0) {
  const socket = createSocket({ type: "udp4", recvBufferSize: 1 << 20 });
  const waiters = new Set();
  let frame;

  function take(message) {
    const [first, ...rest] = message.args.map(({ value }) => value);
    const transform = () => ({
      name: first,
      position: new Vector3().fromArray(rest),
      rotation: new Quaternion().fromArray(rest, 3),
    });
    if (message.address === "/VMC/Ext/OK") {
      receiver.loaded = first;
      frame = first ? { bones: {}, shapes: {}, messages: [] } : undefined;
    }
    if (message.address === "/VMC/Ext/Blend/Val") receiver.shapes[first] = rest[0];
    if (!frame) return;
    frame.messages.push(message);
    if (message.address === "/VMC/Ext/T") frame.time = first;
    if (message.address === "/VMC/Ext/Root/Pos") frame.root = transform();
    if (message.address === "/VMC/Ext/Bone/Pos") {
      // A full receive buffer can lose the end of one frame and the start of the next.
      if (frame.bones[first]) return void (frame = undefined);
      frame.bones[first] = transform();
    }
    if (message.address === "/VMC/Ext/Blend/Val") frame.shapes[first] = rest[0];
    if (message.address === "/VMC/Ext/Blend/Apply") {
      receiver.frames.push(frame);
      frame = undefined;
    }
  }

  socket.on("message", (datagram) => {
    receiver.largestDatagram = Math.max(receiver.largestDatagram, datagram.length);
    fromBuffer(datagram).elements.forEach(take);
    for (const check of waiters) check();
  });
  const receiver = {
    frames: [],
    shapes: {},
    largestDatagram: 0,
    close: () => new Promise((done) => socket.close(done)),

    /** The first frame that passes. */
    until: (passes) =>
      new Promise((done, fail) => {
        const timer = setTimeout(() => fail(new Error(`timed out waiting for ${passes}`)), PATIENCE_MS);
        const check = () => {
          const found = receiver.frames.find(passes);
          if (!found) return;
          waiters.delete(check);
          clearTimeout(timer);
          done(found);
        };
        waiters.add(check);
        check();
      }),
  };
  socket.bind(port, "127.0.0.1");
  await once(socket, "listening");
  return Object.assign(receiver, { port: socket.address().port, address: `127.0.0.1:${socket.address().port}` });
}
