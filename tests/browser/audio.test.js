// The speech player in Chromium's own audio engine, run offline so that every sample can be checked on any machine.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { launchChromium } from "../../scripts/chromium.js";
import { assertNear } from "../support/samples.js";
import { injectSource } from "./support/source.js";

const RATE = 16000;
const LINE_SECONDS = 2;
const TOLERANCE = 0.003;
let browser, page;

/** A WAV that rises from 0.25 to 0.75, so that a sample tells where in the line it comes from. */
function rampUrl() {
  return wavUrl(
    Int16Array.from({ length: RATE * LINE_SECONDS }, (_, index) => 8192 + (8192 * index) / RATE),
    RATE,
  );
}

function wavUrl(samples, rate) {
  const size = samples.byteLength;
  const header = Buffer.from(Uint32Array.of(0, 36 + size, 0, 0, 16, 0x10001, rate, rate * 2, 0x100002, 0, size).buffer);
  header.write("RIFF", 0);
  header.write("WAVEfmt ", 8);
  header.write("data", 36);
  return `data:audio/wav;base64,${Buffer.concat([header, Buffer.from(samples.buffer)]).toString("base64")}`;
}

/** Runs in the page. The server's clock is the context's, plus whatever the steps skip. */
async function renderInPage({ steps, latency, blocked, rate }) {
  const context = new OfflineAudioContext(1, rate * 4, rate);
  Object.defineProperty(context, "state", { get: () => (blocked ? "suspended" : "running") });
  Object.assign(context, { baseLatency: 0, outputLatency: latency, getOutputTimestamp: () => ({}) });
  // Stepping suspends the context, which the player must not take for the browser's doing.
  let stateChanged, tick, changed;
  context.addEventListener = (_, listener) => (stateChanged = listener);
  window.setInterval = (callback) => void (tick = callback);

  let skipped = 0;
  const client = { audioUrl: (audio) => audio, delay: 0.05, lines: new window.library.Lines() };
  client.time = () => context.currentTime + skipped - client.delay;
  client.on = (_, listener) => (changed = listener);
  const player = new window.library.SpeechPlayer(client, context);
  const loads = [];
  const load = player.load.bind(player);
  player.load = (...args) => loads.push(load(...args));
  const errors = [];
  player.on("error", (error) => errors.push(error.message));

  for (let step = 0; step < 39; step++) {
    context.suspend(step / 10).then(async () => {
      if (step % 2 === 0) tick();
      for (const { message, skip = 0, unblock, mute } of steps.filter(({ at }) => Math.round(at * 10) === step)) {
        skipped += skip;
        if (message) client.lines.apply(message).forEach(changed);
        if (mute) player.muted = true;
        if (unblock) stateChanged((blocked = false));
      }
      await Promise.all(loads);
      context.resume();
    });
  }
  return { samples: [...(await context.startRendering()).getChannelData(0)], delay: client.delay, errors };
}

/** What leaves the speakers, by the scene time of the frame that is on the screen at that moment. */
async function hear(steps, { latency = 0, blocked = false } = {}) {
  const { samples, delay, errors } = await page.evaluate(renderInPage, { steps, latency, blocked, rate: RATE });
  const shift = latency - delay;
  const level = (time) => samples[Math.round((time - shift) * RATE)];
  const isAudible = (sample) => Math.abs(sample) > 0.001;
  return {
    errors,
    delay,
    level,
    offset: (time) => (level(time) - 0.25) * 4,
    silent: !samples.some(isAudible),
    first: samples.findIndex(isAudible) / RATE + shift,
    last: samples.findLastIndex(isAudible) / RATE + shift,
    steepestAfter(time) {
      const rest = samples.slice(Math.round((time - shift) * RATE));
      return rest.reduce((most, sample, index) => Math.max(most, Math.abs(sample - (rest[index - 1] ?? sample))), 0);
    },
  };
}

const about = { character: "default", id: "b:s" };
const words = [{ text: "aah", start: 0, end: LINE_SECONDS }];
const speech = (at, fields) => ({ at, message: { type: "speech", ...about, audio: rampUrl(), words, ...fields } });
const stop = (at, fields) => ({ at, message: { type: "speechStop", ...about, time: at, ...fields } });

/** A tone of 440 Hz from 0.6 s to about 2.6 s, in uneven parts that are each announced shortly before they start. */
function toneInParts(rate) {
  const cuts = [0, 0.2113, 0.2151, 0.77, 1.3333, 2].map((seconds) => Math.round(seconds * rate));
  return cuts.slice(1).map((end, part) => {
    const sample = (_, index) => 16384 * Math.cos((2 * Math.PI * 440 * (cuts[part] + index)) / rate);
    const audio = wavUrl(Int16Array.from({ length: end - cuts[part] }, sample), rate);
    const time = Number((0.6 + cuts[part] / rate).toFixed(6));
    return speech(time - 0.15, { time, part, audio, words: [], phonemes: [] });
  });
}

