/**
 * What a channel promises about its messages.
 *
 * - "reliable-ordered": every message arrives once, in the order sent.
 * - "reliable-unordered": every message arrives once, as soon as it can.
 * - "reliable-latest": the newest arrives. Older ones may be skipped, and never come after a newer one.
 * - "unreliable": a message arrives at most once, in any order.
 * - "unreliable-sequenced": the same, but one that a newer message has overtaken is discarded.
 */
export type ChannelMode = "reliable-ordered" | "reliable-unordered" | "reliable-latest" | "unreliable" | "unreliable-sequenced";

/** One stream of messages, each way. The server must have the same mode; the rest is each side's own choice. */
export interface ChannelOptions {
  mode: ChannelMode;
  /**
   * Spends bytes to save time. The channel goes before others of its priority and, if it is reliable, repeats messages
   * of up to 256 bytes before any loss is known: never on a clean link, and up to five times in all on a lossy one.
   */
  urgent?: boolean;
  /** Gives the channel only the capacity that the others leave. */
  bulk?: boolean;
  /** Orders channels when not everything can be sent. A higher one goes first, and equals take turns. The default is 0. */
  priority?: number;
  /** The largest message, in bytes. The default is 1 MiB on a reliable channel, and 64 KiB on an unreliable one. */
  maxMessage?: number;
  /** The largest message that the server may send. The default is `maxMessage`. */
  maxInbound?: number;
  /**
   * Bounds the bytes of received messages that the game has yet to poll. Beyond it a reliable sender waits, and unreliable
   * messages are discarded. The default is twice `maxInbound`, and at least 256 KiB.
   */
  window?: number;
  /** Bounds the number of those messages, to at most 65,536. The default is 4,096. */
  windowMessages?: number;
  /**
   * Bounds the bytes that wait to be sent or acknowledged. Each message, and each receipt not yet polled, counts 64 more.
   * An empty queue takes any message. The default is 2 MiB more than twice `maxMessage`.
   */
  sendQueue?: number;
  /**
   * How many milliseconds an unreliable message may wait for its turn. The default is one second or, when the path is
   * full, until a message 100 ms newer waits behind it.
   */
  lifetime?: number;
}

/** What a client speaks, whom it expects to reach, and who it is. */
export interface ConnectionOptions {
  /** Names the game and the version of its messages, in at most 64 bytes of UTF-8. The server must accept it. */
  protocol?: string;
  /** 1 to 32 channels. Only those that the server also has can be used. The default is "reliable-ordered", then "unreliable". */
  channels?: readonly ChannelOptions[];
  /**
   * The server's public key as `gamewire keygen` prints it. Only the key's holder can answer.
   * It may be left out if the server's address is https, or on this machine.
   */
  serverKey?: string;
  /** What the game's backend issued, for a server that demands a token. */
  token?: Uint8Array;
  /**
   * A secret from `newTicket`. A client that presents the same one at each connect returns to the seat that the server
   * holds for it, even with an expired token or none.
   */
  ticket?: string;
  /** At most 32 bytes of the client's own, which the server's game can read. */
  data?: Uint8Array;
  /** How many milliseconds a silent server is waited for, and a connect may take. The default is 10,000. */
  timeout?: number;
  /** How many milliseconds an ack may wait to ride on a packet with data, at most 150. The default is 60. */
  ackDelay?: number;
}
