// The default avatar's mesh, deformed as the renderer would deform it. Nothing here needs WebGL.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import SETTINGS from "../../config/settings/body.js";
import { assertNear, seededRandom } from "../support/samples.js";
import { importSource } from "./support/source.js";

const { createAvatar } = await importSource("web/src/avatar/index.ts");
const { lookOf } = await importSource("web/src/avatar/look.ts");
const { REFERENCE_JOINTS } = await importSource("web/src/avatar/reference.ts");

const MM = 0.001;
const [X, Y, Z] = [0, 1, 2];
const HEAD_Y = 1.47;
const EYE = { x: 0.037, y: HEAD_Y + 0.09 };
const MOUTH_Y = HEAD_Y + 0.028;

/** Names without a side stand for both. */
function avatarWith(weights = {}, joints = REFERENCE_JOINTS, figure = undefined) {
  const avatar = createAvatar(joints, figure);
  for (const [shape, weight] of Object.entries(weights))
    for (const name of [shape, `${shape}Left`, `${shape}Right`]) avatar.setWeight(name, weight);
  return avatar;
}

const meshesOf = (avatar) => avatar.object.children.filter((child) => child.isSkinnedMesh);

function pointsOf(avatar, name) {
  avatar.object.updateMatrixWorld(true);
  const mesh = avatar.object.getObjectByName(`${name}Mesh`);
  const point = mesh.position.clone();
  const { count } = mesh.geometry.attributes.position;
  return Array.from({ length: count }, (_, index) => mesh.getVertexPosition(index, point).toArray());
}

function trianglesOf(avatar, name) {
  const { geometry, material } = avatar.object.getObjectByName(`${name}Mesh`);
  const points = pointsOf(avatar, name);
  return geometry.groups.flatMap(({ start, count, materialIndex }) =>
    Array.from({ length: count / 3 }, (_, triangle) => ({
      finish: material[materialIndex].name,
      corners: [0, 1, 2].map((corner) => points[geometry.index.array[start + 3 * triangle + corner]]),
    })),
  );
}

/** The finishes that show from straight ahead in a rectangle of the face. */
function finishesSeen(avatar, { x, y, halfWidth, halfHeight }) {
  const step = 0.5 * MM;
  const nearest = new Map();
  const cells = (values, middle, half) => [
    Math.ceil(Math.max(Math.min(...values), middle - half) / step),
    Math.floor(Math.min(Math.max(...values), middle + half) / step),
  ];
  for (const { finish, corners } of [...trianglesOf(avatar, "face"), ...trianglesOf(avatar, "head")]) {
    if (finish === "shadow") continue;
    const [a, b, c] = corners;
    const [left, right] = cells([a[X], b[X], c[X]], x, halfWidth);
    const [bottom, top] = cells([a[Y], b[Y], c[Y]], y, halfHeight);
    const area = (p, q, r) => (q[X] - p[X]) * (r[Y] - p[Y]) - (q[Y] - p[Y]) * (r[X] - p[X]);
    for (let column = left; column <= right; column++)
      for (let row = bottom; row <= top; row++) {
        const p = [column * step, row * step];
        const shares = [area(p, b, c), area(a, p, c), area(a, b, p)].map((part) => part / area(a, b, c));
        if (!shares.every((share) => share >= -1e-9)) continue;
        const depth = shares[0] * a[Z] + shares[1] * b[Z] + shares[2] * c[Z];
        if (depth > (nearest.get(`${column} ${row}`)?.depth ?? -1)) nearest.set(`${column} ${row}`, { depth, finish });
      }
  }
  return [...new Set([...nearest.values()].map(({ finish }) => finish))];
}

const seenAtEyes = (weights) =>
  finishesSeen(avatarWith(weights), { x: 0, y: EYE.y, halfWidth: 0.07, halfHeight: 0.03 }).filter((finish) =>
    ["eyeWhite", "iris", "glint"].includes(finish),
  );
