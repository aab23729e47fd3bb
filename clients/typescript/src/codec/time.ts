import { type Codec, codec } from "./codec.ts";
import { range, within } from "./integers.ts";
import type { Timestamp } from "./types.ts";

/** The start of the year 1, from which the wire counts, in seconds since 1970. */
const YEAR_ONE = -62_135_596_800;
const SECONDS_BITS = 40;
const SPAN = 2 ** SECONDS_BITS;
const EARLIEST = YEAR_ONE - SPAN / 2;
const LATEST = EARLIEST + SPAN - 1;
const nanos = range(0, 999_999_999);

function toCode(seconds: number): number {
  return (seconds - YEAR_ONE + SPAN) % SPAN;
}

function fromCode(code: number): number {
  return YEAR_ONE + (code < SPAN / 2 ? code : code - SPAN);
}

/** An instant. It begins as Go's zero time, the start of the year 1. */
export const time: Codec<Timestamp> = codec<Timestamp>({
  create: () => ({ seconds: YEAR_ONE, nanos: 0 }),
  write(w, value) {
    if (within(w, value.seconds, EARLIEST, LATEST)) {
      w.bits(toCode(value.seconds), SECONDS_BITS);
      nanos.write(w, value.nanos);
    }
  },
  read: (r) => ({ seconds: fromCode(r.bits(SECONDS_BITS)), nanos: nanos.read(r) }),
  equal: (a, b) => a.seconds === b.seconds && a.nanos === b.nanos,
  putCodes(codes, value) {
    codes.push(toCode(Math.min(Math.max(value.seconds, EARLIEST), LATEST)));
    nanos.putCodes(codes, value.nanos);
  },
  takeCodes(codes) {
    const code = Number(BigInt.asUintN(SECONDS_BITS, BigInt(codes.next())));
    return { seconds: fromCode(code), nanos: nanos.takeCodes(codes) };
  },
});

/** Returns the instant of a date. */
export function toTimestamp(date: Date): Timestamp {
  const seconds = Math.floor(date.getTime() / 1000);
  return { seconds, nanos: (date.getTime() - seconds * 1000) * 1e6 };
}

/** Returns the date of an instant, rounded down to a millisecond. */
export function toDate(timestamp: Timestamp): Date {
  return new Date(timestamp.seconds * 1000 + Math.floor(timestamp.nanos / 1e6));
}
