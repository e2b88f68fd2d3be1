import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { eventually, request } from "../support/http.js";
import { documented, launch, openPage, startExample, untilStaged } from "./example.js";
import { CLOSING, KEY, MODEL, delta, event, failure, saying, startModel, stream, tokens, whole } from "./model.js";

const COMMAND = documented("docs/guide-script.md", "tests/examples/chat.test.js");
const LONG = "Once upon a time, a fox and a crow and a very old badger lived by the river. ".repeat(12);

function startChat(model, env) {
  const command = COMMAND.replace(/(OPENAI_BASE_URL=)\S+/, `$1${model.url}/`).replace(
    /(OPENAI_MODEL=)\S+/,
    `$1${MODEL}`,
  );
  assert.ok(command.includes(model.url));
  return startExample(command, { OPENAI_API_KEY: KEY, ...env });
}

describe("the chat agent", { timeout: 600_000 }, () => {
  let model, example;
  before(async () => {
    model = await startModel();
    example = await startChat(model, { CHAT_TIMEOUT: "500" });
  });
  after(() => Promise.all([example?.stop(/^Gestus: .*moonwalk.*$/m), model.stop()]));

  const characterIs = (state) =>
    eventually(async () => (await request(`${example.server}/characters`)).json[0].state === state);
  const lastSent = (count) =>
    model.requests
      .at(-1)
      .messages.slice(-count)
      .map(({ role, content }) => `${role}: ${content}`);

  let asked = 0;
  /** Gives the reply that went into the history, if any, and the problem shown. */
  async function exchange(...replies) {
    const text = `Question ${++asked}`;
    model.replies.push(...replies);
    example.act({ type: "send", text });
    const { history, problem } = await example.until(
      ({ history, status }) => status === "idle" && history.some(({ content }) => content === text),
    );
    assert.deepEqual(model.replies, []);
    return { reply: history.at(-1).role === "assistant" ? history.at(-1).content : undefined, problem };
  }

  it("listens, awaits, and speaks a reply before all of it has come", async () => {
    example.act({ type: "typing", typing: true });
    await characterIs("listening");
    const answering = new Promise((done) => model.replies.push(done));
    example.act({ type: "send", text: "Hi <b> & you" });
    const response = await answering;
    await characterIs("awaiting");
    const [system] = model.requests[0].messages;
    const { text: prompt } = await request(`${example.server}/prompt?character=Ada`);
    assert.equal(system.role, "system");
    assert.ok(system.content.startsWith("You are Ada") && system.content.endsWith(prompt), system.content);
    assert.deepEqual(lastSent(1), ["user: Hi <b> & you"]);

    await stream(tokens("[happy]**Hello** there, fri"), "hang")(response);
    await example.scene.until({ type: "speech", text: "Hello there," });
    response.end(tokens("end! 😀") + CLOSING);
    const { history } = await example.until(({ status }) => status === "idle");
    assert.deepEqual(history.at(-1), { role: "assistant", content: "Hello there, friend!", interrupted: false });
    await characterIs("idle");
  });

  it("stops when the user cuts in, hangs up, and remembers only what was spoken", async () => {
    const from = example.scene.messages.length;
    model.replies.push(stream(tokens(LONG), "hang"), saying("Fine."));
    example.act({ type: "send", text: "A story" });
    await example.scene.until({ type: "speech", part: 1 }, from);
    example.act({ type: "typing", typing: true });
    const { spoken } = await example.scene.until({ type: "speechStop" }, from);
    assert.ok(spoken.startsWith("Once upon a") && LONG.startsWith(spoken) && spoken.length < LONG.length - 10, spoken);
    await Promise.all([model.requests.at(-1).closed, characterIs("listening")]);
    example.act({ type: "send", text: "Shorter" });
    const { history } = await example.until(({ history }) => history.at(-1).content === "Fine.");
    assert.deepEqual(lastSent(3), ["user: A story", `assistant: ${spoken}`, "user: Shorter"]);
    assert.equal(history.at(-3).interrupted, true);
  });

  it("drops a reply that has not begun, and joins the user's two turns", async () => {
    const waiting = new Promise((done) => model.replies.push(done, saying("Both.")));
    example.act({ type: "send", text: "One" });
    await waiting;
    example.act({ type: "send", text: "Two" });
    const { problem } = await example.until(({ history }) => history.at(-1).content === "Both.");
    await model.requests.at(-2).closed;
    assert.deepEqual([lastSent(2), problem], [["assistant: Fine.", "user: One\nTwo"], ""]);
  });

  it("says that a reply was cancelled before its first word", async () => {
    const waiting = new Promise((done) => model.replies.push(done));
    example.act({ type: "send", text: "Never mind" });
    await waiting;
    example.act({ type: "stop" });
    const { problem, status } = await example.until(({ cancelled }) => cancelled);
    assert.deepEqual([problem, status], ["", "idle"]);
  });

  it("does not trouble the user with a tag that the model made up, and shows the model its own tags", async () => {
    const written = "[head:NOD]Yes, [moonwalk:fast]do.";
    assert.deepEqual(await exchange(saying(written)), { reply: "Yes, do.", problem: "" });
    await exchange(saying("Oh."));
    assert.equal(lastSent(2)[0], `assistant: ${written}`);
    assert.equal(example.states.at(-1).cancelled, false);
  });

  it("reads odd chunks, and an answer that is not streamed", async () => {
    const odd = [
      ": keep-alive\n\n",
      event({ choices: [], prompt_filter_results: [] }),
      delta({ role: "assistant", content: null, reasoning_content: "Unsaid." }),
      tokens("<think>Also unsaid.</think> Caf"),
      'event: message\nid: 4\ndata:{"choices":\ndata: [{"delta":{"content":"é."}}]}\n\n',
      event({ choices: [{ index: 0, delta: null, finish_reason: "length" }] }),
      event({ choices: null, usage: { total_tokens: 9 } }).trimEnd(),
    ];
    assert.deepEqual(await exchange(stream(odd.join("").replaceAll("\n", "\r\n"))), { reply: "Café.", problem: "" });
    const completion = { object: "chat.completion", choices: [{ message: { content: null, refusal: "No." } }] };
    assert.deepEqual(await exchange(whole(200, completion)), { reply: "No.", problem: "" });
  });

  it("tries again after a 429 or a 5xx, unless that is no use", async () => {
    const busy = (after) => failure(429, "rate_limit_exceeded", "Rate limit reached", { "Retry-After": after });
    const gateway = (response) => response.writeHead(502).end("<html>");
    assert.deepEqual(await exchange(busy(new Date(0).toUTCString()), gateway, saying("Yes.")), {
      reply: "Yes.",
      problem: "",
    });
    for (const replies of [[busy("0"), busy("0"), busy("0")], [busy("3600")]]) {
      assert.equal((await exchange(...replies)).problem, "the service answered 429: Rate limit reached");
    }
    assert.match((await exchange(failure(429, "insufficient_quota", "Out of quota"))).problem, /429: Out of quota/);
  });

  it("shows each failure, speaks what came before it, and goes on", async () => {
    const cases = [
      [
        failure(401, "invalid_api_key", `Incorrect API key: ${KEY.slice(0, 12)}***`),
        undefined,
        /401: check OPENAI_API_KEY/,
      ],
      [failure(404, "model_not_found", `No such model for ${KEY}`), undefined, /404: No such model for \[key\]/],
      [(response) => response.writeHead(307, { Location: "/v2" }).end(), undefined, /307/],
      [(response) => response.destroy(), undefined, /cannot be reached/],
      [stream(CLOSING), undefined, /empty/],
      [saying("😀"), undefined, /no words to speak/],
      [stream(tokens("So") + delta({}, "abort")), "So", /cancelled the reply/],
      [stream("data: <html>\n\n"), undefined, /not JSON/],
      [stream(tokens("Half") + event({ error: { message: "Overloaded" } })), "Half", /Overloaded/],
      [stream(tokens("Cut")), "Cut", /broke off/],
      [stream(tokens("Well") + delta({}, "content_filter")), "Well", /content filter/],
    ];
    for (const [answer, spoken, message] of cases) {
      const { reply, problem } = await exchange(answer);
      assert.equal(reply, spoken);
      assert.match(problem, message);
    }
  });

  it("works from its page, where text stays text, and which never gets the key", async (t) => {
    const page = await openPage(t, example.url, ["Ada"]);
    model.replies.push(saying("It is `<i>not</i>`."));
    await page.getByLabel("Your message").fill("<img src=x> Is it?");
    await page.getByText("Ada is listening.").waitFor();
    await page.keyboard.press("Enter");
    await page.getByText("It is <i>not</i>.").waitFor();
    await page.getByText("<img src=x> Is it?").waitFor();
    const files = await Promise.all(["/", "/page.js", "/main.js"].map((path) => request(example.url + path)));
    assert.deepEqual(
      files.map(({ status }) => status),
      [200, 200, 404],
    );
    const seen = JSON.stringify([
      files.map(({ text }) => text),
      example.states,
      example.scene.messages,
      example.output,
    ]);
    assert.ok(!seen.includes(KEY.slice(0, 10)));
  });
});

