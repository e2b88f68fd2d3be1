// VMC output, read by osc-min and put together as a Unity receiver would.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { Quaternion, Vector3 } from "three";
import { withAlsa } from "../support/alsa.js";
import { connect } from "../support/client.js";
import { positions, quaternion } from "../support/motion.js";
import { validator } from "../support/schemas.js";
import { configFile, gestus, startServer } from "../support/server.js";
import { shellBlocks } from "./support/manual.js";
import { UNITY_PARENTS, marionette, placeBones } from "./support/marionette.js";
import { folded } from "./support/vmc-avatar.js";

const LONG = { timeout: 300_000 };
const ourName = (bone) =>
  (bone[0].toLowerCase() + bone.slice(1))
    .replace("ThumbProximal", "ThumbMetacarpal")
    .replace("ThumbIntermediate", "ThumbProximal");

describe("VMC output", LONG, () => {
  let server, watcher, first, second, third;
  before(async () => {
    [first, second, third] = await Promise.all([marionette(), marionette(), marionette()]);
    const vmc = [
      { to: second.address, scene: "shop", character: "ann", face: "arkit", fps: 20 },
      { to: third.address, scene: "shop", character: "bob", face: "vrm1", fps: 20 },
    ];
    server = await startServer({ args: ["--vmc", first.address], config: { server: { vmc } } });
    watcher = await connect(server.url, { character: "default", fps: 20 });
  });
  after(async () => {
    await server.stop();
    for (const receiver of [first, second, third]) receiver.close();
  });

  it("sends the specification's messages, with its types, in datagrams that need no fragments", async () => {
    const { messages } = await first.until(() => true);
    const forms = messages.map(({ address, args }) => `${address} ${args.map(({ type }) => type[0]).join("")}`);
    assert.deepEqual(
      [...new Set(forms)],
      [
        "/VMC/Ext/OK i",
        "/VMC/Ext/T f",
        "/VMC/Ext/Root/Pos sfffffff",
        "/VMC/Ext/Bone/Pos sfffffff",
        "/VMC/Ext/Blend/Val sf",
        "/VMC/Ext/Blend/Apply ",
      ],
    );
    assert.ok(first.largestDatagram <= 1232);
  });

  it("names bones as Unity does, and shapes as VRM 0.x does", async () => {
    const { bones, shapes, root } = await first.until(() => true);
    assert.deepEqual(Object.keys(bones).sort(), Object.keys(UNITY_PARENTS).sort());
    assert.equal(root.name, "root");
    const presets = "A I U E O Blink Blink_L Blink_R Joy Angry Sorrow Fun Surprised LookUp LookDown LookLeft LookRight";
    assert.deepEqual(Object.keys(shapes), presets.split(" "));
  });

  it("has its left at Unity's -X and its toes towards +Z", async () => {
    const placed = placeBones(await first.until(() => true));
    assert.ok(placed.LeftHand.position.x < -0.1 && placed.RightHand.position.x > 0.1);
    assert.ok(placed.LeftHand.position.y < placed.LeftLowerArm.position.y, "the arms hang");
    assert.ok(placed.LeftToes.position.z > placed.LeftFoot.position.z + 0.05);
  });

  it("points where it was told to, and puts every bone where the frame has it", async () => {
    watcher.send({ type: "place", position: [0.5, 0, -0.3], yaw: 35 });
    watcher.send('<bml id="b"><pointing id="p" target="2,1.6,1" mode="LEFT_HAND" start="0.5" relax="1000"/></bml>');
    const stroke = await watcher.until({ id: "b:p:stroke" });
    const { joints } = await watcher.until({ type: "character" });

    // Either side may skip a frame, so take one that both have.
    const twinOf = ({ time }) => watcher.all({ type: "frame" }).find((frame) => Math.abs(frame.time - time) < 1e-3);
    const isWhole = ({ bones }) => Object.keys(bones).length === joints.length;
    const received = await first.until((frame) => frame.time > stroke.time + 0.5 && isWhole(frame) && twinOf(frame));
    const placed = placeBones(received);
    const expected = positions(joints, folded(twinOf(received)));
    for (const [bone, { position }] of Object.entries(placed)) {
      const { x, y, z } = expected[ourName(bone)];
      assert.ok(position.distanceTo(new Vector3(-x, y, z)) < 1e-3, bone);
    }
    const finger = placed.LeftIndexDistal.position.clone().sub(placed.LeftIndexProximal.position);
    const aim = new Vector3(-2, 1.6, 1).sub(placed.LeftIndexProximal.position);
    assert.ok((finger.angleTo(aim) * 180) / Math.PI < 5);
    const heading = new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), (-35 * Math.PI) / 180);
    assert.ok((placed.Hips.rotation.angleTo(heading) * 180) / Math.PI < 15);
    watcher.send({ type: "interrupt" });
  });

  it("turns the head and hands truly on a receiver that has no UpperChest", async (t) => {
    watcher.send('<bml id="w"><gaze id="z" target="-3 1 -1" influence="WAIST" ready="1.5" relax="1000"/></bml>');
    const ready = await watcher.until({ id: "w:z:ready" });
    const { joints } = await watcher.until({ type: "character" });
    const twinOf = ({ time }) => watcher.all({ type: "frame" }).find((frame) => Math.abs(frame.time - time) < 1e-3);
    const isWhole = ({ bones }) => Object.keys(bones).length === joints.length;
    const received = await first.until((frame) => frame.time > ready.time && isWhole(frame) && twinOf(frame));
    const frame = twinOf(received);
    assert.ok(quaternion(frame.rotations.upperChest).angleTo(new Quaternion()) > 0.1);
    const unturned = { ...received.bones.UpperChest, rotation: new Quaternion() };
    const placed = placeBones({ ...received, bones: { ...received.bones, UpperChest: unturned } });
    const turnOf = (index) =>
      index < 0
        ? new Quaternion()
        : turnOf(joints[index].parent).multiply(quaternion(frame.rotations[joints[index].name]));
    for (const bone of ["Head", "LeftHand", "RightHand"]) {
      const { x, y, z, w } = turnOf(joints.findIndex(({ name }) => name === ourName(bone)));
      assert.ok(placed[bone].rotation.angleTo(new Quaternion(x, -y, -z, w)) < 0.005, bone);
      const shift = placed[bone].position
        .clone()
        .multiply(new Vector3(-1, 1, 1))
        .distanceTo(positions(joints, frame)[ourName(bone)]);
      t.diagnostic(`${bone} is ${(1000 * shift).toFixed(1)} mm from its joint`);
      assert.ok(shift < 0.03, bone);
    }
    watcher.send({ type: "interrupt" });
  });

  it("opens and shuts the mouth in speech", async () => {
    watcher.send({ type: "say", text: "Ah, a calm father's large dark car, far, far from the harbour." });
    const open = await first.until(({ shapes }) => shapes.A > 0.2);
    await first.until(({ shapes, time }) => time > open.time && shapes.A === 0);
  });

  it("gives each character its own port, face and rate", async () => {
    const shop = await connect(server.url, { scene: "shop", frames: "none" });
    shop.send({ type: "place", character: "bob", position: [3, 0, 0] });
    const bob = await third.until(({ bones }) => bones.Hips.position.x < -2.5);
    const ann = await second.until(({ time }) => time >= bob.time);
    assert.ok(Math.abs(ann.bones.Hips.position.x) < 0.5);
    assert.ok("blinkLeft" in bob.shapes && "aa" in bob.shapes);
    assert.equal(Object.keys(ann.shapes).length, 52);
    assert.ok("JawOpen" in ann.shapes && "EyeBlinkLeft" in ann.shapes);
    for (const { time } of second.frames) assert.ok(Math.abs(time * 20 - Math.round(time * 20)) < 0.01, `${time}`);
  });

  it("says when a character leaves, comes back, and when the server stops", async () => {
    const bob = await connect(server.url, { scene: "shop", character: "bob", frames: "none" });
    bob.send({ type: "remove" });
    await third.until(() => third.loaded === 0);
    bob.send('<bml><faceShift amount="1"><lexeme lexeme="OPEN_MOUTH"/></faceShift></bml>');
    await third.until(() => third.loaded === 1 && third.shapes.aa > 0.1);
    await server.stop();
    await third.until(() => third.loaded === 0);
    assert.deepEqual([...new Set(Object.values(third.shapes))], [0]);
  });
});

