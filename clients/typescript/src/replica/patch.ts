import { type Bits, check } from "./bits.ts";
import { type Int, add, bitLength, cut, unzigzag } from "./int64.ts";
import { type Form, skipItems, skipValue } from "./layout.ts";

const groupFields = 8;
const rawBits = 8;

/** Makes a new value of a form from an old one and a patch, as "Lists" in docs/replication-format.md has it. It may have `room` codes. */
export function readPatch(bits: Bits, whole: Form, baseline: readonly Int[], room: number): Int[] {
  const codes: Int[] = [];

  function push(code: Int): void {
    check(codes.push(code) <= room, "the entities' lists are too large; raise maxListBytes, or show the client less", "too-large");
  }

  /** Copies old codes. Like the functions below, it returns where the next old one is. */
  function keep(old: readonly Int[], at: number, end: number): number {
    for (; at < end; at++) {
      push(old[at]);
    }
    return end;
  }

  function readItem({ members }: Form, old: readonly Int[], at: number): number {
    const n = members.length;
    check(n > 0 || !bits.flag(), "an item without fields has changed");
    let flagged = 1;
    members.forEach((member, i) => {
      if (n > groupFields && i % groupFields === 0) {
        flagged = bits.flag();
      }
      if (n > 1 && !(flagged && bits.flag())) {
        at = keep(old, at, skipValue(member, old, at));
      } else if (member.item) {
        at = readList(member.item, member.max, old, at);
      } else {
        push(readNumber(bits, member.bits, old[at++]));
      }
    });
    return at;
  }

  function readList(item: Form, max: number, old: readonly Int[], at: number): number {
    const start = codes.length;
    let left = old[at++] as number;
    let done = 0;
    push(0);
    let edits = bits.count(2 * max);
    const lowBits = Math.max(bitLength(Math.floor(left / Math.max(edits, 1))) - 1, 0);
    for (; edits > 0; edits--) {
      const gap = readGap(bits, lowBits, left);
      at = keep(old, at, skipItems(item, old, at, gap));
      left -= gap;
      done += gap;
      if (left > 0 && !bits.flag()) {
        at = readItem(item, old, at);
        left--;
        done++;
      } else if (left > 0 && bits.flag()) {
        const removed = 1 + bits.count(left - 1);
        at = skipItems(item, old, at, removed);
        left -= removed;
      } else {
        for (let inserted = 1 + bits.count(max - done - 1); inserted > 0; inserted--) {
          readItem(item, item.defaults, 0);
          done++;
        }
      }
    }
    check(done + left <= max, "a list has too many items");
    codes[start] = done + left;
    return keep(old, at, skipItems(item, old, at, left));
  }

  readItem(whole, baseline, 0);
  return codes;
}

function readNumber(bits: Bits, width: number, old: Int): Int {
  if (width <= rawBits || !bits.flag()) {
    return bits.wide(width);
  }
  const length = bits.index(width);
  return length === 0 ? old : cut(add(old, unzigzag(bits.belowOne(length - 1))), width);
}

function readGap(bits: Bits, lowBits: number, most: number): number {
  let gap = 0;
  while (!bits.flag()) {
    gap += 1 << lowBits;
  }
  gap += bits.small(lowBits);
  check(gap <= most, "an edit is beyond the end of its list");
  return gap;
}
