// Turns a file's bytes into three.js objects, and finds among them what its description names.
import { VRMLoaderPlugin, VRMUtils, type VRM } from "@pixiv/three-vrm";
import { Box3, Light, LoadingManager, Mesh, Vector3, type Object3D } from "three";
import { GLTFLoader, type GLTF } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import type { Joint } from "../../../js/src/messages.js";
import { Decoders } from "./decoders/index.js";
import type { AvatarInfo } from "./description.js";
import { Model } from "./model.js";
import { listBrokenTextures } from "./textures.js";

interface Document {
  nodes?: { mesh?: number }[];
  meshes?: { primitives: unknown[] }[];
}

/** A file must not make the page fetch from an address of its choosing. */
function embeddedOnly(url: string): string {
  if (/^(blob|data):/.test(url)) return url;
  throw new Error(`it refers to another file, "${url.slice(0, 100)}"`);
}

function parse(bytes: ArrayBuffer, isVrm: boolean): Promise<GLTF> {
  const loader = new GLTFLoader(new LoadingManager().setURLModifier(embeddedOnly));
  if (isVrm) loader.register((parser) => new VRMLoaderPlugin(parser, { autoUpdateHumanBones: false }));
  loader.register(listBrokenTextures);
  const decoders = new Decoders();
  decoders.addTo(loader);
  return loader.parseAsync(bytes, "").finally(() => decoders.dispose());
}

/** By the file's index. A node's own primitives come before all that hangs from it. */
function meshesOf({ nodes = [], meshes = [] }: Document, objects: Object3D[]): Mesh[][] {
  const found = meshes.map((): Mesh[] => []);
  nodes.forEach(({ mesh }, index) => {
    if (mesh === undefined) return;
    const below: Mesh[] = [];
    objects[index].traverse((object) => object instanceof Mesh && below.push(object));
    found[mesh].push(...below.slice(0, meshes[mesh].primitives.length));
  });
  return found;
}

function prepare(scene: Object3D): void {
  scene.traverse((object) => {
    // The bounds would be those of the first pose drawn, wherever the character then walked.
    if (object instanceof Mesh) Object.assign(object, { frustumCulled: false, castShadow: true });
    if (object instanceof Light) object.layers.disableAll();
  });
}

export async function readModel(bytes: ArrayBuffer, avatar: AvatarInfo, joints: readonly Joint[]): Promise<Model> {
  const gltf = await parse(bytes, avatar.format !== "glb");
  const vrm = (gltf.userData.vrm as VRM | null | undefined) ?? undefined;
  const objects = (await gltf.parser.getDependencies("node")) as Object3D[];
  try {
    if (vrm) VRMUtils.removeUnnecessaryVertices(gltf.scene);
    prepare(gltf.scene);
    const meshes = meshesOf(gltf.parser.json as Document, objects);
    const brokenTextures = gltf.userData.brokenTextures as string[];
    return new Model({ scene: gltf.scene, objects, meshes, vrm, brokenTextures }, avatar, joints);
  } catch (error) {
    VRMUtils.deepDispose(gltf.scene);
    throw error;
  }
}

export interface PropModel {
  /** Shares its meshes and materials with every other copy. */
  copy(): Object3D;
  dispose(): void;
}

export async function readPropModel(bytes: ArrayBuffer): Promise<PropModel> {
  if (new TextDecoder().decode(bytes.slice(0, 4)) !== "glTF") throw new Error("it is not a GLB file");
  const { scene } = await parse(bytes, false);
  if (!scene || new Box3().setFromObject(scene).getSize(new Vector3()).length() === 0)
    throw new Error("it has no mesh");
  prepare(scene);
  scene.traverse((object) => (object.receiveShadow = true));
  return { copy: () => clone(scene), dispose: () => VRMUtils.deepDispose(scene) };
}
