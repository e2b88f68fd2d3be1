import { decodeFrames } from "./binary.js";
import { SceneClock } from "./clock.js";
import { Connection } from "./connection.js";
import { Dispatcher } from "./dispatcher.js";
import { Emitter } from "./events.js";
import { FrameBuffer } from "./frames.js";
import { Lines, type Line } from "./lines.js";
import type {
  Character,
  Command,
  Frame,
  Hello,
  LineOptions,
  Message,
  Prediction,
  Prop,
  Recording,
  Transcript,
  Vec3,
  Warning,
} from "./messages.js";
import { Refusal, type InterruptOptions, type Playback } from "./playback.js";
import { placeProp, PropHistory } from "./props.js";
import {
  encodePcm,
  isSamples,
  newBlockId,
  soundChunks,
  streamLine,
  textChunks,
  type Chunk,
  type Samples,
  type SoundPiece,
} from "./streaming.js";

const PROTOCOL = 1;
const DEFAULT_URL = "http://127.0.0.1:7480/";
const DEFAULT_CHARACTER = "default";
const SHORTEST_DELAY = 0.05;
const UNAUTHORISED = 401;

export interface ClientOptions {
  /** The server; by default "http://127.0.0.1:7480/". */
  url?: string | URL;
  scene?: string;
  /** Watch this character alone, and not its whole scene. */
  character?: string;
  /** A character to create before joining, since the server gives an empty scene one called "default". */
  create?: string;
  /** For a server that asks for one. A function is called for each connection, and when its last token has expired. */
  token?: string | (() => string | Promise<string>);
  frames?: "binary" | "json" | "none";
  /** Frames a second, up to 60. */
  fps?: number;
  /** The shapes in each frame's weights. */
  face?: "arkit" | "arkit+visemes" | "vrm";
  /** Asks for each frame's overlay, which `compose` needs. */
  overlay?: boolean;
  /** Seconds by which the performance is shown late, so that there is a frame on each side of the moment shown. */
  delay?: number;
  /** For a runtime that has none of its own. */
  WebSocket?: new (url: string) => WebSocket;
}

export interface PlayOptions {
  /** By default the client's own, else "default". */
  character?: string;
}

export interface SayOptions extends PlayOptions, LineOptions, Recording {
  /** Also tell the BML that was made, in `performance` events. */
  bml?: boolean;
}

/** `text` and `timings` are those of the whole line. */
export interface AudioOptions extends PlayOptions, LineOptions, Pick<Transcript, "text" | "timings"> {
  /** Samples a second. */
  rate: number;
  /** You play the sound yourself, and no client is sent it. */
  silent?: boolean;
}

export type Status = "connecting" | "connected" | "reconnecting" | "closed";

