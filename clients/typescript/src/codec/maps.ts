import { type Codec, codec } from "./codec.ts";
import { array } from "./lists.ts";
import type { BitReader } from "./reader.ts";
import type { BitWriter } from "./writer.ts";

function compareValues<T>(a: T, b: T): number {
  return a < b ? -1 : Number(a > b);
}

/** Up to `max` entries, which are sent in order of key. */
export function map<K, V>(key: Codec<K>, item: Codec<V>, max: number): Codec<Map<K, V>> {
  const compare = key.compare ?? compareValues;

  function sorted(entries: Map<K, V>): [K, V][] {
    const all = [...entries];
    all.sort((a, b) => compare(a[0], b[0]));
    return all;
  }

  function holds(entries: Map<K, V>, k: K, value: V): boolean {
    return entries.has(k) && item.equal(value, entries.get(k) as V);
  }

  /** Writes a set bit and a key, unless the reader's version lacks the key: as an older member, it could repeat another. */
  function writeKey(w: BitWriter, k: K): boolean {
    if (key.known?.(k, w.version) === false) {
      return false;
    }
    w.bool(true);
    key.write(w, k);
    return true;
  }

  /** Writes the entries that base lacks, or has another value for. */
  function writeEntries(w: BitWriter, entries: Map<K, V>, base?: Map<K, V>): void {
    if (entries.size > max) {
      w.fail(`there are ${entries.size} entries, and the schema allows at most ${max}`);
    }
    for (const [k, value] of sorted(entries)) {
      if (!(base && holds(base, k, value)) && writeKey(w, k)) {
        item.write(w, value);
      }
    }
    w.bool(false);
  }

  function readEntries(r: BitReader, entries: Map<K, V>): Map<K, V> {
    let previous: K | undefined;
    while (r.bool()) {
      const k = key.read(r);
      if (previous !== undefined && compare(previous, k) >= 0) {
        r.fail("the keys of a map do not rise");
      } else if (entries.size >= max && !entries.has(k)) {
        r.fail(`a map has more than ${max} entries`);
      } else {
        entries.set(k, item.read(r));
      }
      previous = k;
    }
    return entries;
  }

  function copy(from: Map<K, V>, into = new Map<K, V>(), version?: number): Map<K, V> {
    for (const k of into.keys()) {
      if (!from.has(k)) {
        into.delete(k);
      }
    }
    for (const [k, value] of from) {
      into.set(k, item.copy(value, into.get(k), version));
    }
    return into;
  }

  return codec<Map<K, V>>({
    create: () => new Map(),
    write: (w, entries) => writeEntries(w, entries),
    read: (r) => readEntries(r, new Map()),
    writeDelta(w, entries, base) {
      for (const [k] of sorted(base)) {
        if (!entries.has(k)) {
          writeKey(w, k);
        }
      }
      w.bool(false);
      writeEntries(w, entries, base);
    },
    readDelta(r, base) {
      const entries = copy(base, undefined, r.version);
      while (r.bool()) {
        if (!entries.delete(key.read(r))) {
          r.fail("a delta removes a key that the baseline lacks");
        }
      }
      return readEntries(r, entries);
    },
    equal: (a, b) => a.size === b.size && [...a].every(([k, value]) => holds(b, k, value)),
    copy,
    round(entries) {
      entries.forEach((value, k) => entries.set(k, item.round(value)));
      return entries;
    },
    putCodes(codes, entries) {
      codes.push(entries.size);
      for (const [k, value] of sorted(entries)) {
        key.putCodes(codes, k);
        item.putCodes(codes, value);
      }
    },
    takeCodes(codes, into = new Map()) {
      into.clear();
      for (let left = codes.upTo(max); left > 0; left--) {
        into.set(key.takeCodes(codes), item.takeCodes(codes));
      }
      return into;
    },
  });
}

/** A key that is an array of integers. A Map tells arrays apart by identity, so the key is their text, such as "3,-4". */
export function arrayKey<T extends number | bigint>(part: Codec<T>, length: number): Codec<string> {
  const parts = array(part, length);
  const toPart = typeof part.create() === "bigint" ? BigInt : Number;
  const parse = (text: string): T[] => (text.match(/-?\d+/g) ?? []).map((digits) => toPart(digits) as T);
  return codec({
    create: () => parts.create().join(),
    write(w, text) {
      if (parse(text).join() !== text) {
        w.fail(`the key ${JSON.stringify(text)} is not whole numbers parted by commas`);
      }
      parts.write(w, parse(text));
    },
    read: (r) => parts.read(r).join(),
    compare(a, b) {
      const other = parse(b);
      return parse(a).reduce((order, value, i) => order || compareValues(value, other[i]), 0);
    },
    putCodes: (codes, text) => parts.putCodes(codes, parse(text)),
    takeCodes: (codes) => parts.takeCodes(codes).join(),
  });
}
