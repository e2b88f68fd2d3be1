import type { Command, Message } from "./messages.js";
import { Refusal, type InterruptOptions, type Playback } from "./playback.js";
import { isFeedback, Request } from "./request.js";

const MOST_WAITING = 1000;
const PLAYED = new Set(["bml", "say", "audio"]);

export interface Link {
  /** The only character that the socket watches, if it does not watch them all. */
  watched?: string;
  send(command: Command): boolean;
  post(command: Command, character: string, signal: AbortSignal): Promise<{ accepted: boolean; messages: Message[] }>;
  /** Resolves once the server has taken all that went over the socket, or the connection is lost. */
  flush(): Promise<void>;
}

/** Posts inputs one at a time, so that they keep their order, and follows each to its end. */
export class Dispatcher {
  private readonly requests = new Set<Request>();
  private readonly waiting = new Set<Request>();
  /** Undefined while there is no connection. */
  private connection?: AbortController;
  private posting = false;
  private closed = false;

  constructor(private readonly link: Link) {}

  submit(command: Command, character: string, accepted?: (playback: Playback) => void): Playback {
    const request = new Request(command, character, this.link.send, accepted);
    const { playback } = request;
    if (this.closed) playback.fail(new Error("the client is closed"));
    else if (this.waiting.size >= MOST_WAITING) playback.fail(new Error(`${MOST_WAITING} inputs wait to be sent`));
    else if (PLAYED.has(command.type)) this.checkWatched(playback, character);
    if (request.isOver) return playback;
    this.requests.add(request);
    this.waiting.add(request);
    playback.signal.addEventListener("abort", () => [this.requests.delete(request), this.waiting.delete(request)]);
    void this.postWaiting();
    return playback;
  }

  /** What has been answered is the server's to end. */
  interruptUnanswered(character: string, options: InterruptOptions): void {
    for (const request of this.requests) {
      if (request.state !== "answered" && PLAYED.has(request.command.type)) request.interrupt(character, options);
    }
  }

  hear(message: Message): void {
    if (isFeedback(message)) for (const request of this.requests) request.hear(message);
  }

  connected(): void {
    this.connection ??= new AbortController();
    void this.postWaiting();
  }

  /** An end that comes now would be missed. What has not been sent waits for the next connection, unless `forGood`. */
  disconnected(forGood: boolean): void {
    this.closed ||= forGood;
    this.connection?.abort();
    this.connection = undefined;
    for (const { state, playback } of this.requests) if (forGood || state !== "waiting") playback.end("disconnected");
  }

  private checkWatched(playback: Playback, character: string): void {
    const { watched = character } = this.link;
    if (watched === character) return;
    playback.fail(new Error(`a client of "${watched}" cannot follow "${character}": connect with no character`));
  }

  private async postWaiting(): Promise<void> {
    if (this.posting) return;
    this.posting = true;
    while (this.connection && this.waiting.size > 0) {
      await this.link.flush();
      const [request] = this.waiting;
      if (!request || !this.connection) continue;
      this.waiting.delete(request);
      await this.post(request, this.connection.signal).catch((error) => request.playback.fail(error));
    }
    this.posting = false;
  }

  private async post(request: Request, signal: AbortSignal): Promise<void> {
    request.state = "posted";
    // A server that has just gone is noticed here before it is on the socket.
    const answer = await this.link.post(request.command, request.character, signal).catch(() => undefined);
    if (!answer || request.isOver) return request.playback.end("disconnected");
    const warnings = answer.messages.filter((message) => message.type === "warning");
    if (!answer.accepted) throw new Refusal(warnings);
    request.answer(answer.messages);
    for (const character of request.characters) this.checkWatched(request.playback, character);
  }
}
