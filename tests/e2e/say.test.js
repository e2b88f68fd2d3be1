// What `say` makes of a text, and how that plays.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";
import { Euler, MathUtils, Vector3 } from "three";
import { degreesBetween, positions, quaternion } from "../support/motion.js";
import { QUICK, compose, movesOf, render, say, streamed, textOf } from "../support/say.js";
import { scratchFile } from "../support/server.js";
import { writeWav } from "../support/samples.js";

const STILL = { args: ["--still"] };
const PLAIN = { say: { enabled: false } };
const LECTURE =
  "Plants convert sunlight into chemical energy. It takes place in the chloroplasts, where chlorophyll absorbs light " +
  "and splits water molecules. The plant then uses that energy to build sugars from carbon dioxide, releasing oxygen. " +
  "Those sugars travel through the stem to the roots, where they are stored as starch for the winter months.";

const VAGUE = /^(PALM_UP|FLICK|PLACE|CIRCLING|ASIDE|OFFER|CHOP|OPEN|FRAME|GATHER|BALANCE)$/;

const gesturesOf = (xml) => movesOf(xml).filter(({ kind }) => kind === "gesture");
const summary = (xml) => movesOf(xml).map(({ lexeme, word }) => `${lexeme ?? "glance"}@${word}`);
const turn = (frame, joint) => new Euler().setFromQuaternion(quaternion(frame.rotations[joint]), "YXZ");
const yaw = (frame, joint) => MathUtils.radToDeg(turn(frame, joint).y);
const between = (frames, from, to) => frames.filter(({ time }) => time >= from && time <= to);
const hand = (take, frame, side = "right") => positions(take.all("character")[0].joints, frame)[`${side}Hand`];
const highestHand = (take, from, to) =>
  Math.max(...between(take.frames, from, to).flatMap((frame) => ["left", "right"].map((s) => hand(take, frame, s).y)));
const RAISED = 1;

function wordIn(take, text, after = 0) {
  const words = take
    .all("speech")
    .flatMap(({ time, words }) => words.map((word) => ({ ...word, start: time + word.start, end: time + word.end })));
  return words.find((word) => word.text === text && word.end > after) ?? assert.fail(`"${text}" was not spoken`);
}

