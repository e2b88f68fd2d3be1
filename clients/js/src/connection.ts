const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;
const HEARTBEAT_MS = 1000;
/** Counted in beats and not in time, so that a page that was stalled does not blame the server. */
const SILENT_BEATS_LIMIT = 15;
/** A proxy may send this code too, so the reason must be the server's. */
const SCENE_CLOSED = { code: 1000, reason: "the scene was closed" };

export interface ConnectionHandlers {
  /** Each attempt to connect waits for this, whether or not it succeeds. */
  prepare(): Promise<unknown>;
  message(data: string | ArrayBuffer): void;
  /** Nothing came for a whole beat: send something that will be answered. */
  quiet(): void;
  /** With a `cause`, no socket could even be made, as when an https page asks for a plain one. */
  lost(cause?: Error): void;
  /** The scene was closed. To connect again would make it anew. */
  ended(): void;
}

/** A WebSocket that opens again when it closes or goes dead. */
export class Connection {
  private socket?: WebSocket;
  private retry?: ReturnType<typeof setTimeout>;
  private retryMs = FIRST_RETRY_MS;
  private silentBeats = 0;
  private closed = false;
  private readonly heartbeat = setInterval(() => this.beat(), HEARTBEAT_MS);

  constructor(
    private readonly createSocket: () => WebSocket,
    private readonly handlers: ConnectionHandlers,
  ) {
    void this.open();
  }

  /** False if there is no connection now; nothing is queued. */
  send(text: string): boolean {
    if (!this.socket || this.socket.readyState !== this.socket.OPEN) return false;
    this.socket.send(text);
    return true;
  }

  close(): void {
    this.closed = true;
    clearInterval(this.heartbeat);
    clearTimeout(this.retry);
    this.dropSocket();
  }

  private async open(): Promise<void> {
    await this.handlers.prepare().catch(() => undefined);
    if (this.closed) return;
    try {
      this.listen((this.socket = this.createSocket()));
    } catch (cause) {
      this.reopen(cause as Error);
    }
  }

  private listen(socket: WebSocket): void {
    this.silentBeats = 0;
    socket.binaryType = "arraybuffer";
    socket.onerror = () => {}; // A close always follows; under Node, an error with no handler would throw.
    socket.onclose = ({ code, reason }) =>
      code === SCENE_CLOSED.code && reason === SCENE_CLOSED.reason ? this.handlers.ended() : this.reopen();
    socket.onmessage = (event) => {
      this.silentBeats = 0;
      this.retryMs = FIRST_RETRY_MS;
      this.handlers.message(event.data);
    };
  }

  private dropSocket(): void {
    if (!this.socket) return;
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
    this.socket = undefined;
  }

  private reopen(cause?: Error): void {
    this.dropSocket();
    // The random share keeps a restarted server's clients from all coming back at once.
    this.retry = setTimeout(() => this.open(), this.retryMs * (0.75 + Math.random() / 2));
    this.retryMs = Math.min(this.retryMs * 2, LAST_RETRY_MS);
    this.handlers.lost(cause);
  }

  private beat(): void {
    if (!this.socket) return;
    if (++this.silentBeats > SILENT_BEATS_LIMIT) this.reopen();
    else if (this.silentBeats > 1) this.handlers.quiet();
  }
}