const seenAtMouth = (weights) =>
  finishesSeen(avatarWith(weights), { x: 0, y: MOUTH_Y, halfWidth: 0.045, halfHeight: 0.035 }).filter((finish) =>
    ["mouth", "lining"].includes(finish),
  );
const opening = (weights) => avatarWith(weights).measure().mouthOpening;

describe("the 52 shapes", () => {
  // The region that each moves, and the axis and sign of its movement there. Paired shapes are given for the left.
  // prettier-ignore
  const PAIRED = {
    eyeBlink: ["eyes", Y, -1], eyeLookDown: ["eyes", Y, -1], eyeLookIn: ["eyes", X, -1], eyeLookOut: ["eyes", X, 1],
    eyeLookUp: ["eyes", Y, 1], eyeSquint: ["eyes", Y, 1], eyeWide: ["eyes", Y, 1], browDown: ["brows", Y, -1],
    browOuterUp: ["brows", Y, 1], cheekSquint: ["cheeks", Y, 1], noseSneer: ["cheeks", Y, 1],
    mouthSmile: ["mouth", Y, 1], mouthFrown: ["mouth", Y, -1], mouthDimple: ["mouth", Z, -1],
    mouthStretch: ["mouth", X, 1], mouthPress: ["mouth", Z, -1], mouthLowerDown: ["mouth", Y, -1],
    mouthUpperUp: ["mouth", Y, 1],
  };
  // prettier-ignore
  const SINGLE = {
    browInnerUp: ["brows", Y, 1], cheekPuff: ["mouth", Z, 1], jawOpen: ["mouth", Y, -1], jawForward: ["mouth", Z, 1],
    jawLeft: ["mouth", X, 1], jawRight: ["mouth", X, -1], mouthClose: ["mouth", Y, 1], mouthFunnel: ["mouth", Z, 1],
    mouthPucker: ["mouth", Z, 1], mouthLeft: ["mouth", X, 1], mouthRight: ["mouth", X, -1],
    mouthRollLower: ["mouth", Z, -1], mouthRollUpper: ["mouth", Z, -1], mouthShrugLower: ["mouth", Y, 1],
    mouthShrugUpper: ["mouth", Y, 1], tongueOut: ["mouth", Z, 1],
  };
  const REGIONS = { mouth: [0, 0.045], cheeks: [0.045, 0.08], eyes: [0.075, 0.105], brows: [0.105, 0.14] };
  const cases = [
    ...Object.entries(PAIRED).flatMap(([name, [region, axis, sign]]) => [
      { shape: `${name}Left`, region, axis, sign, side: 1 },
      { shape: `${name}Right`, region, axis, sign: axis === X ? -sign : sign, side: -1 },
    ]),
    ...Object.entries(SINGLE).map(([shape, [region, axis, sign]]) => ({ shape, region, axis, sign, side: 0 })),
  ];
  const rest = pointsOf(avatarWith(), "face");

  test("are ARKit's", () => {
    assert.equal(cases.length, 52);
    assert.deepEqual([...avatarWith().shapes].sort(), cases.map(({ shape }) => shape).sort());
  });

  for (const { shape, region, axis, sign, side } of cases)
    test(`${shape} moves the ${region} the right way, on the right side`, () => {
      const moved = pointsOf(avatarWith({ [shape]: 1 }), "face");
      const moves = moved.map((point, index) => ({
        from: rest[index],
        by: point.map((value, each) => value - rest[index][each]),
      }));
      const size = ({ by }) => Math.hypot(...by);
      const mean = (value) =>
        moves.reduce((sum, move) => sum + size(move) ** 2 * value(move), 0) /
        moves.reduce((sum, move) => sum + size(move) ** 2, 0);

      assert.ok(
        moves.some((move) => size(move) > 2.5 * MM),
        "it is too slight to see",
      );
      assert.ok(sign * mean(({ by }) => by[axis]) > 0.3 * MM, "it goes the wrong way");
      const [x, y] = [mean(({ from }) => from[X]), mean(({ from }) => from[Y]) - HEAD_Y];
      assert.ok(y > REGIONS[region][0] && y < REGIONS[region][1], `it acts ${y} m above the head joint`);
      assert.ok(side === 0 ? Math.abs(x) < 3 * MM : side * x > 5 * MM, `it acts at x = ${x}`);
    });

  test("keep their weights from 0 to 1, ignore other names, and leave other characters alone", () => {
    const [avatar, bystander] = [avatarWith({ jawOpen: 7, cheekPuff: -1, tongueOut: NaN, purr: 1 }), avatarWith()];
    assert.deepEqual(["jawOpen", "cheekPuff", "tongueOut", "purr"].map(avatar.weight), [1, 0, 0, 0]);
    assert.ok(avatar.measure().mouthOpening > 20 * MM);
    assert.equal(bystander.measure().mouthOpening, 0);
    avatar.setWeight("jawOpen", 0);
    assert.deepEqual(pointsOf(avatar, "face"), rest);
  });
});

