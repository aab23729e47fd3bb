/** Appends an unsigned LEB128 varint. */
export function pushVarint(bytes: number[], value: number | bigint): void {
  let rest = BigInt(value);
  for (; rest >= 0x80n; rest >>= 7n) {
    bytes.push(Number(rest & 0x7fn) | 0x80);
  }
  bytes.push(Number(rest));
}

/** Reads varints and the bytes between them. After a fault it gives zeros, and `failed` is set. */
export class VarintReader {
  failed = false;
  readonly #data: Uint8Array;
  #at: number;

  constructor(data: Uint8Array, at = 0) {
    this.#data = data;
    this.#at = at;
  }

  /** How many bytes are left. */
  get left(): number {
    return this.#data.length - this.#at;
  }

  /** Reads a number that may be at most `most`. One above 2^53 is rounded. */
  number(most = Infinity): number {
    let value = 0;
    for (let shift = 0; this.left > 0; shift += 7) {
      const byte = this.#data[this.#at++];
      value += (byte & 0x7f) * 2 ** shift;
      if (value > most || (shift === 63 && byte > 1)) {
        break;
      }
      if (byte < 0x80) {
        return value;
      }
    }
    this.fail();
    return 0;
  }

  /** Reads a number of up to 64 bits exactly. */
  bigint(): bigint {
    const start = this.#at;
    this.number();
    const bytes = this.#data.subarray(start, this.failed ? start : this.#at);
    return bytes.reduceRight((value, byte) => (value << 7n) | BigInt(byte & 0x7f), 0n);
  }

  /** Returns a view of the next bytes, by default of all that are left. */
  bytes(count = this.left): Uint8Array {
    if (count > this.left) {
      this.fail();
      count = 0;
    }
    this.#at += count;
    return this.#data.subarray(this.#at - count, this.#at);
  }

  /** Gives up on the rest. */
  fail(): void {
    this.failed = true;
    this.#at = this.#data.length;
  }
}
