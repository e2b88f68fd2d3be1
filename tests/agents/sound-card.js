// A simulated sound card for another program. Its microphone and speakers are pipes, which move at the pace of the clock.
import { execFileSync } from "node:child_process";
import { closeSync, constants, openSync, readSync, writeSync } from "node:fs";
import { scratchFile } from "../support/server.js";

// ALSA passes a short read off as a full one, so a step is a whole number of the blocks that either framework reads.
const STEP_MS = 200;

function openPipe(name) {
  const path = scratchFile(name);
  execFileSync("mkfifo", [path]);
  return { path, descriptor: openSync(path, constants.O_RDWR | constants.O_NONBLOCK) };
}

/** Gives the bytes moved, which are none if the pipe is full or empty. */
function move(transfer, { descriptor }, bytes) {
  try {
    return transfer(descriptor, bytes);
  } catch (error) {
    if (error.code !== "EAGAIN") throw error;
    return 0;
  }
}

/** The rates are those at which the program opens it, for 16-bit mono. */
export function startSoundCard(inRate, outRate) {
  const [microphone, speakers] = [openPipe("microphone"), openPipe("speakers")];
  const silence = (rate) => Buffer.alloc((2 * rate * STEP_MS) / 1000);
  let waiting = Buffer.alloc(0);
  const card = {
    env: {
      ALSA_CONFIG_PATH: scratchFile(
        "alsa.conf",
        `pcm.!default { type asym
          capture.pcm { type file  file "/dev/null"  infile "${microphone.path}"  slave.pcm { type null } }
          playback.pcm { type file  file "${speakers.path}"  format raw  slave.pcm { type null } } }`,
      ),
    },
    /** Whether the program has played anything but silence. */
    hasSounded: false,
    say: (samples) => (waiting = Buffer.concat([waiting, samples])),
    stop() {
      clearInterval(timer);
      for (const { descriptor } of [microphone, speakers]) closeSync(descriptor);
    },
  };
  const timer = setInterval(() => {
    const [heard, played] = [silence(inRate), silence(outRate)];
    waiting.copy(heard);
    waiting = waiting.subarray(move(writeSync, microphone, heard));
    move(readSync, speakers, played);
    card.hasSounded ||= played.some(Boolean);
  }, STEP_MS);
  return card;
}
