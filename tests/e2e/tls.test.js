import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync } from "node:fs";
import { request } from "node:https";
import { dirname, join } from "node:path";
import { after, before, describe, it } from "node:test";
import { startReloadable } from "../support/abuse.js";
import { connect } from "../support/client.js";
import { rawExchange, rawRequest } from "../support/http.js";
import { LONG_LINE, NOD, block, readWav } from "../support/samples.js";
import { configFile, gestus, scratchFile } from "../support/server.js";

const env = { GESTUS_TOKEN: "secret" };
const ELLIPTIC = ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"];

function makeIdentity(name, { address = "IP:127.0.0.1,DNS:localhost", type = ELLIPTIC, issuer } = {}) {
  const certificate = scratchFile("certificate.pem");
  const key = join(dirname(certificate), "key.pem");
  const flags = `req -x509 -nodes -days 2 -subj /CN=${name} -addext subjectAltName=${address}`.split(" ");
  const signing = issuer ? ["-CA", issuer.certificate, "-CAkey", issuer.key] : [];
  execFileSync("openssl", [...flags, ...signing, "-newkey", ...type, "-keyout", key, "-out", certificate], {
    stdio: "pipe",
  });
  return { certificate, key };
}

describe("TLS", { timeout: 300_000 }, () => {
  let root, tls, server, ca;
  before(async () => {
    root = makeIdentity("root");
    const middle = makeIdentity("middle", { issuer: root });
    const leaf = makeIdentity("first", { issuer: middle });
    const chain = readFileSync(leaf.certificate, "utf8") + readFileSync(middle.certificate, "utf8");
    tls = { certificate: scratchFile("chain.pem", chain), key: leaf.key };
    ca = readFileSync(root.certificate);
    server = await startReloadable({ server: { tls } }, { env });
  });
  after(() => server.stop());

  async function ask(path, body) {
    const headers = { Authorization: "Bearer secret" };
    const outgoing = request(server.url + path, { ca, headers, agent: false, method: body ? "POST" : "GET" });
    const [response] = await once(outgoing.end(body), "response");
    const name = response.socket.getPeerCertificate().subject.CN;
    const pieces = [];
    for await (const piece of response) pieces.push(piece);
    return { status: response.statusCode, bytes: Buffer.concat(pieces), name };
  }

  it("carries requests, sockets and sound, with the certificate's chain", async () => {
    assert.match(server.url, /^https:\/\/127\.0\.0\.1:\d+$/);
    const client = await connect(server.url, { token: "secret" }, { ca });
    assert.equal((await ask("/say", LONG_LINE)).status, 200);
    const { audio } = await client.until({ type: "speech" });
    assert.ok(readWav((await ask(audio)).bytes).seconds > 3);
    const padded = (id) => block(id, `${NOD}<!--${" ".repeat(1_500_000)}-->`);
    assert.equal((await ask("/bml", padded("posted"))).status, 200);
    client.send(padded("sent"));
    await client.until({ id: "sent:start" });
    await client.until({ type: "frame" });
    assert.equal((await ask("/bml", " ".repeat(3_000_000))).status, 413);
    await assert.rejects(connect(server.url, {}, { ca }), { status: 401 });
    await client.close();
  });

  it("answers nothing in the clear", async () => {
    assert.doesNotMatch(await rawExchange(server.url, rawRequest("GET /healthz")), /200|ok/);
  });

  it("is spoken by send and say, which check the certificate", async (t) => {
    const trusting = { ...env, SSL_CERT_FILE: root.certificate };
    const input = block("b", `${NOD}<!--${" ".repeat(500_000)}-->`);
    const sent = await gestus(["send", "-", "--wait", "--scene", "cli", "--url", server.url], { env: trusting, input });
    assert.match(sent.stdout, /"b:end"/, sent.stderr);
    const byName = server.url.replace("127.0.0.1", "localhost");
    assert.equal((await gestus(["say", "Hi", "--url", byName], { env: trusting })).status, 0);

    const elsewhere = makeIdentity("elsewhere", { address: "DNS:elsewhere.example", issuer: root });
    const impostor = await startReloadable({ server: { tls: elsewhere } });
    t.after(() => impostor.stop());
    for (const [url, variables] of [
      [server.url, env],
      [impostor.url, trusting],
    ]) {
      const { status, stderr } = await gestus(["say", "Hi", "--url", url], { env: variables });
      assert.equal(status, 1);
      assert.match(stderr, /certificate.*SSL_CERT_FILE/);
    }
  });

  it("takes a renewed certificate on reload, and keeps the old one if that is broken", async () => {
    const client = await connect(server.url, { token: "secret", frames: "none" }, { ca });
    const renewed = makeIdentity("second", { issuer: root, type: ["rsa:2048"] });
    copyFileSync(renewed.certificate, tls.certificate);
    assert.match(await server.reload({ server: { tls } }), /old one stays/);
    assert.match(await server.reload({}), /old one stays/);
    assert.match(server.output.stderr, /server.tls.key: .*TLS on or off needs a restart/s);
    assert.equal((await ask("/healthz")).name, "first");
    copyFileSync(renewed.key, tls.key);
    assert.match(await server.reload({ server: { tls } }), /was reloaded$/);
    assert.equal((await ask("/healthz")).name, "second");
    await client.roundTrip();
    await server.stop();
    assert.equal((await client.closed).code, 1001);
  });

  it("does not start with files that are of no use, and says which", async () => {
    const cases = [
      [{ certificate: "missing.pem", key: root.key }, /tls.certificate: .*gestus-test.*missing.pem: No such file/],
      [{ certificate: root.key, key: root.key }, /tls.certificate: /],
      [{ certificate: root.certificate, key: makeIdentity("other").key }, /tls.key: .*mismatch/],
      [{ certificate: root.certificate }, /give both/],
    ];
    for (const [tls, reason] of cases) {
      const { status, stdout, stderr } = await gestus([
        "serve",
        "--port",
        "0",
        "--config",
        configFile({ server: { tls } }),
      ]);
      assert.deepEqual([status, stdout], [1, ""]);
      assert.match(stderr, reason);
    }
  });
});