describe("the mouth", () => {
  test("opens with the jaw, and shows what is inside", () => {
    assert.ok(opening({ jawOpen: 0.15 }) > 3 * MM);
    assertNear(opening({ jawOpen: 0.5 }), opening({ jawOpen: 1 }) / 2, 0.5 * MM);
    assert.deepEqual(seenAtMouth({ jawOpen: 0.4 }).sort(), ["lining", "mouth"]);
  });

  test("is sealed from corner to corner when mouthClose equals jawOpen", () => {
    for (const weight of [0, 0.3, 1]) {
      assertNear(opening({ jawOpen: weight, mouthClose: weight }), 0, 0.1 * MM);
      assert.deepEqual(seenAtMouth({ jawOpen: weight, mouthClose: weight }), [], `at ${weight}`);
    }
  });

  test("is not parted by shapes that move both lips", () => {
    for (const shape of [
      "mouthSmile",
      "mouthFrown",
      "mouthStretch",
      "mouthDimple",
      "mouthPress",
      "mouthLeft",
      "cheekPuff",
    ])
      assert.deepEqual(seenAtMouth({ [shape]: 1 }), [], shape);
  });

  test("keeps its teeth covered through a P, whatever the lips were doing", () => {
    const random = seededRandom(2);
    const corners = ["mouthSmile", "mouthFrown", "mouthStretch", "mouthDimple", "mouthPress", "mouthPucker"];
    for (let mix = 0; mix < 10; mix++) {
      const jaw = 0.5 * random();
      const weights = Object.fromEntries(corners.map((shape) => [shape, random() ** 2]));
      Object.assign(weights, { jawOpen: jaw, mouthClose: jaw, mouthRollLower: 0.2, mouthRollUpper: 0.15 });
      assert.deepEqual(seenAtMouth(weights), [], JSON.stringify(weights));
    }
  });

  test("stays round when it is both puckered and funnelled", () => {
    const lips = trianglesOf(avatarWith({ mouthPucker: 1, mouthFunnel: 1, jawOpen: 0.3 }), "face");
    const xs = lips.filter(({ finish }) => finish === "lips").map(({ corners }) => corners[0][X]);
    assert.ok(Math.max(...xs) - Math.min(...xs) > 22 * MM);
  });

  test("measures the same wherever the character stands and looks", () => {
    const avatar = avatarWith({ jawOpen: 0.5 });
    avatar.bones.get("hips").position.set(3, 0.9, -2);
    avatar.bones.get("head").rotation.set(0.5, 1, 0.3);
    assertNear(avatar.measure().mouthOpening, opening({ jawOpen: 0.5 }), 0.01 * MM);
  });
});

