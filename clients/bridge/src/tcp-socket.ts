import type { IStompSocket } from "@stomp/stompjs";
import { connect, type Socket } from "node:net";
import { connect as connectSecurely } from "node:tls";

const [CONNECTING, OPEN, CLOSED] = [0, 1, 3];
const STOMP_PORT = 61613;

/** stompjs speaks through a WebSocket, but its parser takes any pieces of a stream. */
export class TcpSocket implements IStompSocket {
  readyState = CONNECTING;
  onopen: IStompSocket["onopen"];
  onmessage: IStompSocket["onmessage"];
  onerror: IStompSocket["onerror"];
  onclose: IStompSocket["onclose"];
  private readonly socket: Socket;

  constructor(readonly url: string) {
    const { protocol, hostname, port } = new URL(url);
    const address = { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || STOMP_PORT) };
    const opened = () => {
      this.readyState = OPEN;
      this.onopen?.();
    };
    this.socket = protocol === "stomp+ssl:" ? connectSecurely(address, opened) : connect(address, opened);
    this.socket.setNoDelay();
    this.socket.on("data", (bytes: Buffer) => this.onmessage?.({ data: new Uint8Array(bytes).buffer }));
    this.socket.on("error", (error) => this.onerror?.(error));
    this.socket.on("close", () => {
      this.readyState = CLOSED;
      this.onclose?.({});
    });
  }

  /** Every frame that we send is text. */
  send(frame: unknown): void {
    if (this.readyState === OPEN) this.socket.write(frame as string);
  }

  close(): void {
    this.socket.destroy();
  }
}
