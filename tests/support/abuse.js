// The ways in which one party can fail a server, for tests/e2e/faults.test.js and tests/bench/abuse.js.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "./client.js";
import { eventually, metric, rawPost, rawRequest, rawSocket, request } from "./http.js";
import { LONG_LINE, NOD, block, chain, speech } from "./samples.js";
import { configFile, scratchFile, startServer } from "./server.js";

/** A server whose `reload(config)` rewrites its config file, from an object or from text, and sends SIGHUP. */
export async function startReloadable(config = {}, { args = [], env } = {}) {
  const file = configFile(config);
  const server = await startServer({ args: ["--config", file, ...args], env });
  const outcomes = () => server.output.stderr.match(/the config was (not )?reloaded.*/g) ?? [];
  async function reload(next) {
    const before = outcomes().length;
    writeFileSync(file, typeof next === "string" ? next : JSON.stringify({ version: 1, ...next }));
    process.kill(server.pid, "SIGHUP");
    return eventually(() => outcomes()[before]);
  }
  return { ...server, file, reload };
}

export function processStatus(pid) {
  try {
    const [, name, state, parent] = readFileSync(`/proc/${pid}/stat`, "utf8").match(/\((.*)\) (\S) (\d+)/);
    return { name, state, parent: Number(parent) };
  } catch {
    return undefined;
  }
}

/** The pid of the server's one voice worker, other than `other`. */
export function workerOf(server, other) {
  const isWorker = (status) => status?.parent === server.pid && status.name === "gestus-voice" && status.state !== "Z";
  const pids = () => readdirSync("/proc").map(Number).filter(Boolean);
  return eventually(() => pids().find((pid) => pid !== other && isWorker(processStatus(pid))));
}

/** A bare socket that has been upgraded to a WebSocket. */
export async function rawWebSocket(url, query = "frames=none") {
  const raw = await rawSocket(url);
  const key = "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
  raw.write(
    rawRequest(`GET /ws?${query}`, ["Upgrade: websocket", "Connection: Upgrade", "Sec-WebSocket-Version: 13", key]),
  );
  await raw.until(/"hello"/);
  return raw;
}

/** The start of a text frame of this length, with a mask of zeros. One character a byte. */
export function frameHeader(length) {
  const header = Buffer.alloc(length < 126 ? 6 : length < 65536 ? 8 : 14);
  header[0] = 0x81;
  header[1] = 0x80 | (length < 126 ? length : length < 65536 ? 126 : 127);
  if (length >= 65536) header.writeUInt32BE(length, 6);
  else if (length >= 126) header.writeUInt16BE(length, 2);
  return header.toString("latin1");
}

/** Nods in a chain, each also tied to a random earlier one, so that the solver has many cycles to relax. */
export function dense(count) {
  let seed = 1;
  const nod = (i) => `<head id="x${i}" lexeme="NOD" ${i > 0 ? `start="x${i - 1}:end+0.1"` : ""}/>`;
  const tie = (i, earlier = (seed = (seed * 48271) % 2147483647) % i) =>
    i % 2 === 0
      ? `<before ref="x${earlier}:start+${(i - earlier) * 0.6 + 1}"><sync ref="x${i}:end"/></before>`
      : `<after ref="x${earlier}:relax+0.05"><sync ref="x${i}:relax"/></after>`;
  const numbers = Array.from({ length: count }, (_, i) => i);
  const ties = numbers.slice(1).map((i) => tie(i));
  return `${numbers.map(nod).join("")}<constraint>${ties.join("")}</constraint>`;
}

const withKeys = (count) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`k${i}`, 0]));

/** Runs `step` again and again in several lanes, and gives the function that ends that. */
function repeat(step, lanes = 1) {
  let ending = false;
  const runs = Array.from({ length: lanes }, async () => {
    for (let round = 0; !ending; round++) await step(round);
  });
  return async (unblock) => {
    ending = true;
    unblock?.();
    await Promise.all(runs);
  };
}

const grows = async (url, name, by = 1) => {
  const before = await metric(url, name);
  await eventually(async () => (await metric(url, name)) >= before + by);
};

/** One socket sends `next(i)` as fast as the server reads, and throws its feedback away. */
function flood(next, batch = 1) {
  return async ({ url }) => {
    const { socket } = await rawWebSocket(url, "character=bad&frames=none");
    socket.removeAllListeners("data").resume(); // To parse it all would slow the flood, and the test.
    let sent = 0;
    const framed = (text) => frameHeader(text.length) + text;
    const end = repeat(async () => {
      const bytes = Array.from({ length: batch }, () => framed(next(sent++))).join("");
      await new Promise((done) => socket.write(bytes, "latin1", done));
      await sleep(1);
    });
    await grows(url, "inputs_total", 2);
    return () => end(() => socket.resetAndDestroy());
  };
}

/** Many connections each send `start` at once, and then the rest at a byte a second. */
function trickle(open, start, rest) {
  return async ({ url }) => {
    const raws = await Promise.all(Array.from({ length: 20 }, () => open(url)));
    for (const raw of raws) raw.write(start + rest[0]);
    let sent = 1;
    const timer = setInterval(() => (raws.forEach((raw) => raw.write(rest[sent] ?? "")), sent++), 1000);
    return () => {
      clearInterval(timer);
      for (const raw of raws) raw.socket.destroy();
    };
  };
}

