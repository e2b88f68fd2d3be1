import type { Client, Prediction, Warning } from "../../../js/src/index.js";
import type { Editor } from "../editor/editor.js";
import type { Problems } from "./problems.js";
import { blamesConnection, reasonOf, type Session } from "../session/session.js";

/** An interruption leaves what has lasting effect: one-way emotes, and shifts of face, gaze and posture. */
const BACK_TO_NEUTRAL = '<bml id="stop" composition="REPLACE"/>';

/** Play and Stop. */
export class Transport {
  /** What the last Play started. */
  private blocks: Prediction[] = [];
  /** Whom the editor's blocks have gone to. */
  private readonly addressed = new Set<string>();
  /** Warnings from the socket that overtook the answer which says whose they are. */
  private early?: Warning[];
  /** One request at a time, since two could overtake each other. */
  private queue = Promise.resolve();
  private readonly client: Client;

  constructor(
    private readonly session: Session,
    private readonly editor: Editor,
    private readonly problems: Problems,
    private readonly setScene: () => Promise<void>,
  ) {
    this.client = session.client;
    this.client.on("warning", (warning) => (this.early ? this.early.push(warning) : this.showIfOurs(warning)));
    this.client.on("hello", () => problems.retract(blamesConnection));
  }

  play(): void {
    const [xml, character] = [this.editor.text, this.session.chosen];
    this.enqueue(async () => {
      await this.interrupt([]);
      this.forget();
      await this.setScene();
      const early: Warning[] = (this.early = []);
      const answer = await this.session.post(xml, character).finally(() => (this.early = undefined));
      for (const message of answer.messages) {
        if (message.type === "prediction") this.blocks.push(message);
        if (message.type === "warning") this.problems.add(message, answer.accepted ? "warning" : "error");
      }
      for (const { character } of this.blocks) this.addressed.add(character);
      for (const warning of early) this.showIfOurs(warning);
    });
  }

  stop(others: string[]): void {
    this.enqueue(async () => {
      const stopped = await this.interrupt(others);
      await Promise.all(stopped.map((character) => this.client.post(BACK_TO_NEUTRAL, character)));
    });
  }

  hasPlayed(character: string, block: string): boolean {
    return this.blocks.some((each) => each.character === character && each.block === block);
  }

  /** The editor no longer holds what was played. */
  forget(): void {
    this.problems.clear();
    this.blocks = [];
  }

  /** Returns whom it interrupted. */
  private async interrupt(others: string[]): Promise<string[]> {
    const characters = new Set([this.session.chosen, ...this.addressed, ...others]);
    // Naming a character that has left would bring it back.
    const present = [...characters].filter((character) => this.client.characters.has(character));
    await Promise.all(present.map((character) => this.client.post({ type: "interrupt" }, character)));
    this.addressed.clear();
    return present;
  }

  private showIfOurs(warning: Warning): void {
    const isAbout = ({ character, block }: Prediction) =>
      character === warning.character && `${warning.id}:`.startsWith(`${block}:`);
    if (this.blocks.some(isAbout)) this.problems.add(warning, "warning");
  }

  private enqueue(work: () => Promise<void>): void {
    this.queue = this.queue.then(work).catch((error: Error) => {
      this.problems.clear();
      this.problems.add({ message: `Not sent: ${reasonOf(error)}` }, "error");
    });
  }
}
