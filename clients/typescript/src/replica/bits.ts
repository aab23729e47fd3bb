import { type Int, add, bitLength, cut, multiply, powers, subtract } from "./int64.ts";

/** Why a replica refused a message. */
export type Refusal = "stale" | "layout" | "malformed" | "too-many-entities" | "too-large";

/** Ends the reading of a message. It never leaves the replica. */
export class Refused extends Error {
  readonly code: Refusal;

  constructor(message: string, code: Refusal = "malformed") {
    super(message);
    this.code = code;
  }
}

/** Refuses the message unless something holds. */
export function check(holds: unknown, fault: string, code?: Refusal): asserts holds {
  if (!holds) {
    throw new Refused(fault, code);
  }
}

/** Returns how many classes the numbers of some width have. */
export function classes(width: number): number {
  return width < 3 ? 1 << width : width + 5;
}

/** Reads the encodings under "Terms" in docs/replication-format.md. */
export class Bits {
  readonly #data: Uint8Array;
  #at = 0;

  constructor(data: Uint8Array) {
    this.#data = data;
  }

  /** How many bits are left. */
  get left(): number {
    return this.#data.length * 8 - this.#at;
  }

  /** Reads one bit. */
  flag(): number {
    check(this.left > 0, "it ends early");
    const at = this.#at++;
    return (this.#data[at >>> 3] >> (at & 7)) & 1;
  }

  /** Reads up to 32 bits. */
  small(count: number): number {
    check(count <= this.left, "it ends early");
    let value = 0;
    for (let got = -(this.#at & 7), i = this.#at >>> 3; got < count; got += 8, i++) {
      value |= got < 0 ? this.#data[i] >> -got : this.#data[i] << got;
    }
    this.#at += count;
    return count < 32 ? value & ~(-1 << count) : value >>> 0;
  }

  /** Reads up to 64 bits. */
  wide(count: number): Int {
    return count <= 32 ? this.small(count) : cut(add(this.small(32), multiply(this.small(count - 32), powers[32])), 64);
  }

  /** Reads some bits, and puts a 1 above them. */
  belowOne(count: number): Int {
    return count < 31 ? (1 << count) + this.small(count) : cut(add(this.wide(count), 1n << BigInt(count)), 64);
  }

  /** Reads bytes of 8 bits each, without aligning. */
  bytes(count: number): Uint8Array {
    check(count * 8 <= this.left, "it ends early");
    return new Uint8Array(count).map(() => this.small(8));
  }

  gamma(): Int {
    let zeros = 0;
    while (!this.flag()) {
      check(++zeros < 64, "a number exceeds 64 bits");
    }
    return this.belowOne(zeros);
  }

  /** Reads a gamma, less 1. */
  natural(): Int {
    return cut(subtract(this.gamma(), 1), 64);
  }

  count(most: number): number {
    const value = this.natural();
    check(value <= most, "a number is out of range");
    return value as number;
  }

  index(size: number): number {
    const value = this.small(bitLength(size - 1));
    check(value < size, "a number is out of range");
    return value;
  }

  number(numberClass: number): Int {
    return numberClass < 8 ? numberClass : this.belowOne(numberClass - 5);
  }

  /** Checks that only zero bits are left, and fewer than `unit`. */
  end(unit: number): void {
    check(this.left < unit, "data follows its end");
    while (this.left > 0) {
      check(!this.flag(), "data follows its end");
    }
  }
}
