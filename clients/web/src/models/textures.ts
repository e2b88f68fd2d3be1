import type { GLTFLoaderPlugin, GLTFParser } from "three/addons/loaders/GLTFLoader.js";

/** The loader goes on without a picture that it cannot decode. This lists those in `gltf.userData.brokenTextures`. */
export function listBrokenTextures(parser: GLTFParser): GLTFLoaderPlugin {
  const broken = new Set<string>();
  const load = parser.loadImageSource.bind(parser);
  parser.loadImageSource = (index, loader) =>
    load(index, loader).catch((error) => {
      const name = (parser.json as { images: { name?: unknown }[] }).images[index].name;
      broken.add(typeof name === "string" && name ? `"${name.slice(0, 60)}"` : `image ${index}`);
      throw error;
    });
  return {
    name: "gestus_broken_textures",
    afterRoot: async ({ userData }) => void (userData.brokenTextures = [...broken]),
  };
}
