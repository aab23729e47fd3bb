import type { BitReader } from "./reader.ts";
import type { Code } from "./types.ts";
import type { BitWriter } from "./writer.ts";

/**
 * All that can be done with the values of one type of a schema, as docs/schema-format.md describes it. A method that
 * takes `into`, or that rounds or advances, changes an object in place, and returns the result in any case.
 */
export interface Codec<T> {
  /** Returns what a field reads as if its sender's version lacks it. */
  create(): T;
  write(w: BitWriter, value: T): void;
  read(r: BitReader): T;
  writeDelta(w: BitWriter, value: T, base: T): void;
  readDelta(r: BitReader, base: T): T;
  equal(a: T, b: T): boolean;
  /** Makes a deep copy. The fields and variants that a given version lacks are left as `create` makes them. */
  copy(from: T, into?: T, version?: number): T;
  round(value: T): T;
  advance(value: T, from: T, to: T, t: number): T;
  /** Appends the codes that the value has in an entity. */
  putCodes(codes: Code[], value: T): void;
  takeCodes(codes: CodeReader, into?: T): T;
  /** Orders the keys of a map, where `<` would not. */
  compare?(a: T, b: T): number;
  /** Reports whether a version has a key, where it may not. */
  known?(value: T, version: number): boolean;
}

/** What each codec must say for itself. */
type Essentials<T> = Pick<Codec<T>, "create" | "write" | "read" | "putCodes" | "takeCodes">;

/** Completes a codec. By default its values never change, compare by `===`, are exact, do not blend, and go whole in a delta. */
export function codec<T>(own: Essentials<T> & Partial<Codec<T>>): Codec<T> {
  return {
    writeDelta: own.write,
    readDelta: own.read,
    equal: (a, b) => a === b,
    copy: (from) => from,
    round: (value) => value,
    advance: (value) => value,
    ...own,
  };
}

/** Writes a bit that says whether a value differs from its baseline, and then how. */
export function writeChange<T>(w: BitWriter, type: Codec<T>, value: T, base: T): void {
  if (w.bool(!type.equal(value, base))) {
    type.writeDelta(w, value, base);
  }
}

/** Undoes writeChange. */
export function readChange<T>(r: BitReader, type: Codec<T>, base: T): T {
  return r.bool() ? type.readDelta(r, base) : type.copy(base, undefined, r.version);
}

/** Goes through an entity's codes. Those beyond the last are zero. */
export class CodeReader {
  readonly codes: ArrayLike<Code>;
  at: number;

  constructor(codes: ArrayLike<Code>, at: number) {
    this.codes = codes;
    this.at = at;
  }

  /** Takes the next code as it is. */
  next(): Code {
    return this.codes[this.at++] ?? 0;
  }

  /** Takes the next code, clamped. */
  upTo(most: number): number {
    const code = this.next();
    return code > most ? most : Number(code);
  }

  /** Takes the low 32 bits of the next code. */
  low(): number {
    const code = this.next();
    return typeof code === "bigint" ? Number(code & 0xffffffffn) : code >>> 0;
  }
}
