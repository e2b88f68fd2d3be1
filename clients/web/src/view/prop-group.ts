import {
  Box3,
  BoxGeometry,
  CylinderGeometry,
  Group,
  Mesh,
  MeshStandardMaterial,
  SphereGeometry,
  Vector3,
  type Object3D,
} from "three";
import type { Prop, Vec3 } from "../../../js/src/messages.js";
import { loadPropModel, type PropModel } from "../models/index.js";

const SOLIDS = {
  box: new BoxGeometry(),
  cylinder: new CylinderGeometry(0.5, 0.5, 1, 32),
  sphere: new SphereGeometry(0.5, 32, 16),
};
const COLOURS: Record<Prop["shape"], string> = {
  box: "#c99a62",
  cylinder: "#d9573f",
  sphere: "#e6b23a",
  chair: "#8a6243",
  table: "#b98f66",
};

const partsOf = ({ parts, size }: Prop) => parts ?? [{ position: [0, 0, 0] as Vec3, size }];

/** In its own axes. */
export function boundsOf(prop: Prop): Box3 {
  const boxes = partsOf(prop).map(({ position, size }) =>
    new Box3().setFromCenterAndSize(new Vector3(...position), new Vector3(...size)),
  );
  return boxes.reduce((all, box) => all.union(box));
}

/** The corners of its bounds, in the scene. */
export function cornersOf(prop: Prop): Vector3[] {
  const { min, max } = boundsOf(prop);
  const [x, y, z, w] = prop.rotation;
  return [0, 1, 2, 3, 4, 5, 6, 7].map((corner) =>
    new Vector3((corner & 1 ? max : min).x, (corner & 2 ? max : min).y, (corner & 4 ? max : min).z)
      .applyQuaternion({ x, y, z, w })
      .add(new Vector3(...prop.position)),
  );
}

function shapeOf(prop: Prop, material: MeshStandardMaterial): Object3D[] {
  const solid = prop.shape === "cylinder" || prop.shape === "sphere" ? SOLIDS[prop.shape] : SOLIDS.box;
  return partsOf(prop).map(({ position, size }) => {
    const mesh = Object.assign(new Mesh(solid, material), { castShadow: true, receiveShadow: true });
    mesh.position.fromArray(position);
    mesh.scale.fromArray(size);
    return mesh;
  });
}

/** Hands and feet go by the shape, so a model is scaled to fit in that, and stands on its bottom. */
function fitted(model: Object3D, prop: Prop): Object3D {
  const [own, room] = [new Box3().setFromObject(model), boundsOf(prop)];
  const ratios = room.getSize(new Vector3()).divide(own.getSize(new Vector3()));
  const scale = Math.min(...ratios);
  const foot = (box: Box3) => box.getCenter(new Vector3()).setY(box.min.y);
  const holder = new Group().add(model);
  holder.scale.setScalar(scale);
  holder.position.copy(foot(room)).addScaledVector(foot(own), -scale);
  return holder;
}

interface Drawn {
  object: Group;
  material: MeshStandardMaterial;
  /** All that decides how it looks. */
  look: string;
  model?: string;
}

/** Draws props. One with a model is its plain shape until that has loaded, or if it cannot be. */
export class PropGroup {
  readonly object = new Group();
  onProblem: (text: string) => void = console.error;
  /** Those that were last shown. */
  shown: readonly Prop[] = [];
  private readonly drawn = new Map<string, Drawn>();
  private readonly models = new Map<string, Promise<PropModel | undefined>>();

  constructor(private readonly fetchFile: (model: string) => Promise<ArrayBuffer>) {}

  /** Their poses are in the scene's axes. */
  show(props: readonly Prop[]): void {
    this.shown = props;
    const names = new Set(props.map(({ name }) => name));
    const gone = [...this.drawn.keys()].filter((name) => !names.has(name));
    let hasChanged = gone.length > 0;
    for (const name of gone) this.erase(name);
    for (const prop of props) {
      const look = [prop.shape, prop.size, prop.color, prop.model].join();
      let drawn = this.drawn.get(prop.name);
      if (drawn?.look !== look) [drawn, hasChanged] = [this.draw(prop, look), true];
      drawn.object.position.fromArray(prop.position);
      drawn.object.quaternion.fromArray(prop.rotation).normalize();
    }
    if (hasChanged) this.freeUnusedModels();
  }

  /** Once every model has been put in, or has failed. */
  async loaded(): Promise<void> {
    await Promise.all(this.models.values());
  }

  private draw(prop: Prop, look: string): Drawn {
    this.erase(prop.name);
    const material = new MeshStandardMaterial({ color: prop.color ?? COLOURS[prop.shape], roughness: 0.7 });
    const object = Object.assign(new Group(), { name: prop.name }).add(...shapeOf(prop, material));
    const drawn = { object, material, look, model: prop.model };
    this.object.add(object);
    this.drawn.set(prop.name, drawn);
    if (prop.model)
      void this.load(prop.model, prop.name).then((model) => model && object.clear().add(fitted(model.copy(), prop)));
    return drawn;
  }

  private load(url: string, name: string): Promise<PropModel | undefined> {
    const model =
      this.models.get(url) ??
      this.fetchFile(url)
        .then(loadPropModel)
        .catch((error: Error) => void this.onProblem(`The model of "${name}" did not load: ${error.message}`));
    this.models.set(url, model);
    return model;
  }

  private erase(name: string): void {
    this.drawn.get(name)?.object.removeFromParent();
    this.drawn.get(name)?.material.dispose();
    this.drawn.delete(name);
  }

  private freeUnusedModels(): void {
    const used = new Set([...this.drawn.values()].map(({ model }) => model));
    for (const [url, loading] of this.models)
      if (!used.has(url) && this.models.delete(url)) void loading.then((model) => model?.dispose());
  }
}
