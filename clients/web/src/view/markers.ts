import { Group, Mesh, MeshBasicMaterial, OctahedronGeometry, type Camera } from "three";
import type { Client } from "../client/index.js";

const BUILT_IN = ["user", "camera"];
const MAX_MARKERS = 64;

/** A small labelled mark at each of the scene's targets. */
export class Markers {
  readonly object = new Group();
  private readonly geometry = new OctahedronGeometry(0.02);
  private readonly material = new MeshBasicMaterial({ color: 0xe8913a, toneMapped: false });
  private marks: { mesh: Mesh; label: HTMLElement }[] = [];
  private changed = false;

  constructor(
    private readonly client: Client,
    private readonly labels: HTMLElement,
  ) {
    client.on("hello", () => (this.changed = true));
    client.on("target", () => (this.changed = true));
  }

  update(camera: Camera): void {
    if (this.changed) this.rebuild();
    for (const { mesh, label } of this.marks) {
      const { x, y, z } = mesh.position.clone().project(camera);
      label.hidden = Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1;
      label.style.left = `${((1 + x) * 50).toFixed(2)}%`;
      label.style.top = `${((1 - y) * 50).toFixed(2)}%`;
    }
  }

  private rebuild(): void {
    this.changed = false;
    const targets = [...this.client.targets].filter(([name]) => !BUILT_IN.includes(name)).slice(0, MAX_MARKERS);
    this.object.clear();
    this.marks = targets.map(([name, position]) => {
      const mesh = new Mesh(this.geometry, this.material);
      mesh.position.fromArray(position);
      this.object.add(mesh);
      const label = document.createElement("span");
      label.textContent = name;
      return { mesh, label };
    });
    this.labels.replaceChildren(...this.marks.map(({ label }) => label));
  }
}
