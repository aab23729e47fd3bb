/** A value that its schema forbids, or bytes that are no value. */
export class CodecError extends Error {
  override readonly name = "CodecError";
}

/** Returns the number of bits up to the highest set bit of a whole number below 2^53. */
export function width(n: number): number {
  return n < 2 ** 32 ? 32 - Math.clz32(n) : 64 - Math.clz32(n / 2 ** 32);
}

/** Returns the number of bits up to the highest set bit of a bigint that is not negative. */
export function bigWidth(n: bigint): number {
  return n === 0n ? 0 : n.toString(2).length;
}

/** Returns a bigint that is not negative as a number, if that is exact. */
export function narrow(n: bigint): number | bigint {
  return n > Number.MAX_SAFE_INTEGER ? n : Number(n);
}

/** Maps 0, -1, 1, -2 to 0, 1, 2, 3. */
export function zigzag(n: bigint): bigint {
  return n < 0n ? ~(n << 1n) : n << 1n;
}

/** Undoes zigzag. */
export function unzigzag(n: bigint): bigint {
  return (n >> 1n) ^ -(n & 1n);
}

const scratch = new DataView(new ArrayBuffer(8));

// Engines differ in which NaN they store, so we always send the plain quiet one.
const NAN_32 = 0x7fc00000;
const NAN_64 = 0x7ff8000000000000n;

/** Returns the IEEE 754 bits of the float32 nearest to x. */
export function float32Bits(x: number): number {
  scratch.setFloat32(0, x);
  return Number.isNaN(x) ? NAN_32 : scratch.getUint32(0);
}

/** Takes 32 bits as a float32. */
export function float32FromBits(bits: number): number {
  scratch.setUint32(0, bits);
  return scratch.getFloat32(0);
}

/** Returns the IEEE 754 bits of x. */
export function float64Bits(x: number): bigint {
  scratch.setFloat64(0, x);
  return Number.isNaN(x) ? NAN_64 : scratch.getBigUint64(0);
}

/** Takes 64 bits as a float64. */
export function float64FromBits(bits: bigint): number {
  scratch.setBigUint64(0, bits);
  return scratch.getFloat64(0);
}