describe("the eyes", () => {
  test("are open at rest", () => assert.deepEqual(seenAtEyes({}).sort(), ["eyeWhite", "glint", "iris"]));

  test("are hidden by a blink, whatever else the face does", () => {
    const random = seededRandom(1);
    const others = avatarWith().shapes.filter((shape) => /^(eye|brow|cheek|nose|mouthSmile)/.test(shape));
    const mixes = [() => 0, () => 1, ...Array(6).fill(() => Math.round(random()))];
    for (const weightOf of mixes) {
      const weights = { ...Object.fromEntries(others.map((shape) => [shape, weightOf()])), eyeBlink: 1 };
      assert.deepEqual(seenAtEyes(weights), [], JSON.stringify(weights));
    }
  });

  test("turn with their bones, and not with the eyeLook shapes", () => {
    const irisX = (avatar) => {
      const iris = trianglesOf(avatar, "head").filter(({ finish, corners }) => finish === "iris" && corners[0][X] > 0);
      return iris.reduce((sum, { corners }) => sum + corners[0][X], 0) / iris.length;
    };
    const avatar = avatarWith({ eyeLookOut: 1 });
    assertNear(irisX(avatar), EYE.x, 0.5 * MM);
    avatar.bones.get("leftEye").rotation.y = 0.4;
    assertNear(irisX(avatar), EYE.x + 10 * MM, 1 * MM);
  });
});

describe("the body", () => {
  /** As skeleton_build does it. */
  function jointsFor({ height, head = 1, arms = 1, legs = 1, shoulders = 1, girth = 1 }) {
    const longerLegs = 0.805 * (legs - 1);
    const scale = height / (1.7 + longerLegs + 0.23 * (head - 1));
    const factor = (name, table) => table.find(([pattern]) => pattern.test(name))?.[1] ?? 1;
    return REFERENCE_JOINTS.map(({ name, parent, offset: [x, y, z] }) => {
      const length =
        scale *
        factor(name, [
          [/jaw|Eye/, head],
          [/LowerLeg|Foot/, legs],
          [/LowerArm|Hand|al$|iate$/, arms],
        ]);
      const width = factor(name, [
        [/Shoulder|UpperArm/, shoulders],
        [/UpperLeg/, girth],
      ]);
      return { name, parent, offset: [x * length * width, (y + (parent < 0 ? longerLegs : 0)) * length, z * length] };
    });
  }
  const extreme = (points, axis, sign) =>
    sign * points.reduce((most, point) => Math.max(most, sign * point[axis]), -Infinity);

  const BUILDS = {
    adult: { height: 1.7 },
    child: { height: 1.2, head: 1.3, legs: 0.88, arms: 0.93, shoulders: 0.9 },
    giant: { height: 2.1, head: 0.95, arms: 1.05, legs: 1.05, shoulders: 1.25, girth: 1.35 },
  };
  for (const [name, build] of Object.entries(BUILDS))
    test(`fits the skeleton of the ${name}`, () => {
      const avatar = avatarWith({}, jointsFor(build));
      const [body, face] = [pointsOf(avatar, "body"), pointsOf(avatar, "face")];
      assert.ok([...body, ...face, ...pointsOf(avatar, "head")].flat().every(Number.isFinite));
      assertNear(extreme(body, Y, -1), 0, 2 * MM, "the height of the soles");
      assertNear(extreme(face, Y, 1), build.height, 0.02, "the height of the scalp");
      for (const [side, sign] of [
        ["left", 1],
        ["right", -1],
      ]) {
        const joint = avatar.bones.get(`${side}MiddleDistal`);
        const tip = joint.localToWorld(joint.position.clone().multiplyScalar(0.022 / 0.026));
        assertNear(extreme(body, X, sign), tip.x, 3 * MM, `the ${side} fingertip`);
      }
    });

  test("stays inside the space that the motion engine keeps the hands out of", () => {
    const body = pointsOf(avatarWith(), "body");
    for (const [x, y, z] of body.filter((point) => point[Y] > 0.6 && point[Y] < 1.22))
      assert.ok(Math.abs(x) <= (y < 1 ? 0.175 : 0.16) && z <= 0.12 && z >= -0.11, `a vertex is at ${[x, y, z]}`);
  });

  test("has skin weights that add up to 1, and is light enough for software WebGL", () => {
    let triangles = 0;
    for (const { geometry, skeleton } of meshesOf(avatarWith())) {
      const { skinWeight, skinIndex } = geometry.attributes;
      for (let i = 0; i < skinWeight.array.length; i += 4)
        assertNear(
          skinWeight.array.subarray(i, i + 4).reduce((sum, weight) => sum + weight),
          1,
          1e-5,
        );
      assert.ok(skinWeight.array.every((weight) => weight >= 0));
      assert.ok(skinIndex.array.every((bone) => bone < skeleton.bones.length));
      triangles += geometry.index.count / 3;
    }
    assert.ok(triangles > 0 && triangles < 60000, `${triangles} triangles`);
  });

  test("has the 55 bones, and names a joint that the skeleton lacks", () => {
    assert.equal(avatarWith().bones.size, 55);
    assert.throws(() => createAvatar(REFERENCE_JOINTS.filter(({ name }) => name !== "jaw")), /no joint "jaw"/);
  });
});