describe("the moves", () => {
  const WANTED = {
    "Good morning, Ann.": ["WAVE@Good"],
    "The parcel has not arrived.": ["SHAKE@not"],
    "The parcel hasn’t arrived.": ["SHAKE@hasn’t"],
    "Yes, that is the one.": ["NOD@Yes"],
    "It was **my** turn, and now it is **yours**.": ["ME@my", "YOU@yours"],
    "[sad]Gone?": ["RAISE_BROWS@Gone"],
    "Well, I really don't know.": ["SHRUG@know", "SHAKE@don't"],
    "The cave was huge, and its entrance was **tiny**.": ["TINY@tiny"],
    "The cave behind the waterfall was huge.": ["LARGE@huge"],
    "Tea is cheap. On the other hand, coffee is quick.": ["CONTRAST@other"],
    "The recipe needs flour, butter, sugar and eggs.": ["LIST@flour"],
    "First, boil the water. Second, warm the pot.": ["COUNT_ONE@First", "COUNT_TWO@Second"],
    "The plan needs three things.": ["COUNT_THREE@three"],
    "That was a **huge** mistake.": ["LARGE@huge"],
    "It is the **red** door on the corner.": ["RAISE_BROWS@red"],
    "It is the RED door on the corner.": ["RAISE_BROWS@RED"],
    "It is the ĐƯỢC door on the corner.": ["RAISE_BROWS@ĐƯỢC"],
    "The parcel came 👍": ["THUMBS_UP@came"],
    "👋🏽": ["WAVE@"],
    "你好！这个不行。": ["WAVE@你好", "SHAKE@不行"],
  };
  it("fit the words", async () => {
    const made = await compose(Object.keys(WANTED));
    Object.values(WANTED).forEach((moves, i) =>
      moves.forEach((move) => assert.ok(summary(made[i]).includes(move), `${move} in ${made[i]}`)),
    );
  });

  const UNWANTED = {
    "The cave was not huge.": /LARGE/,
    "That is certainly not true.": /NOD/,
    "It is not only cheap.": /SHAKE/,
    "It is cold, isn't it?": /SHAKE/,
    "The knot is a notable one.": /SHAKE/,
    "It was cold, you know.": /YOU/,
    "Hello, Tom and Ann.": /LIST/,
    "Well, after lunch, the rain stopped and the sun came out.": /LIST/,
    "No.": /^(?!SHAKE@No$)/,
    "It would fit between two doors.": /COUNT/,
    "I said I would, and I did, and I told my sister that I had.": /ME@/,
    "The first cave was huge. The second one was tiny. The third was narrow.": /(LARGE|TINY).*(TINY|NARROW)/,
    "The station is there.": /RAISE_BROWS/,
    "[angry]Hello, you are LATE!": /smile|RAISE_BROWS/,
    "Could the train from the coast be running late?": /glance/,
  };
  it("do not mistake idioms, negated words or parts of words", async () => {
    const made = await compose(Object.keys(UNWANTED));
    Object.values(UNWANTED).forEach((move, i) => assert.doesNotMatch(summary(made[i]).join(), move, made[i]));
  });

  it("are conversational, on stressed words a few seconds apart, with glances at clause starts", async () => {
    const [xml] = await compose([LECTURE]);
    const take = await render(xml, { args: ["--fps", "1"] });
    const moves = movesOf(xml);
    const { behaviors } = take.all("prediction").at(-1);
    const syncs = (id) => behaviors.find((behavior) => behavior.id === id).syncs;
    const gestures = gesturesOf(xml);
    for (const { id, word, lexeme } of gestures) {
      assert.match(lexeme, VAGUE);
      assert.ok(word.length > 3, word);
      const stroke = syncs(id).stroke + take.all("speech")[0].time;
      assert.ok(wordIn(take, word, stroke - 0.01).start <= stroke + 0.01, `${id} falls in "${word}"`);
    }
    const gaps = gestures.slice(1).map(({ id }, i) => syncs(id).stroke - syncs(gestures[i].id).stroke);
    const every = syncs("speech").end / gestures.length;
    assert.ok(every > 3 && every < 5.5 && Math.min(...gaps) > 2.5, `every ${every} s: ${gaps}`);
    assert.ok(new Set(gestures.map(({ lexeme }) => lexeme)).size > 2);

    const glances = moves.filter(({ kind }) => kind === "gaze");
    assert.ok(glances.length >= 3);
    for (const { word } of glances) assert.match(`. ${LECTURE}`, new RegExp(`[.,] ${word} `));
    glances.slice(1).forEach((glance, i) => assert.notEqual(glance.offsetDirection, glances[i].offsetDirection));
  });

  it("show habits: a leading hand for each name, and favourite gestures", async () => {
    const config = { speech: QUICK, say: { liveliness: 2, rules: { breadth: { gesture: { chance: 0 } } } } };
    const commonest = (items) =>
      items.toSorted((a, b) => items.filter((x) => x === b).length - items.filter((x) => x === a).length)[0];
    const texts = LECTURE.split(/(?<=\.) /).flatMap((sentence) => [sentence, `Of late, ${sentence} ${sentence}`]);
    const habits = [];
    for (const character of ["ada", "bea", "cy", "dan", "eve", "default"]) {
      const gestures = (await compose(texts, { config, character })).flatMap(gesturesOf);
      habits.push({
        hand: commonest(gestures.map(({ mode }) => mode)),
        lexeme: commonest(gestures.map(({ lexeme }) => lexeme)),
      });
    }
    assert.deepEqual(new Set(habits.map(({ hand }) => hand)), new Set(["LEFT_HAND", "RIGHT_HAND"]));
    assert.ok(new Set(habits.map(({ lexeme }) => lexeme)).size >= 3, JSON.stringify(habits));
  });
});

