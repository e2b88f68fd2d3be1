// Measures a model's mouth on its own vertices, whatever moves them.
import { Matrix4, Mesh, Vector3, type Object3D } from "three";

/** The skin of all meshes, in the space of the head. */
export function skinFrom(scene: Object3D, head: Object3D): Vector3[] {
  const points: Vector3[] = [];
  scene.traverse((mesh) => {
    if (!(mesh instanceof Mesh)) return;
    const toHead = new Matrix4().copy(head.matrixWorld).invert().multiply(mesh.matrixWorld);
    for (let index = 0; index < mesh.geometry.attributes.position.count; index++) {
      points.push(mesh.getVertexPosition(index, new Vector3()).applyMatrix4(toHead));
    }
  });
  return points;
}

/** By how many metres the skin within `radius` of the mouth has been drawn apart, up and down. */
export function parting(shut: readonly Vector3[], now: readonly Vector3[], mouth: Vector3, radius: number): number {
  let [up, down] = [0, 0];
  shut.forEach((point, index) => {
    if (point.distanceTo(mouth) > radius) return;
    up = Math.max(up, now[index].y - point.y);
    down = Math.max(down, point.y - now[index].y);
  });
  return up + down;
}
