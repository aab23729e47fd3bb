// The steps of a blend, as Go's game/wire has them. Each adds t times the way between `from` and `to` to a value, and
// leaves the value as it is if that way is nothing, or is not finite.
import type { Quat, Vec3 } from "./types.ts";

/** Rounds a number to the width of its field. */
export type Precision = (x: number) => number;

/** Rounds halves up. Math.round differs from it just below a half, and gives -0. */
export function roundHalfUp(x: number): number {
  return Math.floor(x + 0.5);
}

function moves(by: number): boolean {
  return by !== 0 && Number.isFinite(by);
}

/** Moves along a line. */
export function advanceNumber(x: number, from: number, to: number, t: number): number {
  const by = (to - from) * t;
  return moves(by) ? x + by : x;
}

/** Moves along a line, to the nearest whole number within lo..hi. */
export function advanceInteger(x: number, from: number, to: number, t: number, lo: number, hi: number): number {
  const by = (to - from) * t;
  return moves(by) ? Math.min(Math.max(x + roundHalfUp(by), lo), hi) : x;
}

/** Turns the short way, to an angle that is at least 0 and less than a turn. */
export function advanceAngle(x: number, from: number, to: number, t: number, turn: number, precision: Precision): number {
  const way = to - from;
  const by = (way - turn * roundHalfUp(way / turn)) * t;
  if (!moves(by)) {
    return x;
  }
  const angle = precision(x + by - turn * Math.floor((x + by) / turn));
  return angle < 0 || angle >= precision(turn) ? 0 : angle; // by rounding
}

/** Follows q, in place, with t of the shorter rotation that takes `from` to `to`. */
export function advanceRotation(q: Quat, from: Quat, to: Quat, t: number): Quat {
  if (sameAxis(from, to) && from.w === to.w) {
    return q;
  }
  const way = multiply(normalize(left, to), invert(normalize(right, from)));
  const half = Math.atan2(axisLength(way), Math.abs(way.w)) * (way.w < 0 ? -t : t);
  if (moves(half)) {
    const turned = multiply(turning(way, half), normalize(right, q));
    store(q, turned);
    q.w = Math.fround(turned.w);
  }
  return q;
}

/** Turns v, in place, by t of the arc between `from` and `to`. Opposite directions have no one arc. */
export function advanceDirection(v: Vec3, from: Vec3, to: Vec3, t: number): Vec3 {
  // The product holds the cross product, and minus the dot product.
  const way = multiply(set(left, from.x, from.y, from.z, 0), set(right, to.x, to.y, to.z, 0));
  const half = (Math.atan2(axisLength(way), -way.w) * t) / 2;
  if (axisLength(way) !== 0 && moves(half)) {
    const turn = turning(way, half);
    const back = invert(set(spare, turn.x, turn.y, turn.z, turn.w));
    store(v, multiply(multiply(turn, set(right, v.x, v.y, v.z, 0)), back));
  }
  return v;
}

// The functions below change their first argument, which is one of these, so that a frame allocates no quaternions.
const left: Quat = { x: 0, y: 0, z: 0, w: 1 };
const right: Quat = { x: 0, y: 0, z: 0, w: 1 };
const spare: Quat = { x: 0, y: 0, z: 0, w: 1 };

function set(q: Quat, x: number, y: number, z: number, w: number): Quat {
  q.x = x;
  q.y = y;
  q.z = z;
  q.w = w;
  return q;
}

/** Like the codec, it takes a quaternion with no length for the identity. */
function normalize(q: Quat, { x, y, z, w }: Quat): Quat {
  const length = Math.sqrt(x * x + y * y + z * z + w * w);
  return moves(length) ? set(q, x / length, y / length, z / length, w / length) : set(q, 0, 0, 0, 1);
}

function invert(q: Quat): Quat {
  return set(q, -q.x, -q.y, -q.z, q.w);
}

/** Makes q the rotation about its axis by twice an angle. */
function turning(q: Quat, half: number): Quat {
  const scale = Math.sin(half) / axisLength(q);
  return set(q, q.x * scale, q.y * scale, q.z * scale, Math.cos(half));
}

function multiply(q: Quat, p: Quat): Quat {
  return set(
    q,
    q.w * p.x + q.x * p.w + q.y * p.z - q.z * p.y,
    q.w * p.y + q.y * p.w + q.z * p.x - q.x * p.z,
    q.w * p.z + q.z * p.w + q.x * p.y - q.y * p.x,
    q.w * p.w - q.x * p.x - q.y * p.y - q.z * p.z,
  );
}

function store(v: Vec3, from: Vec3): void {
  v.x = Math.fround(from.x);
  v.y = Math.fround(from.y);
  v.z = Math.fround(from.z);
}

function axisLength({ x, y, z }: Vec3): number {
  return Math.sqrt(x * x + y * y + z * z);
}

function sameAxis(a: Vec3, b: Vec3): boolean {
  return a.x === b.x && a.y === b.y && a.z === b.z;
}