it("goes on when nobody listens, and is heard by a receiver that comes later", LONG, async (t) => {
  const gone = await marionette();
  await gone.close();
  const server = await startServer({ args: ["--vmc", gone.address] });
  t.after(() => server.stop());
  const watcher = await connect(server.url, { fps: 5 });
  await watcher.until(({ type, time }) => type === "frame" && time > watcher.hello.time + 0.3);
  const late = await marionette(gone.port);
  t.after(() => late.close());
  await late.until(() => true);
  assert.equal(server.output.stderr, "");
});

it("refuses wrong receivers, as the schema does", LONG, async () => {
  for (const address of ["", ":1", "localhost:", "localhost:0", "localhost:65536", "localhost:1x", "[::1", "::1"]) {
    const { status, stderr } = await gestus(["serve", "--port", "0", `--vmc=${address}`]);
    assert.equal(status, 2, address);
    assert.match(stderr, /--vmc: expected HOST:PORT/);
  }

  const to = "127.0.0.1:39539";
  const good = [
    [{ to }],
    [{ to: "localhost" }],
    [{ to: "[::1]:1", scene: "s", character: "c", face: "vrm1", normalised: true, fps: 1 }],
  ];
  const bad = [[{}], [to], [{ to: "a b" }], [{ to, fps: 61 }], [{ to, face: "vrm" }], [{ to, character: "" }]];
  bad.push([{ to, port: 1 }], Array(33).fill({ to }));
  const files = [...good, ...bad].map((vmc) => configFile({ server: { vmc } }));
  const { stdout } = await gestus(["check", ...files]);
  const fits = validator("server");
  [...good, ...bad].forEach((vmc, i) => {
    assert.equal(!stdout.includes(files[i]), i < good.length, JSON.stringify(vmc));
    assert.equal(fits({ server: { vmc } }), i < good.length, JSON.stringify(vmc));
  });
  assert.match(stdout, /server\.vmc.*0.*fps/);
});

