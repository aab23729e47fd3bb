import { Queue } from "../transport/queue.ts";

/** A bad network to try a game on. Each figure applies to each direction, so a `delay` of 50 adds 100 ms to the round trip. */
export interface Link {
  /** Milliseconds added to every datagram. */
  delay?: number;
  /** Up to so many milliseconds more or less, at random. Datagrams stay in order. */
  jitter?: number;
  /**
   * The share of datagrams lost, from 0 to 1, which is an outage. Short of that a WebSocket loses none: as over TCP,
   * that datagram and all behind it wait another round trip.
   */
  loss?: number;
}

// TCP takes about this long to notice a loss, besides the round trip.
const lossDetection = 20;
// Like any router's, the queue has an end.
const mostHeld = 16_384;

/** Returns a checked copy of a link, or throws a RangeError. */
export function checkLink({ delay = 0, jitter = 0, loss = 0 }: Link = {}): Readonly<Required<Link>> {
  if (![delay, jitter, loss].every((figure) => Number.isFinite(figure) && figure >= 0) || delay + jitter > 60_000 || loss > 1) {
    throw new RangeError("link takes a delay and a jitter of 0 to 60,000 ms, and a loss from 0 to 1, such as 0.05 for 5%");
  }
  return Object.freeze({ delay, jitter, loss });
}

/** One direction of a socket behind a {@link Link}. */
export class Lane {
  readonly #deliver: (datagram: Uint8Array) => void;
  readonly #lossless: boolean;
  readonly #held = new Queue<{ datagram: Uint8Array; at: number }>();

  constructor(lossless: boolean, deliver: (datagram: Uint8Array) => void) {
    this.#lossless = lossless;
    this.#deliver = deliver;
  }

  /** When {@link run} next has work. */
  get deadline(): number {
    return this.#held.get()?.at ?? Infinity;
  }

  /** Delivers a datagram at once, later or never. */
  push(datagram: Uint8Array, { delay, jitter, loss }: Required<Link>, now: number): void {
    if (delay + jitter + loss === 0 && this.#held.length === 0) {
      this.#deliver(datagram);
      return;
    }
    const lost = Math.random() < loss;
    // Where everything is lost, TCP's repairs are too.
    if ((!lost || (this.#lossless && loss < 1)) && this.#held.length < mostHeld) {
      const repair = lost ? 2 * delay + lossDetection : 0;
      this.#held.push({ datagram, at: now + delay + jitter * (2 * Math.random() - 1) + repair });
    }
  }

  /** Delivers what is due. */
  run(now: number): void {
    while (this.#held.length > 0 && this.deadline <= now) {
      this.#deliver(this.#held.shift()!.datagram);
    }
  }
}
