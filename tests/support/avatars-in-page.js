// Plays one block on the viewer's avatar, and measures the file's own bones and shapes.
import assert from "node:assert/strict";

const TARGET = [-1.1, 1.7, 1.6];
const LINE = "Ah, far. Mama, papa. Ah.";
const BLOCK = `<bml id="b">
  <pointing id="p" target="${TARGET.join(" ")}" mode="RIGHT_HAND" stroke="1" relax="3"/>
  <speech id="s" start="1"><text>${LINE}</text></speech>
</bml>`;

/** On a face whose eyes lie near its mouth, a chance blink would be measured as an opening. */
const BLANK_FACE = {
  blink: { perMinute: 0, gazeShiftChance: 0 },
  demeanors: { idle: { enabled: false } },
  emoters: { fidgets: { random: { enabled: false } } },
};

/** Runs in the page. */
function measure({ target, pointing, open, silent }) {
  const model = window.gestus.avatars.get("default");
  const show = (time) => {
    model.apply(
      window.played.reduce((best, each) => (Math.abs(each.time - time) < Math.abs(best.time - time) ? each : best)),
    );
    model.object.updateMatrixWorld(true);
  };
  const place = (joint) => model.nodes.get(joint).getWorldPosition(model.object.position.clone());
  const mouth = (time) => {
    show(time);
    const morphs = {};
    model.scene.traverse(({ morphTargetDictionary = {}, morphTargetInfluences }) => {
      for (const [name, index] of Object.entries(morphTargetDictionary))
        morphs[name] = Math.max(morphs[name] ?? 0, morphTargetInfluences[index]);
    });
    return { morphs, opening: model.measure().mouthOpening };
  };
  const degrees = pointing.map((time) => {
    show(time);
    const knuckle = place("rightIndexProximal");
    const wanted = knuckle.clone().fromArray(target).sub(knuckle);
    return (place("rightIndexDistal").sub(knuckle).angleTo(wanted) * 180) / Math.PI;
  });
  return { degrees, open: open.map(mouth), silent: silent.map(mouth) };
}

/** Gives the pointing's errors in degrees through its hold, and the mouth on each "ah" and in silence. */
export async function pointAndSpeak(viewer) {
  await viewer.until(() => window.gestus.avatars.get("default")?.nodes !== undefined);
  await viewer.still();
  await viewer.page.evaluate(() => {
    window.played = [];
    window.gestus.client.on("frame", (frame) => window.played.push(frame));
  });
  await viewer.post({ type: "set", config: BLANK_FACE });
  await viewer.post(BLOCK);
  const [stroke, speech] = [await viewer.message({ id: "b:p:stroke" }), await viewer.message({ type: "speech" })];
  const quiet = speech.time + speech.phonemes.at(-1).end + 0.6;
  await viewer.until((time) => window.played.at(-1)?.time > time, Math.max(quiet, stroke.time + 2));
  const vowels = speech.phonemes.filter(({ name, start, end }) => name === "AA" && end - start > 0.1);
  assert.ok(vowels.length >= 3);
  return viewer.page.evaluate(measure, {
    target: TARGET,
    pointing: [0.2, 0.6, 1, 1.4, 1.8].map((later) => stroke.time + later),
    open: vowels.map(({ start, end }) => speech.time + (start + end) / 2),
    silent: [speech.time - 0.5, quiet],
  });
}

export function assertMouthMoves({ open, silent }, least) {
  const shut = Math.max(...silent.map(({ opening }) => opening));
  for (const { opening } of open) assert.ok(opening > shut + least, `${opening} m on "ah", and ${shut} m in silence`);
}
