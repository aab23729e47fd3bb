import { WebSocket } from "#websocket";
import { type CloseCode, ConnectionError } from "../transport/errors.ts";
import type { Listener, Socket } from "./socket.ts";

// A browser's bufferedAmount falls only between tasks, so this must leave room for a tick's burst.
const mostBuffered = 16 << 10;

const refusals: Record<number, CloseCode> = { 4403: "origin", 4429: "server-full" };

/** Begins to open a WebSocket. */
export function openWebSocket(address: URL, listener: Listener): Socket {
  const fail = (reason: string, code: CloseCode = "unreachable"): void =>
    listener.closed(new ConnectionError(code, { reason, remote: code !== "unreachable" }));
  let socket: globalThis.WebSocket | undefined;
  try {
    socket = new WebSocket(address.href.replace("http", "ws"), "gamewire", { perMessageDeflate: false, maxPayload: 1452, closeTimeout: 1000 });
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => listener.opened());
    socket.addEventListener("message", ({ data }) => typeof data === "string" || listener.received(new Uint8Array(data)));
    socket.addEventListener("close", ({ code }) => fail(`the WebSocket closed with code ${code}`, refusals[code]));
    // Only Node says what the error was.
    socket.addEventListener("error", (event) => fail((event as ErrorEvent).message ?? "the WebSocket failed"));
  } catch (error) {
    // As when an https page is given an http address.
    queueMicrotask(() => fail(String(error)));
  }
  return {
    get busy() {
      return !socket || socket.bufferedAmount > mostBuffered;
    },
    send(datagram) {
      if (socket && socket.readyState === socket.OPEN) {
        socket.send(datagram as Uint8Array<ArrayBuffer>);
      }
    },
    close: () => socket?.close(),
  };
}
