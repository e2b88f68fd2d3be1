// What ASAP's feedback parser needs of an element, as its Java sources have it: OpenBMLParser, AsapBML and hmi.xml.
import assert from "node:assert/strict";

const TEXT = /^/;
const FLOAT = /^-?\d+(\.\d+)?$/;
const INTEGER = /^\d+$/;
const MILLISECONDS = /^\d{13}$/;
const STATUS = /^(IN_PREP|PENDING|LURKING|IN_EXEC|SUBSIDING|DONE|REVOKED|INTERRUPTED|FAILED)$/;
const MODE = /^(LEFT_HAND|RIGHT_HAND|BOTH_HANDS)$/;
const GAZE = { offsetAngle: FLOAT, offsetDirection: /^(NONE|POLAR|UP|DOWN|(UP|DOWN)?(LEFT|RIGHT))$/ };
const POINTS = /^(start|ready|strokeStart|stroke|strokeEnd|attackPeak|relax|end|ref)$/;

/** For each element, the attributes that it must have, and those that it may. */
const RULES = {
  bml: [
    { id: TEXT, "bmla:status": STATUS },
    { globalStart: FLOAT, globalEnd: FLOAT },
  ],
  blockProgress: [{ id: /^[^:]+:\w+$/, globalTime: FLOAT, "bmla:status": STATUS, "bmla:posixTime": MILLISECONDS }],
  syncPointProgress: [
    { id: /^[^:+-]+:[^:+-]+:[^:+-]+$/, time: FLOAT, globalTime: FLOAT, "bmla:posixTime": MILLISECONDS },
  ],
  warningFeedback: [{ id: TEXT, type: TEXT }],
  gesture: [{ id: TEXT, lexeme: TEXT }, { mode: MODE }],
  pointing: [{ id: TEXT, target: TEXT }, { mode: MODE }],
  locomotion: [{ id: TEXT, target: TEXT }],
  head: [
    { id: TEXT, lexeme: TEXT },
    { amount: FLOAT, repetition: INTEGER },
  ],
  faceLexeme: [{ id: TEXT, lexeme: TEXT }, { amount: FLOAT }],
  faceFacs: [
    { id: TEXT, au: INTEGER },
    { amount: FLOAT, side: /^(LEFT|RIGHT|BOTH)$/ },
  ],
  gaze: [{ id: TEXT }, GAZE],
  gazeShift: [{ id: TEXT }, GAZE],
};

/** Each start tag, as its `tag` and its attributes, still escaped. */
export function startTags(xml) {
  return [...xml.matchAll(/<(\w+)([^>]*)>/g)].map(([, tag, rest]) => ({
    tag,
    ...Object.fromEntries([...rest.matchAll(/ ([\w:]+)="([^"]*)"/g)].map(([, name, value]) => [name, value])),
  }));
}

export function assertAsapReads(xml) {
  assert.doesNotMatch(xml, /&(?!(lt|gt|amp|quot|apos);)/);
  for (const element of startTags(xml)) {
    const [required = {}, optional = {}] = RULES[element.tag] ?? [];
    const check = (name, pattern) =>
      assert.ok(name in element && pattern.test(element[name]), `${name} in ${JSON.stringify(element)}`);
    for (const [name, pattern] of Object.entries(required)) check(name, pattern);
    for (const [name, pattern] of Object.entries(optional)) if (name in element) check(name, pattern);
    for (const name of Object.keys(element)) if (POINTS.test(name)) check(name, FLOAT);
    if (element.tag !== "bml") continue;
    if ("globalStart" in element || !("globalEnd" in element)) check("globalStart", FLOAT);
    if ("globalStart" in element) check("bmla:posixStartTime", MILLISECONDS);
    if ("globalEnd" in element) check("bmla:posixEndTime", MILLISECONDS);
  }
}
