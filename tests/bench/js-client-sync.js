// How far the lips are from the sound in a real Chromium: node tests/bench/js-client-sync.js [MINUTES]
import { loadavg } from "node:os";
import { setTimeout } from "node:timers/promises";
import { openBarePage } from "../support/js-client-browser.js";

const minutes = Number(process.argv[2] ?? 30);
const errors = new Map();
const page = await openBarePage(new URL("js-client-page.js", import.meta.url), ({ kind, error }) =>
  errors.set(kind, [...(errors.get(kind) ?? []), error * 1000]),
);
await setTimeout(minutes * 15_000);
await page.hide();
await setTimeout(minutes * 30_000);
await page.show();
await setTimeout(minutes * 15_000);
await page.close();

console.log(`Milliseconds by which the lips are late, over ${minutes} minutes at a load of ${loadavg()[2].toFixed(1)}`);
const rows = [...errors].sort().map(([kind, values]) => {
  const at = (share) => Math.round(values.sort((a, b) => a - b)[Math.round(share * (values.length - 1))]);
  const within = `${((100 * values.filter((value) => Math.abs(value) <= 45).length) / values.length).toFixed(1)}%`;
  return [
    kind,
    { beeps: values.length, least: at(0), p1: at(0.01), median: at(0.5), p99: at(0.99), most: at(1), within },
  ];
});
console.table(Object.fromEntries(rows));
