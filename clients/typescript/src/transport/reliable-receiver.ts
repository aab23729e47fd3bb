import { Assembly } from "./assembly.ts";
import { check, nearest } from "./bytes.ts";
import { creditFrame, missing, type Packet } from "./packet.ts";
import { cost, latest, type Limits, ordered } from "./settings.ts";

/** Hands each message over once, as its mode demands, and returns credit as the game takes them. */
export class ReliableReceiver {
  readonly #limits: Limits;
  readonly #fragmentSize: number;
  readonly #handOver: (data: Uint8Array) => void;
  // The ids from `next` on that have been seen. One that is closed has null.
  readonly #seen = new Map<number, Assembly | null>();
  #next = 0;
  #lastHandedOver = -1;
  // Seen and not released.
  #heldMessages = 0;
  #heldBytes = 0;
  #releasedMessages = 0;
  #releasedBytes = 0;
  #announcedMessages = 0;
  #announcedBytes = 0;
  #creditLost = false;

  constructor(limits: Limits, fragmentSize: number, handOver: (data: Uint8Array) => void) {
    this.#limits = limits;
    this.#fragmentSize = fragmentSize;
    this.#handOver = handOver;
  }

  /** Whether the server must be told of what the game has taken. */
  get creditDue(): boolean {
    const { maxMessage, window, windowMessages } = this.#limits;
    const messages = this.#releasedMessages - this.#announcedMessages;
    const bytes = this.#releasedBytes - this.#announcedBytes;
    return this.#creditLost || messages > windowMessages / 4 || bytes > Math.min(window / 4, window - maxMessage);
  }

  /** Takes a message, a fragment or, with no bytes, a skip. It returns false if that is discarded, and throws on a violation. */
  receive(lowId: number, size: number, offset: number, bytes?: Uint8Array): boolean {
    const { mode, maxMessage, window, windowMessages } = this.#limits;
    const id = nearest(this.#next, lowId, 24);
    if (id < this.#next) {
      return mode !== latest || id === this.#lastHandedOver;
    }
    check(id - this.#next < windowMessages && size <= maxMessage);
    if (mode === latest && id > this.#next) {
      this.#passOver(id);
    }
    let message = this.#seen.get(id);
    if (message === null || message?.data) {
      return true;
    }
    if (!message) {
      this.#heldBytes += this.#cost(size);
      check(++this.#heldMessages <= windowMessages && this.#heldBytes <= window);
      message = new Assembly(size);
      this.#seen.set(id, message);
    }
    check(message.size === size);
    if (bytes) {
      message.add(offset, bytes);
    } else {
      this.#seen.set(id, null);
      this.release(size);
    }
    if (mode !== ordered) {
      this.#close(id);
    }
    while (this.#close(this.#next)) {
      this.#seen.delete(this.#next++);
    }
    return true;
  }

  /** Hears that the game has polled a message. */
  release(size: number): void {
    this.#heldMessages--;
    this.#heldBytes -= this.#cost(size);
    this.#releasedMessages++;
    this.#releasedBytes += this.#cost(size);
  }

  /** Adds a credit frame, if one is due and fits. */
  writeCredit(packet: Packet, channel: number): void {
    const messages = this.#releasedMessages;
    const start = packet.length;
    if (!this.creditDue || !packet.uint(creditFrame).varint(channel).varint(messages).varint(this.#releasedBytes).endFrame(start)) {
      return;
    }
    this.#announcedMessages = messages;
    this.#announcedBytes = this.#releasedBytes;
    this.#creditLost = false;
    packet.track({
      learn: (fate) => {
        this.#creditLost ||= fate === missing && messages === this.#announcedMessages;
      },
    });
  }

  /** Returns the progress of the oldest message that is begun and not complete. */
  receiving(): { done: number; size: number } | undefined {
    let oldest = Infinity;
    for (const [id, message] of this.#seen) {
      if (message && !message.data) {
        oldest = Math.min(oldest, id);
      }
    }
    const message = this.#seen.get(oldest);
    return message ? { done: message.done, size: message.size } : undefined;
  }

  #cost(size: number): number {
    return cost(this.#limits, size, this.#fragmentSize);
  }

  // Hands a message over if it is complete, and reports whether its id is closed.
  #close(id: number): boolean {
    const message = this.#seen.get(id);
    if (!message?.data) {
      return message === null;
    }
    this.#seen.set(id, null);
    this.#lastHandedOver = id;
    this.#handOver(message.data);
    return true;
  }

  // Closes the ids below this one. Only the lowest can have been begun, and the unseen all cost the same.
  #passOver(id: number): void {
    const begun = this.#seen.get(this.#next);
    const unseen = id - this.#next - (begun ? 1 : 0);
    if (begun) {
      this.release(begun.size);
    }
    this.#releasedMessages += unseen;
    this.#releasedBytes += unseen * this.#cost(0);
    this.#seen.clear();
    this.#next = id;
  }
}
