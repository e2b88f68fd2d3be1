// Measures, on the mesh that the viewer draws, whether the gestures and poses that touch something do.
import assert from "node:assert/strict";
import { Box3, Triangle, Vector3 } from "three";
import { gestus } from "./server.js";

const [FPS, SECONDS_EACH, STROKE, HOLD] = [10, 3.5, 1.5, 0.8];
const NEAR = 0.06;

const PARTS = {
  head: /^(head|jaw|(left|right)Eye)$/,
  trunk: /^(hips|spine|chest|upperChest|(left|right)(Shoulder|UpperLeg))$/,
  ...Object.fromEntries(
    ["left", "right"].flatMap((side) => [
      [`${side} hand`, new RegExp(`^${side}(Hand|Thumb|Index|Middle|Ring|Little)`)],
      [`${side} arm`, new RegExp(`^${side}(LowerArm|Hand|Thumb|Index|Middle|Ring|Little)`)],
    ]),
  ),
};

const onHead = [["right hand", "head"]];
const onTrunk = [["right hand", "trunk"]];
const together = [["right hand", "left hand"]];

/** The parts that meet in each. Those that do not stay in contact are measured at the stroke alone. */
const TOUCHES = [
  ...["THINK", "HUSH", "HEAR", "PHONE", "SALUTE", "FACEPALM"].map((lexeme) => ({ lexeme, pairs: onHead })),
  { lexeme: "ME", pairs: onTrunk },
  { lexeme: "BELLY", pairs: onTrunk, lifts: true },
  { lexeme: "CLAP", pairs: together, lifts: true },
  { lexeme: "LIST", pairs: together, lifts: true },
  { lexeme: "PLEAD", pairs: together },
  { lexeme: "TOGETHER", pairs: together },
  { lexeme: "ME", more: 'mode="LEFT_HAND" amount="0.5"', pairs: [["left hand", "trunk"]] },
  { lexeme: "THINK", more: 'mode="LEFT_HAND" amount="2"', gaze: "-1 1.2 2", pairs: [["left hand", "head"]] },
  { pose: "ARMS_AKIMBO", pairs: [...onTrunk, ["left hand", "trunk"]] },
  { pose: "HANDS_TOGETHER", pairs: [...onTrunk, ...together] },
  {
    pose: "ARMS_CROSSED",
    pairs: [
      ["right arm", "trunk"],
      ["left arm", "right arm"],
    ],
  },
];

function behaviorsOf({ lexeme, more = "", gaze, pose }, index) {
  const [from, stroke] = [index * SECONDS_EACH, index * SECONDS_EACH + STROKE];
  const relax = stroke + HOLD + 0.2;
  if (pose)
    return `<posture start="${from}" ready="${stroke - 0.4}" relax="${relax}"><pose part="ARMS" lexeme="${pose}"/></posture>`;
  const look = gaze ? `<gaze target="${gaze}" influence="HEAD" start="${stroke}" end="${relax + 0.5}"/>` : "";
  return `<gesture lexeme="${lexeme}" ${more} stroke="${stroke}" relax="${relax + 0.6}"/>${look}`;
}

/** Gives the `character` message and the frames. */
export async function performTouches(flags) {
  const input = `<bml id="b">${TOUCHES.map(behaviorsOf).join("")}</bml>`;
  const { status, stdout, stderr } = await gestus(["render", "-", "--fps", FPS, ...flags], { input });
  assert.equal(status, 0, stderr);
  const messages = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const ofType = (wanted) => messages.filter(({ type }) => type === wanted);
  return { character: ofType("character")[0], frames: ofType("frame") };
}

