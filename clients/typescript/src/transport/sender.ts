import type { SendResult } from "./connection.ts";
import type { Packet } from "./packet.ts";
import { Queue } from "./queue.ts";
import type { ChannelSettings, Limits } from "./settings.ts";

// What a message, or a receipt that waits to be polled, counts for in a send queue besides its bytes.
const overhead = 64;

/** A message that the game has sent. */
export interface Outgoing {
  data: Uint8Array;
  tag?: number;
  queuedAt: number;
  /** How many of its parts have left. */
  started: number;
  /** How many of them have arrived. */
  arrived: number;
  /** Whether it has left the send queue, and had its receipt. */
  settled: boolean;
  /** Whether a skip stands in for the parts that have yet to arrive. */
  skipped?: boolean;
}

/** Hears what became of a message with a tag. */
export type Receipt = (tag: number, delivered: boolean) => void;

/** The sending half of a channel. */
export abstract class Sender {
  readonly channel: number;
  readonly settings: ChannelSettings;
  maxMessage: number;
  /** The bytes of the messages that wait to be sent or acknowledged. */
  queued = 0;
  /** When it last wrote to a packet, by that packet's number. */
  turn = 0;

  protected readonly waiting = new Queue<Outgoing>();
  /** Messages below this number in `waiting` may leave. */
  protected flushed = 0;
  protected peer: Limits;
  protected fragmentSize = 0;
  readonly #receipt: Receipt;
  #entries = 0;

  constructor(channel: number, settings: ChannelSettings, receipt: Receipt) {
    this.channel = channel;
    this.settings = settings;
    this.maxMessage = settings.maxMessage;
    this.peer = settings.inbound;
    this.#receipt = receipt;
  }

  /** Whether it has something to write. */
  abstract get ready(): boolean;

  /** Whether it has nothing left to do before a close. */
  get drained(): boolean {
    return this.waiting.length === 0;
  }

  /** When {@link expire} or {@link ready} next changes by itself. */
  abstract get deadline(): number;

  /** Writes as much as fits. `loss` is the rate that urgent messages must outlast. */
  abstract write(packet: Packet, loss: number, now: number): void;

  /** Runs its timers. The path is `full` if nothing of this channel may leave just now. */
  abstract expire(now: number, full: boolean): void;

  /** Takes on the server's limits, and reports whether the messages queued so far are within them. */
  connect(peer: Limits, fragmentSize: number): boolean {
    this.peer = peer;
    this.fragmentSize = fragmentSize;
    this.maxMessage = Math.min(this.maxMessage, peer.maxMessage);
    for (let number = this.waiting.first; number < this.waiting.end; number++) {
      if (this.waiting.get(number)!.data.length > this.maxMessage) {
        return false;
      }
    }
    return true;
  }

  send(data: Uint8Array, tag: number | undefined, now: number): SendResult {
    if (data.length > this.maxMessage) {
      return "too-large";
    }
    if (this.#entries > 0 && this.queued + data.length + (this.#entries + 1) * overhead > this.settings.sendQueue) {
      return "queue-full";
    }
    this.#entries++;
    this.queued += data.length;
    this.waiting.push({ data: new Uint8Array(data), tag, queuedAt: now, started: 0, arrived: 0, settled: false });
    return "queued";
  }

  flush(): void {
    this.flushed = this.waiting.end;
  }

  /** Hears that the game has polled a receipt. */
  release(): void {
    this.#entries--;
  }

  /** Gives up on every message, at the connection's end. */
  abandon(): void {
    while (this.waiting.length > 0) {
      this.dropNext();
    }
  }

  /** The oldest waiting message, if it has been flushed. */
  protected get next(): Outgoing | undefined {
    return this.waiting.first < this.flushed ? this.waiting.get() : undefined;
  }

  protected dropNext(): void {
    this.settle(this.waiting.shift()!, false);
  }

  protected settle(message: Outgoing, delivered: boolean): void {
    if (message.settled) {
      return;
    }
    message.settled = true;
    this.queued -= message.data.length;
    if (message.tag === undefined) {
      this.release();
    } else {
      this.#receipt(message.tag, delivered);
    }
  }

  /** Returns how many frames a message takes. */
  protected partsOf({ data }: Outgoing): number {
    return Math.ceil(data.length / this.fragmentSize) || 1;
  }

  /** Ends the frame that began at `start` with a whole message or one fragment, and reports whether it fitted. */
  protected writePart(packet: Packet, start: number, { data }: Outgoing, index: number): boolean {
    const size = this.fragmentSize;
    packet.varint(data.length);
    if (data.length <= size) {
      return packet.endFrame(start, data);
    }
    return packet.varint(index).endFrame(start, data.subarray(index * size, (index + 1) * size));
  }
}