it("tells of a model that stalls, and hangs up on it", { timeout: 300_000 }, async (t) => {
  const model = await startModel();
  const example = await startChat(model, { CHAT_TIMEOUT: "3" });
  t.after(() => Promise.all([example.stop(), model.stop()]));
  model.replies.push(() => undefined, stream(tokens("Well, now"), "hang"));
  for (const [text, message] of [
    ["One", /no answer within 3 s/],
    ["Two", /stopped in the middle/],
  ]) {
    example.act({ type: "send", text });
    await example.until(({ problem, status }) => message.test(problem) && status === "idle");
    await model.requests.at(-1).closed;
  }
  assert.equal(example.states.at(-1).history.at(-1).content, "Well, now");
});

it("carries on after a restart, with its page open", { timeout: 600_000 }, async (t) => {
  const model = await startModel();
  let example = await startChat(model, { CHAT_TIMEOUT: "500" });
  t.after(() => Promise.all([example?.stop(), model.stop()]));
  const page = await openPage(t, example.url, ["Ada"]);
  model.replies.push(stream(tokens(LONG), "hang"), saying("Back."));
  example.act({ type: "send", text: "A story" });
  await page.getByText("Ada is speaking.").waitFor();

  const { url, stop } = example;
  example = undefined;
  await stop();
  await page.getByText("The example has stopped.").waitFor();
  assert.equal(await page.locator("#status").isVisible(), false);
  await page.getByLabel("Your message").fill("Still there?");

  example = await startChat(model, { CHAT_TIMEOUT: "500", PORT: new URL(url).port });
  await example.until(({ history }) => history[0]?.content === "A story");
  await eventually(() => page.frames().some((frame) => frame.url().startsWith(example.server)));
  await untilStaged(page, ["Ada"]);
  await page.getByRole("button", { name: "Send" }).click();
  await page.getByText("Back.").waitFor();
  assert.match(JSON.stringify(model.requests.at(-1).messages.slice(1)), /A story.*Still there\?/);
});

it("says what to set if it has no endpoint", { timeout: 300_000 }, async () => {
  const { output, closed } = launch("make example-chat", { OPENAI_BASE_URL: "", OPENAI_MODEL: "" });
  assert.notEqual((await closed)[0], 0);
  assert.match(output.stderr, /Set OPENAI_BASE_URL/);
});
