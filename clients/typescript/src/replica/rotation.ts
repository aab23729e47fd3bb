// Prediction for the four columns of a rotation, as "Rotations" in docs/replication-format.md has it. All of it fits a double.
import { realOne } from "./floats.ts";
import type { Int } from "./int64.ts";
import type { Column } from "./layout.ts";

/** The quaternion that was last expanded. */
const q = [0, 0, 0, 0];

/** Reports whether the columns from `first` on have a rotation's widths. */
export function isRotation(columns: readonly Column[], first: number): boolean {
  const [largest, a, b, c] = [0, 1, 2, 3].map((k) => columns[first + k]?.width);
  return largest === 2 && a >= 4 && a <= 20 && b === a && c === a;
}

function place(k: number, largest: number): number {
  return k < largest ? k : k + 1;
}

/** Fills q, and returns the number that stands for zero. */
function expand(columns: readonly Column[], row: readonly Int[], first: number, largest: number): number {
  const zero = (1 << (columns[first + 1].width - 1)) - 1;
  let square = 2 * zero * zero;
  for (let k = 0; k < 3; k++) {
    const part = (row[first + 1 + k] as number) - zero;
    q[place(k, largest)] = part;
    square -= part * part;
  }
  q[largest] = Math.floor(Math.sqrt(Math.max(square, 0)));
  return zero;
}

/** Returns a row whose rotation has the parts that it would have with another one left out. */
export function reframe(columns: readonly Column[], row: readonly Int[], first: number, largest: number): readonly Int[] {
  if (row[first] === largest) {
    return row;
  }
  const zero = expand(columns, row, first, row[first] as number);
  const sign = q[largest] < 0 ? -1 : 1;
  const reframed = row.slice();
  for (let k = 0; k < 3; k++) {
    reframed[first + 1 + k] = zero + sign * q[place(k, largest)];
  }
  return reframed;
}

/** Returns how far part k of the base's rotation moves, as it turns by the half-angles h. */
export function turn(columns: readonly Column[], base: readonly Int[], first: number, largest: number, k: number, h: readonly number[]): number {
  const square = Math.floor((h[0] * h[0] + h[1] * h[1] + h[2] * h[2]) / realOne);
  const fourth = Math.floor((square * square) / realOne);
  const sinc = realOne - Math.floor(square / 6) + Math.floor(fourth / 120);
  const cosLessOne = Math.floor(fourth / 24) - Math.floor(square / 2);
  expand(columns, base, first, largest);
  const m = place(k, largest);
  const a = (m + 1) % 3;
  const b = (m + 2) % 3;
  const product = m < 3 ? h[m] * q[3] + h[a] * q[b] - h[b] * q[a] : -(h[0] * q[0] + h[1] * q[1] + h[2] * q[2]);
  return Math.floor((Math.floor(product / realOne) * sinc + q[m] * cosLessOne) / realOne);
}