it("refuses two characters on one port, and more scenes than the limit", LONG, async (t) => {
  const [one, other] = await Promise.all([marionette(), marionette()]);
  t.after(() => Promise.all([one.close(), other.close()]));
  const serve = (server) => gestus(["serve", "--port", "0", "--vmc", one.address, "--config", configFile({ server })]);
  const twice = await serve({ vmc: [{ to: one.address, character: "ann" }] });
  assert.deepEqual([twice.status, twice.stdout], [1, ""]);
  assert.match(twice.stderr, /each character needs a port of its own/);
  const crowded = await serve({ vmc: [{ to: other.address, scene: "other" }], limits: { scenes: 1 } });
  assert.deepEqual([crowded.status, crowded.stdout], [1, ""]);
  assert.match(crowded.stderr, /server\.limits\.scenes/);
});

it("runs the manual's command, on a free port", LONG, async (t) => {
  const receiver = await marionette();
  t.after(() => receiver.close());
  const [program, command, ...args] = shellBlocks("docs/vmc.md")[0]
    .replace("127.0.0.1:39539", receiver.address)
    .split(" ");
  assert.deepEqual([program, command], ["gestus", "serve"]);
  const server = await startServer({ args, env: withAlsa("pcm.!default { type hw  card 99 }") });
  t.after(() => server.stop());
  await receiver.until(() => true);
});
