// Hands that touch something, on the meshes of the corpus's avatars.
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { importSource } from "../browser/support/source.js";
import { assertTouches, performTouches } from "../support/touch.js";
import { sources } from "./shared.js";

globalThis.self = globalThis; // The loader looks there for a way to decode textures, and does without them.
const { loadModel } = await importSource("web/src/models/index.ts");

/** Metres. */
const TOLERANCE = 0.025;

/** A ring on legs is far from the shape of a trunk and head, and its hands miss by 6 cm or more. */
const isHumanShaped = ({ file }) => file !== "coolloops-vrm1.vrm";

describe("gestures and poses that touch", { timeout: 600_000 }, () => {
  for (const { file, location } of sources("avatars").filter(isHumanShaped)) {
    it(`reach the skin of ${file}, and do not enter it`, async (t) => {
      t.mock.method(console, "error", () => {});
      const { character, frames } = await performTouches(["--avatar", location]);
      const model = await loadModel(new Uint8Array(readFileSync(location)).buffer, character.avatar, character.joints);
      const figure = { object: model.object, bones: model.nodes, show: (frame) => model.apply(frame) };
      assertTouches(figure, frames, TOLERANCE);
    });
  }
});
