import { CodecError, width } from "./bits.ts";

/**
 * Appends bit fields to a buffer that grows as needed, as docs/bitstream-format.md describes them. After the first error writes
 * have no effect, and `finish` throws.
 */
export class BitWriter {
  /** The version of the schema that the reader of these bits has. */
  version: number;
  #buffer = new Uint8Array(64); // zero beyond the length
  #length = 0;
  #error: string | undefined;

  /** Makes an empty writer. The version defaults to the newest. */
  constructor(version: number = Infinity) {
    this.version = version;
  }

  /** The number of bits written. */
  get length(): number {
    return this.#length;
  }

  /** The first error. */
  get error(): string | undefined {
    return this.#error;
  }

  /** Makes a cause the writer's error, unless it has one. */
  fail(cause: string): void {
    this.#error ??= cause;
  }

  /** Says where in a value the error arose. */
  blame(place: string): void {
    this.#error &&= `${place}: ${this.#error}`;
  }

  /** Writes a whole number that fits in n bits, 0 to 53. */
  bits(value: number, n: number): void {
    if (!Number.isInteger(value) || value < 0 || width(value) > n || value > Number.MAX_SAFE_INTEGER) {
      this.fail(`${value} does not fit in ${n} bits`);
    }
    if (this.#error !== undefined) {
      return;
    }
    if (this.#length + n > 8 * this.#buffer.length) {
      const grown = new Uint8Array(2 * this.#buffer.length);
      grown.set(this.#buffer);
      this.#buffer = grown;
    }
    const end = this.#length + n;
    for (let position = this.#length; value > 0; position += 8 - (position & 7)) {
      this.#buffer[position >>> 3] |= (value & 0xff) << (position & 7);
      value = Math.floor(value / (256 >> (position & 7)));
    }
    this.#length = end;
  }

  /** Writes a bigint that fits in n bits, 0 to 64. */
  bigBits(value: bigint, n: number): void {
    if (n > 32) {
      this.bits(Number(value & 0xffffffffn), 32);
      this.bits(Number(value >> 32n), n - 32);
    } else {
      this.bits(Number(value), n);
    }
  }

  /** Writes one bit, and returns it, so that it can say whether something follows. */
  bool(value: boolean): boolean {
    this.bits(value ? 1 : 0, 1);
    return value;
  }

  /** Writes a number in 0..most, in the fewest bits that hold `most`. */
  range(value: number, most: number): void {
    if (value > most) {
      this.fail(`${value} exceeds the limit of ${most}`);
    }
    this.bits(value, width(most));
  }

  /** Writes a bigint that is not negative, in 8 bits for each 7 that it needs. */
  uvarint(value: bigint): void {
    for (; value >= 0x80n; value >>= 7n) {
      this.bits(Number(value & 0x7fn) | 0x80, 8);
    }
    this.bits(Number(value), 8);
  }

  /** Writes bytes, with no length and without aligning. */
  raw(data: Uint8Array): void {
    for (let i = 0; i < data.length && this.#error === undefined; i++) {
      this.bits(data[i], 8);
    }
  }

  /** Writes a length of at most limit, and then the bytes. */
  bytes(data: Uint8Array, limit: number): void {
    if (data.length > limit) {
      this.fail(`${data.length} bytes exceed the limit of ${limit}`);
    }
    this.range(data.length, limit);
    this.raw(data);
  }

  /** Returns a copy of what was written, padded with zero bits. It throws a CodecError if a write failed. */
  finish(): Uint8Array<ArrayBuffer> {
    if (this.#error !== undefined) {
      throw new CodecError(this.#error);
    }
    return this.#buffer.slice(0, Math.ceil(this.#length / 8));
  }
}
