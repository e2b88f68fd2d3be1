import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { connect } from "../support/client.js";
import { eventually, request } from "../support/http.js";
import { startServer } from "../support/server.js";

/** Reads Prometheus's text format, strictly: each family is a HELP line, a TYPE line, and then its own samples. */
function parseMetrics(text) {
  assert.ok(text.endsWith("\n"));
  const families = {};
  for (const part of text.split(/^(?=# HELP )/m)) {
    const [, name, type, lines] = part.match(/^# HELP gestus_([a-z_]+) [^\n\\]+\n# TYPE gestus_\1 (\w+)\n(.+)\n$/s);
    assert.equal(families[name], undefined);
    assert.equal(type === "counter", name.endsWith("_total"));
    const samples = lines.split("\n").map((line) => {
      const [, suffix, value] = line.match(new RegExp(`^gestus_${name}(\\S*) (\\d+(?:\\.\\d+)?)$`));
      return [suffix, Number(value)];
    });
    families[name] = type === "histogram" ? parseHistogram(samples) : Object.fromEntries(samples)[""];
    assert.ok(type === "histogram" || (["counter", "gauge"].includes(type) && samples.length === 1));
  }
  return families;
}

function parseHistogram(samples) {
  const [[last, all], [sumSuffix, sum], [countSuffix, count]] = samples.slice(-3);
  assert.deepEqual([last, sumSuffix, countSuffix, all], ['_bucket{le="+Inf"}', "_sum", "_count", count]);
  const buckets = samples.slice(0, -3).map(([suffix, n]) => [Number(suffix.match(/^_bucket\{le="([\d.]+)"\}$/)[1]), n]);
  buckets.forEach(([bound, n], i) =>
    assert.ok(n <= all && (i === 0 || (bound > buckets[i - 1][0] && n >= buckets[i - 1][1]))),
  );
  return { sum, count, above: (bound) => count - new Map(buckets).get(bound) };
}

it("gives valid Prometheus text, which follows what happens and is in the manual", { timeout: 300_000 }, async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const read = async () => parseMetrics((await request(`${server.url}/metrics`)).text);
  const quiet = await read();
  assert.deepEqual([quiet.tick_duration_seconds.count, quiet.synthesis_duration_seconds.count], [0, 0]);

  const client = await connect(server.url);
  client.send({ type: "say", text: "Hello." });
  await client.until({ type: "speech" });
  process.kill(server.pid, "SIGSTOP");
  setTimeout(() => process.kill(server.pid, "SIGCONT"), 600);
  const busy = await eventually(async () => {
    const metrics = await read();
    return metrics.tick_lateness_seconds.above(0.1) > 0 && metrics.late_ticks_total > 0 && metrics;
  });
  assert.equal(busy.synthesis_duration_seconds.count, 1);
  assert.ok(busy.synthesis_duration_seconds.sum > 0 && busy.tick_duration_seconds.sum > 0);
  assert.ok(busy.frames_total > 0 && busy.resident_bytes > 1e6);

  const manual = readFileSync(new URL("../../docs/serving.md", import.meta.url), "utf8");
  for (const name of Object.keys(busy)) assert.ok(manual.includes(`\`${name}\``), name);
});
