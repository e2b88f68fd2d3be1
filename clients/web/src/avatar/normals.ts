/**
 * Vertex normals, with each triangle weighted as Nelson Max proposed: exact on a sphere however uneven the mesh, so
 * no seam shows where fine and coarse patches meet.
 */
export function normalsOf(positions: Float32Array, triangles: ArrayLike<number>, normals: Float32Array): Float32Array {
  normals.fill(0);
  const add = (vertex: number, x: number, y: number, z: number, weight: number) => {
    normals[vertex] += x * weight;
    normals[vertex + 1] += y * weight;
    normals[vertex + 2] += z * weight;
  };
  for (let i = 0; i < triangles.length; i += 3) {
    const a = 3 * triangles[i];
    const b = 3 * triangles[i + 1];
    const c = 3 * triangles[i + 2];
    const ux = positions[b] - positions[a];
    const uy = positions[b + 1] - positions[a + 1];
    const uz = positions[b + 2] - positions[a + 2];
    const vx = positions[c] - positions[a];
    const vy = positions[c + 1] - positions[a + 1];
    const vz = positions[c + 2] - positions[a + 2];
    const ab = ux * ux + uy * uy + uz * uz;
    const ac = vx * vx + vy * vy + vz * vz;
    const bc = ab + ac - 2 * (ux * vx + uy * vy + uz * vz);
    const tiny = 1e-8 * (ab + ac);
    if (ab <= tiny || ac <= tiny || bc <= tiny) continue;
    const x = uy * vz - uz * vy;
    const y = uz * vx - ux * vz;
    const z = ux * vy - uy * vx;
    add(a, x, y, z, 1 / (ab * ac));
    add(b, x, y, z, 1 / (ab * bc));
    add(c, x, y, z, 1 / (ac * bc));
  }
  for (let i = 0; i < normals.length; i += 3) {
    const size = Math.sqrt(normals[i] ** 2 + normals[i + 1] ** 2 + normals[i + 2] ** 2);
    if (size === 0) normals[i + 1] = 1;
    else for (let axis = i; axis < i + 3; axis++) normals[axis] /= size;
  }
  return normals;
}
