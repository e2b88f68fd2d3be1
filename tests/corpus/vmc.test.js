import assert from "node:assert/strict";
import { it } from "node:test";
import { errorOnVrm } from "../clients/support/vmc-avatar.js";
import { sources } from "./shared.js";

for (const { location } of sources("avatars").filter(({ location }) => location.endsWith(".vrm"))) {
  it(`puts the bones of ${location.split("/").at(-1)} in place through VMC`, { timeout: 300_000 }, async (t) => {
    const error = await errorOnVrm(t, location);
    t.diagnostic(`the worst bone is off by ${(1000 * error).toFixed(2)} mm`);
    assert.ok(error < 0.002, `${error} m`);
  });
}
