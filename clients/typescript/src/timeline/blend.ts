/** Returns the point a fraction of the way from a to b. */
export function lerp(a: readonly number[], b: readonly number[], fraction: number): number[] {
  return a.map((from, i) => from + (b[i] - from) * fraction);
}

/** Turns a fraction of the shorter way from a to b. The result is at least 0 and less than a turn, which is 360 for degrees. */
export function lerpAngle(a: number, b: number, fraction: number, turn = 2 * Math.PI): number {
  const way = wrap(b - a + turn / 2, turn) - turn / 2;
  return wrap(a + way * fraction, turn);
}

function wrap(angle: number, turn: number): number {
  return ((angle % turn) + turn) % turn;
}

/** Turns a fraction of the shorter way between two unit quaternions, in x, y, z, w order, at an even rate. */
export function slerp(a: readonly number[], b: readonly number[], fraction: number): number[] {
  const cos = a.reduce((sum, part, i) => sum + part * b[i], 0);
  const arc = Math.acos(Math.abs(cos));
  // Across a tiny arc the sines vanish, and the chord is as good.
  const weigh = (share: number): number => (Math.abs(cos) < 0.9995 ? Math.sin(share * arc) : share);
  const sum = a.map((part, i) => weigh(1 - fraction) * part + weigh(cos < 0 ? -fraction : fraction) * b[i]);
  const length = Math.hypot(...sum);
  return length > 0 ? sum.map((part) => part / length) : [0, 0, 0, 1];
}
