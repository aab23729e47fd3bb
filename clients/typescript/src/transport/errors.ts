/** The ways for a connection, or a connect, to end. Later releases may add more. */
export type CloseCode = keyof typeof descriptions;

const descriptions = {
  game: "the game closed the connection",
  shutdown: "the server shut down",
  replaced: "a newer connection took this one's place",
  violation: "one side broke the protocol",
  timeout: "the connection timed out",
  "server-full": "the server is full",
  draining: "the server takes nobody new",
  protocol: "the server does not accept this protocol or schema",
  "channel-mismatch": "the server gives a channel another mode",
  "token-missing": "the server requires a token",
  "token-invalid": "the token is damaged, or signed with a key that the server does not know",
  "token-expired": "the token has expired",
  "token-server": "the token is for another server",
  "address-limit": "the server has too many connections from this address",
  "user-limit": "this user has too many connections",
  memory: "the server ran short of memory",
  "path-mtu": "the path drops datagrams that cannot be made smaller",
  "server-key": "the server's key is not serverKey",
  version: "the server has no wire version in common with this client",
  reset: "the server has restarted, or given up on this connection",
  "too-large": "a message queued while connecting exceeds the server's limit",
  "no-channel": "a message was queued while connecting on a channel that the server lacks",
  unreachable: "no Gamewire server could be reached at this address",
  origin: "the server does not let this page's origin connect",
  "seat-lost": "the server was out of reach for longer than it holds a seat",
};

/** What a {@link ConnectionError} may say besides its code. */
export interface CloseDetails {
  gameCode?: number;
  reason?: string;
  remote?: boolean;
  undelivered?: boolean;
}

/** Why a connection ended, or could not begin. A close in good order has the code "game". */
export class ConnectionError extends Error {
  override readonly name = "ConnectionError";
  /** The kind of end. */
  readonly code: CloseCode;
  /** The number that a game gave when it closed, aborted or refused the connection. */
  readonly gameCode: number;
  /** The game's reason, or details of another kind of end. From the server, it can hold anything. */
  readonly reason: string;
  /** Whether the server ended it. */
  readonly remote: boolean;
  /** Whether reliable messages of ours were still unacknowledged. */
  readonly undelivered: boolean;

  constructor(code: CloseCode, { gameCode = 0, reason = "", remote = false, undelivered = false }: CloseDetails = {}) {
    // The reason is quoted, so that a server cannot forge lines in a log.
    super(descriptions[code] + (gameCode ? ` (code ${gameCode})` : "") + (reason ? `: ${JSON.stringify(reason)}` : ""));
    this.code = code;
    this.gameCode = gameCode;
    this.reason = reason;
    this.remote = remote;
    this.undelivered = undelivered;
  }
}
