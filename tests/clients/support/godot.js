// Runs the Godot add-on headless, in a project of its own, on models that are described as JSON.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Vector3 } from "three";
import { PATIENCE_MS } from "../../support/client.js";
import { scratchFile } from "../../support/server.js";

/** tests/clients/godot/stagehand.gd says what a model is, and what is told of it. */
export function startGodot(t, url, models, env = {}) {
  const project = scratchFile("project");
  for (const folder of ["addons/gestus", "addons/gestus3", "example"]) {
    cpSync(join("clients/godot", folder), join(project, folder), { recursive: true });
  }
  cpSync("tests/clients/godot/stagehand.gd", join(project, "stagehand.gd"));
  writeFileSync(join(project, "project.godot"), "config_version=4\n");
  writeFileSync(join(project, "plan.json"), JSON.stringify({ url, models }));
  const home = { HOME: project, XDG_DATA_HOME: project, XDG_CONFIG_HOME: project, XDG_CACHE_HOME: project };
  const godot = spawn(
    "stdbuf",
    ["-oL", process.env.GODOT ?? "godot3-server", "--path", project, "-s", "stagehand.gd"],
    {
      env: { ...process.env, GESTUS_TOKEN: "", LANG: "en_US.UTF-8", ...home, ...env },
    },
  );
  const closed = once(godot, "close");
  t.after(() => (godot.kill("SIGKILL"), closed));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    godot[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
      godot.emit("output");
    });
  }
  const everything = () => output.stdout + output.stderr;
  const reports = () => [...output.stdout.matchAll(/^> (.*)\n/gm)].map(([, json]) => JSON.parse(json));

  const until = (find) =>
    new Promise((done, fail) => {
      const finish = (settle, value) => {
        clearTimeout(timer);
        godot.off("output", check);
        settle(value);
      };
      const giveUp = () => finish(fail, new Error(`waiting for ${find}, Godot said:\n${everything().slice(0, 3000)}`));
      const check = () => (/SCRIPT ERROR/.test(everything()) ? giveUp() : find() && finish(done, find()));
      const timer = setTimeout(giveUp, PATIENCE_MS);
      godot.on("output", check);
      closed.then(giveUp);
      check();
    });

  return {
    project,
    output,
    prints: (pattern) => until(() => pattern.exec(everything())),
    /** The report of that kind and number. */
    tells: (model, what, number = 0) =>
      until(() => reports().filter((report) => report.model === model && report.what === what)[number]),
  };
}

export const POINTING = `<bml id="point"><pointing id="p" target="lamp" mode="LEFT_HAND" stroke="1.2" relax="1000"/>
  <event id="e" message="pose" start="1.7"/></bml>`;

/** Degrees by which the left index finger of a "pose" misses. */
export function missOf({ places, bones }, target) {
  const [knuckle, tip] = [bones.leftIndexProximal, bones.leftIndexDistal].map((bone) => new Vector3(...places[bone]));
  assert.ok(knuckle.distanceTo(tip) > 0);
  return (tip.sub(knuckle).angleTo(new Vector3(...target).sub(knuckle)) * 180) / Math.PI;
}
