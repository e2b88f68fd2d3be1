// The package as Node loads it. Before version 22, Node has no WebSocket of its own.
import { WebSocket as NodeSocket } from "ws";
import { Client as PortableClient, connect as connectPortable } from "./index.js";
import type { ClientOptions } from "./index.js";

export * from "./index.js";

const withSocket = (options?: ClientOptions): ClientOptions => ({
  ...options,
  WebSocket: options?.WebSocket ?? (NodeSocket as unknown as typeof WebSocket),
});

export class Client extends PortableClient {
  constructor(options?: ClientOptions) {
    super(withSocket(options));
  }
}

export function connect(options?: ClientOptions): Promise<Client> {
  return connectPortable(withSocket(options));
}
