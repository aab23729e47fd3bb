import { advanceAngle, advanceRotation } from "../codec/blend.ts";
import type { Quat, Vec3 } from "../codec/types.ts";

/** Makes a vector from a function that gives each of its parts. */
export function vectorOf(part: (axis: keyof Vec3) => number): Vec3 {
  return { x: part("x"), y: part("y"), z: part("z") };
}

/** Returns the point a fraction of the way from a to b. */
export function lerp(a: Vec3, b: Vec3, fraction: number): Vec3 {
  return vectorOf((axis) => a[axis] + (b[axis] - a[axis]) * fraction);
}

/** Turns a fraction of the shorter way from a to b. The result is at least 0 and less than a turn, which is 360 for degrees. */
export function lerpAngle(a: number, b: number, fraction: number, turn = 2 * Math.PI): number {
  return advanceAngle(((a % turn) + turn) % turn, a, b, fraction, turn, Number);
}

/** Turns a fraction of the shorter way between two rotations, at an even rate. */
export function slerp(a: Quat, b: Quat, fraction: number): Quat {
  return advanceRotation({ ...a }, a, b, fraction);
}
