// Serves an example's page. The example runs here, in Node: the page shows its state, and sends back what the user does.
import { connect, type Client } from "gestus";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { WebSocketServer } from "ws";
import { fail, startGestus } from "./gestus.js";

const MOST_ACTION_BYTES = 1 << 20;
/** Gestus has another port after each start. */
const POLICY = "default-src 'self'; img-src data:; frame-src 'self' http://127.0.0.1:*; frame-ancestors 'none'";
const FILES: Record<string, [name: string, type: string] | undefined> = {
  "/": ["index.html", "text/html"],
  "/page.js": ["page.js", "text/javascript"],
  "/style.css": ["style.css", "text/css"],
};

export interface HostOptions {
  /** Holds the page's files. */
  folder: URL;
  /** Unless $PORT names another. It is the same at each start, so that a page that is open finds the example again. */
  port: number;
  /** For the Gestus server. */
  config: object;
  /** Where the files lie that it names, if it is the user's own. */
  configFolder?: string;
  /** The first character of the scene. */
  character: string;
  /** For the viewer that the page embeds. */
  view: Record<string, string>;
}

export interface Host<State> {
  client: Client;
  /** Sends the state to every page, and to each that opens later. */
  show(state: State): void;
  /** Starts taking actions, which are whatever JSON object a page sends, and prints the page's URL. */
  open(act: (action: Record<string, unknown>) => void): void;
}

function parseAction(text: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

async function listen(server: Server, usualPort: number): Promise<number> {
  const tryPort = (port: number) => once(server.listen(port, "127.0.0.1"), "listening");
  const listening = process.env.PORT ? tryPort(Number(process.env.PORT)) : tryPort(usualPort).catch(() => tryPort(0));
  await listening.catch((error: Error) => fail(`The page cannot be served: ${error.message}`));
  return (server.address() as AddressInfo).port;
}

function serveFile(folder: URL, stage: string, request: IncomingMessage, response: ServerResponse): unknown {
  const path = request.url?.split("?")[0] ?? "";
  const file = Object.hasOwn(FILES, path) ? FILES[path] : undefined;
  if (path === "/stage") return response.writeHead(302, { Location: stage }).end();
  if (!file) return response.writeHead(404).end("There is nothing here.\n");
  response.writeHead(200, { "Content-Type": `${file[1]}; charset=utf-8`, "Content-Security-Policy": POLICY });
  return response.end(readFileSync(new URL(file[0], folder)));
}

export async function startHost<State>({
  folder,
  config,
  configFolder,
  character,
  view,
  ...usual
}: HostOptions): Promise<Host<State>> {
  // A page of the last run may call before this one is ready. It is turned away, and tries again.
  const turnAway = (_: IncomingMessage, response: ServerResponse) => response.writeHead(503).end("It is starting.\n");
  const server = createServer(turnAway);
  const port = await listen(server, usual.port);
  const origins = [`http://127.0.0.1:${port}`, `http://localhost:${port}`];
  const { server: own } = config as { server?: object };
  const url = await startGestus(
    { ...config, server: { ...own, tls: undefined, allowedOrigins: origins } },
    configFolder,
  );
  const client = await connect({ url, create: character, frames: "none" });
  client.on("warning", ({ message }) => console.error(`Gestus: ${message}`));

  const stage = `${url}/?${new URLSearchParams({ bare: "1", character, ...view })}`;
  // Any site can open a socket to loopback, and this one may spend the user's money.
  const verifyClient = ({ req }: { req: IncomingMessage }) => origins.includes(req.headers.origin ?? "");
  let pages: WebSocketServer | undefined;
  let shown: string | undefined;
  return {
    client,
    show(state) {
      shown = JSON.stringify(state);
      for (const page of pages?.clients ?? []) page.send(shown);
    },
    open(act) {
      server.off("request", turnAway).on("request", (request, response) => serveFile(folder, stage, request, response));
      pages = new WebSocketServer({ server, verifyClient, maxPayload: MOST_ACTION_BYTES });
      pages.on("connection", (page) => {
        page.on("error", () => undefined); // It closes the socket, and the page opens another.
        page.on("message", (data) => act(parseAction(String(data))));
        if (shown) page.send(shown);
      });
      console.log(origins[0]);
    },
  };
}
