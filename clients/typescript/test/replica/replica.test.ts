import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Replica, type ReplicaOptions } from "../../src/index.ts";
import { add, bitLength, cut, diff, divide, multiply, narrow, shift, subtract, unzigzag, zigzagLength } from "../../src/replica/int64.ts";
import { seeded } from "../scene/random.ts";
import { fromHex, parseOptions } from "./streams.ts";

// clients/interop compares the replica with Go's, on whole and on damaged streams.

function golden(name: string): { options: ReplicaOptions; messages: Uint8Array[] } {
  const lines = readFileSync(new URL(`../../../../game/replicate/testdata/${name}.txt`, import.meta.url), "utf8").split("\n");
  return { options: parseOptions(lines), messages: lines.filter((line) => line.startsWith("message ")).map((line) => fromHex(line.slice(8))) };
}

const signed = (value: bigint): bigint => BigInt.asIntN(64, value);
const length = (value: bigint): bigint => BigInt(value ? value.toString(2).length : 0);

test("arithmetic equals that of bigints which wrap at 64 bits", () => {
  const random = seeded(1);
  const pick = (): bigint => {
    const edge = 1n << BigInt(random(64));
    const value = random(2) ? edge + BigInt(random(3) - 1) : ((BigInt(random(2 ** 32)) << 32n) | BigInt(random(2 ** 32))) % edge;
    return BigInt.asIntN(64, random(2) ? value : -value);
  };
  for (let i = 0; i < 20_000; i++) {
    const a = pick();
    const b = pick() || 1n;
    const bits = 1 + random(64);
    const x = narrow(a);
    const y = narrow(b);
    const zigzag = BigInt.asUintN(64, (a << 1n) ^ (a >> 63n));
    const got = [add(x, y), subtract(x, y), multiply(x, y), divide(x, y), shift(x, bits - 1), cut(x, bits), diff(x, y, bits)];
    const want = [signed(a + b), signed(a - b), signed(a * b), signed(a / b), a >> BigInt(bits - 1), BigInt.asUintN(bits, a), BigInt.asIntN(bits, a - b)];
    got.push(zigzagLength(x), bitLength(narrow(zigzag)), unzigzag(narrow(zigzag)));
    want.push(length(zigzag), length(zigzag), a);
    if (got.some((value, k) => value !== narrow(want[k]))) {
      expect(got, `${a}, ${b} and ${bits} bits`).toEqual(want.map(narrow));
    }
  }
});

test.each([
  [{ maxEntities: 2 }, "too-many-entities"],
  [{ maxListBytes: 200 }, "too-large"],
  [{ maxStateBytes: 1000 }, "too-large"],
  [{ history: 7 }, "layout"],
])("with %o a message is refused as %s, and changes nothing", (limit, result) => {
  const { options, messages } = golden("lists");
  const replica = new Replica({ ...options, ...limit });
  const picture = (): unknown[] => [replica.tick, replica.tag, [...replica].map(({ id, tick, codes }) => [id, tick, codes])];
  const refused = messages.some((message) => {
    const before = picture();
    if (replica.decode(message) !== result) {
      return false;
    }
    expect(picture()).toEqual(before);
    return true;
  });
  expect(refused).toBe(true);
  expect(replica.fault).not.toBe("");
});

test("a reference resolves only to the entity that it was made for", () => {
  const { options, messages } = golden("lists");
  const replica = new Replica(options);
  const refs = new Map<unknown, ReturnType<Replica["refTo"]>>();
  let outlived = 0;
  for (const message of messages) {
    replica.decode(message);
    for (const { id, kind, codes } of replica) {
      const ref = replica.refTo(id);
      const older = refs.get(id);
      expect(ref).toEqual(options.kinds[kind].fields.at(-1)?.life ? { id, life: codes.at(-1) } : null);
      expect(replica.resolve(ref)?.id).toBe(ref ? id : undefined);
      if (older && older.life !== ref?.life) {
        expect(replica.resolve(older)).toBeUndefined();
        outlived++;
      }
      refs.set(id, ref);
    }
  }
  expect(outlived).toBeGreaterThan(0);
});

test.each(["learned", "motion", "chained-lists"])("no run of damaged messages of %s throws", (name) => {
  const { options, messages } = golden(name);
  const random = seeded(2);
  const results = new Set<string>();
  for (let round = 0; round < 10; round++) {
    const replica = new Replica(options);
    for (const message of messages) {
      const damaged = message.map((byte, i) => (i > 3 && random(20 * message.length) === 0 ? random(256) : byte));
      results.add(replica.decode(damaged));
      results.add(replica.decode(message));
      expect([...replica].every(({ codes }) => codes.every((code) => code >= 0))).toBe(true);
    }
  }
  expect([...results]).toEqual(expect.arrayContaining(["taken", "malformed", "stale"]));
});

test.each([{ history: 0 }, { maxEntities: 2 ** 21 }, { kinds: [{ name: "", fields: [{ name: "X", bits: 65 }] }] }])("the options %o are refused", (options) => {
  expect(() => new Replica({ kinds: [], ...options })).toThrow(RangeError);
});
