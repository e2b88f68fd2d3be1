// Hands that touch something, on the built-in figure as it is drawn. three.js needs no browser for that.
import { describe, it } from "node:test";
import { configFile } from "../support/server.js";
import { assertTouches, performTouches } from "../support/touch.js";
import { importSource } from "./support/source.js";

const { createAvatar } = await importSource("web/src/avatar/index.ts");
const { poseBones } = await importSource("web/src/models/skeleton.ts");

const BUILDS = {
  "the reference build": { height: 1.7 },
  "a child with a big head": { height: 1.2, head: 1.35, legs: 0.88, arms: 0.92, shoulders: 0.92 },
  "a tall, broad adult": { height: 2.1, shoulders: 1.2, girth: 1.3 },
};

describe("gestures and poses that touch", { timeout: 300_000 }, () => {
  for (const [name, build] of Object.entries(BUILDS)) {
    it(`reach the skin of ${name}, and do not enter it`, async () => {
      const { character, frames } = await performTouches(["--config", configFile({ build })]);
      const { object, bones } = createAvatar(character.joints);
      assertTouches({ object, bones, show: (frame) => poseBones(bones, frame) }, frames, 0.01 * build.height);
    });
  }
});
