// The Virtual Human Toolkit's messages: a name and its arguments as text, all on the one topic of a scope.
import type { Broker } from "./broker.js";
import { formDecode, formEncode } from "./form-encoding.js";

/** The first `count` words, and then all the rest. */
export function splitWords(text: string, count: number): string[] {
  const [, ...pieces] = new RegExp(`^${"\\s*(\\S*)".repeat(count)}\\s*(.*)`, "s").exec(text) ?? [];
  return pieces;
}

const quoted = (text: string) => `'${text.replaceAll("'", "''")}'`;

export class VhMessages {
  constructor(
    private readonly broker: Broker,
    private readonly scope: string,
  ) {}

  /** Each handler gets the arguments of the messages of its name. The broker keeps the others from us. */
  listen(handlers: Record<string, (text: string) => void>): void {
    const names = Object.keys(handlers).map(quoted).join(", ");
    const selector = `ELVISH_SCOPE = ${quoted(this.scope)} AND MESSAGE_PREFIX IN (${names})`;
    const receive = (body: string) => {
      const [name, text] = splitWords(formDecode(body), 1);
      if (Object.hasOwn(handlers, name)) handlers[name](text);
    };
    this.broker.subscribe(this.scope, receive, { selector });
  }

  send(message: string): void {
    const [name, text] = splitWords(message, 1);
    if (!name) return;
    const headers = { ELVISH_SCOPE: this.scope, MESSAGE_PREFIX: name, VHMSG_VERSION: "1.0.0.0", VHMSG: "VHMSG" };
    this.broker.publish(this.scope, `${name} ${formEncode(text)}`, headers);
  }
}
