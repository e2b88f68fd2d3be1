// What a well-behaved client gets while another party misbehaves, beside what it gets from a quiet server.
// An argument picks the faults whose names hold it.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker, isMainThread, parentPort, workerData } from "node:worker_threads";
import WebSocket from "ws";
import { FAULTS, serverForFault } from "../support/abuse.js";
import { NOD, block } from "../support/samples.js";

const SECONDS = 5;

/** On a thread of its own, so that the work of misbehaving does not delay its clock. */
function watch(url) {
  const socket = new WebSocket(`${url.replace(/^http/, "ws")}/ws?character=good&frames=binary`);
  let [frames, gap, began, last] = [0, 0, 0, 0];
  const report = (end) => {
    const share = frames / (Math.round((end - began) * 0.06) + 1);
    parentPort.postMessage({ share: Math.min(share, 1), gap: Math.max(gap, end - last) });
  };
  socket.on("message", (data, isBinary) => {
    if (!isBinary) return;
    const now = performance.now();
    if (frames++ === 0) {
      began = last = now;
      parentPort.postMessage("watching");
    }
    gap = Math.max(gap, now - last);
    last = now;
    if (frames % 60 === 1) socket.send(block(`nod${frames}`, NOD));
  });
  socket.on("close", () => report(last));
  parentPort.once("message", () => report(performance.now()));
}

function peakMegabytes(pid) {
  return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1]) / 1024;
}

async function measure(name, fault) {
  const server = await serverForFault(fault);
  const watcher = new Worker(new URL(import.meta.url), { workerData: server.url });
  await once(watcher, "message");
  const reported = once(watcher, "message");
  const end = await fault.begin?.(server);
  await sleep(SECONDS * 1000);
  const peak = peakMegabytes(server.pid);
  if (fault.stops) await server.stop();
  else watcher.postMessage("report");
  const [{ share, gap }] = await reported;
  await watcher.terminate();
  await end?.();
  await server.stop({ status: fault.status });
  const figures = [(100 * share).toFixed(1), gap.toFixed(0), peak.toFixed(0)];
  console.log(name.padEnd(46) + figures.map((figure) => figure.padStart(18)).join(""));
}

if (isMainThread) {
  console.log(`A client that nods and watches at 60 Hz, over ${SECONDS} s of each fault in its own scene.`);
  console.log(
    "fault".padEnd(46) +
      ["frames (%)", "longest gap (ms)", "peak memory (MiB)"].map((head) => head.padStart(18)).join(""),
  );
  await measure("none", {});
  for (const [name, fault] of Object.entries({ ...FAULTS, "SIGTERM, up to the close": { stops: true } }))
    if (name.includes(process.argv[2] ?? "")) await measure(name, fault);
} else {
  watch(workerData);
}
