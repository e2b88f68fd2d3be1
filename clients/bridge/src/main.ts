import { AsapBridge } from "./asap.js";
import { Broker } from "./broker.js";
import { log } from "./log.js";
import { agentsOf, HELP, readOptions, type Options } from "./options.js";
import { PATIENCE_MS, routeOf, type Server } from "./server.js";
import { SmartBodyBridge } from "./smartbody.js";

const [EXIT_FAILURE, EXIT_USAGE] = [1, 2];

function exit(status: number, text: string): never {
  log(text);
  process.exit(status);
}

/** A server that is away may come later, but a wrong token stays wrong. */
async function checkServer(server: Server): Promise<void> {
  try {
    const response = await fetch(routeOf(server, "characters"), { signal: AbortSignal.timeout(PATIENCE_MS) });
    const text = await response.text();
    if ([401, 403].includes(response.status)) exit(EXIT_FAILURE, `Gestus answers ${response.status}: ${text}`);
  } catch (error) {
    const { message, cause } = error as Error & { cause?: Error };
    log(`no Gestus at ${server.url} yet: ${cause?.message || message}`);
  }
}

async function run(options: Options): Promise<void> {
  const { env } = process;
  const server = { url: options.url, scene: options.scene, token: env.GESTUS_TOKEN || undefined };
  await checkServer(server);
  const broker = new Broker(options.broker, { login: env.GESTUS_BROKER_USER, passcode: env.GESTUS_BROKER_PASSWORD });
  const bridges: { stop(): unknown }[] = [];

  async function quit(): Promise<void> {
    if (bridges.length === 0) return;
    setTimeout(() => exit(EXIT_FAILURE, "the broker did not take our last messages"), 3 * PATIENCE_MS);
    await Promise.all(bridges.splice(0).map((bridge) => bridge.stop()));
    await broker.stop();
    process.exit(0);
  }

  if (options.only !== "smartbody") bridges.push(new AsapBridge(broker, server, options));
  if (options.only !== "asap") {
    bridges.push(new SmartBodyBridge(broker, server, { scope: options.scope, agents: agentsOf(options), quit }));
  }
  process.once("SIGINT", quit).once("SIGTERM", quit);
  broker.whenListening(() => log(`listening on ${options.broker}, for ${options.url}`));
  broker.start();
}

function main(args: string[]): void {
  if (args.includes("--help") || args.includes("-h")) return console.log(HELP);
  try {
    void run(readOptions(args));
  } catch (error) {
    exit(EXIT_USAGE, (error as Error).message);
  }
}

main(process.argv.slice(2));
