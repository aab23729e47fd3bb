/** What the server sent breaks the protocol. It never leaves the transport. */
export class Malformed extends Error {}

/** Throws {@link Malformed} unless a rule of the protocol holds. */
export function check(holds: unknown): asserts holds {
  if (!holds) {
    throw new Malformed();
  }
}

/** Reads the types of the protocol's notation. Each method throws {@link Malformed} if the bytes run out. */
export class Reader {
  readonly #bytes: Uint8Array;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get left(): number {
    return this.#bytes.length - this.#at;
  }

  /** Reads a little-endian number of up to 6 bytes. */
  uint(size: number): number {
    check(size <= this.left);
    let value = 0;
    for (let i = size - 1; i >= 0; i--) {
      value = value * 256 + this.#bytes[this.#at + i];
    }
    this.#at += size;
    return value;
  }

  /** Reads a number that must lie in a range. It is rounded above 2^53, where no valid field reaches. */
  varint(least = 0, most = Infinity): number {
    let value = 0;
    for (let i = 0, scale = 1; ; i++, scale *= 128) {
      const byte = this.uint(1);
      check(i < 9 || byte < 2);
      value += (byte & 127) * scale;
      if (byte < 128) {
        check(value >= least && value <= most);
        return value;
      }
    }
  }

  /** Returns a view of the next bytes. */
  bytes(size: number): Uint8Array {
    check(size <= this.left);
    this.#at += size;
    return this.#bytes.subarray(this.#at - size, this.#at);
  }

  sized(most?: number): Uint8Array {
    return this.bytes(this.varint(0, most));
  }
}

/** Writes the types of the protocol's notation. It has room for any datagram. */
export class Writer {
  readonly #bytes = new Uint8Array(2048);
  length = 0;

  /** Writes the low bytes of a number, little-endian. */
  uint(value: number, size = 1): this {
    for (let i = 0; i < size; i++) {
      this.#bytes[this.length++] = value >>> (8 * i);
    }
    return this;
  }

  varint(value: number): this {
    for (; value >= 128; value = Math.floor(value / 128)) {
      this.uint(value | 128);
    }
    return this.uint(value);
  }

  bytes(bytes: Uint8Array): this {
    this.#bytes.set(bytes, this.length);
    this.length += bytes.length;
    return this;
  }

  sized(bytes: Uint8Array): this {
    return this.varint(bytes.length).bytes(bytes);
  }

  /** Returns a view of what has been written. */
  written(): Uint8Array {
    return this.#bytes.subarray(0, this.length);
  }
}

/** Returns the number with these low bits that is nearest to the one expected. */
export function nearest(expected: number, low: number, bits: number): number {
  const span = 2 ** bits;
  const ahead = modulo(low - expected, span);
  const number = expected + ahead;
  return ahead > span / 2 && number >= span ? number - span : number;
}

/** Returns a remainder that is never negative. */
export function modulo(value: number, span: number): number {
  return ((value % span) + span) % span;
}
