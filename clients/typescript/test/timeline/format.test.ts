// The examples of docs/latency-format.md. clients/interop compares the rest with Go, call by call.
import { expect, test } from "vitest";
import { BitReader, BitWriter, Clock, InputSender, Stamp, Track, readInputAck } from "../../src/index.ts";
import { fromHex } from "../replica/streams.ts";

const bytes = (hex: string): Uint8Array => fromHex(hex.replaceAll(" ", ""));

test("a ping and its pong give the server's time and tick", () => {
  const clock = new Clock();
  clock.ping(0);
  expect(clock.ping(1000)).toEqual(bytes("c0843d"));
  for (const malformed of ["", "c0843d c096b102 d00f 64 b817", "c0843d c096b102 d00f e400 b817 80e1eb17", "c0843d c096b102 d00f 64 b817 80e1eb17 00"]) {
    expect(clock.pong(bytes(malformed), 1102)).toBe(false);
  }
  expect(clock.synced).toBe(false);
  expect(clock.pong(bytes("c0843d c096b102 d00f 64 b817 80e1eb17"), 1102)).toBe(true);
  expect(clock.time(1102)).toBeCloseTo(5050);
  expect(clock.tick(1102)).toBeCloseTo(101.06);
});

test("inputs are repeated, with their ages", () => {
  const sender = new InputSender(50);
  sender.due(0);
  for (let applied = 1; applied < 300; applied++) {
    sender.add(bytes(""));
    sender.ack({ applied, queued: 0, wait: 0 });
  }
  for (const [at, input] of [[4950, "aabb"], [4970, "aabb"], [4980, ""], [5000, "cc"]] as const) {
    sender.due(at);
    sender.add(bytes(input));
  }
  expect(sender.message()).toEqual(bytes("ac02 00 f403 03aabb05 0003 0102 02cc00"));
  expect(readInputAck(new BitReader(bytes("ac02 03 b442")))).toEqual({ applied: 300, queued: 3, wait: 8.5 });
  expect(sender.ack({ applied: 300, queued: 4, wait: 0 })).toBe(false);
  expect(() => sender.add(new Uint8Array(257))).toThrow(RangeError);
});

test("a stamp names only the entities that differ", () => {
  const stamp = new Stamp({ from: 300, to: 301, fraction: 0.2 });
  stamp.add(6, { from: 300, to: 301, fraction: 0.2 });
  stamp.add(7, { from: 299, to: 301, fraction: 0.6 });
  const writer = new BitWriter();
  stamp.write(writer);
  expect(writer.finish()).toEqual(bytes("ac02 01 3333 01 07 01 02 9999"));
});

test("a track keeps its last 64 states", () => {
  const track = new Track<number>((a, b, fraction) => a + (b - a) * fraction);
  for (let tick = 1; tick <= 100; tick++) {
    track.add(tick, 10 * tick);
  }
  track.add(5, -1);
  expect([track.at(5), track.at(99.5), track.at(200)]).toEqual([370, 995, 1000]);
});