describe("the speech player", () => {
  before(async () => {
    browser = await launchChromium();
    page = await browser.newPage();
    await injectSource(page, "js/src/index.ts", "library");
  });
  after(() => browser?.close());

  for (const latency of [0, 0.04, 0.25]) {
    test(`a line is heard whole and with its frames, through speakers ${latency} s late`, async () => {
      const heard = await hear([speech(0.5, { time: 0.6 })], { latency });
      assertNear(heard.first, 0.6, TOLERANCE);
      assertNear(heard.offset(1.6), 1, TOLERANCE);
      assertNear(heard.last, 0.6 + LINE_SECONDS, TOLERANCE);
    });
  }

  for (const rate of [RATE, 11025, 22050]) {
    test(`parts at ${rate} Hz join sample for sample, though the clocks wander meanwhile`, async () => {
      const heard = await hear([...toneInParts(rate), { at: 0.9, skip: 0.0071 }]);
      for (let index = 20; index < 2 * RATE - 20; index++) {
        assertNear(heard.level(0.6 + index / RATE), Math.cos((2 * Math.PI * 440 * index) / RATE) / 2, 0.003);
      }
    });
  }

  test("one stop ends the part that plays and those that wait", async () => {
    const heard = await hear([...toneInParts(RATE).slice(0, 3), stop(0.7, { time: 0.75 })]);
    assertNear(heard.last, 0.75, 0.02);
  });

  test("a line that comes late starts where it should be by then", async () => {
    const heard = await hear([speech(1, { time: 0.2 })]);
    assertNear(heard.first, 0.96, 0.02);
    assertNear(heard.offset(1.2), 1, TOLERANCE);
    assert.ok((await hear([speech(3, { time: 0.2 })])).silent);
  });

  test("a line that the browser held back joins in when sound is allowed", async () => {
    const heard = await hear([speech(0.1, { time: 0.2 }), { at: 1, unblock: true }], { blocked: true });
    assertNear(heard.first, 0.96, 0.02);
    assertNear(heard.offset(1.2), 1, TOLERANCE);
  });

  test("a stop cuts the sound at its time, with no click", async () => {
    const heard = await hear([speech(0.1, { time: 0.2 }), stop(1)]);
    assertNear(heard.offset(0.995), 0.795, TOLERANCE);
    assertNear(heard.last, 1.01, 0.01);
    assertNear(heard.steepestAfter(0.5), 0, 0.02);
  });

  test("a stop ends the output within 100 ms of the server's clock, however long the playout delay", async () => {
    for (const latency of [0, 0.04, 0.25]) {
      const { last, delay } = await hear([speech(0.1, { time: 0.2 }), stop(1)], { latency });
      assertNear(last + delay - latency, 1.05, 0.05);
    }
  });

  test("a stop cancels a line that has not begun, and leaves other lines alone", async () => {
    assert.ok((await hear([speech(0.1, { time: 0.6 }), stop(0.5)])).silent);
    assert.ok((await hear([speech(0.1, { time: 0.2 }), stop(0.1)])).silent);
    const heard = await hear([speech(0.1, { time: 0.2 }), stop(1, { id: "b:other" }), stop(1, { character: "other" })]);
    assertNear(heard.last, 0.2 + LINE_SECONDS, TOLERANCE);
  });

  test("a line resumes under the same id from where it was paused", async () => {
    const heard = await hear([speech(0.1, { time: 0.2 }), stop(1), speech(1.9, { time: 1.2, from: 0.8 })]);
    assert.deepEqual([heard.level(1.1), heard.level(1.99)], [0, 0]);
    assertNear(heard.offset(2.02), 0.82, TOLERANCE);
    assertNear(heard.last, 1.2 + LINE_SECONDS, TOLERANCE);
  });

  test("volume ramps on the scene's clock, and a new ramp takes over from where the last had come", async () => {
    const ramp = (time, volume, seconds) => ({
      at: time,
      message: { type: "speechVolume", ...about, time, volume, seconds },
    });
    const heard = await hear([speech(0.1, { time: 0.2, volume: 0.5 }), ramp(0.5, 1.5, 1), ramp(1, 0.2, 0.4)]);
    for (const [time, volume] of Object.entries({ 0.4: 0.5, 0.75: 0.75, 0.99: 0.99, 1.2: 0.6, 2: 0.2 })) {
      assertNear(heard.level(Number(time)) / (0.25 + (time - 0.2) / 4), volume, 0.01, `the volume at ${time}`);
    }
  });

  test("sound that has slipped from the scene's clock is put back in step", async () => {
    const heard = await hear([speech(0.1, { time: 0.2 }), { at: 0.7, skip: 0.15 }]);
    assertNear(heard.offset(1.5), 1.45, TOLERANCE);
  });

  test("muting silences a line", async () => {
    assertNear((await hear([speech(0.1, { time: 0.2 }), { at: 1, mute: true }])).last, 1, 0.05);
  });

  test("audio that cannot be decoded is reported, and the next line plays", async () => {
    const heard = await hear([speech(0.1, { id: "b:bad", time: 0.2, audio: "data:,no" }), speech(0.5, { time: 0.6 })]);
    assert.match(heard.errors.join(), /no sound for b:bad/);
    assertNear(heard.first, 0.6, TOLERANCE);
  });
});
