import { decodeFrames } from "./binary.js";
import { SceneClock } from "./clock.js";
import { Connection } from "./connection.js";
import { Emitter } from "./events.js";
import { FrameBuffer } from "./frames.js";
import { Lines, type Line } from "./lines.js";
import type { Character, Command, Frame, Hello, Message, Prediction, Vec3, Warning } from "./messages.js";

const PROTOCOL = 1;

export interface ClientOptions {
  /** The server, such as "http://127.0.0.1:7480/". */
  url: string | URL;
  scene?: string;
  /** Watch this character alone, and not its whole scene. */
  character?: string;
  /** A character to create before joining, since the server gives an empty scene one called "default". */
  create?: string;
  /** For a server that asks for one. */
  token?: string;
  frames?: "binary" | "json" | "none";
  /** Asks for each frame's overlay, which `compose` needs. */
  overlay?: boolean;
  /** Seconds by which the performance is shown late, so that there is a frame on each side of the moment shown. */
  delay?: number;
  /** For a runtime that has none of its own. */
  WebSocket?: new (url: string) => WebSocket;
}

export type Status = "connecting" | "connected" | "reconnecting" | "closed";

export type ClientEvents = { [Type in Message["type"]]: Extract<Message, { type: Type }> } & {
  status: Status;
  /** The scene's clock has started again, so whatever was playing is gone. */
  restart: Hello;
  /** A line was announced, stopped or given a new volume. */
  line: Line;
  /** The server sent what this client cannot read. */
  error: Error;
};

export interface Answer {
  accepted: boolean;
  messages: (Prediction | Warning)[];
}

/** Keyed so that the compiler notices a missing type. */
const KNOWN_TYPES: Record<Message["type"], true> = {
  hello: true,
  character: true,
  removed: true,
  frame: true,
  prediction: true,
  progress: true,
  warning: true,
  speech: true,
  speechStop: true,
  speechVolume: true,
  event: true,
  target: true,
  pong: true,
};

const localTime = () => performance.now() / 1000;

/** A refusal that is not JSON, such as a proxy's, becomes a warning too. */
async function messagesOf(response: Response): Promise<Answer["messages"]> {
  if (response.headers.get("Content-Type")?.includes("json")) return [await response.json()].flat();
  const message = `the server answered ${response.status}: ${(await response.text()).trim().slice(0, 300)}`;
  return response.ok ? [] : [{ type: "warning", code: "REFUSED", message }];
}

/** Follows one scene of a server, and reconnects by itself. Each message is an event, emitted as it arrives. */
export class Client extends Emitter<ClientEvents> {
  readonly url: URL;
  readonly characters = new Map<string, Character>();
  readonly targets = new Map<string, Vec3>();
  readonly lines = new Lines();
  status: Status = "connecting";
  delay: number;
  private epoch?: string;
  private readonly clock = new SceneClock();
  private readonly buffers = new Map<string, FrameBuffer>();
  private readonly connection: Connection;

  constructor(private readonly options: ClientOptions) {
    super();
    this.url = new URL(options.url);
    if (!this.url.pathname.endsWith("/")) this.url.pathname += "/";
    this.delay = options.delay ?? 0.05;
    const overlay = options.overlay ? "1" : undefined;
    const address = this.route("ws", { frames: options.frames ?? "binary", overlay }).replace(/^http/, "ws");
    this.connection = new Connection(() => new (options.WebSocket ?? WebSocket)(address), {
      prepare: async () => options.create && this.post({ type: "create" }, options.create),
      message: (data) => this.receive(data),
      quiet: () => this.send({ type: "ping", t: localTime() }),
      lost: () => this.disconnect("reconnecting"),
    });
  }

  /** The scene time to show and to hear now. */
  time(): number {
    return this.clock.at(localTime()) - this.delay;
  }

  frame(character: string, time = this.time()): Frame | undefined {
    return this.buffers.get(character)?.at(time);
  }

