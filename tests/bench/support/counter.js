// A WebSocket client that only counts what it gets. `ws` would take more of the machine than the server that is measured.
import { connect } from "node:net";

const BINARY = 2;
const inbox = Buffer.alloc(1 << 20); // Shared, since each read is dealt with before the next.

function textFrame(text) {
  const length = Buffer.byteLength(text);
  const head = length < 126 ? [0x81, 0x80 | length] : [0x81, 0x80 | 126, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([...head, 0, 0, 0, 0]), Buffer.from(text)]); // A mask of zeros changes nothing.
}

/** Resolves once it is connected. `frames` counts binary messages, and `onText`, if set, gets the others. */
export function countingClient(url, query) {
  const { hostname, port, host } = new URL(url);
  const client = { frames: 0, send: (text) => socket.write(textFrame(text)), close: () => socket.destroy() };
  let opened, failed;
  let isOpen = false;
  let toSkip = 0;
  let left = Buffer.alloc(0);

  function take(bytes) {
    let at = Math.min(toSkip, bytes.length);
    toSkip -= at;
    while (at + 2 <= bytes.length) {
      const short = bytes[at + 1];
      const start = at + (short === 127 ? 10 : short === 126 ? 4 : 2);
      if (start > bytes.length) break;
      const end =
        start + (short === 127 ? bytes.readUInt32BE(at + 6) : short === 126 ? bytes.readUInt16BE(at + 2) : short);
      const opcode = bytes[at] & 15;
      if (opcode === 1 && client.onText) {
        if (end > bytes.length) break;
        client.onText(bytes.subarray(start, end));
      }
      if (opcode === BINARY) client.frames++;
      toSkip = Math.max(end - bytes.length, 0);
      at = end - toSkip;
    }
    if (at < bytes.length || left.length > 0) left = Buffer.from(bytes.subarray(at));
  }

  function read(length) {
    const bytes = left.length > 0 ? Buffer.concat([left, inbox.subarray(0, length)]) : inbox.subarray(0, length);
    if (isOpen) return take(bytes);
    const end = bytes.indexOf("\r\n\r\n");
    left = Buffer.from(bytes);
    if (end < 0) return;
    if (!bytes.includes(" 101 ")) return failed(new Error(String(bytes)));
    isOpen = true;
    opened(client);
    take(bytes.subarray(end + 4));
  }

  const socket = connect({ host: hostname, port, noDelay: true, onread: { buffer: inbox, callback: read } });
  socket.write(
    `GET /ws?${new URLSearchParams(query)} HTTP/1.1\r\nHost: ${host}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n` +
      `Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ${Buffer.alloc(16).toString("base64")}\r\n\r\n`,
  );
  return new Promise((done, fail) => {
    [opened, failed] = [done, fail];
    socket.on("error", fail);
  });
}
