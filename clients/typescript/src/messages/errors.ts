/** The ways for a request to fail. Later releases may add more. */
export type RequestCode = keyof typeof descriptions;

/** Why a message was dropped. */
export type DropCause = "unhandled" | "malformed" | "direction" | "not-in-schema";

/** What each code means. */
export const descriptions = {
  // The receiver answered.
  game: "the game refused the request",
  unhandled: "nothing handles the message",
  malformed: "the message does not decode",
  direction: "only the receiver may send the message",
  "not-in-schema": "the connection's schema does not have the message",
  // If the request was sent, the server may have acted all the same.
  timeout: "no answer came in time",
  closed: "the connection has ended",
  away: "the connection is lost, and is being dialled again",
  // The request was not sent.
  busy: "too many requests are unanswered",
  "queue-full": "the connection's queue is full",
  "too-large": "the message exceeds its channel's limit",
  "no-channel": "the connection lacks the message's channel",
};

/** What a {@link RequestError} may say besides its code. */
export interface RequestDetails {
  gameCode?: number;
  reason?: string;
  /** For "closed" and "away", the ConnectionError. */
  cause?: unknown;
}

/** Why a request got no reply. To refuse one of the server's, throw this with the code "game". */
export class RequestError extends Error {
  override readonly name = "RequestError";
  /** The kind of failure. */
  readonly code: RequestCode;
  /** The number, of up to 32 bits, that the game gave when it refused. */
  readonly gameCode: number;
  /** The text that the game gave, of which 1,024 bytes are sent. From the server, it can hold anything. */
  readonly reason: string;

  constructor(code: RequestCode, details: RequestDetails = {}) {
    const { gameCode = 0, reason = "" } = details;
    // The reason is quoted, so that a server cannot forge lines in a log.
    super(descriptions[code] + (gameCode ? ` (code ${gameCode})` : "") + (reason ? `: ${JSON.stringify(reason)}` : ""), details);
    this.code = code;
    this.gameCode = gameCode;
    this.reason = reason;
  }
}
