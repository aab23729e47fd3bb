import type { BitReader } from "../codec/reader.ts";
import { checkPeriod, clamp } from "../timeline/schedule.ts";
import { pushVarint } from "../timeline/varint.ts";
import { type InputAck, Pacer } from "./pacer.ts";

/** Bounds a client's inputs. Both sides must give the same. */
export interface InputLimits {
  /** How many inputs a client may be ahead of the server's word on them: 64 by default. */
  window?: number;
  /** The size of the largest input in bytes: 256 by default. */
  maxInput?: number;
}

/** Numbers a client's inputs from 1, says when each is due, and repeats it until the server has it. Times are in milliseconds. */
export class InputSender {
  /** Whether to send a message: an input has been added, or a tick has gone by with the window full. */
  ready = false;
  readonly #window: number;
  readonly #maxInput: number;
  readonly #pacer: Pacer;
  /** By number, modulo the window. */
  readonly #inputs: { data: Uint8Array; made: number }[] = [];
  #made = 0;
  #sent = 0;
  #received = 0;
  #applied = 0;
  /** The time of the first `due`, and from that to the latest. */
  #epoch: number | undefined;
  #clock = 0;

  /** The server's ticks are a period apart. */
  constructor(period: number, limits: InputLimits = {}) {
    this.#pacer = new Pacer(checkPeriod(period));
    this.#window = limits.window ?? 64;
    this.#maxInput = limits.maxInput ?? 256;
  }

  /** How many inputs the server is not known to have applied or dropped. */
  get pending(): number {
    return this.#made - this.#applied;
  }

  /** Says that the server's ticks are now a new period apart. */
  setPeriod(period: number): void {
    this.#pacer.period = checkPeriod(period);
  }

  /** Returns how many inputs to add now. Call it once a frame. None is due while the window is full. */
  due(now: number): number {
    this.#epoch ??= now;
    this.#clock = Math.max(this.#clock, now - this.#epoch);
    this.ready ||= this.#pacer.next <= now;
    return this.#pacer.due(now, this.#made, this.#window - this.pending);
  }

  /** Returns how far now is from the last input that was due to the next, from 0 to 1. */
  fraction(now: number): number {
    return this.pending === this.#window ? 1 : clamp(1 - (this.#pacer.next - now) / this.#pacer.gap, 0, 1);
  }

  /** Takes a copy of one tick's input, and returns its number, or 0 if the window is full. It throws if the input is too large. */
  add(input: Uint8Array): number {
    if (input.length > this.#maxInput) {
      throw new RangeError(`an input of ${input.length} bytes exceeds the limit of ${this.#maxInput}`);
    }
    if (this.pending === this.#window) {
      return 0;
    }
    this.ready = true;
    this.#made++;
    this.#inputs[this.#made % this.#window] = { data: new Uint8Array(input), made: this.#clock };
    return this.#made;
  }

  /** Returns the bytes of an input, which must be one of the last window's. */
  input(number: number): Uint8Array {
    return this.#inputs[number % this.#window].data;
  }

  /** Returns a message of every input that the server is not known to have, after any bytes of the caller's. */
  message(...head: number[]): Uint8Array {
    const bytes = head;
    const timed = this.#epoch !== undefined;
    this.ready = false;
    if (this.#made > this.#sent) {
      this.#pacer.batch = this.#made - this.#sent;
      this.#sent = this.#made;
    }
    pushVarint(bytes, this.#received + 1);
    if (timed) {
      bytes.push(0);
      pushTime(bytes, this.#clock);
    }
    let before: Uint8Array | undefined;
    for (let number = this.#received + 1; number <= this.#made; number++) {
      const { data, made } = this.#inputs[number % this.#window];
      if (before?.length === data.length && before.every((byte, i) => byte === data[i])) {
        bytes.push(0);
      } else {
        pushVarint(bytes, data.length + 1);
        bytes.push(...data);
      }
      if (timed) {
        pushTime(bytes, this.#clock - made);
      }
      before = data;
    }
    return new Uint8Array(bytes);
  }

  /** Takes the server's word, which may be lost, repeated and reordered. It returns false for one of an input that was never made. */
  ack(ack: InputAck): boolean {
    const received = ack.applied + ack.queued;
    if (received > this.#made) {
      return false;
    }
    this.#received = Math.max(this.#received, received);
    if (ack.applied >= this.#applied) {
      this.#applied = ack.applied;
      this.#pacer.hear(ack);
    }
    return true;
  }
}

/** Reads what the server's `Ack.Write` wrote. If the reader fails, it means nothing. */
export function readInputAck(r: BitReader): InputAck {
  const ack = { applied: Number(r.uvarint(48)), queued: Number(r.uvarint()), wait: Number(r.uvarint()) / 1000 };
  if (ack.queued > 1024 || ack.wait > 60_000) {
    r.fail("an ack of inputs is out of range");
  }
  return ack;
}

/** Times travel in units of 10 ms, rounded down. The nanosecond makes up for the rounding of a difference. */
function pushTime(bytes: number[], time: number): void {
  pushVarint(bytes, Math.floor((time + 1e-6) / 10));
}
