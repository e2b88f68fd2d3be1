// A real ActiveMQ broker on loopback, and a STOMP peer written from the specification.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { PATIENCE_MS } from "../../support/client.js";
import { scratchFile } from "../../support/server.js";

const HOME = process.env.ACTIVEMQ_HOME ?? "/usr/share/activemq";
export const LOGIN = { login: "planner", passcode: "test-only" };

const LOGGING = `log4j.rootLogger=INFO, out
log4j.appender.out=org.apache.log4j.ConsoleAppender
log4j.appender.out.layout=org.apache.log4j.SimpleLayout
`;

const config = (port) => `<beans xmlns="http://www.springframework.org/schema/beans"
  xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://www.springframework.org/schema/beans http://www.springframework.org/schema/beans/spring-beans.xsd
    http://activemq.apache.org/schema/core http://activemq.apache.org/schema/core/activemq-core.xsd">
  <broker xmlns="http://activemq.apache.org/schema/core" persistent="false" useJmx="false">
    <plugins><simpleAuthenticationPlugin><users>
      <authenticationUser username="${LOGIN.login}" password="${LOGIN.passcode}" groups="users"/>
    </users></simpleAuthenticationPlugin></plugins>
    <transportConnectors><transportConnector uri="stomp://127.0.0.1:${port}"/></transportConnectors>
  </broker>
</beans>`;

export async function startBroker(port = 0) {
  const base = scratchFile("activemq");
  mkdirSync(join(base, "conf"), { recursive: true });
  writeFileSync(join(base, "conf/log4j.properties"), LOGGING);
  writeFileSync(join(base, "conf/activemq.xml"), config(port));
  const quickStart = ["-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"];
  const places = [`-Dactivemq.home=${HOME}`, `-Dactivemq.base=${base}`, "-Djava.net.preferIPv4Stack=true"];
  // Without validation, Spring needs no schema, and so never looks for one on the network.
  const start = [
    "-jar",
    join(HOME, "bin/activemq.jar"),
    "start",
    `xbean:file:${base}/conf/activemq.xml?validate=false`,
  ];
  const java = spawn("java", [...quickStart, ...places, ...start], { cwd: base });
  const kill = () => java.kill("SIGKILL");
  process.on("exit", kill);
  const closed = once(java, "close");
  let output = "";
  const found = await new Promise((done, fail) => {
    for (const stream of [java.stdout, java.stderr]) {
      stream.on("data", (text) => {
        output += text;
        const listening = /Listening for connections at: stomp:\/\/[^:]+:(\d+)[^]*ActiveMQ .* started/.exec(output);
        if (listening) done(Number(listening[1]));
      });
    }
    closed.then(() => fail(new Error(`ActiveMQ stopped:\n${output}`)), fail);
  });
  return { port: found, url: `stomp://127.0.0.1:${found}`, stop: () => (kill(), closed) };
}

/** Subscribes to each of `topics`, with its selector. What comes goes into `messages`, as `{headers, body}`. */
export async function joinBroker(port, topics) {
  const socket = connect(port, "127.0.0.1").setEncoding("utf8");
  const messages = [];
  const waiters = new Set();
  let unfinished = "";
  socket.on("error", () => undefined);
  socket.on("data", (text) => {
    const frames = (unfinished + text).split("\0");
    unfinished = frames.pop();
    for (const frame of frames) {
      const [, command, fields, body] = /^\n*(\w+)\n(.*?)\n\n(.*)$/s.exec(frame);
      const headers = Object.fromEntries(fields.split("\n").map((field) => field.split(/:(.*)/, 2)));
      messages.push({ command, headers, body });
    }
    for (const check of waiters) check();
  });

  const write = (command, headers, body = "") =>
    socket.write([command, ...Object.entries(headers).map((pair) => pair.join(":")), "", `${body}\0`].join("\n"));

  const until = (passes, from = 0) =>
    new Promise((done, fail) => {
      const lately = () => JSON.stringify(messages.slice(-5).map(({ body }) => body));
      const timer = setTimeout(() => fail(new Error(`timed out waiting for ${passes}: ${lately()}`)), PATIENCE_MS);
      const check = () => {
        const message = messages.slice(from).find(passes);
        if (!message) return;
        waiters.delete(check);
        clearTimeout(timer);
        done(message);
      };
      waiters.add(check);
      check();
    });

  write("CONNECT", LOGIN);
  for (const [topic, selector] of Object.entries(topics)) {
    write("SUBSCRIBE", { destination: `/topic/${topic}`, receipt: topic, ...(selector && { selector }) });
    await until(({ headers }) => headers["receipt-id"] === topic);
  }
  return {
    messages,
    until,
    send: (topic, body, headers) => write("SEND", { destination: `/topic/${topic}`, ...headers }, body),
    close: () => socket.destroy(),
  };
}