function stallVoice(signal, warning) {
  return async (server) => {
    const client = await connect(server.url, { character: "bad", frames: "none" });
    const worker = await workerOf(server);
    process.kill(worker, "SIGSTOP");
    client.send(block("lost", speech("Never heard.")));
    await client.roundTrip();
    await eventually(async () => (await metric(server.url, "voice_queue")) === 0);
    if (signal) process.kill(worker, signal);
    return async () => {
      assert.match((await client.until({ type: "warning" })).message, warning);
      await workerOf(server, worker);
      await client.close();
    };
  };
}

const lazily = (make) => {
  let made;
  return () => (made ??= make());
};
const PING = '{"type":"ping","t":1}';
const LONG_PING = PING.padEnd(200);
const REPLACING = 'composition="REPLACE"';

/**
 * `begin(server)` resolves once the fault is under way, to the function that ends it and checks its outcome. The
 * misbehaving party shares the scene "default" with the good one. `server` has settings for it, and `status` is what
 * it exits with.
 */
export const FAULTS = {
  "a client stops reading": {
    async begin({ url }) {
      const slow = await connect(url);
      slow.socket.pause();
      await grows(url, "dropped_frames_total", 30);
      return () => slow.socket.terminate();
    },
  },
  "HTTP headers come at a byte a second": { begin: trickle(rawSocket, "", rawPost("/command", PING)) },
  "HTTP bodies come at a byte a second": {
    begin: trickle(rawSocket, rawPost("/command", LONG_PING).slice(0, -LONG_PING.length), LONG_PING),
  },
  "WebSocket messages come at a byte a second": {
    begin: trickle((url) => rawWebSocket(url, "character=bad&frames=none"), frameHeader(LONG_PING.length), LONG_PING),
  },
  "clients vanish mid-message": {
    async begin({ url }) {
      const half = " ".repeat(50_000);
      const end = repeat(async (round) => {
        const raw = await (round % 2 ? rawWebSocket(url, "character=bad") : rawSocket(url));
        raw.write(round % 2 ? frameHeader(100_000) + half : rawPost("/bml", half + half).slice(0, -half.length));
        await sleep(10);
        raw.socket[round % 4 < 2 ? "resetAndDestroy" : "destroy"]();
      }, 4);
      return async () => {
        await end();
        await eventually(async () => (await metric(url, "input_bytes")) === 0);
      };
    },
  },
  "a flood of pings": { begin: flood(() => PING, 500) },
  "a flood of malformed BML": { begin: flood(() => "<bml><head</bml>", 500) },
  "a flood of small blocks": { begin: flood(() => block("b", NOD, REPLACING), 200) },
  "a flood of settings": {
    begin: flood((i) => JSON.stringify({ type: "set", config: { build: { height: 1.5 + (i % 9) / 20 } } }), 200),
  },
  "a flood of settings with 49,000 keys": {
    begin: flood(lazily(() => JSON.stringify({ type: "set", config: { speech: withKeys(49_000) } }))),
  },
  "a flood of characters": {
    begin: flood((i) => JSON.stringify({ type: i % 2 ? "remove" : "create", character: "passer" }), 200),
  },
  "a flood of long lines": {
    begin: flood((i) => block("b", speech(`${i} ${LONG_LINE.repeat(80)}`), REPLACING), 5),
  },
  "a flood of blocks of 10,000 behaviors": { begin: flood(lazily(() => block("b", chain(10_000), REPLACING))) },
  "a flood of dense blocks": { begin: flood(lazily(() => block("b", dense(2000), REPLACING))) },
  "a flood of documents of 250 blocks": { begin: flood(lazily(() => block("b", dense(70), REPLACING).repeat(250))) },
  "a flood of HTTP requests": {
    async begin({ url }) {
      const end = repeat(() => request(`${url}/bml?character=bad`, { body: block("b", NOD, REPLACING) }), 50);
      await grows(url, "inputs_total", 50);
      return end;
    },
  },
  "a voice worker is killed": {
    server: { voiceWorkers: 1, voiceTimeout: 600 },
    begin: stallVoice("SIGKILL", /ended before it answered/),
  },
  "a voice worker hangs": { server: { voiceWorkers: 1, voiceTimeout: 2 }, begin: stallVoice(null, /voiceTimeout/) },
  "the recording's disk is full": {
    records: true,
    status: 1,
    async begin({ url, pid, output }) {
      execFileSync("prlimit", ["--pid", String(pid), "--fsize=4096"]);
      await request(`${url}/command`, { body: PING.padEnd(8192) });
      await eventually(() => /the recording .* stops here/.test(output.stderr));
      return () => undefined;
    },
  },
  "an invalid config is reloaded": {
    async begin({ url, reload }) {
      const before = (await request(`${url}/config`)).text;
      const end = repeat(async () => assert.match(await reload({ speech: { rate: 99 } }), /the old one stays/));
      await grows(url, "failed_reloads_total");
      return async () => {
        await end();
        assert.equal((await request(`${url}/config`)).text, before);
      };
    },
  },
  "valid configs are reloaded": {
    async begin({ url, reload }) {
      const end = repeat(async (round) => {
        assert.match(
          await reload({ server: { sceneThreads: 1 }, speech: { rate: 1 + (round % 2) / 10 } }),
          /reloaded$/,
        );
        await sleep(200);
      });
      await grows(url, "reloads_total");
      return end;
    },
  },
};

/** It has one scene thread, so that every scene has to share it. */
export function serverForFault({ server, records }) {
  const args = records ? ["--record", scratchFile("run.jsonl")] : [];
  return startReloadable({ server: { sceneThreads: 1, ...server } }, { args });
}
