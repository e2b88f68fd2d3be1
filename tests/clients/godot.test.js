import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { Vector3 } from "three";
import { makeAvatar } from "../support/avatars.js";
import { connect } from "../support/client.js";
import { positions } from "../support/motion.js";
import { scratchFile, startServer } from "../support/server.js";
import { POINTING, missOf, startGodot } from "./support/godot.js";
import { NAMINGS, boneNames, humanoid } from "./support/humanoids.js";

const TOKEN = "a secret that is long enough for the server";
const ENV = { GESTUS_TOKEN: TOKEN };
const LAMP = [2, 1.9, 1.5];
const LONG_LINE = "Ah, a calm father's large dark car, far, far from the harbour.";

describe("the Godot add-on", { timeout: 900_000 }, () => {
  const serve = (args) => startServer({ args, env: ENV, config: { speech: { voice: "kal16" } } });
  let server, joints;
  const watch = (scene, frames = "none") => connect(server.url, { scene, frames, fps: 20, token: TOKEN });
  const model = (name, more, naming = NAMINGS.mixamo, build) => ({
    ...{ name, shapes: [], settings: {}, target: LAMP },
    ...humanoid(joints, naming, build),
    ...more,
  });

  before(async () => {
    server = await serve();
    const watcher = await watch("first");
    ({ joints } = await watcher.until({ type: "character" }));
    await watcher.close();
  });
  after(() => server.stop());

  it("puts the frames on any humanoid, and points at a point of Godot's world", async (t) => {
    const builds = {
      mixamo: { units: 100, zUp: true },
      unreal: { droop: 45, units: 100 },
      rigify: { droop: 30 },
      vroid: { facesAway: true, rolls: false },
      halfBody: { droop: 45, units: 100, zUp: true },
    };
    const names = Object.keys(builds);
    const turned = (name, [x, y, z]) => (builds[name].facesAway ? [-x, y, -z] : [x, y, z]);
    const models = names.map((name) => model(name, { target: turned(name, LAMP) }, NAMINGS[name], builds[name]));
    const godot = startGodot(t, server.url, models, ENV);
    const check = async (name) => {
      const watcher = await watch(name, "json");
      await watcher.until({ type: "target", name: "lamp" });
      watcher.send({ type: "place", position: [0.4, 0, -0.3], yaw: 20 });
      for (const prop of ["cup", "gone"]) watcher.send({ type: "prop", name: prop, position: [-3, 1, -3] });
      watcher.send({ type: "prop", name: "gone", remove: true });
      watcher.send(POINTING);
      const pose = await godot.tells(name, "pose");
      assert.deepEqual([Object.keys(pose.props), pose.props.cup.holder], [["cup"], null]);
      assert.deepEqual(pose.bones, boneNames(joints, NAMINGS[name]));
      assert.ok(missOf(pose, turned(name, LAMP)) < 5, name);
      const expected = positions(
        joints,
        await watcher.until(({ type, time }) => type === "frame" && time >= pose.time),
      );
      const errors = Object.entries(pose.bones).map(([joint, bone]) => {
        const error = new Vector3(...turned(name, pose.places[bone])).distanceTo(expected[joint]);
        assert.ok(error < 0.03, `${name}: ${joint} is off by ${error} m`);
        return error;
      });
      t.diagnostic(
        `${name}: ${(1000 * Math.max(...errors)).toFixed(1)} mm, ${missOf(pose, turned(name, LAMP)).toFixed(2)} degrees`,
      );
      await watcher.close();
    };
    await Promise.all(names.map(check));
    assert.equal(godot.output.stderr, "");
  });

  it("moves whatever a face has, and lets go of it", async (t) => {
    const mouths = {
      arkit: ["blendShape1.jawOpen", "blendShape1.mouthFunnel", "mouthSmile_L"],
      visemes: ["vrc.v_aa", "vrc.v_oh", "mouthSmileLeft"],
      presets: ["Face.M_F00_000_00_Fcl_MTH_A", "Fcl_MTH_O", "Fcl_ALL_Joy"],
      mapped: ["gape", "jawOpen", "grin"],
    };
    const settings = { mapped: { shape_map: { jawOpen: "gape", mouthSmileLeft: "grin" } } };
    const play = [
      `<bml><speech id="s"><text>${LONG_LINE}</text></speech><emotion name="happy" start="0" end="s:end"/>
      <event message="pose" start="s:end+1"/></bml>`,
    ];
    const models = Object.entries(mouths).map(([name, shapes]) =>
      model(name, { shapes: [...shapes, "ears"], play, settings: settings[name] ?? {} }),
    );
    const godot = startGodot(t, server.url, [...models, model("jaw", { play }, NAMINGS.unreal)], ENV);
    for (const [name, [mouth, second, smile]] of Object.entries(mouths)) {
      const { peaks, shapes } = await godot.tells(name, "pose");
      assert.ok(peaks[mouth] > 0.15 && peaks[smile] > 0.05, `${name}: ${JSON.stringify(peaks)}`);
      assert.ok(shapes[mouth] < 0.1 && peaks.ears === 0, name);
      if (name === "mapped") assert.equal(peaks[second], 0);
    }
    assert.ok((await godot.tells("jaw", "pose")).jaw > 0.06);
  });

  it("plays the speech, joins its parts, and cuts it when told to", async (t) => {
    const godot = startGodot(t, server.url, [model("voice é&", { settings: { delay: 1 } })], ENV);
    const director = await watch("voice é&");
    await godot.tells("voice é&", "connected");
    const order = (message, number) => {
      director.send(`<bml composition="APPEND"><event message="${message}" start="0.3"/></bml>`);
      return godot.tells("voice é&", message, number);
    };
    const tone = (seconds, hertz) => {
      const samples = Int16Array.from(
        { length: 16000 * seconds },
        (_, n) => 16000 * Math.sin((Math.PI * hertz * n) / 8000),
      );
      return { type: "audio", rate: 16000, pcm: Buffer.from(samples.buffer).toString("base64") };
    };
    await order("record");
    for (const more of [true, true, false]) director.send({ ...tone(0.5, 200), block: "parts", more });
    director.send({ ...tone(30, 1000), block: "cut" });
    await director.until({ id: "cut:speech:start" });
    director.send('<bml><interrupt target="cut" start="1"/></bml>');
    await director.until({ id: "cut:end" });
    await order("save");

    const wav = readFileSync(join(godot.project, "heard.wav"));
    const rate = wav.readUInt32LE(24);
    const heard = Array.from({ length: (wav.length - 44) / 4 }, (_, n) => wav.readInt16LE(44 + 4 * n));
    const rises = heard.flatMap((sample, n) => (heard[n - 1] < 4000 && sample >= 4000 ? n : []));
    const cyclesAt = (hertz) => rises.filter((n, i) => Math.abs((n - rises[i - 1]) / rate - 1 / hertz) < 1e-4).length;
    t.diagnostic(`of 300 cycles ${cyclesAt(200)} were heard, and ${cyclesAt(1000)} of the tone that was cut`);
    // A starved machine loses some of the sound, so these are loose.
    assert.ok(cyclesAt(200) > 30 && cyclesAt(200) <= 300);
    assert.ok(cyclesAt(1000) > 100 && cyclesAt(1000) < 20_000);
    assert.equal((await godot.tells("voice é&", "save")).speaking, false);

    director.send(tone(1, 200));
    assert.equal((await order("record", 1)).generators, 1, "a later line of the same rate has the same generator");
  });

  it("runs the example, and takes or misses the bones that it cannot guess", async (t) => {
    const nameless = { ...NAMINGS.vroid, sided: (name, side) => Buffer.from(side[0] + name).toString("hex") };
    const { leftHand, rightHand, leftFoot, rightFoot, leftUpperArm } = boneNames(joints, nameless);
    const settings = { bone_map: { leftHand, rightHand, leftFoot, rightFoot, neck: "" } };
    const models = [
      model("example", { script: "res://example/greeter3.gd" }),
      model("given", { settings, play: [POINTING] }, nameless),
      model("unknown", { say: ["Hi."] }, nameless),
    ];
    const godot = startGodot(t, server.url, models, ENV);
    const { bones } = await godot.tells("given", "pose");
    assert.deepEqual([bones.leftUpperArm, bones.hips, bones.neck], [leftUpperArm, "J_Bip_C_Hips", undefined]);
    await godot.prints(/no bone looks like a person's leftUpperArm; name it in `bone_map`/);
    assert.equal((await godot.tells("unknown", "end")).reason, "done");
    await godot.prints(/The block show is done\./);
  });

  it("waits for one block, however it and the others end", async (t) => {
    const godot = startGodot(t, server.url, [model("waits", { waits: true })], ENV);
    const wanted = { unsent: "interrupted", refused: "failed", malformed: "failed" };
    Object.assign(wanted, { next: "done", over: "interrupted", again: "done" });
    for (const [wait, reason] of Object.entries(wanted))
      assert.equal((await godot.tells("waits", wait)).reason, reason, wait);
  });

  it("keeps to the lookAt and the binary expressions of the server's VRM", async (t) => {
    const shapes = ["aa", "lookLeft", "lookRight"];
    const face = { morphs: { m: "lips" }, expressions: Object.fromEntries(shapes.map((shape) => [shape, "m"])) };
    const rules = { aa: { isBinary: true } };
    const vrm = (lookAt) => makeAvatar({ vrm: 1, prefix: "mixamorig_", without: /jaw/, lookAt, ...face, rules });
    const play = [
      `<bml><gaze target="3 1.6 1" influence="EYES" start="0" end="99"/><speech id="s"><text>Far.</text></speech>
      <event message="pose" start="s:end+1"/></bml>`,
    ];
    const types = ["bone", "expression"];
    const characters = Object.fromEntries(types.map((type) => [type, { avatar: scratchFile("a.vrm", vrm(type)) }]));
    const own = await startServer({ config: { characters } });
    t.after(() => own.stop());
    const models = [...types, "free"].map((name) => model(name, { shapes, play, settings: { character: name } }));
    const godot = startGodot(t, own.url, models);
    const [bone, expression, free] = await Promise.all(models.map(({ name }) => godot.tells(name, "pose")));
    assert.ok(free.turns.leftEye > 30 && free.peaks.aa < 1, JSON.stringify(free.turns));
    for (const eye of ["leftEye", "rightEye"]) {
      assert.ok(bone.turns[eye] > 7 && bone.turns[eye] < 10.5, `${bone.turns[eye]}`);
      assert.ok(expression.turns[eye] < 0.5);
    }
    assert.deepEqual([bone.shapes.lookLeft, bone.peaks.aa, expression.shapes.lookRight], [0, 1, 0]);
    assert.ok(expression.shapes.lookLeft > 0.7);
  });

  it("leaves a scene closed until it is given a command", async (t) => {
    const godot = startGodot(t, server.url, [model("shut"), model("timer")], ENV);
    const [director, timer] = [await watch("shut"), await watch("timer")];
    await Promise.all([director.until({ type: "target", name: "lamp" }), godot.tells("timer", "connected")]);
    director.send({ type: "close" });
    await godot.tells("shut", "disconnected");
    // A lost connection would have been opened again several times by then.
    timer.send('<bml><event message="nod" start="2"/></bml>');
    await godot.tells("timer", "nod");
    const { id, reason } = await godot.tells("shut", "end");
    assert.deepEqual([id, reason], ["nod", "done"]);
    const { stdout, stderr } = godot.output;
    assert.ok(stdout.lastIndexOf('"what":"connected"') > stdout.indexOf('"what":"nod"'), stdout);
    assert.equal(stderr, "");
    await timer.close();
  });

  it("ends its blocks when the server is lost, and comes back", async (t) => {
    const godot = startGodot(t, server.url, [model("lost", { play: [POINTING] })], ENV);
    await godot.tells("lost", "pose");
    await server.stop({ signal: "SIGKILL", status: "SIGKILL" });
    const { id, reason } = await godot.tells("lost", "end");
    assert.deepEqual([id, reason], ["point", "disconnected"]);
    await godot.tells("lost", "disconnected");
    server = await serve(["--port", new URL(server.url).port]);
    await godot.tells("lost", "connected", 1);
    const director = await watch("lost");
    director.send({ type: "target", name: "lamp", position: [0.2, 1.4, 3] });
    director.send(POINTING);
    assert.ok(missOf(await godot.tells("lost", "pose", 1), [0.2, 1.4, 3]) < 5);
    assert.ok(!godot.output.stderr.includes("secret"));
  });
});

describe("the Godot add-on's two versions", () => {
  const read = (path) => readFileSync(join("clients/godot/addons", path), "utf8");

  it("have the same functions and settings", () => {
    const members = (path) => read(path).match(/(?<=^func )\w+|(?<=^const )\w+_CLASS|(?<=export.* var ).*/gm);
    for (const file of ["engine.gd", "gestus_character.gd"]) {
      assert.deepEqual(members(`gestus4/${file}`), members(`gestus3/${file}`));
    }
  });

  it("share no code that uses what Godot 4 has renamed or removed", () => {
    const ONLY_IN_3 =
      /\b(Quat|Transform|Spatial|Skeleton|MeshInstance|Reference|Pool\w+Array|JSON|File|export|onready|yield|setget|tool|parse_json|to_json|funcref|deg2rad|rad2deg|range_lerp|stepify|linear2db)\b|\.(empty|connect|instance|xform|linear_interpolate|max_axis|subarray|to_utf8|percent_encode|get_ticks_\w+|right|remove|invert)\(|:=/;
    for (const file of readdirSync("clients/godot/addons/gestus")) {
      assert.doesNotMatch(read(`gestus/${file}`).replace(/"(\\.|[^"\\\n])*"|#.*/g, ""), ONLY_IN_3, file);
    }
  });
});
