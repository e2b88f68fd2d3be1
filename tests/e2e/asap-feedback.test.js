// XML feedback, as ASAP's parser needs it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, before, describe, it } from "node:test";
import { assertAsapReads, startTags } from "../support/asap.js";
import { request } from "../support/http.js";
import { startServer } from "../support/server.js";

describe("XML feedback", { timeout: 300_000 }, () => {
  let server;
  let scenes = 0;
  before(async () => (server = await startServer({ config: { speech: { voice: "kal16" } } })));
  after(() => server.stop());

  async function feedback(body, query = "") {
    const { text } = await request(`${server.url}/bml?feedback=xml&scene=s${++scenes}${query}`, { body });
    execFileSync("xmllint", ["--noout", "-"], { input: text });
    assertAsapReads(text);
    return { text, tags: startTags(text) };
  }

  it("has only the five named entities", async () => {
    const { text } = await feedback(`<bml id="b" characterId="O'Neil">it's&#9;not\n here
      <speech id="s"><text>Don't say "1 &lt; 2".</text></speech><gaze id="g" target="a&#10;b"/></bml>`);
    for (const piece of ["O&apos;Neil", "it&apos;s not  here", "Don&apos;t say &quot;1 &lt; 2&quot;.", "a b"])
      assert.ok(text.includes(piece), `${piece} in ${text}`);
  });

  it("spells values as the standard does, and has the attributes that it requires", async () => {
    const CASES = [
      ['<gesture lexeme="beat" mode="left-hand"/>', { lexeme: "BEAT", mode: "LEFT_HAND" }],
      ['<gesture name="WAVE"/>', { lexeme: "WAVE" }],
      ["<gesture/>", { lexeme: "BEAT" }],
      ['<pointing target="user" mode="RightHand"/>', { mode: "RIGHT_HAND" }],
      ['<head lexeme="nod" repetition="2.0" amount=".5"/>', { lexeme: "NOD", repetition: "2", amount: "0.5" }],
      ['<head lexeme="shake" repetition="1.5"/>', { repetition: undefined, "gestus:repetition": "1.5" }],
      ['<gaze influence="eyes" offsetDirection="up_left"/>', { influence: "EYES", offsetDirection: "UPLEFT" }],
      ['<gazeShift offsetDirection="FRONT"/>', { tag: "gazeShift", offsetDirection: undefined }],
      ['<faceFacs au="12.0" side="left"/>', { au: "12", side: "LEFT" }],
      ['<faceLexeme lexeme="raise brows"/>', { lexeme: "RAISE_BROWS" }],
      ['<locomotion target="1 0 1" manner="run"/>', { manner: "RUN" }],
      ['<head xmlns="urn:other"/>', { tag: "behavior", kind: "head" }],
      ['<emote name="joy" mode="oneway"/>', { tag: "behavior", mode: "oneway" }],
    ];
    for (const [behavior, expected] of CASES) {
      const { tags } = await feedback(`<bml id="b">${behavior.replace(/^<\w+/, '$& id="x"')}</bml>`);
      const found = tags.find(({ tag, id }) => id === "b:x" && tag !== "warningFeedback");
      for (const [name, value] of Object.entries(expected)) assert.equal(found?.[name], value, behavior);
    }
  });

  it("gives a block that is waiting a provisional start", async () => {
    const { tags } = await feedback('<bml id="b" preplan="true"><wait duration="1"/></bml>');
    const block = tags.find(({ tag }) => tag === "bml");
    assert.deepEqual([block["bmla:status"], block["gestus:provisional"]], ["PENDING", "true"]);
  });

  it("tells each time on the server's clock too", async () => {
    const sent = Date.now();
    const { tags } = await feedback('<bml id="b"><wait id="w" duration="0.5"/></bml>', "&wait=1");
    const block = tags.find(({ tag }) => tag === "bml");
    assert.equal(block["gestus:provisional"], undefined);
    const [start, end] = [block["bmla:posixStartTime"], block["bmla:posixEndTime"]].map(Number);
    assert.ok(Math.abs(end - start - 500) <= 1 && Math.abs(start - sent) < 60_000 && end <= Date.now() + 1000);
    const progress = tags.filter(({ tag }) => tag.endsWith("Progress"));
    assert.equal(progress.length, 4);
    for (const { id, "bmla:posixTime": time } of progress)
      assert.ok(Math.abs(time - (id.endsWith(":start") ? start : end)) < 250, id);
  });
});
