// Stands in for AsapRealizer: BML on one topic, and the standard's feedback elements on another.
import { WebSocket as NodeSocket } from "ws";
import { Connection } from "../../js/src/connection.js";
import type { Broker } from "./broker.js";
import { formDecode, formEncode } from "./form-encoding.js";
import { log } from "./log.js";
import { isName, PATIENCE_MS, routeOf, type Server } from "./server.js";
import { OpenBlocks, warningFeedback } from "./xml-feedback.js";

const MOST_WAITING = 1000;

export interface AsapOptions {
  requests: string;
  feedback: string;
  /** Whom a block with no characterId is for. */
  character: string;
}

/** The BML in what ASAP's middleware adapters send; undefined if it is not that. */
function unwrap(json: string): string | undefined {
  try {
    const content: unknown = JSON.parse(json).bml.content;
    return typeof content === "string" ? formDecode(content) : undefined;
  } catch {
    return undefined;
  }
}

export class AsapBridge {
  private connection?: Connection;
  private connected = false;
  private cause = "it has not answered";
  private readonly waiting = new Map<NodeJS.Timeout, string>();
  private readonly open = new OpenBlocks();
  /** Feedback takes the form of the last request. */
  private wrapsInJson = false;

  constructor(
    private readonly broker: Broker,
    private readonly server: Server,
    private readonly options: AsapOptions,
  ) {
    broker.subscribe(options.requests, (body) => this.request(body));
  }

  stop(): void {
    this.cause = "the bridge is stopping";
    this.connection?.close();
    this.lose();
    for (const timer of this.waiting.keys()) this.giveUp(timer);
  }

  private request(body: string): void {
    this.wrapsInJson = body.trimStart().startsWith("{");
    const bml = this.wrapsInJson ? unwrap(body) : body;
    if (bml === undefined) return this.warn("PARSING_FAILURE", 'expected BML, or {"bml":{"content":"…"}}');
    this.connection ??= this.connect(bml);
    // Inside a command, the text can be nothing but BML.
    const command = JSON.stringify({ type: "bml", character: this.options.character, xml: bml });
    if (this.connected && this.connection.send(command)) return;
    if (this.waiting.size >= MOST_WAITING) return this.warn("LIMIT_EXCEEDED", `${MOST_WAITING} requests wait already`);
    const timer: NodeJS.Timeout = setTimeout(() => this.giveUp(timer), PATIENCE_MS);
    this.waiting.set(timer, command);
  }

  /** A socket creates whom it watches, so it watches someone who is wanted. It gets its own blocks' feedback anyway. */
  private connect(firstBml: string): Connection {
    const named = /<bml\s[^>]*?\bcharacterId=["']([^"'&]+)["']/.exec(firstBml)?.[1];
    const character = named && isName(named) ? named : this.options.character;
    const url = routeOf(this.server, "ws", { character, frames: "none", feedback: "xml" }).href.replace(/^http/, "ws");
    const openSocket = () =>
      new NodeSocket(url)
        .on("error", (error: NodeJS.ErrnoException) => (this.cause = error.message || `${error.code}`))
        .on("close", (_, reason) => this.connected && (this.cause = String(reason) || "the connection broke"));
    return new Connection(() => openSocket() as unknown as WebSocket, {
      prepare: async () => undefined,
      message: (data) => this.receive(String(data)),
      quiet: () => this.connection?.send('{"type":"ping"}'),
      lost: () => this.lose(),
      ended: () => {
        this.connection?.close();
        this.connection = undefined; // The next request opens the scene again.
        this.lose();
      },
    });
  }

  private receive(message: string): void {
    if (message.startsWith("<")) {
      this.open.hear(message);
      this.publish(message);
    } else if (!this.connected) {
      this.connected = true;
      for (const [timer, command] of this.waiting) {
        clearTimeout(timer);
        this.connection?.send(command);
      }
      this.waiting.clear();
    }
  }

  private lose(): void {
    if (!this.connected) return;
    this.connected = false;
    this.warn("REALIZER_UNREACHABLE", `lost Gestus: ${this.cause}`);
    for (const end of this.open.abandon()) this.publish(end);
  }

  private giveUp(timer: NodeJS.Timeout): void {
    clearTimeout(timer);
    this.waiting.delete(timer);
    this.warn("REALIZER_UNREACHABLE", `a request is dropped, since Gestus cannot be reached: ${this.cause}`);
  }

  private warn(type: string, text: string): void {
    log(text);
    this.publish(warningFeedback(type, text));
  }

  private publish(feedback: string): void {
    const body = this.wrapsInJson ? JSON.stringify({ feedback: { content: formEncode(feedback) } }) : feedback;
    this.broker.publish(this.options.feedback, body);
  }
}
