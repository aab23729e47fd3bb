import type { ConnectionError } from "./errors.ts";

/**
 * An encrypted connection to a Gamewire server. Acks, resends and keep-alives go on while the game does not poll, so it
 * lasts until it is closed. Every time and duration is in milliseconds.
 */
export interface Connection {
  /** The `protocol` that it was made with. */
  readonly protocol: string;
  /** How far it has come. Unlike the events, this does not wait for a poll. */
  readonly state: ConnectionState;
  /** The smoothed round trip, without the time that acks waited for a tick. */
  readonly rtt: number;
  /** The largest message that fits one datagram, or 0 until connected. A larger unreliable one is lost if any part is. */
  readonly fragmentSize: number;

  /** Reads the clock of the events' times: `performance.now()`, except in a simulation. */
  now(): number;

  /** Takes the next event, if one waits. Taking a message makes room for the server to send more. */
  poll(): ConnectionEvent | undefined;

  /**
   * Queues a copy of data for the next {@link flush}. What is left unflushed for 100 ms is sent anyway.
   * With a tag, a message that is queued gets one "delivered" or "lost" event, before "closed".
   */
  send(channel: number, data: Uint8Array, tag?: number): SendResult;

  /**
   * Gives up on the oldest message with a tag on a reliable channel, which then gets a "lost" event, though it may have
   * arrived. It returns false if there is none that can still be stopped: one that fits a datagram cannot, once it has left.
   */
  cancel(channel: number, tag: number): boolean;

  /** Sends what is queued. What congestion control holds back follows by itself. */
  flush(): void;

  /** The largest message that a channel takes, or 0 if there is no such channel. Once connected, this allows for the server's limit. */
  maxMessage(channel: number): number;

  /** How much has arrived of the oldest unfinished message on a reliable channel, if there is one. */
  receiving(channel: number): { done: number; size: number } | undefined;

  /** Returns the figures of this moment, in a new object. */
  stats(): ConnectionStats;

  /**
   * Ends the connection once the reliable messages sent so far have arrived, and then gives the server the code and
   * the reason, cut to 255 bytes. Events go on until "closed". Only the first call counts.
   */
  close(code?: number, reason?: string): void;

  /** Like {@link close} without the wait: it drops what is queued, and "closed" is ready at once. */
  abort(code?: number, reason?: string): void;
}

/** The stages of a connection, in order. Messages may be sent in the first two. */
export type ConnectionState = "connecting" | "open" | "closing" | "closed";

/**
 * The outcome of a send. With any but "queued", nothing was queued and no receipt will come. After "queue-full" the
 * server or the path is not keeping up, and the message may be offered again later.
 */
export type SendResult = "queued" | "queue-full" | "too-large" | "no-channel" | "closed";

/** Something that happened on a connection. `at` is when, by {@link Connection.now}, however much later it is polled. */
export type ConnectionEvent =
  /** The server has accepted us. */
  | { type: "connected"; at: number }
  /** A message arrived. Its bytes are the game's to keep, but may be a view of a larger buffer. */
  | { type: "message"; at: number; channel: number; data: Uint8Array }
  /** The server's game gets the message with this tag; or it was given up on, though it may have arrived. */
  | { type: "delivered" | "lost"; at: number; channel: number; tag: number }
  /** The last event of every connection, a failed connect too. */
  | { type: "closed"; at: number; error: ConnectionError };

/** A connection's figures at one moment. Bytes are those of datagrams, and the handshake is not counted. */
export interface ConnectionStats {
  /** The smoothed round trip, without the time that acks waited for a tick. */
  rtt: number;
  /** The mean deviation of round trips from `rtt`. */
  jitter: number;
  /** The share of our last few hundred packets that were lost, from 0 to 1. */
  loss: number;
  /** The time since the server was last heard. An idle one is heard every few seconds. */
  silence: number;
  /** Bytes that congestion control allows in flight. */
  window: number;
  /** Bytes sent whose fate is not yet known. */
  inFlight: number;
  /** Bytes of messages that wait to be sent or acknowledged. */
  queued: number;
  /** Events that wait to be polled. */
  unread: number;
  packetsSent: number;
  /** Authentic packets received, each counted once. */
  packetsReceived: number;
  /** Packets sent and then counted as lost. */
  packetsLost: number;
  /** Datagrams received and ignored: malformed, forged or repeated. */
  packetsDropped: number;
  bytesSent: number;
  bytesReceived: number;
}
