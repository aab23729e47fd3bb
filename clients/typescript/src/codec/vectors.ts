// The arithmetic here is that of docs/quantize-format.md, operation for operation, so that each code is the one that Go finds.
import { advanceDirection, advanceRotation, roundHalfUp } from "./blend.ts";
import { type Codec, codec } from "./codec.ts";
import type { Quat, Vec2, Vec3 } from "./types.ts";

function set2(x: number, y: number, into?: Vec2): Vec2 {
  if (into === undefined) {
    return { x, y };
  }
  into.x = x;
  into.y = y;
  return into;
}

function set3(x: number, y: number, z: number, into?: Vec3): Vec3 {
  if (into === undefined) {
    return { x, y, z };
  }
  into.x = x;
  into.y = y;
  into.z = z;
  return into;
}

function set4(x: number, y: number, z: number, w: number, into?: Quat): Quat {
  if (into === undefined) {
    return { x, y, z, w };
  }
  set3(x, y, z, into);
  into.w = w;
  return into;
}

/** A vector of two floats, given the codec of each axis or of both. */
export function vec2(x: Codec<number>, y: Codec<number> = x): Codec<Vec2> {
  return codec({
    create: () => set2(x.create(), y.create()),
    write(w, v) {
      x.write(w, v.x);
      y.write(w, v.y);
    },
    read: (r) => set2(x.read(r), y.read(r)),
    equal: (a, b) => x.equal(a.x, b.x) && y.equal(a.y, b.y),
    copy: (from, into) => set2(from.x, from.y, into),
    round: (v) => set2(x.round(v.x), y.round(v.y), v),
    advance: (v, from, to, t) => set2(x.advance(v.x, from.x, to.x, t), y.advance(v.y, from.y, to.y, t), v),
    putCodes(codes, v) {
      x.putCodes(codes, v.x);
      y.putCodes(codes, v.y);
    },
    takeCodes: (codes, into) => set2(x.takeCodes(codes), y.takeCodes(codes), into),
  });
}

/** A vector of three floats, given the codec of each axis or of all. */
export function vec3(x: Codec<number>, y: Codec<number> = x, z: Codec<number> = x): Codec<Vec3> {
  return codec({
    create: () => set3(x.create(), y.create(), z.create()),
    write(w, v) {
      x.write(w, v.x);
      y.write(w, v.y);
      z.write(w, v.z);
    },
    read: (r) => set3(x.read(r), y.read(r), z.read(r)),
    equal: (a, b) => x.equal(a.x, b.x) && y.equal(a.y, b.y) && z.equal(a.z, b.z),
    copy: (from, into) => set3(from.x, from.y, from.z, into),
    round: (v) => set3(x.round(v.x), y.round(v.y), z.round(v.z), v),
    advance: (v, from, to, t) => set3(x.advance(v.x, from.x, to.x, t), y.advance(v.y, from.y, to.y, t), z.advance(v.z, from.z, to.z, t), v),
    putCodes(codes, v) {
      x.putCodes(codes, v.x);
      y.putCodes(codes, v.y);
      z.putCodes(codes, v.z);
    },
    takeCodes: (codes, into) => set3(x.takeCodes(codes), y.takeCodes(codes), z.takeCodes(codes), into),
  });
}

function identical(a: Partial<Quat>, b: Partial<Quat>): boolean {
  return a.x === b.x && a.y === b.y && a.z === b.z && a.w === b.w;
}

/** A value that is sent as several codes, each from 0 up to its entry in `limits`. */
function coded<T extends Vec3>(
  limits: number[],
  encode: (value: T) => number[],
  decode: (codes: number[], into?: T) => T,
  own: Pick<Codec<T>, "create" | "copy" | "advance">,
): Codec<T> {
  const taken = limits.slice();
  return codec({
    write: (w, value) => encode(value).forEach((code, i) => w.range(code, limits[i])),
    read: (r) => decode(limits.map((limit) => r.range(limit))),
    equal(a, b) {
      if (identical(a, b)) {
        return true;
      }
      const other = encode(b);
      return encode(a).every((code, i) => code === other[i]);
    },
    round: (value) => decode(encode(value), value),
    putCodes: (codes, value) => void codes.push(...encode(value)),
    takeCodes(codes, into) {
      for (let i = 0; i < limits.length; i++) {
        taken[i] = codes.upTo(limits[i]);
      }
      return decode(taken, into);
    },
    ...own,
  });
}

