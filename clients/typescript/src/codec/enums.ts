import { bigWidth, narrow } from "./bits.ts";
import { type Codec, codec } from "./codec.ts";
import { within } from "./integers.ts";

/** A member that a version added to an enum, and what earlier versions get instead. */
export interface AddedMember<T> {
  readonly value: T;
  readonly since: number;
  readonly older: T;
}

/** One of the values of an object, which lists them in rising order. */
export function enumeration<T extends number | bigint>(named: Record<string, T>, added: readonly AddedMember<T>[] = []): Codec<T> {
  const members = Object.values(named);
  const additions = new Map(added.map((member) => [member.value, member]));
  const since = (value: T): number => additions.get(value)?.since ?? 1;
  const versions = [...new Set(members.map(since))];
  versions.sort((a, b) => a - b);
  const newest = versions[versions.length - 1];
  // In an entity, each version that gave the enum members has a code, which chooses among those.
  const groups = versions.map((version) => members.filter((member) => since(member) === version));
  const first = groups[0];
  const zero = first.find((member) => Number(member) === 0) ?? first[0];

  function knownIn(version: number): T[] {
    return version >= newest ? members : members.filter((member) => since(member) <= version);
  }

  function standIn(value: T, version: number): T {
    const member = additions.get(value);
    return member !== undefined && member.since > version ? standIn(member.older, version) : value;
  }

  return codec({
    create: () => zero,
    write(w, value) {
      const known = knownIn(w.version);
      const index = known.indexOf(standIn(value, w.version));
      if (index < 0) {
        w.fail(`${value} is not a member of the enum`);
      }
      w.range(index, known.length - 1);
    },
    read(r) {
      const known = knownIn(r.version);
      return known[r.range(known.length - 1)];
    },
    known: (value, version) => since(value) <= version,
    putCodes(codes, value) {
      codes.push(Math.max(first.indexOf(standIn(value, 1)), 0));
      for (let i = 1; i < groups.length; i++) {
        codes.push(groups[i].indexOf(standIn(value, versions[i])) + 1);
      }
    },
    takeCodes(codes) {
      let value = first[codes.upTo(first.length)] ?? first[0];
      for (let i = 1; i < groups.length; i++) {
        const code = codes.upTo(groups[i].length + 1);
        if (code > 0) {
          value = groups[i][code - 1] ?? groups[i][0];
        }
      }
      return value;
    },
  });
}

/** A set of flags. `masks` holds, by version, the flags that each added. They are bigints if any flag is above bit 30. */
export function flags(masks: Record<number, number>): Codec<number>;
export function flags(masks: Record<number, bigint>): Codec<bigint>;
export function flags(masks: Record<number, number | bigint>): Codec<number | bigint> {
  const groups = Object.entries(masks).map(([version, mask]) => ({ version: Number(version), mask: BigInt(mask) }));
  const toValue = typeof masks[1] === "bigint" ? BigInt : Number;
  const knownIn = (version: number): bigint => groups.reduce((all, group) => (group.version <= version ? all | group.mask : all), 0n);
  const all = knownIn(Infinity);
  return codec<number | bigint>({
    create: () => toValue(0),
    write(w, value) {
      if (!within(w, value, toValue(0), toValue(all))) {
        return;
      }
      if ((BigInt(value) & ~all) !== 0n) {
        w.fail(`${value} has a bit that is no flag`);
      }
      const known = knownIn(w.version);
      w.bigBits(BigInt(value) & known, bigWidth(known));
    },
    read(r) {
      const known = knownIn(r.version);
      const value = r.bigBits(bigWidth(known));
      return toValue((value & ~known) === 0n ? value : r.fail("a bit is no flag; check that both sides use the same schema"));
    },
    putCodes(codes, value) {
      for (const group of groups) {
        codes.push(narrow(BigInt(value) & group.mask));
      }
    },
    takeCodes(codes) {
      let value = 0n;
      for (const group of groups) {
        value |= BigInt(codes.next()) & group.mask;
      }
      return toValue(value);
    },
  });
}
