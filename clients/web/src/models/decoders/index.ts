// Gives GLTFLoader the decoders for meshopt, Draco and KTX2. three.js's own DRACOLoader and KTX2Loader cannot serve: they
// fetch their libraries, which a film cannot, and run them in workers that inherit the page's content security policy.
import { BufferAttribute, BufferGeometry, DataTexture, FileLoader, type LoadingManager, type Texture } from "three";
import type { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { Codecs } from "./codecs.js";
import type { ArrayName, DracoMesh } from "./draco.js";
import type { Answer, Job } from "./worker.js";

/** The address of worker.ts, in the viewer's build. Without it, the libraries run on this thread. */
declare const DECODERS_URL: string | undefined;

type Result<Name extends keyof Codecs> = Awaited<ReturnType<Codecs[Name]>>;

function geometryOf({ index, attributes }: DracoMesh): BufferGeometry {
  const geometry = new BufferGeometry().setIndex(new BufferAttribute(index, 1));
  for (const { name, array, itemSize } of attributes) geometry.setAttribute(name, new BufferAttribute(array, itemSize));
  return geometry;
}

/** For one file. Dispose of it afterwards. */
export class Decoders {
  private worker?: { thread: Worker; failure: Promise<never> };

  addTo(loader: GLTFLoader): void {
    const meshopt = {
      supported: true,
      // The slice spares the worker a copy of the whole file.
      decodeGltfBufferAsync: (count: number, stride: number, bytes: Uint8Array, mode: string, filter?: string) =>
        this.run("meshopt", count, stride, bytes.slice(), mode, filter),
    };
    const draco = {
      preload: () => {},
      decodeDracoFile: (
        bytes: ArrayBuffer,
        onLoad: (geometry: BufferGeometry) => void,
        ids: Record<string, number>,
        types: Record<string, ArrayName>,
        _colorSpace: string,
        onError: (error: unknown) => void,
      ) => this.run("draco", bytes, ids, types).then(geometryOf).then(onLoad, onError),
    };
    const ktx2 = {
      load: (url: string, onLoad: (texture: Texture) => void, _onProgress: never, onError: (error: unknown) => void) =>
        this.loadKtx2(url, loader.manager).then(onLoad, onError),
    };
    // Each has only the methods that GLTFLoader calls.
    loader
      .setMeshoptDecoder(meshopt as never)
      .setDRACOLoader(draco as never)
      .setKTX2Loader(ktx2 as never);
  }

  dispose(): void {
    this.worker?.thread.terminate();
  }

  private async loadKtx2(url: string, manager: LoadingManager): Promise<Texture> {
    const bytes = (await new FileLoader(manager).setResponseType("arraybuffer").loadAsync(url)) as ArrayBuffer;
    const { data, width, height } = await this.run("ktx2", bytes);
    return Object.assign(new DataTexture(data, width, height), { needsUpdate: true });
  }

  private async run<Name extends keyof Codecs>(
    codec: Name,
    ...inputs: Parameters<Codecs[Name]>
  ): Promise<Result<Name>> {
    const result =
      typeof DECODERS_URL === "string"
        ? this.ask(DECODERS_URL, { codec, inputs })
        : ((await import("./codecs.js")).CODECS[codec] as (...inputs: unknown[]) => unknown)(...inputs);
    return (await result) as Result<Name>;
  }

  private async ask(url: string, job: Job): Promise<unknown> {
    if (!this.worker) {
      const thread = new Worker(url);
      const failure = new Promise<never>((_, reject) => {
        thread.onerror = () => reject(new Error(`it is compressed, and the viewer's ${url} did not run`));
      });
      this.worker = { thread, failure };
    }
    const { port1, port2 } = new MessageChannel();
    this.worker.thread.postMessage(job, [port2]);
    const answered = new Promise<MessageEvent<Answer>>((resolve) => (port1.onmessage = resolve));
    const { data } = await Promise.race([answered, this.worker.failure]).finally(() => port1.close());
    if ("failure" in data) throw new Error(data.failure);
    return data.result;
  }
}