/** A direction, sent as two coordinates of 2 to 20 bits on an octahedron. A zero, NaN or infinite vector counts as +z. */
export function unit(bits: number): Codec<Vec3> {
  const radius = 2 ** (bits - 1) - 1;

  /** Gives one coordinate its place on the other half of the octahedron. It never gives -0. */
  function fold(own: number, other: number): number {
    return own < 0 ? Math.abs(other) - radius : radius - Math.abs(other);
  }

  function encode(v: Vec3): number[] {
    const [vx, vy, vz] = [v.x, v.y, v.z].map(Math.fround);
    const sum = Math.abs(vx) + Math.abs(vy) + Math.abs(vz);
    if (!(sum > 0 && sum < Infinity)) {
      return [radius, radius];
    }
    const x = roundHalfUp(vx * (radius / sum));
    const room = radius - Math.abs(x); // on the equator, both may round outwards
    const y = Math.min(Math.max(roundHalfUp(vy * (radius / sum)), -room), room);
    return vz < 0 ? [fold(x, y) + radius, fold(y, x) + radius] : [x + radius, y + radius];
  }

  function decode(codes: number[], into?: Vec3): Vec3 {
    const a = codes[0] - radius;
    const b = codes[1] - radius;
    const z = radius - Math.abs(a) - Math.abs(b);
    const x = z < 0 ? fold(a, b) : a;
    const y = z < 0 ? fold(b, a) : b;
    const scale = 1 / Math.sqrt(x * x + y * y + z * z);
    return set3(Math.fround(x * scale), Math.fround(y * scale), Math.fround(z * scale), into);
  }

  return coded([2 * radius, 2 * radius], encode, decode, {
    create: () => decode([radius, radius]),
    copy: (from, into) => set3(from.x, from.y, from.z, into),
    advance: advanceDirection,
  });
}

/** How much larger a part must be than an earlier one to count as the largest. */
const TIE_MARGIN = 1 + 1 / 2 ** 22;

function partsOf(q: Quat): number[] {
  return [q.x, q.y, q.z, q.w].map(Math.fround);
}

/** Returns the index of the part of greatest magnitude. A later part takes over only if it exceeds the holder by the margin. */
function largest(parts: number[], margin: number): number {
  return parts.reduce((best, part, i) => (Math.abs(part) > Math.abs(parts[best]) * margin ? i : best), 0);
}

/** A rotation, sent as its three smallest parts, in 4 to 20 bits each. A zero, NaN or infinite one counts as the identity. */
export function rotation(bits: number): Codec<Quat> {
  const zero = 2 ** (bits - 1) - 1; // the code of 0; ±1/√2 are as many steps away
  const scale = Math.sqrt(2 * zero * zero);
  const identity = [3, zero, zero, zero];

  function build(omitted: number, a: number, b: number, c: number, into?: Quat): Quat {
    const sent = a * a + b * b + c * c;
    const rest = 2 * zero * zero - sent;
    const step = 1 / (rest < 0 ? Math.sqrt(sent) : scale); // no encoder sends parts beyond unit length
    const big = Math.fround(Math.sqrt(Math.max(rest, 0)) * step);
    const p = Math.fround(a * step);
    const q = Math.fround(b * step);
    const r = Math.fround(c * step);
    if (omitted < 2) {
      return omitted === 0 ? set4(big, p, q, r, into) : set4(p, big, q, r, into);
    }
    return omitted === 2 ? set4(p, q, big, r, into) : set4(p, q, r, big, into);
  }

  function encode(q: Quat): number[] {
    const parts = partsOf(q);
    const square = parts.reduce((sum, part) => sum + part * part, 0);
    if (!(square > 0 && square < Infinity)) {
      return identity;
    }
    const omitted = largest(parts, TIE_MARGIN);
    const k = (parts[omitted] < 0 ? -scale : scale) / Math.sqrt(square);
    const sent = parts.filter((_, i) => i !== omitted).map((part) => roundHalfUp(part * k));
    // Near a tie, rounding can lift a sent part above the omitted one, and the rotation would drift.
    while (largest(partsOf(build(omitted, sent[0], sent[1], sent[2])), TIE_MARGIN) !== omitted) {
      const i = largest(sent, 1);
      sent[i] -= Math.sign(sent[i]);
    }
    return [omitted, sent[0] + zero, sent[1] + zero, sent[2] + zero];
  }

  function decode(codes: number[], into?: Quat): Quat {
    return build(codes[0], codes[1] - zero, codes[2] - zero, codes[3] - zero, into);
  }

  return coded([3, 2 * zero, 2 * zero, 2 * zero], encode, decode, {
    create: () => decode(identity),
    copy: (from, into) => set4(from.x, from.y, from.z, from.w, into),
    advance: advanceRotation,
  });
}
