import { parseArgs } from "node:util";
import { isName } from "./server.js";

const FLAGS = {
  broker: ["URL", "stomp://127.0.0.1:61613", "ActiveMQ's STOMP connector; stomp+ssl:// for TLS"],
  url: ["URL", "http://127.0.0.1:7480", "the Gestus server"],
  scene: ["NAME", "default", "the scene"],
  only: ["PEER", "", "stand in for asap or smartbody alone"],
  requests: ["TOPIC", "asap.bml.request", "ASAP: where BML comes"],
  feedback: ["TOPIC", "asap.bml.feedback", "ASAP: where feedback goes"],
  character: ["NAME", "default", "ASAP: whom a block with no characterId is for"],
  scope: ["NAME", "DEFAULT_SCOPE", "SmartBody: the scope of its messages"],
  agents: ["A,B", "", "SmartBody: answer for these alone, and create them at once"],
} as const;

export type Options = Record<keyof typeof FLAGS, string>;

export const HELP = `Lets Gestus stand in for AsapRealizer and SmartBody on their ActiveMQ broker.

${Object.entries(FLAGS)
  .map(([name, [value, usual, help]]) => `  ${`--${name} ${value}`.padEnd(18)}${help}${usual && ` (${usual})`}`)
  .join("\n")}

GESTUS_TOKEN is sent to the server, and GESTUS_BROKER_USER and GESTUS_BROKER_PASSWORD to the broker.`;

function checkUrl(flag: string, url: string, schemes: string[]): void {
  const parts = URL.canParse(url) ? new URL(url) : undefined;
  if (parts?.username || parts?.password) throw new Error(`--${flag} cannot hold a password; see --help`);
  if (parts?.hostname && schemes.includes(parts.protocol.slice(0, -1))) return;
  const hint = parts?.protocol === "tcp:" ? "; tcp:// is OpenWire, and the STOMP connector has a port of its own" : "";
  throw new Error(`--${flag} takes a URL that starts with ${schemes.join(":// or ")}://, not "${url}"${hint}`);
}

export const agentsOf = ({ agents }: Options) => agents.split(",").filter(Boolean);

/** Throws if they are wrong. */
export function readOptions(args: string[]): Options {
  const flags = Object.entries(FLAGS).map(([name, [, usual]]) => [name, { type: "string", default: usual }] as const);
  const options = parseArgs({ args, options: Object.fromEntries(flags) }).values as Options;
  checkUrl("broker", options.broker, ["stomp", "stomp+ssl"]);
  checkUrl("url", options.url, ["http", "https"]);
  if (!["", "asap", "smartbody"].includes(options.only)) throw new Error("--only takes asap or smartbody");
  if (options.requests === options.feedback) throw new Error("--requests and --feedback must be different topics");
  const wrong = [options.scene, options.character, ...agentsOf(options)].find((name) => !isName(name));
  if (wrong !== undefined) throw new Error(`"${wrong}" is no name: that is 1 to 64 bytes, with no control character`);
  return options;
}