/** For each part, its triangles as a mesh and three indices. `bones` has the node of each joint. */
function sortTriangles(object, bones) {
  const joints = new Map([...bones].map(([name, node]) => [node, name]));
  const jointOf = (node) => (node ? (joints.get(node.leader ?? node) ?? jointOf(node.parent)) : "");
  const parts = Object.fromEntries(Object.keys(PARTS).map((name) => [name, []]));
  object.traverse((mesh) => {
    if (!mesh.isSkinnedMesh) return;
    const { skinIndex, skinWeight } = mesh.geometry.attributes;
    const { index } = mesh.geometry;
    const owners = mesh.skeleton.bones.map(jointOf);
    for (let corner = 0; corner < (index ?? skinIndex).count; corner += 3) {
      const corners = [0, 1, 2].map((i) => (index ? index.getX(corner + i) : corner + i));
      const weights = [0, 1, 2, 3].map((i) => skinWeight.getComponent(corners[0], i));
      const joint = owners[skinIndex.getComponent(corners[0], weights.indexOf(Math.max(...weights)))];
      for (const [name, pattern] of Object.entries(PARTS)) if (pattern.test(joint)) parts[name].push({ mesh, corners });
    }
  });
  return parts;
}

function place(part) {
  const placed = new Map();
  return part.map(({ mesh, corners }) => {
    if (!placed.has(mesh)) placed.set(mesh, []);
    const vertex = (i) => (placed.get(mesh)[i] ??= mesh.localToWorld(mesh.getVertexPosition(i, new Vector3())));
    return new Triangle(...corners.map(vertex));
  });
}

/** By the solid angle that the surface fills, which an opening such as the neck's hardly changes. */
function encloses(surface, point) {
  const [p, q, r, cross] = [0, 1, 2, 3].map(() => new Vector3());
  let half = 0;
  for (const { a, b, c } of surface) {
    p.subVectors(a, point).normalize();
    q.subVectors(b, point).normalize();
    r.subVectors(c, point).normalize();
    half += Math.atan2(p.dot(cross.crossVectors(q, r)), 1 + p.dot(q) + q.dot(r) + r.dot(p));
  }
  return half > 1.3 * Math.PI;
}

/** Metres from a part to a surface; or, negative, how far its deepest point is behind that. */
function gapBetween(part, surface) {
  const all = [...new Set(part.map(({ a }) => a))];
  const points = all.filter((_, i) => i % Math.ceil(all.length / 700) === 0);
  const bounds = new Box3().setFromPoints(points).expandByScalar(NEAR);
  const triangles = surface.filter((each) => bounds.containsPoint(each.a) && each.getArea() > 0);
  const closest = new Vector3();
  const distances = points.map((point) => {
    let least = NEAR;
    for (const triangle of triangles)
      if (triangle.a.distanceToSquared(point) < (least + 0.04) ** 2)
        least = Math.min(least, triangle.closestPointToPoint(point, closest).distanceTo(point));
    return { point, least };
  });
  distances.sort((one, other) => other.least - one.least);
  const gap = distances.at(-1).least;
  const deepest = gap < 0.004 && distances.find(({ point, least }) => least < NEAR && encloses(surface, point));
  return deepest ? -deepest.least : gap;
}

/** Gives `{ what, gap }` for each contact, at its stroke and late in its hold. `show` poses `object` for a frame. */
function measureTouches({ object, bones, show }, frames) {
  const parts = sortTriangles(object, bones);
  return TOUCHES.flatMap(({ lexeme, pose, more = "", pairs, lifts }, index) =>
    (pose ? [HOLD] : lifts ? [0] : [0, HOLD]).flatMap((later) => {
      const time = index * SECONDS_EACH + STROKE + later;
      show(frames.find((frame) => frame.time > time - 0.5 / FPS));
      object.updateMatrixWorld(true);
      return pairs.map(([part, surface]) => ({
        what: `${lexeme ?? pose} ${more} after ${later} s: ${part} on ${surface}`,
        gap: gapBetween(place(parts[part]), place(parts[surface])),
      }));
    }),
  );
}

export function assertTouches(figure, frames, tolerance) {
  assert.deepEqual(
    measureTouches(figure, frames).filter(({ gap }) => Math.abs(gap) >= tolerance),
    [],
  );
}
