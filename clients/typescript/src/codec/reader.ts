import { width } from "./bits.ts";

/**
 * Takes bit fields from bytes, as docs/bitstream-format.md describes them. No input makes it throw, or allocate more than the input
 * could hold. After the first error all reads return zero, so check `error` once, at the end.
 */
export class BitReader {
  /** The version of the schema that the writer of these bits had. */
  version: number;
  readonly #data: Uint8Array;
  #position = 0;
  #end: number; // in bits; the position, after an error
  #error: string | undefined;

  /** Starts reading bytes, which must not change meanwhile. The version defaults to the newest. */
  constructor(data: Uint8Array, version: number = Infinity) {
    this.#data = data;
    this.#end = 8 * data.length;
    this.version = version;
    if (this.#end >= 2 ** 32) {
      this.fail("the input exceeds 512 MiB");
    }
  }

  /** The number of bits read. */
  get position(): number {
    return this.#position;
  }

  /** The number of unread bits, counting the last byte's padding. It is zero after an error. */
  get remaining(): number {
    return this.#end - this.#position;
  }

  /** The first error, and the bit at which it arose. */
  get error(): string | undefined {
    return this.#error;
  }

  /** Makes a cause the reader's error, unless it has one. It returns zero, for the failed read to return. */
  fail(cause: string): number {
    this.#error ??= `read at bit ${this.#position}: ${cause}`;
    this.#end = this.#position;
    return 0;
  }

  /** Reads a field of n bits, 0 to 53. */
  bits(n: number): number {
    if (n > 24) {
      return n > this.remaining ? this.fail("the input ends early") : this.bits(24) + this.bits(n - 24) * 2 ** 24;
    }
    const position = this.#position;
    if (position + n > this.#end) {
      return this.fail("the input ends early");
    }
    const skip = position & 7;
    let word = 0;
    for (let got = 0, at = position >>> 3; got < skip + n; got += 8) {
      word |= this.#data[at++] << got;
    }
    this.#position = position + n;
    return (word >>> skip) & ((1 << n) - 1);
  }

  /** Reads a field of n bits, 0 to 64. */
  bigBits(n: number): bigint {
    if (n <= 32 || n > this.remaining) {
      return BigInt(this.bits(n));
    }
    return BigInt(this.bits(32)) | (BigInt(this.bits(n - 32)) << 32n);
  }

  /** Reads one bit. */
  bool(): boolean {
    return this.bits(1) === 1;
  }

  /** Reads a number in 0..most, from the fewest bits that hold `most`. */
  range(most: number): number {
    const n = this.bits(width(most));
    return n > most ? this.fail("a value is out of range; check that both sides use the same schema") : n;
  }

  /** Reads the length of a list whose items take at least itemBits each. It is safe to loop over or allocate for. */
  count(limit: number, itemBits: number): number {
    const count = this.range(limit);
    return count * itemBits > this.remaining ? this.fail(`the input cannot hold ${count} items`) : count;
  }

  /** Reads a varint of at most maxBits, which must be in its shortest form. */
  uvarint(maxBits: number = 64): bigint {
    let value = 0n;
    for (let shift = 0; shift < maxBits; shift += 7) {
      const group = this.bits(8);
      if (group === 0 && shift > 0) {
        break;
      }
      value |= BigInt(group & 0x7f) << BigInt(shift);
      if (group < 0x80 && value >> BigInt(maxBits) === 0n) {
        return value;
      }
    }
    return BigInt(this.fail(`a varint exceeds ${maxBits} bits, or is not in its shortest form`));
  }

  /** Returns a copy of the next n bytes, which need not be aligned. After an error it is empty. */
  raw(n: number): Uint8Array<ArrayBuffer> {
    const bytes = new Uint8Array(8 * n > this.remaining ? this.fail("the input ends early") : n);
    for (let i = 0; i < bytes.length; i++) {
      bytes[i] = this.bits(8);
    }
    return bytes;
  }

  /** Reads a length of at most limit, and then that many bytes. */
  bytes(limit: number): Uint8Array<ArrayBuffer> {
    return this.raw(this.range(limit));
  }

  /** Fails the reader if a whole byte is unread, and returns its error. */
  finish(): string | undefined {
    if (this.remaining >= 8) {
      this.fail("bytes follow the last field");
    }
    return this.#error;
  }
}
