/** Where Gestus is. */
export interface Server {
  url: string;
  scene: string;
  token?: string;
}

/** A request waits this long for a server that is away, since a line that comes much later does harm. */
export const PATIENCE_MS = 10_000;

export function routeOf({ url, scene, token }: Server, path: string, query: Record<string, string> = {}): URL {
  const route = new URL(path, url.replace(/\/?$/, "/"));
  const pairs = Object.entries({ scene, ...(token && { token }), ...query });
  route.search = pairs.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");
  return route;
}

/** The server takes 1 to 64 bytes with no control character. */
export const isName = (name: string) => /^\P{Cc}+$/u.test(name) && Buffer.byteLength(name) <= 64;
