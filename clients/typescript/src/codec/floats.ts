// The arithmetic here is that of docs/quantize-format.md, operation for operation, so that each code is the one that Go finds.
import { float32Bits, float32FromBits, float64Bits, float64FromBits, narrow } from "./bits.ts";
import { advanceAngle, advanceNumber, type Precision, roundHalfUp } from "./blend.ts";
import { type Codec, codec } from "./codec.ts";

/** A float32, sent exactly. All NaNs are one value. */
export const float32: Codec<number> = codec({
  create: () => 0,
  write: (w, x) => w.bits(float32Bits(x), 32),
  read: (r) => float32FromBits(r.bits(32)),
  equal: (a, b) => Object.is(Math.fround(a), Math.fround(b)),
  round: Math.fround,
  advance: (x, from, to, t) => Math.fround(advanceNumber(x, from, to, t)),
  putCodes: (codes, x) => void codes.push(float32Bits(x)),
  takeCodes: (codes) => float32FromBits(codes.low()),
});

/** A float64, sent exactly. All NaNs are one value. */
export const float64: Codec<number> = codec({
  create: () => 0,
  write: (w, x) => w.bigBits(float64Bits(x), 64),
  read: (r) => float64FromBits(r.bigBits(64)),
  equal: Object.is,
  advance: advanceNumber,
  putCodes: (codes, x) => void codes.push(narrow(float64Bits(x))),
  takeCodes: (codes) => float64FromBits(BigInt(codes.next())),
});

function precisionOf(width: 32 | 64): Precision {
  return width === 32 ? Math.fround : (x) => x;
}

/** A float that is sent as a code in 0..last. */
function coded(last: number, encode: (x: number) => number, decode: (code: number) => number, own: Partial<Codec<number>>): Codec<number> {
  return codec({
    create: () => decode(encode(0)),
    write: (w, x) => w.range(encode(x), last),
    read: (r) => decode(r.range(last)),
    equal: (a, b) => a === b || encode(a) === encode(b),
    round: (x) => decode(encode(x)),
    putCodes: (codes, x) => void codes.push(encode(x)),
    takeCodes: (codes) => decode(codes.upTo(last)),
    ...own,
  });
}

/** A float that is sent as the nearest of lo, lo + step and so on, and hi. Values outside clamp, and NaN counts as zero. */
export function quantized(lo: number, hi: number, step: number, width: 32 | 64 = 32): Codec<number> {
  const precision = precisionOf(width);
  const scale = 1 / step;
  // Dividing by a whole scale makes 0.3 come back as 0.3.
  const [numerator, denominator] = 1 / roundHalfUp(scale) === step ? [1, roundHalfUp(scale)] : [step, 1];
  const noise = Math.max(Math.abs(lo), Math.abs(hi)) / 2 ** 50;
  const stepsToLo = roundHalfUp(lo / step);
  const [origin, first] = Math.abs((stepsToLo * numerator) / denominator - lo) > noise ? [lo, 0] : [0, stepsToLo];
  const level = (k: number): number => origin + ((first + k) * numerator) / denominator;
  const steps = roundHalfUp((hi - lo) / step);
  const last = hi - level(steps) > noise || (steps === 0 && hi > lo) ? steps + 1 : steps;
  const top = Math.min(((last > 1 ? level(last - 1) : lo) + hi) * 0.5, hi);

  function encode(value: number): number {
    const x = precision(value) || 0;
    if (x <= lo) {
      return 0;
    }
    return x >= top ? last : Math.min(roundHalfUp((x - lo) * scale), last - 1);
  }

  function decode(code: number): number {
    return precision(code >= last ? hi : code === 0 ? lo : level(code));
  }

  return coded(last, encode, decode, { advance: (x, from, to, t) => precision(advanceNumber(x, from, to, t)) });
}

/** A float that wraps at `turn`, and is sent in 1 to 32 bits. NaN and the infinities count as zero. */
export function angle(turn: number, bits: number, width: 32 | 64 = 32): Codec<number> {
  const precision = precisionOf(width);
  const step = turn / 2 ** bits;
  const wrap = (code: number): number => (code << (32 - bits)) >>> (32 - bits);
  const encode = (x: number): number => wrap(roundHalfUp((precision(x) % turn) / step));
  const decode = (code: number): number => precision(code * step);
  return coded(2 ** bits - 1, encode, decode, {
    advance: (x, from, to, t) => advanceAngle(x, from, to, t, turn, precision),
    takeCodes: (codes) => decode(wrap(codes.low())),
  });
}
