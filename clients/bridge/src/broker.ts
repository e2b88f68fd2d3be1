import { Client, ReconnectionTimeMode, type StompHeaders } from "@stomp/stompjs";
import { log } from "./log.js";
import { TcpSocket } from "./tcp-socket.js";

const MOST_UNSENT = 10_000;
const HEARTBEAT_MS = 10_000;

export interface Login {
  login?: string;
  passcode?: string;
}

interface Subscription {
  destination: string;
  headers: StompHeaders;
  receive(body: string): void;
}

/** A bare name is a topic's. */
const destinationOf = (name: string) => (name.startsWith("/") ? name : `/topic/${name}`);

/** A STOMP connection that opens again by itself, and keeps what is published meanwhile. */
export class Broker {
  private readonly client: Client;
  private readonly subscriptions: Subscription[] = [];
  private readonly unsent: { destination: string; body: string; headers: StompHeaders }[] = [];
  private readonly greeters: (() => void)[] = [];

  constructor(url: string, login: Login = {}) {
    const connectHeaders: StompHeaders = { host: new URL(url).hostname };
    for (const [name, value] of Object.entries(login)) if (value) connectHeaders[name] = value;
    this.client = new Client({
      webSocketFactory: () => new TcpSocket(url),
      connectHeaders,
      connectionTimeout: 30_000,
      reconnectDelay: 250,
      maxReconnectDelay: 3000,
      reconnectTimeMode: ReconnectionTimeMode.EXPONENTIAL,
      heartbeatIncoming: HEARTBEAT_MS,
      // ActiveMQ hangs up on a beat that is at all late, and it is we who must notice a dead link.
      heartbeatOutgoing: 0,
      onConnect: () => this.resume(),
      onStompError: ({ headers }) => log(`the broker says: ${headers.message}`),
      onWebSocketError: (error: NodeJS.ErrnoException) => log(`no broker at ${url}: ${error.message || error.code}`),
    });
  }

  /** Call it before `start`. */
  subscribe(name: string, receive: (body: string) => void, headers: StompHeaders = {}): void {
    this.subscriptions.push({ destination: destinationOf(name), headers, receive });
  }

  /** Called on each connection, once the broker has taken the subscriptions. */
  whenListening(greet: () => void): void {
    this.greeters.push(greet);
  }

  start(): void {
    this.client.activate();
  }

  publish(name: string, body: string, headers: StompHeaders = {}): void {
    const message = { destination: destinationOf(name), body: body.replaceAll("\0", " "), headers };
    // With a content-length, ActiveMQ would hand its clients a BytesMessage, which both peers throw away.
    if (this.client.connected) this.client.publish({ ...message, skipContentLengthHeader: true });
    else if (this.unsent.push(message) > MOST_UNSENT) {
      this.unsent.shift();
      log(`${MOST_UNSENT} messages wait for the broker, so the oldest are dropped`);
    }
  }

  /** Resolves once the broker has all that was published. */
  stop(): Promise<void> {
    return this.client.deactivate();
  }

  private resume(): void {
    const receipts = this.subscriptions.map(({ destination, headers, receive }, index) => {
      const receipt = `subscription-${index}`;
      const taken = new Promise((done) => this.client.watchForReceipt(receipt, done));
      this.client.subscribe(destination, ({ body }) => receive(body), { ...headers, receipt });
      return taken;
    });
    for (const { destination, body, headers } of this.unsent.splice(0)) this.publish(destination, body, headers);
    void Promise.all(receipts).then(() => this.greeters.forEach((greet) => greet()));
  }
}
