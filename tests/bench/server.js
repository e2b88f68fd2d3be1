// The real server on loopback: many characters, many clients, several threads, and the wait for a block's first frame.
// Arguments choose among those: characters, clients, threads and latency.
import { readFileSync, readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../support/client.js";
import { request } from "../support/http.js";
import { startServer } from "../support/server.js";
import { countingClient } from "./support/counter.js";

const TURN_MS = 4000;
const LEXEMES = ["BEAT", "OFFER", "WAVE", "LARGE", "ME", "CHOP", "CONTRAST", "POINT", "SHRUG"];
const EMOTES = ["smile", "surprise", "frown"];
const PLACES = ["river", "market", "bridge", "garden"];

/** The same work as in character.c. The lines repeat, so the voice's cache has them, and synthesis is not measured. */
function turn(character, number) {
  const draw = character + 3 * number;
  const gestures = ["b", "c", "d"].map(
    (mark, i) => `<gesture id="g${i}" lexeme="${LEXEMES[(draw + i) % LEXEMES.length]}" stroke="s:${mark}"/>`,
  );
  return `<bml id="turn${number}" characterId="c${character}" composition="APPEND"><speech id="s" perform="body"><text>
    <sync id="a"/>People who <sync id="b"/>live by the ${PLACES[draw % PLACES.length]} <sync id="c"/>often bring us
    <sync id="d"/>fresh bread and small gifts.</text></speech>${gestures.join("")}
    <gaze id="z" target="${draw % 2 ? 150 : -150},1.5,300" start="s:a" end="s:end"/>
    <emote id="e" name="${EMOTES[(character + number) % EMOTES.length]}" start="s:a" end="s:end"/></bml>`;
}

/** Gives each character a turn every TURN_MS, at its own moment. Returns a function that stops it. */
function keepBusy(count, send) {
  const start = performance.now();
  let sent = 0;
  const timer = setInterval(() => {
    for (; sent < ((performance.now() - start) / TURN_MS) * count; sent++)
      send(sent % count, turn(sent % count, Math.floor(sent / count)));
  }, 10);
  return () => clearInterval(timer);
}

async function reading(server) {
  const { text } = await request(`${server.url}/metrics`);
  const metric = (name) => Number(text.match(new RegExp(`^gestus_${name} (.*)`, "m"))[1]);
  const tasks = readdirSync(`/proc/${server.pid}/task`).map((task) => `/proc/${server.pid}/task/${task}`);
  const seconds = (paths) => paths.reduce((sum, path) => sum + parseInt(readFileSync(`${path}/schedstat`)) / 1e9, 0);
  return {
    clock: performance.now() / 1000,
    ticks: metric("ticks_total"),
    late: metric("late_ticks_total"),
    ticking: seconds(tasks.filter((task) => String(readFileSync(`${task}/comm`)).includes("scenes"))),
    all: seconds(tasks),
    stolen: Number(String(readFileSync("/proc/stat")).split(/\s+/)[8]) / 100, // by a virtual machine's host
  };
}

/** Plays `count` active characters to `clients`, and prints a row. */
async function load(server, count, clients, send, seconds) {
  let warning;
  // The gestures come so thick that some lose their hand to the next, and all the lines are first asked for at once.
  const isFault = (text) => text[9] === "w".charCodeAt(0) && !/is not played whole|VOICE_LATE/.test(text);
  clients[0].onText = (text) => (warning ??= isFault(text) ? String(text) : undefined);
  const stop = keepBusy(count, send);
  await sleep(TURN_MS + 1000);
  const frames = () => clients.reduce((sum, client) => sum + client.frames, 0);
  const [before, framesBefore] = [await reading(server), frames()];
  await sleep(1000 * seconds);
  const [after, framesAfter] = [await reading(server), frames()];
  const { json: cast } = await request(`${server.url}/characters`);
  stop();
  for (const client of clients) client.close();
  await server.stop();
  if (warning) throw new Error(warning);

  const [ticks, late, ticking, all, stolen, clock] = ["ticks", "late", "ticking", "all", "stolen", "clock"].map(
    (k) => after[k] - before[k],
  );
  const cells = [
    [count, 10, 0],
    [clients.length, 8, 0],
    [(100 * cast.filter(({ speaking }) => speaking).length) / count, 11, 0],
    [100 * (1 - late / ticks), 10, 1],
    [(1000 * ticking) / ticks, 10, 2],
    [(1e6 * ticking) / ticks / count, 15, 2],
    [(framesAfter - framesBefore) / clients.length / clock, 9, 1],
    [all / clock, 6, 2],
    [(1000 * stolen) / clock, 12, 1],
  ];
  console.log(cells.map(([value, width, decimals]) => value.toFixed(decimals).padStart(width)).join(" "));
}

async function warmServer() {
  const server = await startServer({ config: { server: { sceneThreads: 1 } } });
  for (let line = 0; line < PLACES.length; line++)
    await request(`${server.url}/bml?scene=warm`, { body: turn(line, 0) });
  return server;
}

function heading(title) {
  console.log(title);
  console.log("characters  clients  speaking %  on time %  ms a tick  us a character  frames/s  cores  stolen ms/s");
}

async function characters() {
  heading(
    "Active characters on one scene thread, all driven and watched by one client. The first row is the baseline.",
  );
  for (const [count, seconds] of [
    [1, 4],
    [200, 4],
    [1000, 8],
    [1500, 8],
    [2000, 30],
  ]) {
    const server = await warmServer();
    const client = await countingClient(server.url, { frames: "binary" });
    client.send(JSON.stringify({ type: "remove", character: "default" }));
    await load(server, count, [client], (_, bml) => client.send(bml), seconds);
  }
}

async function clients() {
  heading("Clients that each drive and watch a character of their own. The first row is the baseline.");
  for (const [count, seconds] of [
    [10, 4],
    [1000, 10],
  ]) {
    const server = await warmServer();
    const all = [];
    while (all.length < count) {
      const batch = Array.from({ length: 10 }, (_, i) => ({ frames: "binary", character: `c${all.length + i}` }));
      all.push(...(await Promise.all(batch.map((query) => countingClient(server.url, query)))));
    }
    await load(server, count, all, (character, bml) => all[character].send(bml), seconds);
  }
}

/** More idle characters than the threads can keep up with, so that the rate is the most that they can do. */
async function threads() {
  const [most, count] = [Math.min(availableParallelism(), 4), 4000];
  console.log(`${3 * most} scenes of ${count} idle characters, unwatched. One thread is the baseline.`);
  console.log("threads  thousand frames/s  speed-up");
  let baseline;
  for (let sceneThreads = 1; sceneThreads <= most; sceneThreads *= 2) {
    const server = await startServer({ config: { server: { sceneThreads } } });
    const crowd = Array.from({ length: count }, (_, i) => `<bml characterId="c${i}"/>`);
    const scenes = [];
    for (let scene = 0; scene < 3 * most; scene++)
      scenes.push(await countingClient(server.url, { frames: "none", scene: `s${scene}`, character: "c0" }));
    for (const scene of scenes) for (const block of crowd) scene.send(block);
    const metrics = async () => (await request(`${server.url}/metrics`)).text;
    while (!(await metrics()).includes(`gestus_characters ${count * scenes.length}\n`)) await sleep(200);
    await sleep(4000);
    const before = await reading(server);
    await sleep(4000);
    const after = await reading(server);
    await server.stop({ signal: "SIGKILL", status: "SIGKILL" });
    for (const scene of scenes) scene.close();
    const rate = (((after.ticks - before.ticks) / (after.clock - before.clock)) * count * scenes.length) / sceneThreads;
    baseline ??= rate;
    console.log(
      String(sceneThreads).padStart(7),
      (rate / 1000).toFixed(0).padStart(18),
      (rate / baseline).toFixed(2).padStart(9),
    );
  }
}

async function latency() {
  const server = await startServer();
  const client = await connect(server.url, { frames: "binary" });
  const waits = { "a block, to its first frame": [], "a ping, to its pong (the baseline)": [] };
  const [blocks, pings] = Object.values(waits);
  for (let i = 0; i < 60; i++) {
    await sleep(20 + (i % 17));
    let [from, start] = [client.messages.length, performance.now()];
    client.send(`<bml id="b${i}" composition="REPLACE"><gesture lexeme="WAVE"/><head lexeme="NOD"/></bml>`);
    const { time } = await client.until({ type: "progress", id: `b${i}:start` }, from);
    await client.until(({ bytes }) => bytes?.readDoubleLE(4) > time - 0.001, from);
    blocks.push(performance.now() - start);
    await sleep(20 + (i % 17));
    start = performance.now();
    await client.roundTrip();
    pings.push(performance.now() - start);
  }
  await server.stop();
  console.log("Milliseconds from sending, of 60 tries. Two ticks are 33.3.");
  for (const [name, times] of Object.entries(waits)) {
    times.sort((a, b) => a - b);
    console.log(`${name.padEnd(36)} median ${times[times.length >> 1].toFixed(1)}, worst ${times.at(-1).toFixed(1)}`);
  }
}

const PARTS = { characters, clients, threads, latency };
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) {
  await PARTS[name]();
  console.log();
}
