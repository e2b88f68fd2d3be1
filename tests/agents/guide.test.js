// Runs docs/voice-agents.md as it is written, with a stand-in for OpenAI and a simulated sound card.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, before, describe, it } from "node:test";
import { Vector3 } from "three";
import { pages } from "../docs/pages.js";
import { connect } from "../support/client.js";
import { positions } from "../support/motion.js";
import { GESTUS, scratchFile } from "../support/server.js";
import { speak, startService } from "./service.js";
import { startSoundCard } from "./sound-card.js";

const { blocks } = pages.find(({ path }) => path === "docs/voice-agents.md");
const code = (language) => blocks.filter((block) => block.language === language).map((block) => block.code);
const [SERVE, TRY, PIPECAT, LIVEKIT, PLAIN] = code("sh");
const PAINTING = new Vector3(...JSON.parse(code("json")[0]).props.painting.position);
const QUESTION = "What is that on the wall over there?";
const ANSWER = "Our oldest work. If you have a moment to spare, do look at [point:painting]this painting.";

// The frameworks are installed already, so `pip install` only checks that they are what it asks for.
const PRELUDE = `
  make() { [ "$1" = run ] && exec "$GESTUS" serve --port 0 \${2#ARGS=}; }
  python() { exec "$PYTHON" "$@"; }
  pip() { "$PYTHON" "$CHECK_INSTALL" "$@"; }
`;

describe("the voice agent guide", { timeout: 900_000 }, () => {
  const folder = scratchFile("project");
  let service, server, url;

  function run(command, env) {
    const script = PRELUDE + command.replaceAll("http://127.0.0.1:7480", url);
    const child = spawn("bash", ["-euc", script], {
      cwd: folder,
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
      env: {
        ...process.env,
        ...{ GESTUS, GESTUS_TOKEN: "", GESTUS_URL: url, OPENAI_BASE_URL: service.url, OPENAI_API_KEY: "stand-in" },
        ...{ LIVEKIT_URL: "", LIVEKIT_API_KEY: "", LIVEKIT_API_SECRET: "" },
        PYTHON: resolve("build/agents-python/bin/python"),
        PYTHONPATH: "clients/python/src",
        CHECK_INSTALL: resolve("tests/agents/check_install.py"),
        ...env,
      },
    });
    const program = { child, output: "", closed: once(child, "close") };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (program.output += text));
    program.stop = async (signal) => {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, signal);
      await program.closed;
    };
    return program;
  }

  async function finish(command) {
    const program = run(command);
    assert.equal((await program.closed)[0], 0, program.output);
    return program.output;
  }

  /** The line that was last begun must end whole, with a finger on the painting at the tagged word. */
  async function assertPointsOnTheWord(scene, text, from = 0) {
    const told = await scene.until(({ words }) => words?.some((word) => word.text === "this"), from);
    const end = await scene.until({ type: "progress", id: told.id.replace(/:speech$/, ":end") }, from);
    assert.equal(end.reason, "done");
    const texts = scene.messages.filter(({ id, words }) => id === told.id && words).map((each) => each.text.trim());
    assert.equal(texts.filter(Boolean).join(" "), text.replace(/\[.*?\]/g, ""));

    const time = told.time + told.words.find((word) => word.text === "this").end;
    const frame = await scene.until((each) => each.type === "frame" && each.time >= time, from);
    const joints = positions(scene.all({ type: "character" })[0].joints, frame);
    const [knuckle, tip] = [joints.rightIndexProximal, joints.rightIndexDistal];
    const off = (tip.clone().sub(knuckle).angleTo(PAINTING.clone().sub(knuckle)) * 180) / Math.PI;
    assert.ok(off < 5, `the finger is ${off} degrees off`);
    assert.deepEqual(scene.all({ type: "warning" }), []);
  }

  async function watch(t) {
    const scene = await connect(url, { fps: 20 });
    t.after(() => scene.close());
    service.spoken.length = 0;
    return scene;
  }

  function assertServiceWasUsed() {
    assert.match(service.prompts.at(-1), /^You are a museum guide[^]*\[point:[^]*painting/);
    assert.match(service.spoken.join(" "), /do look at this painting/);
  }

  async function converse(t, command, microphoneRate) {
    const [scene, card] = [await watch(t), startSoundCard(microphoneRate, 24000)];
    const agent = run(command, card.env);
    t.after(() => agent.stop("SIGKILL").then(card.stop));
    const exited = agent.closed.then(() => assert.fail("the agent has exited"));
    const talk = async () => {
      await scene.until({ type: "progress", reason: "done" });
      card.say(speak(QUESTION, microphoneRate));
      await assertPointsOnTheWord(scene, ANSWER);
    };
    await Promise.race([talk(), exited]).catch((error) => assert.fail(`${error.stack}\n${agent.output.slice(-6000)}`));
    assertServiceWasUsed();
    assert.equal(card.hasSounded, false, "the voice is heard twice");
  }

  before(async () => {
    service = await startService(QUESTION, (message) =>
      message.includes(QUESTION.slice(0, 24)) ? ANSWER : "Welcome.",
    );
    cpSync("clients/python", join(folder, "clients/python"), { recursive: true });
    const save = () => {
      for (const { saveAs, code } of blocks.filter((block) => block.saveAs)) {
        writeFileSync(join(folder, saveAs), code.replaceAll("http://127.0.0.1:7480", url));
      }
    };
    save();
    server = run(SERVE);
    const [printed] = await Promise.race([once(server.child.stdout, "data"), server.closed]);
    assert.match(String(printed), /^http/, server.output);
    url = String(printed).trim();
    save();
  });
  after(async () => {
    await Promise.all([server.stop("SIGTERM"), service.stop()]);
    assert.equal((await server.closed)[0], 0, server.output);
  });

  it("serves the scene, in which a line points and the prompt names the exhibits", async (t) => {
    const scene = await watch(t);
    assert.match(await finish(TRY), /"reason":"done"[^]*painting[^]*vase|"reason":"done"[^]*vase[^]*painting/);
    await assertPointsOnTheWord(scene, /-d '(.*?)'/.exec(TRY)[1]);
  });

  it("has a Pipecat agent answer the microphone", (t) => converse(t, PIPECAT, 16000));

  it("has a LiveKit agent answer the microphone", (t) => converse(t, LIVEKIT, 24000));

  it("answers with no framework", async (t) => {
    const scene = await watch(t);
    assert.equal(await finish(PLAIN), `${ANSWER.replace(/\[.*?\]/g, "")}\n`);
    await assertPointsOnTheWord(scene, ANSWER);
    assertServiceWasUsed();
  });

  it("quotes the examples as they are", () => {
    ["pipecat", "livekit"].forEach((name, index) => {
      const lines = (text) => text.split("\n").map((line) => line.trim());
      const example = lines(readFileSync(`clients/python/examples/${name}_agent.py`, "utf8"));
      const missing = lines(code("python")[index]).filter((line) => !example.includes(line));
      assert.deepEqual(missing, []);
    });
  });
});