describe("a speech of your own", () => {
  const speech = (attributes, text) => `<bml><speech id="s" ${attributes}><text>${text}</text></speech></bml>`;
  const only = (rules) => ({ say: { channels: { gesture: { perMinute: 0 }, gaze: { perMinute: 0 } }, rules } });

  it("is performed only if it asks", async () => {
    const wave = async (attributes) => highestHand(await render(speech(attributes, "Hello there!"), STILL), 0, 99);
    assert.ok((await wave('perform="true"')) > 1.3);
    for (const attributes of ["", 'perform="false"', 'perform="body"']) assert.ok((await wave(attributes)) < RAISED);
  });

  it("is still spoken if its attributes are wrong", async () => {
    const { all } = await render(speech('perform="bdy" target="nobody"', "Hello."), {
      strict: false,
      args: ["--fps", "1"],
    });
    assert.deepEqual(
      all("warning")
        .map(({ code }) => code)
        .sort(),
      ["CUSTOM_ATTRIBUTE_NOT_SUPPORTED", "NO_SUCH_TARGET"],
    );
    assert.equal(all("speech").length, 1);
  });

  it("has the strokes of a recording without text on its loud syllables", async () => {
    const [rate, syllable, loud] = [8000, 0.2, [4, 14, 21]];
    const sound = Array.from({ length: 26 * syllable * rate }, (_, i) => {
      const [index, along] = [Math.floor(i / rate / syllable), ((i / rate) % syllable) / 0.14];
      const tone = [1, 2, 3, 4, 5, 6].reduce((sum, k) => sum + Math.sin((2 * Math.PI * 150 * k * i) / rate) / k, 0);
      return [
        along < 1 ? Math.round((loud.includes(index) ? 12000 : 3000) * Math.sqrt(Math.sin(Math.PI * along)) * tone) : 0,
      ];
    });
    const nod = { rest: 0, head: { lexemes: ["NOD"], amount: 0.6, chance: 1 } };
    const audio = scratchFile("line.wav", writeWav(rate, sound));
    const block = join(dirname(audio), "line.xml");
    writeFileSync(block, speech('perform="true" audio="line.wav"', ""));
    const take = await render({ type: "create" }, { args: ["--still", block], config: only({ accent: nod }) });
    const [{ time: start }] = take.all("speech");
    for (const index of loud) {
      const peak = start + index * syllable + 0.05;
      const [lowest] = between(take.frames, peak - 0.6, peak + 0.6).sort(
        (a, b) => turn(b, "head").x - turn(a, "head").x,
      );
      assert.ok(Math.abs(lowest.time - peak) < 0.06, `the nod is at ${lowest.time}, the syllable at ${peak}`);
    }
  });
});

describe("emoji", () => {
  const TEXTS = {
    "Good news! 😀 Bad news. 😢": "[happy]Good news! [sad]Bad news.",
    "😀 Good news! So good. 😢 Bad news.": "[happy]Good news! So good. [sad]Bad news.",
    "It began well 😀 but ended badly 😢.": "[happy]It began well [sad]but ended badly.",
    "[angry:0.5]Go. 😢😢😀": "[angry:0.5]Go.[sad]",
    "“Fine” :) and f(x:) stays": "[happy]“Fine” and f(x:) stays",
    "We 👨‍👩‍👧‍👦 saw🇫🇷Paris 1️⃣ 🏴󠁧󠁢󠁳󠁣󠁴󠁿.": "We saw Paris 1.",
    "Well ❤️‍🔥 done": "[happy]Well done",
    "F♯ © 2020 می‌خواهم क्‍ष": "F♯ © 2020 می‌خواهم क्‍ष",
    "好😀的": "[happy]好的",
  };
  it("become the emotions of what they follow, and leave the rest of the text alone", async () => {
    assert.deepEqual((await compose(Object.keys(TEXTS))).map(textOf), Object.values(TEXTS));
  });

  it("show on the face, set the style of gestures, and are never spoken", async () => {
    const smile = ({ frames }) => Math.max(...frames.map(({ weights }) => weights.mouthSmileLeft ?? 0));
    const [plain, sad, happy, off] = await Promise.all([
      ...["", " 😢", " 😀"].map((emoji) => render(say(`The parcel came **today**.${emoji}`), STILL)),
      render(say("The parcel came **today**. 😀"), { ...STILL, config: PLAIN }),
    ]);
    for (const take of [sad, happy, off]) assert.deepEqual(take.all("speech"), plain.all("speech"));
    assert.ok(smile(happy) > smile(plain) + 0.25);
    assert.equal(smile(off), smile(plain));
    assert.match(sad.all("performance")[0].xml, /<gesture .*emotion="sad"/);
  });

  it("are passed over if the character lacks their emotion", async () => {
    const config = { say: { emoji: { smug: ["🦊"] } } };
    assert.deepEqual((await compose(["Fox 🦊"], { config })).map(textOf), ["Fox"]);
  });
});

