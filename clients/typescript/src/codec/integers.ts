import { bigWidth, narrow, unzigzag, width, zigzag } from "./bits.ts";
import { advanceInteger } from "./blend.ts";
import { type Codec, codec } from "./codec.ts";
import type { BitWriter } from "./writer.ts";

/** One bit. */
export const bool: Codec<boolean> = codec({
  create: () => false,
  write: (w, value) => void w.bool(value),
  read: (r) => r.bool(),
  putCodes: (codes, value) => void codes.push(value ? 1 : 0),
  takeCodes: (codes) => codes.upTo(1) === 1,
});

/** Reports whether a value is a whole number of the same type as lo and hi, and between them. If not, it fails the writer. */
export function within<T extends number | bigint>(w: BitWriter, value: T, lo: T, hi: T): boolean {
  if (typeof value === typeof lo && value >= lo && value <= hi && Number.isInteger(Number(value))) {
    return true;
  }
  w.fail(`${value} is not a whole ${typeof lo} in ${lo}..${hi}`);
  return false;
}

/** An integer in lo..hi. Both ends, and the distance between them, are below 2^53. */
export function range(lo: number, hi: number): Codec<number> {
  const bits = width(hi - lo);
  const clamp = (value: number): number => Math.min(Math.max(value, lo), hi);
  return codec({
    create: () => clamp(0),
    write(w, value) {
      if (within(w, value, lo, hi)) {
        w.bits(value - lo, bits);
      }
    },
    read: (r) => lo + r.range(hi - lo),
    advance: (value, from, to, t) => advanceInteger(value, from, to, t, lo, hi),
    putCodes: (codes, value) => void codes.push(clamp(value) - lo),
    takeCodes: (codes) => lo + codes.upTo(hi - lo),
  });
}

/** An integer in a range that numbers cannot hold. */
export function bigRange(lo: bigint, hi: bigint): Codec<bigint> {
  const bits = bigWidth(hi - lo);
  const clamp = (value: bigint): bigint => (value < lo ? lo : value > hi ? hi : value);
  return codec({
    create: () => clamp(0n),
    write(w, value) {
      if (within(w, value, lo, hi)) {
        w.bigBits(value - lo, bits);
      }
    },
    read(r) {
      const value = lo + r.bigBits(bits);
      return value > hi ? lo + BigInt(r.fail("a value is out of range; check that both sides use the same schema")) : value;
    },
    // The compiler lets an integer blend only if its range is within ±2^53.
    advance: (value, from, to, t) => BigInt(advanceInteger(Number(value), Number(from), Number(to), t, Number(lo), Number(hi))),
    putCodes: (codes, value) => void codes.push(narrow(clamp(value) - lo)),
    takeCodes: (codes) => clamp(lo + BigInt(codes.next())),
  });
}

/** An integer of 8, 16 or 32 bits, in two's complement. */
function word(bits: number, signed: boolean, varint: boolean): Codec<number> {
  const lo = signed ? -(2 ** (bits - 1)) : 0;
  const hi = lo + 2 ** bits - 1;
  const spare = 32 - bits;
  const toCode = (value: number): number => (value << spare) >>> spare;
  const fromCode = signed ? (code: number): number => (code << spare) >> spare : toCode;
  return codec({
    create: () => 0,
    write(w, value) {
      if (!within(w, value, lo, hi)) {
        return;
      }
      if (varint) {
        w.uvarint(signed ? zigzag(BigInt(value)) : BigInt(value));
      } else {
        w.bits(toCode(value), bits);
      }
    },
    read(r) {
      if (varint) {
        return Number(signed ? unzigzag(r.uvarint(bits)) : r.uvarint(bits));
      }
      return fromCode(r.bits(bits));
    },
    advance: (value, from, to, t) => advanceInteger(value, from, to, t, lo, hi),
    putCodes: (codes, value) => void codes.push(toCode(value)),
    takeCodes: (codes) => fromCode(codes.low()),
  });
}

/** An integer of 64 bits, in two's complement. */
function bigWord(signed: boolean, varint: boolean): Codec<bigint> {
  const lo = signed ? -(2n ** 63n) : 0n;
  const hi = lo + 2n ** 64n - 1n;
  const fromCode = (code: bigint): bigint => (signed ? BigInt.asIntN(64, code) : code);
  return codec({
    create: () => 0n,
    write(w, value) {
      if (!within(w, value, lo, hi)) {
        return;
      }
      if (varint) {
        w.uvarint(signed ? zigzag(value) : value);
      } else {
        w.bigBits(BigInt.asUintN(64, value), 64);
      }
    },
    read(r) {
      if (varint) {
        return signed ? unzigzag(r.uvarint()) : r.uvarint();
      }
      return fromCode(r.bigBits(64));
    },
    putCodes: (codes, value) => void codes.push(narrow(BigInt.asUintN(64, value))),
    takeCodes: (codes) => fromCode(BigInt(codes.next())),
  });
}

/** A signed integer of 8, 16 or 32 bits. */
export function int(bits: number, form?: "varint"): Codec<number> {
  return word(bits, true, form === "varint");
}

/** An unsigned integer of 8, 16 or 32 bits. */
export function uint(bits: number, form?: "varint"): Codec<number> {
  return word(bits, false, form === "varint");
}

/** A signed integer of 64 bits. */
export function int64(form?: "varint"): Codec<bigint> {
  return bigWord(true, form === "varint");
}

/** An unsigned integer of 64 bits. */
export function uint64(form?: "varint"): Codec<bigint> {
  return bigWord(false, form === "varint");
}
