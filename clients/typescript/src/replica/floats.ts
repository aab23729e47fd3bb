// A float's column holds a number of 33 bits: a whole float as that integer, and any other as its bit pattern.
import { bitLength, powers } from "./int64.ts";

const zero = 3 * 2 ** 31;
const wholeReach = 2 ** 24;
const firstWhole = 2 ** 32;

/** A float's value is predicted in units of 2^-20. */
export const realOne = 2 ** 20;

const float = /* @__PURE__ */ new Float32Array(1);
const pattern = /* @__PURE__ */ new Uint32Array(float.buffer);

/** Returns the number of a float's code. */
export function floatNumber(code: number): number {
  pattern[0] = code;
  const value = float[0];
  return Number.isInteger(value) && Math.abs(value) <= wholeReach && !Object.is(value, -0) ? zero + value : code;
}

/** Returns the code of a float's number. */
export function floatCode(number: number): number {
  if (number < firstWhole) {
    return number;
  }
  float[0] = number - zero;
  return pattern[0];
}

/** Reports whether a number stands for a float. */
export function isFloatNumber(number: number): boolean {
  return number < firstWhole || Math.abs(number - zero) <= wholeReach;
}

/** Returns the value of a float's number, cut toward zero. NaN and huge values count as zero. */
export function toReal(number: number): number {
  if (number >= firstWhole) {
    return (number - zero) * realOne;
  }
  pattern[0] = number;
  return Math.abs(float[0]) < 2 ** 31 ? Math.trunc(float[0] * realOne) : 0;
}

/** Returns the number of the float that is nearest to a value on the side of zero. */
export function fromReal(real: number): number {
  const unit = powers[Math.max(bitLength(Math.abs(real)) - 24, 0)];
  float[0] = (Math.trunc(real / unit) * unit) / realOne;
  return floatNumber(pattern[0]);
}
