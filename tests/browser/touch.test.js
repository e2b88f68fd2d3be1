// Hands that touch something, on the built-in figure as it is drawn. three.js needs no browser for that.
import { describe, it } from "node:test";
import { configFile } from "../support/server.js";
import { assertTouches, performTouches } from "../support/touch.js";
import { importSource } from "./support/source.js";

const { createAvatar } = await importSource("web/src/avatar/index.ts");
const { poseBones } = await importSource("web/src/models/skeleton.ts");

const CONFIGS = {
  "the reference build": { build: { height: 1.7 } },
  "a child with a big head": { build: { height: 1.2, head: 1.35, legs: 0.88, arms: 0.92, shoulders: 0.92 } },
  "a tall, broad adult": { build: { height: 2.1, shoulders: 1.2, girth: 1.3 } },
  "a man": { build: { height: 1.8 }, figure: "man" },
};

describe("gestures and poses that touch", { timeout: 300_000 }, () => {
  for (const [name, config] of Object.entries(CONFIGS)) {
    it(`reach the skin of ${name}, and do not enter it`, async () => {
      const { character, frames } = await performTouches(["--config", configFile(config)]);
      const { object, bones } = createAvatar(character.joints, character.figure);
      assertTouches({ object, bones, show: (frame) => poseBones(bones, frame) }, frames, 0.01 * config.build.height);
    });
  }
});
