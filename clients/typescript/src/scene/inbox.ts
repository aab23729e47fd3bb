import { isLater } from "./frames.ts";

/** An inbox that holds more than this hands messages over before their time. */
const maxBytes = 16 << 20;
/** What each message counts for, besides its own bytes. */
const overheadBytes = 64;

/** A message from the scene. */
export interface Arrival {
  epoch: number;
  tick: number;
  /** The entity that it is about, or 0. */
  id: number;
  /** In a demo, for a message to one player: the entity that it controlled, or 0. */
  addressee?: number;
  /** The schema's. */
  channel: number;
  data: Uint8Array;
}

/** Holds messages until their ticks are drawn. */
export class Inbox {
  /** By epoch and then tick, and otherwise as they came. */
  readonly #waiting: Arrival[] = [];
  #bytes = 0;

  /** Whether it holds more than it should. */
  get overflows(): boolean {
    return this.#bytes > maxBytes;
  }

  /** Keeps a message, whose bytes must not change. */
  add(arrival: Arrival): void {
    // A search by halves, for the first that is to follow it.
    let low = 0;
    for (let high = this.#waiting.length; low < high; ) {
      const middle = (low + high) >> 1;
      const { epoch, tick } = this.#waiting[middle];
      if (epoch === arrival.epoch ? tick > arrival.tick : isLater(epoch, arrival.epoch)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    this.#waiting.splice(low, 0, arrival);
    this.#bytes += arrival.data.length + overheadBytes;
  }

  /** Offers the messages in order, and drops each for which `take` returns true, up to the first for which it does not. */
  drain(take: (arrival: Arrival) => boolean): void {
    let done = 0;
    while (done < this.#waiting.length && take(this.#waiting[done])) {
      this.#bytes -= this.#waiting[done++].data.length + overheadBytes;
    }
    if (done > 0) {
      this.#waiting.splice(0, done);
    }
  }

  /** Drops every message. */
  clear(): void {
    this.drain(() => true);
  }
}