for (const [how, send] of Object.entries({ whole: say, streamed })) {
  describe(`the frames of a line that is sent ${how}`, () => {
    it("shake the head at a negation, and raise the brows for a question", async () => {
      const take = await render(send("The parcel has not arrived. Should the office send another?"), STILL);
      const not = wordIn(take, "not");
      const yaws = between(take.frames, not.start - 0.3, not.end + 0.4).map((frame) => yaw(frame, "head"));
      assert.ok(Math.max(...yaws) - Math.min(...yaws) > 6, `${yaws}`);
      const brows = (word) => between(take.frames, wordIn(take, word).start, Infinity)[0].weights.browOuterUpLeft ?? 0;
      assert.ok(brows("another") > 0.4 && brows("arrived") < 0.05);
    });

    it("put the hand on the chest for me, and towards the target for you", async () => {
      const box = { type: "target", name: "bob", position: [2, 1.5, 1] };
      const take = await render(
        [box, ...[send("It was given to **me**, so it can be lent to **you**", { target: "bob" })].flat()],
        STILL,
      );
      const at = (word) =>
        positions(take.all("character")[0].joints, between(take.frames, wordIn(take, word).start + 0.2, 99)[0]);
      const { leftHand, rightHand, upperChest } = at("me");
      assert.ok(Math.min(leftHand.distanceTo(upperChest), rightHand.distanceTo(upperChest)) < 0.26);
      const reach = at("you").leftHand.sub(at("you").leftUpperArm).setY(0);
      assert.ok(reach.length() > 0.2 && reach.angleTo(new Vector3(2, 0, 1)) < 0.6, `${reach.toArray()}`);
    });

    it("sound just as they do unperformed, and come to rest", async () => {
      const text = "Hello there, I am Ada. It is a lovely day, and nobody is in a hurry. Goodbye!";
      const [take, plain] = await Promise.all([
        render(send(text), STILL),
        render(send(text), { ...STILL, config: PLAIN }),
      ]);
      assert.deepEqual(take.all("speech"), plain.all("speech"));
      assert.ok(highestHand(plain, 0, 99) < RAISED);
      const { end } = wordIn(take, "Goodbye");
      assert.ok(highestHand(take, end + 0.1, end + 0.3) > 1.3, "the last wave outlasts the words");
      const long = await render(send(text), { args: ["--still", "--seconds", String(end + 3), "--fps", "2"] });
      assert.ok(highestHand(long, end + 2.4, 99) < RAISED);
    });

    it("glance away, unless the application has set the gaze", async () => {
      const [text] = LECTURE.split(", where");
      const spread = ({ frames }) =>
        Math.max(
          ...between(frames, 1.5, 6).map(({ rotations }) =>
            degreesBetween(rotations.leftEye, frames.at(-1).rotations.leftEye),
          ),
        );
      const config = {
        say: {
          channels: { head: { perMinute: 0 }, gesture: { perMinute: 0 }, gaze: { perMinute: 60 } },
          rules: { aversion: { gaze: { lasts: 1 } } },
        },
      };
      const [free, ...held] = await Promise.all(
        ["", '<gazeShift id="z" target="1,1.5,3"/>', '<gaze id="z" target="1,1.5,3" start="0" end="30"/>'].map((gaze) =>
          render(send(text), {
            config,
            args: ["--still", "--seconds", "7"],
            later: { 0.05: `<bml id="own">${gaze}</bml>` },
          }),
        ),
      );
      assert.ok(spread(free) > 6, `${spread(free)}`);
      for (const take of held) assert.ok(spread(take) < 2, `${spread(take)}`);
    });

    it("leave the hands and head to the application's own behaviors", async () => {
      const own = `<bml><gesture id="g" lexeme="PLEAD" stroke="0.55" relax="4"/><head id="h" lexeme="Down" start="0" relax="4"/></bml>`;
      const args = ["--still", "--seconds", "3.5"];
      const config = { say: { channels: { gaze: { perMinute: 0 } } } };
      const [take, plain] = await Promise.all(
        [config, PLAIN].map((config) =>
          render(send("Hello! No, it is not a huge cave at all."), { config, args, later: { 0.01: own } }),
        ),
      );
      for (const [i, { rotations }] of take.frames.entries()) {
        for (const joint of ["rightUpperArm", "leftUpperArm", "rightHand", "head"]) {
          assert.ok(degreesBetween(rotations[joint], plain.frames[i].rotations[joint]) < 1, `${joint} at frame ${i}`);
        }
      }
    });

    it("stop at an interruption, and wait through a pause", async () => {
      const line = send("Hello! The cave was huge.");
      const args = ["--still", "--seconds", "7", "--fps", "10"];
      const stopped = await render(line, { args, later: { 0.7: { type: "interrupt" } } });
      assert.ok(highestHand(stopped, 0.6, 0.7) > RAISED && highestHand(stopped, 1.7, 7) < RAISED);
      const paused = await render(line, { args, later: { 0.05: { type: "pause" }, 4: { type: "resume" } } });
      assert.ok(highestHand(paused, 0, 3.9) < RAISED && highestHand(paused, 4.5, 5.2) > 1.3);
    });
  });
}

