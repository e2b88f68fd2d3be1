// Speaks, waits for a sync point, streams a reply and cuts it short: node talk.js [URL]
import { setTimeout } from "node:timers/promises";
import { connect, xml } from "gestus";

/** Stands in for a language model. */
async function* reply() {
  for (const word of "Well, since you ask, it all began a very long time ago, in a town by the sea.".split(" ")) {
    yield `${word} `;
    await setTimeout(40);
  }
}

const client = await connect({ url: process.argv[2], frames: "none" });
client.on("warning", ({ message }) => console.warn(message));

const name = "Ann & Bob";
const greeting = client.bml(xml`<bml>
  <speech id="s"><text>Hello, <sync id="name"/>${name}!</text></speech>
  <gesture id="wave" lexeme="WAVE" stroke="s:name"/>
</bml>`);
console.log("The wave peaks at", await greeting.sync("wave:stroke"));
await greeting;

const story = client.say(reply());
await story.started;
await setTimeout(1500);
client.interrupt({ at: "word" });
const { reason, spoken } = await story;
console.log(`It was ${reason} after "${spoken}"`);
client.close();
