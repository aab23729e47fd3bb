import { type Bits, Refused, check } from "./bits.ts";

const maxLength = 15;
const escape = -1;

/** A prefix code: how many codes have each length from 1 to 15, and then the symbols in the order of their codes. It may be absent. */
export type Table = readonly number[] | undefined;

/** Reads the description of a table for an alphabet of some size. */
export function readTable(bits: Bits, size: number): Table {
  const count = bits.count(Math.min(size, 255));
  if (count === 0) {
    return undefined;
  }
  const byLength = Array.from({ length: maxLength }, (): number[] => []);
  let room = 1 << maxLength;
  for (let i = 0, symbol = escape; i <= count; i++) {
    if (i > 0) {
      symbol += 1 + bits.count(size - symbol - 2);
    }
    const length = bits.small(4);
    room -= 1 << (maxLength - length);
    check(length > 0 && room >= 0, "a table's lengths make no code");
    byLength[length - 1].push(symbol);
  }
  return byLength.map((symbols) => symbols.length).concat(...byLength);
}

/** Reads a symbol of an alphabet of some size. */
export function readSymbol(bits: Bits, table: Table, size: number): number {
  const symbol = table ? match(bits, table) : 0 - bits.flag();
  return symbol === escape ? bits.index(size) : symbol;
}

function match(bits: Bits, table: readonly number[]): number {
  // The rank is among the codes that are at least so long.
  for (let i = 0, rank = 0, first = maxLength; i < maxLength; i++) {
    rank = 2 * rank + bits.flag();
    if (rank < table[i]) {
      return table[first + rank];
    }
    rank -= table[i];
    first += table[i];
  }
  throw new Refused("bits match no code");
}