it("remembers across the clauses of a streamed line, and takes an emoji with its sentence", async () => {
  const take = await render(streamed("Hello! 😀 Hello again. Hello, the garden is **open**."), {
    args: ["--fps", "1"],
  });
  const clauses = take.all("performance").map(({ xml }) => xml);
  assert.equal(textOf(clauses[0]), "[happy]Hello!");
  assert.equal(clauses.join().match(/WAVE/g).length, 1);
  assert.ok(movesOf(clauses.slice(1).join("\n")).some(({ emotion }) => emotion === "happy"));
});

it("starts the next line soon after the last word", async () => {
  const commands = ["The parcel is on the table.", "Is it heavy?", "Open it."].map((text, i) =>
    say(text, { block: `b${i}` }),
  );
  const spoken = (await render(commands, { args: ["--fps", "1"] })).all("speech");
  for (const i of [1, 2]) assert.ok(spoken[i].time - spoken[i - 1].time - spoken[i - 1].words.at(-1).end < 0.7);
});

describe("the rules", () => {
  const TEXT = "Nein, das ist kein großes Haus.";
  const speaks = (language) => ({ config: { speech: { language } } });

  it("are those of the character's language, and any other still gets gestures", async () => {
    assert.ok(summary((await compose([TEXT], speaks("de-AT")))[0]).includes("SHAKE@Nein"));
    const [finnish] = await compose(["No niin, tämä on meidän kaunis talomme järven rannalla."], speaks("fi"));
    const [greek] = await compose(["Αυτό είναι το όμορφο σπίτι μας δίπλα στη θάλασσα."]);
    for (const xml of [finnish, greek]) {
      assert.match(gesturesOf(xml)[0].lexeme, VAGUE);
      assert.match(gesturesOf(xml)[0].word, /\p{L}{4}/u);
    }
    assert.doesNotMatch(finnish, /SHAKE/);
  });

  it("can be added to, changed for one character, set live, and switched off", async () => {
    const pirate = {
      rules: { ahoy: { priority: 9, gesture: { lexemes: ["SALUTE"] } } },
      languages: { en: { phrases: { ahoy: ["^ahoy +mate*"] } } },
    };
    const config = { characters: { pirate: { say: pirate }, clerk: PLAIN } };
    const moves = async (character, before) =>
      summary((await compose(["Ahoy matey, it is no ship."], { config, character, before }))[0]);
    assert.ok((await moves("pirate")).includes("SALUTE@matey"));
    assert.doesNotMatch((await moves("default")).join(), /SALUTE/);
    assert.deepEqual(await moves("clerk"), []);
    assert.deepEqual(await moves("default", [{ type: "set", config: { say: { liveliness: 0 } } }]), []);
    const calm = await moves("pirate", [
      { type: "set", character: "pirate", config: { say: { rules: { negation: { head: { chance: 0 } } } } } },
    ]);
    assert.ok(calm.includes("SALUTE@matey") && !calm.includes("SHAKE@no"));
  });

  it("make more and larger gestures the livelier they are", async () => {
    const made = [];
    for (const liveliness of [0.4, 1, 2])
      made.push(gesturesOf((await compose([LECTURE], { config: { say: { liveliness } } }))[0]));
    const size = (gestures) => gestures.reduce((sum, { amount }) => sum + Number(amount), 0) / gestures.length;
    for (const i of [1, 2]) assert.ok(made[i].length > made[i - 1].length && size(made[i]) > size(made[i - 1]), `${i}`);
  });
});
