import { check, modulo, type Reader } from "./bytes.ts";
import { ackFlag, arrived, askFlags, askNow, missing, type Packet, wideAckFlag, wideFlag } from "./packet.ts";

const replayWindow = 960;
const slots = 1024;
const maxRuns = 48;
const maxRunLength = 63;
const unknownHold = 255;
// Each packet is reported in this many acks, so that losing some of them costs no resend.
const reports = 8;
// So many packets after a gap are answered at once, for the server to see the loss soon.
const promptAfterGap = 2;

/** An ack from the server. */
export interface Ack {
  largest: number;
  /** How long the server had held the largest packet. It is Infinity if unknown. */
  hold: number;
  /** From the largest downwards, each a fate plus a length. */
  runs: number[];
}

/** Reads the ack that begins a payload. `previous` is the largest of the last one applied. */
export function readAck(reader: Reader, flags: number, previous: number): Ack {
  const size = flags & wideAckFlag ? 4 : 2;
  const largest = previous + modulo(reader.uint(size) - previous, 256 ** size);
  const code = reader.uint(1);
  const runs: number[] = [];
  for (let last = false; !last; ) {
    check(runs.length < maxRuns);
    const run = reader.uint(1);
    last = run <= maxRunLength;
    runs.push(last ? arrived | run : run);
  }
  check(runs[0] & maxRunLength && (runs[0] & ~maxRunLength) !== missing);
  const hold = code < 128 ? code / 4 : code - 96;
  return { largest, hold: code === unknownHold ? Infinity : hold, runs };
}

/** Remembers which packets have arrived, both to refuse replays and to write acks, and knows when an ack is due. */
export class Acker {
  largest = 0;
  /** When an ack must leave. */
  deadline = Infinity;

  readonly #fates = new Uint8Array(slots);
  // The lowest packet that is news to the next ack, and that was to each of the last few.
  readonly #lowest = new Float64Array(reports).fill(Infinity);
  #acks = 0;
  #largestAt = 0;
  #largestWide = false;
  #prompt = 0;

  /** Whether a packet has arrived since the last ack. */
  get hasNews(): boolean {
    return this.#lowest[this.#acks % reports] < Infinity;
  }

  /** Reports whether a packet is neither a repeat nor too old. */
  isFresh(number: number): boolean {
    return number > this.largest || (number > 0 && this.largest - number < replayWindow && this.#fates[number % slots] === missing);
  }

  /** Notes a fresh packet. If it asks, the ack may wait for `delay`. */
  record(number: number, flags: number, fate: number, now: number, delay: number): void {
    const late = number < this.largest;
    if (!late) {
      for (let skipped = Math.max(this.largest + 1, number - slots); skipped < number; skipped++) {
        this.#fates[skipped % slots] = missing;
        this.#prompt = promptAfterGap;
      }
      this.largest = number;
      this.#largestAt = now;
      this.#largestWide = (flags & wideFlag) !== 0;
    }
    this.#fates[number % slots] = fate;
    const news = this.#acks % reports;
    this.#lowest[news] = Math.min(this.#lowest[news], number);
    const prompt = late || this.#prompt-- > 0;
    if (flags & askFlags) {
      this.deadline = Math.min(this.deadline, prompt || flags & askNow ? now : now + delay);
    }
  }

  /** Begins a payload with an ack. Nothing changes until {@link sent}. */
  write(packet: Packet, now: number): void {
    const hold = now - this.#largestAt;
    packet.flags |= ackFlag | (this.#largestWide ? wideAckFlag : 0);
    packet.uint(this.largest, this.#largestWide ? 4 : 2);
    packet.uint(hold < 32 ? hold * 4 : Math.min(hold + 96, unknownHold));

    const floor = Math.max(Math.min(...this.#lowest), this.largest - replayWindow + 1);
    let next = this.largest;
    for (let runs = 1; runs < maxRuns && next >= floor; runs++) {
      const fate = this.#fates[next % slots];
      let length = 0;
      for (; next >= floor && length < maxRunLength && this.#fates[next % slots] === fate; next--) {
        length++;
      }
      if (next < floor && fate === arrived) {
        packet.uint(length);
        return;
      }
      packet.uint(fate | length);
    }
    packet.uint(0);
  }

  sent(): void {
    this.#lowest[++this.#acks % reports] = Infinity;
    this.deadline = Infinity;
  }
}
