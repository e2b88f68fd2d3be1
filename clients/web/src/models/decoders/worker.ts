// The viewer's decoders.js. The libraries compile code as they start, which the page's content security policy forbids;
// the server gives this script a policy of its own, which allows that and no request of any kind.
import { CODECS, type Codecs } from "./codecs.js";

export interface Job {
  codec: keyof Codecs;
  inputs: unknown[];
}

export type Answer = { result: unknown } | { failure: string };

onmessage = async ({ data: { codec, inputs }, ports: [port] }: MessageEvent<Job>) => {
  try {
    const result = await (CODECS[codec] as (...inputs: unknown[]) => Promise<unknown>)(...inputs);
    port.postMessage({ result } satisfies Answer);
  } catch (error) {
    port.postMessage({ failure: error instanceof Error ? error.message : String(error) } satisfies Answer);
  }
};
