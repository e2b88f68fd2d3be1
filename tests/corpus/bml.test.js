// Holds every BML file of the corpus to its row in SOURCES.tsv.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, describe, it } from "node:test";
import { request } from "../support/http.js";
import { parseMessages } from "../support/schemas.js";
import { gestus, startServer } from "../support/server.js";
import { inContext, targetsIn } from "./context.js";
import { markupOf, sources } from "./shared.js";

const STANDARD =
  `speech gesture pointing head headDirectionShift gaze gazeShift face faceLexeme faceFacs faceShift posture
  postureShift locomotion wait`.split(/\s+/);
const ofType = (messages, type) => messages.filter((message) => message.type === type);

/** A peer's own element, attribute or lexeme; or a mark that only its own voice's description has. */
const isAboutAnExtra = ({ code, message }, markup) =>
  code.startsWith("CUSTOM_") ||
  (code === "CANNOT_CREATE_BEHAVIOR" && /plays instead|stays as it is/.test(message)) ||
  (markup.includes("interruptspec") && message.includes("no such sync point"));

/** A peer's planner may ask for more than a body can do, and is told so. The standard's examples do not. */
const isAboutTheBody = ({ code, message }, { file }) =>
  !file.startsWith("bml10/") && (code.endsWith("_NOT_MET") || / it loses /.test(message));

describe("each file does what its row says", { concurrency: 2 }, () => {
  const counts = {};
  after(() => console.table(counts));

  function count(row, predictions) {
    const dialect = (counts[row.file.split("/")[0]] ??= { files: 0, realised: 0, approximated: 0, unsupported: 0 });
    const columns = { exactly: "realised", approximately: "approximated", silently: "unsupported" };
    dialect.files++;
    for (const { realised } of predictions.flatMap(({ behaviors }) => behaviors)) dialect[columns[realised]]++;
  }

  for (const row of sources("bml")) {
    it(`${row.file} ${row.expect}`, async () => {
      const { status, stdout, stderr } = await gestus(["plan", "--json", ...inContext(row)]);
      const messages = parseMessages(stdout);
      const predictions = [
        ...new Map(ofType(messages, "prediction").map((p) => [`${p.character} ${p.block}`, p])).values(),
      ];
      const warnings = ofType(messages, "warning");
      const faults = warnings.filter(
        (warning) => !isAboutAnExtra(warning, markupOf(row.location)) && !isAboutTheBody(warning, row),
      );
      count(row, row.expect === "needs-context" ? predictions.slice(-1) : predictions);

      assert.equal(status, row.expect === "refused" ? 1 : 0, stdout + stderr);
      if (row.expect === "refused") return assert.ok(predictions.length === 0 && warnings[0].line > 0);
      if (row.expect === "warns") return assert.equal(faults.length, 1, stdout);
      assert.deepEqual(faults, []);
      assert.ok(
        predictions.length > 0 && predictions.every(({ start, end }) => start !== null && end !== null),
        stdout,
      );
      const silent = predictions
        .flatMap(({ behaviors }) => behaviors)
        .filter(({ realised }) => realised === "silently");
      assert.deepEqual(
        silent.filter(({ kind }) => STANDARD.includes(kind)),
        [],
      );
    });
  }
});

it("plays the standard's files to their ends through the running server", { timeout: 600_000 }, async (t) => {
  const rows = sources("bml").filter(({ file, expect }) => file.startsWith("bml10/") && expect === "plays");
  const targets = targetsIn(rows.map(({ location }) => markupOf(location)).join(""));
  const server = await startServer({ config: { targets } });
  t.after(() => server.stop());
  await Promise.all(
    rows.map(async ({ file, location }, scene) => {
      const reply = await request(`${server.url}/bml?wait=1&scene=s${scene}`, { body: readFileSync(location) });
      const ends = ofType(JSON.parse(reply.text), "progress").filter(({ reason }) => reason);
      const blocks = markupOf(location).match(/<bml\b/g);
      assert.deepEqual(
        ends.map(({ reason }) => reason),
        blocks.map(() => "done"),
        file,
      );
    }),
  );
  t.diagnostic(`${rows.length} files ended`);
});