  /** Sends over the socket. False if there is no connection now; nothing is queued. */
  send(command: Command): boolean {
    return this.connection.send(JSON.stringify(command));
  }

  /** Sends BML or a command over HTTP, which answers with its own predictions and warnings and no one else's. */
  async post(input: string | Command, character = this.options.character): Promise<Answer> {
    const isBml = typeof input === "string";
    const response = await fetch(this.route(isBml ? "bml" : "command", { character }), {
      method: "POST",
      headers: {
        Accept: "application/json",
        "Content-Type": `application/${isBml ? "xml" : "json"}; charset=utf-8`,
      },
      body: isBml ? input : JSON.stringify(input),
    });
    return { accepted: response.ok, messages: await messagesOf(response) };
  }

  /** Why the server turns us away, if it does: a browser keeps a WebSocket's refusal from the page. */
  async refusal(): Promise<string | undefined> {
    const headers = { Accept: "application/json" };
    const response = await fetch(this.route("characters", {}), { headers }).catch(() => undefined);
    if (!response || response.ok) return undefined;
    return (await messagesOf(response)).find((message) => message.type === "warning")?.message;
  }

  /** Where to fetch a speech's `audio`. The token goes to the server alone. */
  audioUrl(audio: string): URL {
    const url = new URL(audio, this.url);
    if (this.options.token && url.origin === this.url.origin) url.searchParams.set("token", this.options.token);
    return url;
  }

  close(): void {
    this.connection.close();
    this.disconnect("closed");
  }

  private route(path: string, parameters: Record<string, string | undefined>): string {
    const { scene, character, token } = this.options;
    const query = Object.entries({ scene, character, token, ...parameters }).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
    );
    return new URL(`${path}?${query.join("&")}`, this.url).href;
  }

  private setStatus(status: Status): void {
    if (status !== this.status) this.emit("status", (this.status = status));
  }

  /** No stop can reach us any more; and on joining again we are told of what is still being said. */
  private disconnect(status: Status): void {
    this.report(this.lines.drop());
    this.setStatus(status);
  }

  private report(lines: Line[]): void {
    for (const line of lines) this.emit("line", line);
  }

  private receive(data: string | ArrayBuffer): void {
    let messages: Message[];
    try {
      messages = typeof data === "string" ? [JSON.parse(data)] : decodeFrames(data, this.characters);
    } catch (error) {
      return this.emit("error", error as Error);
    }
    for (const message of messages) {
      if (!Object.hasOwn(KNOWN_TYPES, message?.type)) continue;
      this.absorb(message);
      this.emit(message.type, message);
    }
  }

  private absorb(message: Message): void {
    switch (message.type) {
      case "hello":
        return this.join(message);
      case "character":
        this.characters.set(message.character, message);
        if (!this.buffers.has(message.character)) this.buffers.set(message.character, new FrameBuffer());
        return;
      case "removed":
        this.characters.delete(message.character);
        this.buffers.delete(message.character);
        return this.report(this.lines.drop(message.character));
      case "frame":
        this.buffers.get(message.character)?.push(message);
        return this.clock.observe(message.time, localTime());
      case "pong":
        return this.clock.observe(message.time, localTime());
      case "target":
        this.targets.set(message.name, message.position);
        return;
      case "speech":
      case "speechStop":
      case "speechVolume":
        return this.report(this.lines.apply(message));
    }
  }

  /** The server describes the scene anew to whoever joins, so all that we knew of it goes. */
  private join(hello: Hello): void {
    const restarted = this.epoch !== undefined && this.epoch !== hello.epoch;
    this.epoch = hello.epoch;
    this.clock.reset();
    this.clock.observe(hello.time, localTime());
    this.characters.clear();
    this.buffers.clear();
    this.targets.clear();
    this.report(this.lines.drop());
    if (hello.protocol !== PROTOCOL) {
      this.emit("error", new Error(`the server speaks protocol ${hello.protocol}, and this client ${PROTOCOL}`));
    }
    if (restarted) this.emit("restart", hello);
    this.setStatus("connected");
  }
}
