const longestKeepAlive = 5000;

// An idle server is asked after this share of the timeout. One whose messages have just stopped is asked much sooner,
// since its timeout is already running.
const idleShare = 0.4;
const busyShare = 0.08;

/** Knows when to ask a silent server for a sign of life, and when to give up on it. */
export class Liveness {
  heardAt: number;
  /** When the server last sent something on a channel. */
  messageAt: number;

  readonly #timeout: number;
  readonly #lesserTimeout: number;
  // When it was first asked for an ack since it was heard.
  #askedAt = Infinity;

  constructor(timeout: number, serverTimeout: number, now: number) {
    this.#timeout = timeout;
    this.#lesserTimeout = Math.min(timeout, serverTimeout);
    this.heardAt = now;
    this.messageAt = now;
  }

  get keepAliveAt(): number {
    return this.heardAt + this.#wait(this.#idle ? idleShare : busyShare);
  }

  /** An idle server had no reason to speak until it was asked (RFC 9000, section 10.1). */
  get timeoutAt(): number {
    return (this.#idle ? Math.min(this.#askedAt, this.keepAliveAt) : this.heardAt) + this.#timeout;
  }

  heard(now: number): void {
    this.heardAt = now;
    this.#askedAt = Infinity;
  }

  asked(now: number): void {
    this.#askedAt = Math.min(this.#askedAt, now);
  }

  // Whether the server's messages had stopped when it was last heard.
  get #idle(): boolean {
    return this.heardAt - this.messageAt > this.#wait(busyShare) / 2;
  }

  #wait(share: number): number {
    return Math.min(this.#lesserTimeout * share, longestKeepAlive);
  }
}
