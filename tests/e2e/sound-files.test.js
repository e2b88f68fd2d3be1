// Sound files of each format play whole, joined or not, and one that is damaged says so.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";
import { request } from "../support/http.js";
import { assertNear, block, readWav, speech, writeWav } from "../support/samples.js";
import { parseMessages } from "../support/schemas.js";
import { gestus, scratchFile, startServer } from "../support/server.js";

const SLOW = { concurrency: 2, timeout: 600_000 };

/** A tone at half of full scale. `piped` leaves out what an encoder fills in last, as a live recording does. */
function tone(format, { seconds = 1, rate = 16000, channels = 1, hertz = 440, flags = "", piped = false } = {}) {
  const wave = `0.5*sin(2*PI*${hertz}*t)`;
  const source = `aevalsrc=${Array(channels).fill(wave).join("|")}:s=${rate}:d=${seconds}`;
  const out = piped ? "-" : scratchFile("tone");
  const args = ["-v", "error", "-f", "lavfi", "-i", source, ...flags.split(" ").filter(Boolean), "-f", format, out];
  const stdout = execFileSync("ffmpeg", args);
  return piped ? stdout : readFileSync(out);
}

async function play(bytes, text) {
  const folder = dirname(scratchFile("sound", bytes));
  const [script, wav] = [join(folder, "line.xml"), join(folder, "out.wav")];
  writeFileSync(script, block("b", text ? speech(text, 'audio="sound"') : '<speech id="s" audio="sound"/>'));
  const { stdout } = await gestus(["render", script, "--still", "--fps", "20", "--wav", wav]);
  const messages = parseMessages(stdout);
  const all = (type) => messages.filter((message) => message.type === type);
  const timeOf = (id) => messages.find((message) => message.id === id).time;
  const mix = readWav(readFileSync(wav));
  const start = timeOf("b:s:start");
  return {
    seconds: timeOf("b:s:end") - start,
    rate: mix.rate,
    between: (from, to) => mix.between(start + from, start + to),
    jaw: all("frame").map(({ weights }) => weights.jawOpen ?? 0),
    warnings: all("warning").map(({ message }) => message),
  };
}

function assertTone({ between }, from, hertz, amplitude = 0.5) {
  const samples = between(from, from + 0.25);
  const rises = samples.filter((sample, i) => sample >= 0 && samples[i - 1] < 0).length;
  const power = samples.reduce((sum, sample) => sum + (sample / 32768) ** 2, 0) / samples.length;
  assertNear(4 * rises, hertz, 8, `the pitch at ${from} s`);
  assertNear(Math.sqrt(2 * power), amplitude, amplitude / 10, `the amplitude at ${from} s`);
}

const FORMATS = [
  ["wav", "-c:a pcm_f32le", 96000],
  ["aiff", "", 22050],
  ["flac", "-sample_fmt s32", 11025],
  ["ogg", "-c:a libvorbis", 22050],
  ["ogg", "-c:a libopus", 48000],
  ["mp3", "", 44100],
  ["adts", "", 24000],
  ["ipod", "", 44100],
  ["webm", "", 48000],
];

describe("a sound file", SLOW, () => {
  for (const [format, flags, rate] of FORMATS)
    it(`plays whole when joined of pieces that differ in rate and channels: ${format} ${flags}`, async () => {
      const first = tone(format, { flags, rate: 8000 });
      const played = await play(Buffer.concat([first, tone(format, { flags, rate, channels: 2, hertz: 660 }), first]));
      assert.deepEqual([played.warnings, played.rate], [[], rate]);
      const padding = ["mp3", "adts", "ipod"].includes(format) ? 0.5 : 0.03;
      assert.ok(played.seconds > 2.98 && played.seconds < 3 + padding, `it lasts ${played.seconds} s`);
      for (const [from, hertz] of [440, 660, 440].entries()) assertTone(played, from + 0.6, hertz);
    });

  for (const [format, flags] of [
    ["wav", ""],
    ["flac", ""],
    ["mp3", "-q:a 2"],
    ["webm", ""],
    ["mp4", "-movflags frag_keyframe+empty_moov"],
  ])
    it(`plays whole with no length in its header: ${format}`, async () => {
      const played = await play(tone(format, { flags, seconds: 3, rate: 48000, piped: true }));
      assert.deepEqual(played.warnings, []);
      assertNear(played.seconds, 3, 0.06);
    });

  it("is mixed to mono, with its very samples", async () => {
    const frames = Array.from({ length: 800 }, (_, i) => [4 * i, -2 * i]);
    const played = await play(writeWav(8000, frames));
    assert.deepEqual(played.between(0.025, 0.026), [200, 201, 202, 203, 204, 205, 206, 207]);
  });

  it("has all the samples of a WAV whose header says too few, but not those of its tags", async () => {
    const whole = writeWav(8000, Array(8000).fill([-4000]));
    const stating = (length) =>
      Buffer.concat([whole.subarray(0, 40), Buffer.from(Uint32Array.of(length).buffer), whole.subarray(44)]);
    const tagged = [`LIST\x00\x10\0\0${"x".repeat(4096)}`, `ID3\x03\0\0\0\0\x20\0${"\0".repeat(4096)}`];
    for (const bytes of [stating(0), stating(2000), ...tagged.map((tag) => Buffer.concat([whole, Buffer.from(tag)]))]) {
      const { seconds, warnings } = await play(bytes);
      assert.deepEqual(warnings, []);
      assertNear(seconds, 1, 0.002);
    }
  });

  it("is not called damaged for a closing tag or padding", async () => {
    const [mp3, tag] = [tone("mp3", { piped: true }), Buffer.from("TAG".padEnd(128))];
    for (const parts of [
      [tone("flac"), tag],
      [mp3, tag, mp3, tag],
      [mp3, Buffer.alloc(3000)],
    ])
      assert.deepEqual((await play(Buffer.concat(parts))).warnings, []);
  });

  it("gives the sound of a video, and of an MP3 with a picture in a tag between its pieces", async () => {
    const video = await play(tone("mp4", { flags: "-f lavfi -i color=s=16x16:d=2" }));
    assertNear(video.seconds, 1, 0.07);
    const mp3 = tone("mp3", { rate: 44100 });
    const picture = mp3.subarray(2000, 2000 + 4096); // At its worst, it looks like sound.
    const joined = await play(Buffer.concat([mp3, Buffer.from("ID3\x03\0\0\0\0\x20\0"), picture, mp3]));
    assertNear(joined.seconds, 2.05, 0.06);
    assert.deepEqual([video.warnings, joined.warnings], [[], []]);
  });
});

