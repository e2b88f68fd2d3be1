// Stands in for a SmartBody process.
import { Client, escapeXml, type Playback } from "../../js/src/node.js";
import type { Broker } from "./broker.js";
import { log } from "./log.js";
import { isName, PATIENCE_MS, type Server } from "./server.js";
import { splitWords, VhMessages } from "./vhmsg.js";

const MOST_AGENTS = 256;

export interface SmartBodyOptions {
  scope: string;
  /** Those whom we answer for; with none, anyone. */
  agents: string[];
  /** Called when the toolkit tells SmartBody to quit. */
  quit(): void;
}

interface Act {
  agent: string;
  id: string;
  playback: Playback;
}

/** An interrupt names a message and not a block, so it becomes an event that comes back to us at its time. */
function withInterruptsAsEvents(bml: string, agent: string): string {
  const opening = /<sbm:interrupt\b([^<>]*?)\bact\s*=\s*(["'])/g;
  const message = `sbm bp interrupt ${escapeXml(agent)} `;
  const opened = bml.replace(opening, (_, before, quote) => `<sbm:event${before}message=${quote}${message}`);
  return opened === bml ? bml : opened.replaceAll("</sbm:interrupt>", "</sbm:event>");
}

/** SmartBody sends an event that is timed by `stroke` as one of its own commands. An interrupt is one already. */
const asCommand = (message: string) => (message.startsWith("sbm bp interrupt ") ? message : `sbm ${message}`);

export class SmartBodyBridge {
  private readonly messages: VhMessages;
  /** One each, since a client of the whole scene would add a character called "default". */
  private readonly clients = new Map<string, Client>();
  private readonly acts = new Map<Act, Promise<void>>();

  constructor(
    broker: Broker,
    private readonly server: Server,
    private readonly options: SmartBodyOptions,
  ) {
    this.messages = new VhMessages(broker, options.scope);
    this.messages.listen({
      vrSpeak: (text) => {
        const [agent, , id, bml] = splitWords(text, 3);
        this.request(agent, id, bml);
      },
      vrAgentBML: (text) => {
        const [agent, id, verb, bml] = splitWords(text, 3);
        if (verb.toLowerCase() === "request") this.request(agent, id, bml);
      },
      sbm: (text) => {
        const [module, verb, agent, id] = splitWords(text, 4);
        if (module === "bp" && verb === "interrupt") this.interrupt(agent, id);
        else log(`"sbm ${module}" is ignored: of SmartBody's commands, only "bp interrupt" is known`);
      },
      vrAllCall: () => this.announce(),
      vrKillComponent: (text) => /^(sbm?|all)$/i.test(splitWords(text, 1)[0]) && options.quit(),
    });
    broker.whenListening(() => this.announce());
    for (const agent of options.agents) this.clientOf(agent);
  }

  async stop(): Promise<void> {
    for (const client of this.clients.values()) client.close();
    await Promise.all(this.acts.values());
    this.messages.send("vrProcEnd sbm");
  }

  private announce(): void {
    this.messages.send("vrComponent sbm");
    for (const agent of this.clients.keys()) this.messages.send(`vrComponent sbm ${agent}`);
  }

  private clientOf(character: string): Client {
    const client = this.clients.get(character) ?? new Client({ ...this.server, character, frames: "none" });
    this.clients.set(character, client);
    return client;
  }

  private request(agent: string, id: string, text: string): void {
    const { agents } = this.options;
    if (agents.length > 0 && !agents.includes(agent)) return;
    if (!id) return log("a request with no agent or no message id is ignored");
    if (!isName(agent)) return this.fail(agent, id, "an agent's name is 1 to 64 bytes, with no control character");
    if (!this.clients.has(agent) && this.clients.size >= MOST_AGENTS) {
      return this.fail(agent, id, `the bridge already has ${MOST_AGENTS} agents`);
    }
    const unquoted = /^".*"$/s.test(text.trimEnd()) ? text.trimEnd().slice(1, -1) : text;
    const bml = withInterruptsAsEvents(unquoted.replace(/^cache-overwrite\s*/, ""), agent);
    if (this.clients.get(agent)?.status === "closed") this.clients.delete(agent); // With its scene.
    const act = { agent, id, playback: this.clientOf(agent).bml(bml) };
    this.acts.set(
      act,
      this.follow(act).finally(() => this.acts.delete(act)),
    );
  }

  private async follow({ agent, id, playback }: Act): Promise<void> {
    let unreachable = false;
    const deadline = setTimeout(() => {
      unreachable = this.clientOf(agent).status !== "connected";
      if (unreachable) playback.interrupt();
    }, PATIENCE_MS);
    let started = false;
    playback.on("progress", ({ reason }) => {
      if (started || reason) return;
      started = true;
      this.messages.send(`vrAgentBML ${agent} ${id} start`);
    });
    playback.on("event", ({ message, sync }) => this.messages.send(sync === "stroke" ? asCommand(message) : message));
    playback.on("warning", ({ message }) => log(`${agent} ${id}: ${message}`));
    try {
      const { reason, warnings } = await playback;
      if (unreachable || reason === "disconnected") this.fail(agent, id, "Gestus cannot be reached");
      else if (reason === "failed") this.fail(agent, id, warnings.at(-1)?.message ?? "a required behavior failed");
      else this.messages.send(`vrAgentBML ${agent} ${id} end ${reason === "done" ? "complete" : "interrupted"}`);
    } catch (error) {
      this.fail(agent, id, (error as Error).message);
    } finally {
      clearTimeout(deadline);
    }
  }

  private interrupt(agent: string, id: string): void {
    for (const act of this.acts.keys()) if (act.agent === agent && act.id === id) act.playback.interrupt();
  }

  private fail(agent: string, id: string, cause: string): void {
    log(`${agent} ${id}: ${cause}`);
    // A vrAgentBML request names no recipient, so that word is only a placeholder.
    this.messages.send(`vrSpeakFailed ${agent} RECIPIENT ${id} ${cause}`);
    this.messages.send(`vrAgentBML ${agent} ${id} end error ${cause}`);
  }
}
