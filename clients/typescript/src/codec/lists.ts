import { type Codec, codec, readChange, writeChange } from "./codec.ts";
import type { BitReader } from "./reader.ts";
import type { BitWriter } from "./writer.ts";

/** Items of one type, of which there are `max` or, if they are counted, up to that many. */
function sequence<T>(item: Codec<T>, max: number, counted: boolean, itemBits: number): Codec<T[]> {
  function writeLength(w: BitWriter, length: number): void {
    if (counted ? length > max : length !== max) {
      w.fail(`there are ${length} items, and the schema allows ${counted ? "at most" : "exactly"} ${max}`);
    } else if (counted) {
      w.range(length, max);
    }
  }

  function readItems(r: BitReader, leastBits: number, read: (i: number) => T): T[] {
    return Array.from({ length: counted ? r.count(max, leastBits) : max }, (_, i) => read(i));
  }

  return codec<T[]>({
    create: () => Array.from({ length: counted ? 0 : max }, () => item.create()),
    write(w, items) {
      writeLength(w, items.length);
      for (let i = 0; i < items.length && w.error === undefined; i++) {
        item.write(w, items[i]);
      }
    },
    read: (r) => readItems(r, itemBits, () => item.read(r)),
    writeDelta(w, items, base) {
      writeLength(w, items.length);
      for (let i = 0; i < items.length && w.error === undefined; i++) {
        if (i < base.length) {
          writeChange(w, item, items[i], base[i]);
        } else {
          item.write(w, items[i]);
        }
      }
    },
    readDelta: (r, base) => readItems(r, Math.min(itemBits, 1), (i) => (i < base.length ? readChange(r, item, base[i]) : item.read(r))),
    equal: (a, b) => a.length === b.length && a.every((value, i) => item.equal(value, b[i])),
    copy(from, into = [], version) {
      for (let i = 0; i < from.length; i++) {
        into[i] = item.copy(from[i], into[i], version);
      }
      return cut(into, from.length);
    },
    round(items) {
      for (let i = 0; i < items.length; i++) {
        items[i] = item.round(items[i]);
      }
      return items;
    },
    // Only an array blends, so the three have one length.
    advance(items, from, to, t) {
      for (let i = 0; i < items.length; i++) {
        items[i] = item.advance(items[i], from[i], to[i], t);
      }
      return items;
    },
    putCodes(codes, items) {
      if (counted) {
        codes.push(items.length);
      }
      for (const value of items) {
        item.putCodes(codes, value);
      }
    },
    takeCodes(codes, into = []) {
      const length = counted ? codes.upTo(max) : max;
      for (let i = 0; i < length; i++) {
        into[i] = item.takeCodes(codes, into[i]);
      }
      return cut(into, length);
    },
  });
}

/** Setting an array's length is slow, even to what it is. */
function cut<T>(items: T[], length: number): T[] {
  if (items.length > length) {
    items.length = length;
  }
  return items;
}

/** Exactly `length` items. */
export function array<T>(item: Codec<T>, length: number): Codec<T[]> {
  return sequence(item, length, false, 0);
}

/** Up to `max` items, each of which takes at least itemBits in any version. */
export function list<T>(item: Codec<T>, max: number, itemBits: number): Codec<T[]> {
  return sequence(item, max, true, itemBits);
}