export type ClientEvents = { [Type in Message["type"]]: Extract<Message, { type: Type }> } & {
  status: Status;
  /** The scene's clock has started again, so whatever was playing is gone. */
  restart: Hello;
  /** A line was announced, stopped or given a new volume. */
  line: Line;
  /** The server sent what this client cannot read, the `token` function failed, or no socket could be made. */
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
  speechWords: true,
  speechStop: true,
  speechVolume: true,
  event: true,
  performance: true,
  target: true,
  prop: true,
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
  /** As last told. `propsAt` has them for drawing. */
  readonly props = new Map<string, Prop>();
  readonly lines = new Lines();
  status: Status = "connecting";
  delay: number;
  private epoch?: string;
  private readonly clock = new SceneClock();
  private readonly buffers = new Map<string, FrameBuffer>();
  private readonly propHistory = new PropHistory();
  private readonly connection: Connection;
  private readonly dispatcher: Dispatcher;
  private token?: string;
  /** Whether the server may have yet to take something that went over the socket. */
  private unflushed = false;

  constructor(private readonly options: ClientOptions = {}) {
    super();
    this.url = new URL(String(options.url ?? DEFAULT_URL).replace(/^ws/, "http"));
    if (!/^https?:$/.test(this.url.protocol)) throw new TypeError(`"${options.url}" is no http or https URL`);
    if (!this.url.pathname.endsWith("/")) this.url.pathname += "/";
    if (typeof options.token === "string") this.token = options.token;
    const { frames = "binary", fps, face, overlay, WebSocket: Socket = WebSocket } = options;
    this.delay = options.delay ?? SHORTEST_DELAY + (fps ? 1 / fps - 1 / 60 : 0);
    const wanted = { frames, fps: fps?.toString(), face, overlay: overlay ? "1" : undefined };
    this.dispatcher = new Dispatcher({
      watched: options.character,
      send: (command) => this.send(command),
      post: (command, character, signal) => this.post(command, character, signal),
      flush: () => this.flush(),
    });
    this.connection = new Connection(() => new Socket(this.route("ws", wanted).replace(/^http/, "ws")), {
      prepare: async () => {
        await this.renewToken();
        if (options.create) await this.post({ type: "create" }, options.create);
      },
      message: (data) => this.receive(data),
      quiet: () => this.send({ type: "ping", t: localTime() }),
      ended: () => this.close(),
      lost: (cause) => {
        if (cause) this.emit("error", new Error(`no socket to ${this.url.origin}: ${cause.message}`, { cause }));
        if (this.status !== "closed") this.disconnect("reconnecting");
      },
    });
  }

  /** Whom it plays and shows where none is named. */
  get character(): string {
    return this.options.character ?? this.options.create ?? DEFAULT_CHARACTER;
  }

  /** Speaks plain text, whole or as it comes, after whatever the character is playing. */
  say(text: string | AsyncIterable<string>, { character = this.character, ...options }: SayOptions = {}): Playback {
    if (typeof text === "string") return this.dispatcher.submit({ type: "say", text, ...options }, character);
    if (typeof text?.[Symbol.asyncIterator] !== "function") {
      throw new TypeError("say takes a string, or an async iterable of strings");
    }
    return this.stream({ type: "say", ...options, text: "" }, character, textChunks(text));
  }

  /** Performs the sound of a voice of your own: whole, or as it comes, with text and timings among it. */
  audio(
    sound: Samples | Iterable<SoundPiece> | AsyncIterable<SoundPiece>,
    { character = this.character, ...options }: AudioOptions,
  ): Playback {
    const command = { type: "audio", ...options } as const;
    if (isSamples(sound) && (options.text || options.timings)) {
      return this.dispatcher.submit({ ...command, pcm: encodePcm(sound) }, character);
    }
    return this.stream(command, character, soundChunks(isSamples(sound) ? [sound] : sound, options.rate));
  }

  /** Gives the server a WAV, MP3 or other sound file, and returns the name for the `audio` of a line. */
  async upload(file: BodyInit): Promise<string> {
    return JSON.parse(await this.fetchText("audio", {}, { method: "POST", body: file })).audio;
  }

  /** A few lines for a language model's system message: the character's tags, and the scene's targets. */
  prompt({ character = this.character }: PlayOptions = {}): Promise<string> {
    return this.fetchText("prompt", { character });
  }

  bml(xml: string, { character = this.character }: PlayOptions = {}): Playback {
    return this.dispatcher.submit({ type: "bml", xml }, character);
  }

  /** Acts after all that was sent before it. Resolves once it has, and any block that it made has ended. */
  command(command: Command): Playback {
    return this.dispatcher.submit(command, command.character ?? this.character);
  }

  /** Ends all that a character is playing, and all that waits to be sent to it. It does not wait its turn. */
  interrupt({ character = this.character, at }: PlayOptions & InterruptOptions = {}): void {
    this.dispatcher.interruptUnanswered(character, { at });
    this.send({ type: "interrupt", character, at });
  }

  /** The scene time to show and to hear now. */
  time(): number {
    return this.clock.at(localTime()) - this.delay;
  }

  /** Interpolated, from the last 2 s. */
  frame(character = this.character, time = this.time()): Frame | undefined {
    return this.buffers.get(character)?.at(time);
  }

  /** The props at a time in the last 2 s, with poses in the scene's axes. One whose holder has no frames is left out. */
  propsAt(time = this.time()): Prop[] {
    const holderOf = (name: string) => {
      const [character, frame] = [this.characters.get(name), this.frame(name, time)];
      return character && frame && { joints: character.joints, frame };
    };
    return this.propHistory.at(time).flatMap((prop) => placeProp(prop, holderOf) ?? []);
  }

  /** Sends over the socket. False if there is no connection now; nothing is queued. */
  send(command: Command): boolean {
    this.unflushed ||= command.type !== "ping";
    return this.connection.send(JSON.stringify(command));
  }

  /** @internal Resolves once the server has taken all that went over the socket, or with false if that is lost. */
  ping(): Promise<boolean> {
    const t = localTime();
    if (!this.send({ type: "ping", t })) return Promise.resolve(false);
    return new Promise((resolve) => {
      const subscriptions = [
        this.on("pong", (pong) => pong.t === t && done(true)),
        this.on("status", () => done(false)),
      ];
      function done(isAnswered: boolean): void {
        for (const unsubscribe of subscriptions) unsubscribe();
        resolve(isAnswered);
      }
    });
  }

  /** Sends BML or a command over HTTP, which answers with its own predictions and warnings and no one else's. */
  async post(input: string | Command, character = this.options.character, signal?: AbortSignal): Promise<Answer> {
    const isBml = typeof input === "string";
    const headers = {
      Accept: "application/json",
      "Content-Type": `application/${isBml ? "xml" : "json"}; charset=utf-8`,
    };
    const body = isBml ? input : JSON.stringify(input);
    const response = await this.fetch(
      isBml ? "bml" : "command",
      { character },
      { method: "POST", headers, body, signal },
    );
    return { accepted: response.ok, messages: await messagesOf(response) };
  }

  /** Why the server turns us away, if it does: a browser keeps a WebSocket's refusal from the page. */
  async refusal(): Promise<string | undefined> {
    const headers = { Accept: "application/json" };
    const response = await fetch(this.route("characters"), { headers }).catch(() => undefined);
    if (!response || response.ok) return undefined;
    return (await messagesOf(response)).find((message) => message.type === "warning")?.message;
  }

  /** Where to fetch a speech's `audio`. The token goes to the server alone. */
  audioUrl(audio: string): URL {
    // The server writes the path from its own root, which a proxy may have put under a prefix.
    const url = new URL(audio.replace(/^\/(?!\/)/, "./"), this.url);
    if (this.token && url.origin === this.url.origin) url.searchParams.set("token", this.token);
    return url;
  }

  close(): void {
    this.connection.close();
    this.disconnect("closed");
  }

  /** The URL of a path on the server, with this client's scene, character and token. */
  route(path: string, parameters: Record<string, string | undefined> = {}): string {
    const { scene, character } = this.options;
    const query = Object.entries({ scene, character, token: this.token, ...parameters }).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
    );
    return new URL(`${path}?${query.join("&")}`, this.url).href;
  }

  private stream(
    first: Extract<Command, { type: "say" | "audio" }>,
    character: string,
    chunks: AsyncIterable<Chunk>,
  ): Playback {
    const { type, block = newBlockId(type) } = first;
    return this.dispatcher.submit({ ...first, block, more: true }, character, (playback) => {
      void streamLine(chunks, playback, (chunk) => this.send({ type, character, block, ...chunk }));
    });
  }

  /** It is tried again if the token has expired. */
  private async fetch(
    path: string,
    parameters: Record<string, string | undefined>,
    init?: RequestInit,
  ): Promise<Response> {
    const attempt = () => fetch(this.route(path, parameters), init);
    const response = await attempt();
    return response.status === UNAUTHORISED && (await this.renewToken()) ? attempt() : response;
  }

  private async fetchText(...request: Parameters<Client["fetch"]>): Promise<string> {
    const response = await this.fetch(...request);
    if (response.ok) return response.text();
    throw new Refusal((await messagesOf(response)).filter((message) => message.type === "warning"));
  }

  /** Returns whether there is a new one. */
  private async renewToken(): Promise<boolean> {
    const [old, { token }] = [this.token, this.options];
    try {
      if (typeof token === "function") this.token = await token();
    } catch (cause) {
      this.emit("error", new Error(`no token: ${(cause as Error).message}`, { cause }));
    }
    return this.token !== old;
  }

  /** A request could overtake the socket: the line after a barge-in would then be the one that is interrupted. */
  private async flush(): Promise<void> {
    if (!this.unflushed) return;
    this.unflushed = false;
    await this.ping();
  }

  private setStatus(status: Status): void {
    if (status !== this.status) this.emit("status", (this.status = status));
  }

  /** No stop can reach us any more; and on joining again we are told of what is still being said. */
  private disconnect(status: Status): void {
    for (const buffer of this.buffers.values()) buffer.end(this.time());
    this.report(this.lines.drop());
    this.dispatcher.disconnected(status === "closed");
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
      this.dispatcher.hear(message);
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
        if (message.removed) this.targets.delete(message.name);
        else this.targets.set(message.name, message.position);
        return;
      case "prop":
        if (message.removed) this.props.delete(message.name);
        else {
          this.props.set(message.name, message);
          this.targets.delete(message.name); // It takes the place of a plain target.
        }
        return this.propHistory.push(message);
      case "speech":
      case "speechWords":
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
    this.props.clear();
    this.propHistory.clear();
    this.report(this.lines.drop());
    if (hello.protocol !== PROTOCOL) {
      this.emit("error", new Error(`the server speaks protocol ${hello.protocol}, and this client ${PROTOCOL}`));
    }
    if (restarted) this.emit("restart", hello);
    this.setStatus("connected");
    if (this.status === "connected") this.dispatcher.connected();
  }
}

/** A client that has joined its scene. It throws if the first attempt fails; after that, it reconnects by itself. */
export async function connect(options: ClientOptions = {}): Promise<Client> {
  const client = new Client(options);
  let cause: Error | undefined;
  const unsubscribe = client.on("error", (error) => (cause = error));
  const status = await client.next("status");
  unsubscribe();
  if (status === "connected") return client;
  client.close();
  if (cause) throw cause;
  const message = await client.refusal();
  if (message) throw new Refusal([{ type: "warning", code: "REFUSED", message }]);
  const hint = "document" in globalThis ? "; or this page's origin is not in its server.allowedOrigins" : "";
  throw new Error(`no Gestus server answers at ${client.url.origin}${client.url.pathname}${hint}`);
}