describe("figures", () => {
  const colourOf = (figure, finish) =>
    meshesOf(createAvatar(REFERENCE_JOINTS, figure))[0]
      .material.find(({ name }) => name === finish)
      .color.getHexString();

  test("differ in colours and in style from one character to the next, but keep what is set", () => {
    for (const body of ["woman", "man"]) {
      const looks = [0, 1, 2, 3, 4, 5, 6, 7].map((variant) => lookOf({ variant, body }));
      for (const key of ["skin", "hair", "top"]) assert.equal(new Set(looks.map((look) => look[key])).size, 8, key);
      assert.equal(new Set(looks.map(({ hairstyle, beard, clothes }) => hairstyle + beard + clothes)).size, 5);
    }
    assert.deepEqual([colourOf(undefined, "top"), colourOf({ variant: 1 }, "top")], ["1d7079", "a08fd8"]);
    assert.equal(colourOf({ variant: 1, top: "#123456" }, "top"), "123456");
  });

  test("can be drawn in every style that the config allows, within the colliders and the count of triangles", () => {
    const { hairstyle, beard, clothes } = SETTINGS.figure.facts.forms[1].facts.rows;
    const nth = ({ facts: { choices } }, index) => choices[index % choices.length];
    for (const body of ["woman", "man"])
      for (let index = 0; index < hairstyle.facts.choices.length; index++) {
        const figure = {
          body,
          hairstyle: nth(hairstyle, index),
          beard: nth(beard, index),
          clothes: nth(clothes, index),
        };
        const [avatar, what] = [createAvatar(REFERENCE_JOINTS, figure), JSON.stringify(figure)];
        const geometries = meshesOf(avatar).map(({ geometry }) => geometry);
        for (const { array } of geometries.flatMap(({ attributes }) => Object.values(attributes)))
          assert.ok(array.every(Number.isFinite), what);
        assert.ok(geometries.reduce((sum, { index }) => sum + index.count / 3, 0) < 65000, what);
        for (const [x, y, z] of pointsOf(avatar, "body").filter((point) => point[Y] > 0.6 && point[Y] < 1.22))
          assert.ok(Math.abs(x) <= (y < 1 ? 0.175 : 0.16) && z <= 0.12 && z >= -0.11, `${what} at ${[x, y, z]}`);
      }
  });

  test("a bearded man's eyes shut, and his lips seal and open", () => {
    const man = (weights) => avatarWith(weights, REFERENCE_JOINTS, { body: "man", beard: "full" });
    const sees = (finish, weights, y) =>
      finishesSeen(man(weights), { x: 0, y, halfWidth: 0.07, halfHeight: 0.02 }).includes(finish);
    assert.deepEqual(
      [{}, { eyeBlink: 1 }, { eyeBlink: 1, eyeSquint: 1, browDown: 1 }].map((weights) => sees("iris", weights, EYE.y)),
      [true, false, false],
    );
    assert.deepEqual(
      [{}, { jawOpen: 0.5, mouthClose: 0.5 }, { jawOpen: 0.5 }].map((weights) => sees("mouth", weights, MOUTH_Y)),
      [false, false, true],
    );
  });
});
