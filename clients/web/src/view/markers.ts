import { CylinderGeometry, Group, Mesh, MeshBasicMaterial, RingGeometry, type Vector3 } from "three";

/** A stalk from each target down to a ring on the floor, which shows how far away it is. */
export class Markers {
  readonly object = new Group();
  private readonly stalk = new CylinderGeometry(0.0015, 0.0015, 1, 6).translate(0, 0.5, 0);
  private readonly ring = new RingGeometry(0.05, 0.062, 32).rotateX(-Math.PI / 2).translate(0, 0.002, 0);
  private readonly material = new MeshBasicMaterial({
    color: 0xe0822a,
    toneMapped: false,
    transparent: true,
    opacity: 0.6,
  });

  show(places: Vector3[]): void {
    const marks = this.object.children;
    this.object.remove(...marks.slice(places.length));
    while (marks.length < places.length) {
      this.object.add(new Group().add(new Mesh(this.stalk, this.material), new Mesh(this.ring, this.material)));
    }
    places.forEach(({ x, y, z }, index) => {
      marks[index].position.set(x, 0, z);
      marks[index].children[0].scale.y = Math.max(y, 0.001);
    });
  }
}
