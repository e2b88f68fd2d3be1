// Holds all the XML feedback for ASAP's own files to what its parser reads.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { assertAsapReads } from "../support/asap.js";
import { connect } from "../support/client.js";
import { request } from "../support/http.js";
import { startServer } from "../support/server.js";
import { targetsIn } from "./context.js";
import { markupOf, sources } from "./shared.js";

/** Scene seconds for which a file plays before what is left of it is interrupted. */
const SECONDS = 8;

it("answers each of ASAP's files with feedback that ASAP reads", { timeout: 600_000 }, async (t) => {
  const rows = sources("bml").filter(({ file }) => file.startsWith("asap/"));
  const targets = targetsIn(rows.map(({ location }) => markupOf(location)).join(""));
  const server = await startServer({ config: { targets, speech: { voice: "kal16" } } });
  t.after(() => server.stop());
  const clients = await Promise.all(
    rows.map(async ({ location }, index) => {
      const client = await connect(server.url, { scene: `s${index}`, frames: "none", feedback: "xml" });
      const reply = request(`${server.url}/bml?scene=s${index}&feedback=xml`, { body: readFileSync(location) });
      await client.until({ type: "character" });
      client.send(`<bml id="timer" characterId="timer"><wait duration="${SECONDS}"/></bml>`);
      await client.until(({ xml }) => xml?.includes('id="timer:end"'));
      return { ...client, reply };
    }),
  );
  await server.stop();
  let elements = 0;
  for (const [index, client] of clients.entries()) {
    await client.closed;
    const heard = client.all({ type: "xml" }).filter(({ xml }) => !xml.includes('characterId="timer"'));
    const feedback = [(await client.reply).text, ...heard.map(({ xml }) => xml)].join("\n");
    await t.test(rows[index].file, () => {
      assert.match(feedback, /<(prediction|warning)Feedback/);
      assertAsapReads(feedback);
    });
    elements += heard.length;
  }
  t.diagnostic(`${rows.length} files, ${elements} elements`);
});
