// The program's own settings.
import { INT32_MAX, boolean, choice, constant, group, integer, list, name, number, string } from "./rows.js";

const MIB = 2 ** 20;
const bytes = (low, usual) => integer(low, INT32_MAX).default(usual);
const allowed = (pattern, expected) =>
  list(string().matching(pattern).otherwise(`expected ${expected}, or "*"`), 0, 1024).default([]);

// An origin goes into a header, so it is printable ASCII with no comma or semicolon.
const ORIGIN = "^(\\*|null|[!-+.0-:<-~-]+://[!-)+.0-:<-~-]+)$";

const receiver = group({
  to: string()
    .required()
    .schema({ pattern: "^(\\[[^\\] /]+\\]|[^\\[: /][^: /]*)(:[0-9]{1,5})?$" })
    .about("HOST:PORT; the port is 39539 if left out."),
  scene: name(),
  character: name(),
  face: choice("vrm0", "vrm1", "arkit"),
  normalised: boolean.about("Send a VRM normalised bones, and not its file's own."),
  fps: integer(1, constant("TICKS_PER_SECOND")),
}).whole();

export default {
  server: group({
    allowedHosts: allowed("^(\\*|[^:/ *]+)$", 'a host name with no port, such as "example.org"').about(
      "Names that the Host header may have, beside localhost and addresses.",
    ),
    allowedOrigins: allowed(ORIGIN, 'an origin with no path, such as "https://example.org"').about(
      "Origins whose pages may use the server, beside its own.",
    ),
    sceneThreads: integer(0, 256).default(0).about("Threads that play scenes; 0 is one for each processor."),
    sceneTimeout: number(0.1, 1e9).default(300).about("Seconds after which an idle, unwatched scene expires."),
    speechFolder: string().default("").about("The folder of recorded lines, relative to this file; empty for none."),
    voiceWorkers: integer(1, 64).default(2).about("Processes that synthesise speech."),
    voiceTimeout: number(0.1, 3600).default(20).about("Seconds that one line's synthesis may take."),
    tls: group({
      certificate: string().default("").about("A PEM file of the certificate and its chain, relative to this file."),
      key: string().default("").about("A PEM file of its private key, with no passphrase."),
    })
      .allRequired()
      .about("With both set, the port speaks HTTPS and WSS alone."),
    vmc: list(receiver, 0, 32).default([]).about("Receivers of the VMC protocol, each for one character."),
    limits: group({
      messageBytes: integer(256, 64 * MIB)
        .default(2 * MIB)
        .about("Of one request body or WebSocket message."),
      messageSeconds: number(0.1, 86400).default(60).about("For a body or message to arrive, from its first byte."),
      inputBytes: bytes(65536, 256 * MIB).about("Of all the messages that are still arriving."),
      sceneInputBytes: bytes(65536, 16 * MIB).about("Of the inputs that one scene has yet to take."),
      inputsPerSecond: integer(1, 1e7).default(50000).about("From one WebSocket."),
      requestsPerSecond: integer(1, 1e7).default(5000).about("From one address to one scene."),
      connections: integer(1, 1e6).default(4096).about("Open sockets and requests."),
      sceneConnections: integer(1, 1e6).default(3072).about("Sockets and requests in one scene."),
      scenes: integer(1, 1e5).default(256).about("Live scenes."),
      memoryBytes: number(MIB, 1e15)
        .default(2048 * MIB)
        .about("Resident memory, past which new work is refused."),
      feedbackBytes: integer(65536, 1024 * MIB)
        .default(32 * MIB)
        .about("Of unread feedback, past which a client is cut off."),
      speechBytes: bytes(65536, 256 * MIB).about("Of sound kept for clients to fetch."),
      voiceCacheBytes: bytes(0, 64 * MIB).about("Of synthesised lines kept to be said again."),
      uploadBytes: bytes(0, 64 * MIB).about("Of uploaded sound files; 0 refuses them."),
      avatarBytes: bytes(0, 256 * MIB).about("Of uploaded avatars; 0 refuses them."),
      voiceQueue: integer(1, 1e6).default(4096).about("Lines of one scene that may wait for a voice."),
      solveQueue: integer(1, 1e6).default(256).about("Large blocks of one scene that may wait to be solved."),
    }).allRequired(),
  }).allRequired(),
};
