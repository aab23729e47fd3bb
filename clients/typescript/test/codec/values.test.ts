// What only JavaScript can get wrong. internal/schema/crosstest compares every type's bits with Go's.
import { deflateRawSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { BitReader, BitWriter, CodecError, toDate, toTimestamp, wire } from "../../src/index.ts";
import { damage, seeded } from "./random.ts";

function holder<T>(value: wire.Codec<T>, compression?: ReturnType<typeof wire.deflate>): wire.Struct<{ value: T }> {
  return wire.struct<{ value: T }>({ name: "Holder", maxBytes: 0, fields: { value }, compression });
}

function encode<T>(type: wire.Codec<T>, value: unknown): number[] {
  return [...holder(type).encode({ value: value as T })];
}

describe("a value that its schema forbids", () => {
  const tiles = wire.map(wire.arrayKey(wire.int(8), 2), wire.bool, 4);
  const cases: [string, wire.Codec<unknown>, unknown][] = [
    ["a fraction", wire.uint(8), 1.5],
    ["NaN for an integer", wire.range(0, 9), NaN],
    ["a missing integer", wire.int(32, "varint"), undefined],
    ["a text for an integer", wire.uint(8), "1"],
    ["a number for a bigint", wire.uint64(), 1],
    ["a bigint for a number", wire.uint(8), 1n],
    ["65 bits", wire.uint64("varint"), 2n ** 64n],
    ["a missing text", wire.string(20), undefined],
    ["a fraction of a flag", wire.flags({ 1: 3 }), 0.5],
    ["an array of another length", wire.array(wire.bool, 2), [true]],
    ["an id that has lost digits", wire.ref(), { id: 2 ** 53, life: 1 }],
    ["a fraction of a second", wire.time, { seconds: 0.5, nanos: 0 }],
    ["an invalid date", wire.time, toTimestamp(new Date(NaN))],
    ["an unknown variant", wire.union({}), { kind: "constructor", value: {} }],
    ["a key with a space", tiles, new Map([["1, 2", true]])],
    ["a key that another also spells", tiles, new Map([["01,2", true]])],
    ["a key of another length", tiles, new Map([["1", true]])],
  ];
  test.each(cases)("%s is refused", (_, type, value) => {
    expect(() => encode(type, value)).toThrow(CodecError);
  });

  test("is named by its path", () => {
    expect(() => encode(holder(wire.range(0, 3)), { value: 4 })).toThrow("Holder: value: value: 4 is not a whole number in 0..3");
  });
});

test("bits fill each byte from its low end", () => {
  const w = new BitWriter();
  w.bits(13, 4);
  w.bits(1445, 11);
  expect([...w.finish()]).toEqual([0x5d, 0x5a]);
});

test("fields of up to 53 bits are exact as numbers, at every offset", () => {
  for (let offset = 0; offset < 8; offset++) {
    for (let bits = 1; bits <= 53; bits++) {
      const w = new BitWriter();
      w.bits(0, offset);
      w.bits(2 ** bits - 1, bits);
      const r = new BitReader(w.finish());
      expect([r.bits(offset), r.bits(bits), r.finish()]).toEqual([0, 2 ** bits - 1, undefined]);
    }
  }
});

test("every NaN is sent as the same one", () => {
  const odd = holder(wire.float64).decode(Uint8Array.of(1, 0, 0, 0, 0, 0, 0xf8, 0xff)).value;
  expect(encode(wire.float64, odd)).toEqual([0, 0, 0, 0, 0, 0, 0xf8, 0x7f]);
  expect(encode(wire.float32, odd)).toEqual([0, 0, 0xc0, 0x7f]);
});

test("a float32 field rounds its number before it quantizes it, as Go holds it", () => {
  const belowHalf = 0.5 - 2 ** -30;
  expect(encode(wire.quantized(0, 4, 1), belowHalf)).toEqual([1]);
  expect(encode(wire.quantized(0, 4, 1, 64), belowHalf)).toEqual([0]);
});

test("dates convert both ways, before 1970 too", () => {
  expect(toTimestamp(new Date(-1))).toEqual({ seconds: -1, nanos: 999_000_000 });
  expect(toDate({ seconds: -1, nanos: 999_999_999 }).getTime()).toBe(-1);
  expect(toDate(wire.time.create()).toISOString()).toBe("0001-01-01T00:00:00.000Z");
});

test("new values and copies share nothing that can change", () => {
  const aimed = holder(wire.withDefault(wire.vec2(wire.float32), { x: 1, y: 2 }));
  aimed.create().value.x = 9;
  aimed.decode(Uint8Array.of(0)).value.x = 9;
  expect(aimed.create()).toEqual({ value: { x: 1, y: 2 } });

  const blobs = holder(wire.list(wire.map(wire.uint(8), wire.bytes(4), 2), 2, 1));
  const source = { value: [new Map([[1, Buffer.from([7])]])] };
  const copy = blobs.copy(source);
  source.value[0].get(1)?.fill(0);
  expect(copy).toEqual({ value: [new Map([[1, Uint8Array.of(7)]])] });
});

test("an entity is overwritten in place, and its roles are its own fields", () => {
  const Ship = wire.entity(
    wire.struct<{ at: wire.Vec2; name: string }>({
      name: "Ship",
      maxBytes: 0,
      fields: { at: wire.vec2(wire.quantized(0, 10, 1)), name: wire.string(4) },
      continuous: ["at"],
    }),
    { fields: [], position: (value) => value.at },
  );
  const ship = Ship.create({ name: "é" });
  const at = Ship.position?.(ship);
  // The byte is the old name's one character, but is no UTF-8.
  expect(Ship.fromCodes([2, 4, 1, 0xe9], ship)).toEqual({ at: { x: 2, y: 4 }, name: "" });
  Ship.blend(Ship.fromCodes([0, 0, 1, 0x61]), Ship.fromCodes([4, 8, 1, 0x62]), 0.25, ship);
  expect(ship).toEqual({ at: { x: 1, y: 2 }, name: "a" });
  expect(ship.at).toBe(at);
});

describe("a compressed message", () => {
  const Blob = holder(wire.bytes(60_000), wire.deflate(60_002));

  function offer(payload: number[]): () => unknown {
    const w = new BitWriter();
    w.bytes(Uint8Array.from(payload), 60_003);
    return () => Blob.decode(w.finish());
  }

  test("is sent stored, and read back", () => {
    const random = seeded(1);
    const value = Uint8Array.from({ length: 60_000 }, () => random(16));
    const bytes = Blob.encode({ value });
    expect(bytes.length).toBeLessThanOrEqual(60_002 + 1 + 2);
    expect(Blob.equal(Blob.decode(bytes), { value })).toBe(true);
  });

  test.each([0, 1, 9])("is read from many blocks of zlib's level %i, beyond the inflater's window", (level) => {
    const random = seeded(level);
    const Large = holder(wire.bytes(2 ** 24 - 1), wire.deflate(2 ** 24 - 2));
    // Noise is stored as it is, and the rest is matched.
    const value = Uint8Array.from({ length: 400_000 }, (_, i) => (i % 50_000 < 20_000 ? random(256) : i % 251));
    const w = new BitWriter();
    w.bits(1, 8);
    w.uvarint(BigInt(3 + value.length));
    w.raw(deflateRawSync(holder(wire.bytes(2 ** 24 - 1)).encode({ value }), { level, memLevel: 3 }));
    expect(Large.equal(Large.decode(holder(wire.bytes(2 ** 24 - 1)).encode({ value: w.finish() })), { value })).toBe(true);
  });

  test("is refused if it holds far more than it states", () => {
    expect(offer([1, 2, ...deflateRawSync(new Uint8Array(2))])()).toEqual({ value: new Uint8Array() });
    expect(offer([1, 2, ...deflateRawSync(new Uint8Array(8 << 20))])).toThrow("a compressed payload is damaged");
  });

  test("gives a value or a CodecError, whatever its bytes", () => {
    const random = seeded(2);
    const content = Uint8Array.from({ length: 120 }, (_, i) => [118, 0][i] ?? random(4));
    const payload = Uint8Array.from([1, content.length, ...deflateRawSync(content)]);
    const outcomes = new Set<string>();
    for (let i = 0; i < 500; i++) {
      try {
        offer([...damage(payload, random)])();
        outcomes.add("value");
      } catch (error) {
        outcomes.add((error as Error).name);
      }
    }
    expect(outcomes).toEqual(new Set(["value", "CodecError"]));
  });
});
