// Plays an existing planner: sends one line as ASAP's do and one as SmartBody's do, and prints what comes back.
import { Broker } from "../src/broker.js";
import { VhMessages } from "../src/vhmsg.js";

const line = (text: string) => `<bml id="greeting"><speech id="s1"><text>${text}</text></speech></bml>`;

const login = { login: process.env.GESTUS_BROKER_USER, passcode: process.env.GESTUS_BROKER_PASSWORD };
const broker = new Broker(process.argv[2] ?? "stomp://127.0.0.1:61613", login);
const toolkit = new VhMessages(broker, "DEFAULT_SCOPE");

broker.whenListening(() => broker.publish("asap.bml.request", line("Hello from ASAP.")));
broker.subscribe("asap.bml.feedback", (feedback) => {
  console.log(feedback);
  if (feedback.includes('id="greeting:end"')) toolkit.send(`vrSpeak Brad user 1 <act>${line("And SmartBody.")}</act>`);
});
toolkit.listen({
  vrAgentBML(text) {
    console.log("vrAgentBML", text);
    if (text.startsWith("Brad 1 end")) void broker.stop();
  },
});
broker.start();