describe("a damaged sound file", SLOW, () => {
  for (const [format, flags] of FORMATS.filter(([format]) => format !== "adts"))
    it(`plays as far as it goes, with a warning: ${format} ${flags}`, async () => {
      const whole = tone(format, { flags: format === "ipod" ? "-movflags faststart" : flags, seconds: 5 });
      const { seconds, warnings } = await play(whole.subarray(0, Math.floor(0.8 * whole.length)));
      assert.match(warnings.join(), /"sound" plays only in part: it is (cut short|damaged)/);
      assertNear(seconds, 3.4, 1.5);
    });

  for (const format of ["flac", "opus", "mp3", "adts"])
    it(`plays on past a hole, with a warning: ${format}`, async () => {
      const bytes = tone(format, { seconds: 6 });
      const { seconds, warnings } = await play(bytes.fill(0x55, bytes.length >> 1, (bytes.length >> 1) + 600));
      assert.match(warnings.join(), /plays only in part/);
      assertNear(seconds, 5, 1.2);
    });
});

describe("a file that is refused", SLOW, () => {
  it("has its cause named, and its text is spoken", async () => {
    for (const [bytes, cause] of [
      [tone("ipod").subarray(0, 2000), /cut short, or its header is damaged/],
      [tone("matroska", { flags: "-c:a ac3", rate: 48000 }), /its codec \(ac3\) is not supported/],
      [writeWav(8000, [Array(9).fill(0)]), /more than 8 channels/],
      [writeWav(2000, [[0]]), /2000 samples a second/],
      [Buffer.concat(Array(4097).fill(writeWav(8000, [[0]]))), /more than 4096 pieces/],
    ])
      assert.match((await play(bytes, "Ah.")).warnings.join(), cause);
  });

  it("may be a playlist, whose files are never opened; the next upload still plays", async (t) => {
    const secret = scratchFile("secret.mp3", tone("mp3"));
    const server = await startServer();
    t.after(() => server.stop());
    async function warningsOf(body, id) {
      const { audio } = await (await fetch(`${server.url}/audio`, { method: "POST", body })).json();
      const { json } = await request(`${server.url}/bml`, {
        body: block(id, speech("Ah.", `audio="${audio}"`), `characterId="${id}"`),
      });
      return json.filter(({ type }) => type === "warning").map(({ message }) => message);
    }
    const playlists = [
      `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${secret}\n#EXT-X-ENDLIST\n`,
      `ffconcat version 1.0\nfile '${secret}'\n`,
    ];
    for (const [i, playlist] of playlists.entries())
      assert.match((await warningsOf(playlist, `p${i}`)).join(), /not a sound file/);
    assert.deepEqual(await warningsOf(tone("webm", { seconds: 0.4, piped: true }), "webm"), []);
  });
});

describe("a quiet recording with no text", SLOW, async () => {
  const take = scratchFile("take.wav");
  await gestus(["render", "-", "--wav", take], { input: block("b", speech("Father bought a large barn.")) });
  const { rate, samples } = readWav(readFileSync(take));
  let seed = 1;
  const hiss = () => (seed = (seed * 16807) % 2147483647) / 1073741824 - 1;
  const jawFor = async (sample) =>
    (
      await play(
        writeWav(
          rate,
          samples.map((value, i) => [Math.round(sample(value, i))]),
        ),
      )
    ).jaw;

  it("opens the mouth as a loud one does, and closes it in the silence", async () => {
    const [loud, quiet] = [await jawFor((value) => value), await jawFor((value) => value / 100 + 2 * hiss())];
    assertNear(Math.max(...quiet), Math.max(...loud), 0.1);
    assert.ok(Math.max(...quiet) > 0.3 && Math.max(...quiet.slice(-35)) < 0.01);
  });

  it("leaves it shut for hiss, hum, a click, and what is all but silence", async () => {
    for (const sample of [
      (_, i) => (i > rate / 2 ? 60 * hiss() : 0),
      (_, i) => 100 * Math.sin((2 * Math.PI * 50 * i) / rate) + 3 * hiss(),
      (_, i) => (i === rate ? 300 : 3 * hiss()),
      (value) => value / 4000,
    ])
      assert.ok(Math.max(...(await jawFor(sample))) < 0.01, String(sample));
  });
});
