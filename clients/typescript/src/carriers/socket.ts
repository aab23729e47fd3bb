import type { ConnectionError } from "../transport/errors.ts";

/** What carries a connection's datagrams. */
export type Carrier = "webtransport" | "websocket";

/** One WebSocket or WebTransport session. */
export interface Socket {
  /** Whether it has a backlog that more data would only wait behind. */
  readonly busy: boolean;
  /** Sends a datagram, once it is open. */
  send(datagram: Uint8Array): void;
  close(): void;
}

/** Hears of a {@link Socket}, though never before the function that makes it has returned. */
export interface Listener {
  opened(): void;
  received(datagram: Uint8Array): void;
  /** It could not be opened, or has closed. This may come more than once, and after {@link Socket.close}. */
  closed(why: ConnectionError): void;
}

/** Begins to open a socket to a web address. */
export type Opener = (address: URL, listener: Listener) => Socket;
