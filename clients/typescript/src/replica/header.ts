import { type Bits, check } from "./bits.ts";
import { type Int, cut, subtract } from "./int64.ts";
import { type Layout, mostEntities } from "./layout.ts";

/** Ends the faults that come of acknowledging a message that the replica never took. */
export const ackAdvice = "; acknowledge only what was decoded, as receipts do only on a sequenced channel";

const lowBits = 15;
const lowTicks = 1 << lowBits;
const tickBits = 44;
const maxPart = 2 ** 20 - 1;
const maxLesson = 2 ** 20;
const shortReach = 1024;

/** A message's place among all. */
export interface Position {
  tick: number;
  part: number;
}

/** Begins a message. */
export interface Header extends Position {
  /** Whether it is taken only straight after the message before it. */
  chained: number;
  /** Flips with each new model. */
  odd: number;
  /** Of the baselines of updates; or 1 more than that of the parcel. */
  age: Int;
  /** The slot at which the runs begin. */
  first: number;
  /** Whether a piece of that slot's parcel takes the place of runs. */
  parcel: number;
  /** Of a piece of the next model's description. */
  size: number;
  offset: number;
}

/** Reads a header for a client at some position. It returns undefined if the message is to be skipped, as its chain is broken. */
export function readHeader(bits: Bits, layout: Layout, last: Position): Header | undefined {
  const low = bits.small(lowBits);
  const ahead = (low - last.tick) & (lowTicks - 1);
  const h: Header = { tick: last.tick + ahead, part: 0, chained: bits.flag(), odd: bits.flag(), age: bits.gamma(), first: 0, parcel: 0, size: 0, offset: 0 };
  const more = bits.flag();
  const long = more && bits.flag();
  let fingerprint = layout.fingerprint;
  let after = 0;
  if (long) {
    fingerprint = bits.small(32);
    h.tick = Number(bits.natural()) * lowTicks + low;
  }
  if (more) {
    h.part = bits.count(maxPart);
    if (h.part > 0) {
      h.first = bits.count(mostEntities);
      h.parcel = layout.hasLists ? bits.flag() : 0;
    } else if (h.chained) {
      after = bits.count(maxPart);
    }
    h.size = bits.count(maxLesson);
    h.offset = h.size && bits.count(maxLesson - h.size);
  }
  check(h.tick < 2 ** tickBits, "its tick is not below 2^44");
  check(fingerprint === layout.fingerprint, "the server's layout differs; generate both sides from one schema", "layout");
  check(long || last.tick > 0, "it follows a message that is not held" + ackAdvice);
  const newer = h.tick > last.tick || (h.tick === last.tick && h.part > last.part);
  check(h.tick > 0 && newer && (long || ahead <= shortReach), "it is stale" + ackAdvice, "stale");

  const follows = h.part > 0 ? h.tick === last.tick && h.part === last.part + 1 : cut(subtract(h.tick, h.age), tickBits) === last.tick && after === last.part;
  return h.chained && !follows ? undefined : h;
}
