// The format's arithmetic wraps at 64 bits. Nearly all of it fits a double, so each
// operation tries that first, and takes a bigint only for a result that would not be exact.

/** A whole number of 64 bits. It is a bigint only if it is beyond ±(2^53 - 1), so equal ones are `===`. */
export type Int = number | bigint;

const maxSafe = Number.MAX_SAFE_INTEGER;

/** The powers of two, up to 2^64. */
export const powers: readonly number[] = /* @__PURE__ */ Array.from({ length: 65 }, (_, n) => 2 ** n);

/** Returns a number in place of a bigint that one can hold. */
export function narrow(value: Int): Int {
  return value >= -maxSafe && value <= maxSafe ? Number(value) : value;
}

function wrap(value: bigint): Int {
  return narrow(BigInt.asIntN(64, value));
}

/** Returns a + b, as signed. */
export function add(a: Int, b: Int): Int {
  return typeof a === "number" && typeof b === "number" && Math.abs(a + b) <= maxSafe ? a + b : wrap(BigInt(a) + BigInt(b));
}

/** Returns a - b, as signed. */
export function subtract(a: Int, b: Int): Int {
  return typeof a === "number" && typeof b === "number" && Math.abs(a - b) <= maxSafe ? a - b : wrap(BigInt(a) - BigInt(b));
}

/** Returns a × b, as signed. */
export function multiply(a: Int, b: Int): Int {
  return typeof a === "number" && typeof b === "number" && Math.abs(a * b) <= maxSafe ? a * b : wrap(BigInt(a) * BigInt(b));
}

/** Divides toward zero. It gives 0 for a divisor of 0. */
export function divide(a: Int, b: Int): Int {
  if (b === 0) {
    return 0;
  }
  return typeof a === "number" && typeof b === "number" ? Math.trunc(a / b) : wrap(BigInt(a) / BigInt(b));
}

/** An arithmetic shift to the right. */
export function shift(value: Int, bits: number): Int {
  return typeof value === "number" ? Math.floor(value / powers[bits]) : narrow(value >> BigInt(bits));
}

/** Returns the low bits, as unsigned. */
export function cut(value: Int, bits: number): Int {
  if (typeof value === "number" && bits < 31) {
    return value & ((1 << bits) - 1);
  }
  if (typeof value === "number" && (value >= 0 || bits <= 53)) {
    return value - Math.floor(value / powers[bits]) * powers[bits];
  }
  return narrow(BigInt.asUintN(bits, BigInt(value)));
}

/** Returns a - b, cut to some bits and sign-extended. */
export function diff(a: Int, b: Int, bits: number): Int {
  const whole = subtract(a, b);
  if (whole >= -powers[bits - 1] && whole < powers[bits - 1]) {
    return whole;
  }
  const low = cut(whole, bits);
  return low < powers[bits - 1] ? low : subtract(low, powers[bits]);
}

/** Returns the number of bits up to and including the highest 1 of an unsigned value. */
export function bitLength(value: Int): number {
  return value < powers[32] ? 32 - Math.clz32(Number(value)) : 32 + bitLength(shift(value, 32));
}

/** Returns len(zigzag(d)). */
export function zigzagLength(d: Int): number {
  return d === 0 ? 0 : 1 + bitLength(d < 0 ? subtract(-1, d) : d);
}

/** Returns 0, -1, 1, -2… for 0, 1, 2, 3…. */
export function unzigzag(z: Int): Int {
  return cut(z, 1) === 0 ? shift(z, 1) : subtract(-1, shift(z, 1));
}
