// docs/scene-format.md has all of these bytes.
import type { InputAck } from "../predict/pacer.ts";
import { isPeriod } from "../timeline/schedule.ts";
import type { VarintReader } from "../timeline/varint.ts";

/** A connection's channels. The schema's follow, and its channel 0 also carries the scene's own word. */
export const tickChannel = 0;
export const clockChannel = 1;
export const controlChannel = 2;

/** The kinds of frame, as the top bits of its first byte. The rest is its epoch. */
export const controlFrame = 0x00;
export const messageFrame = 0x40;
export const eventFrame = 0x80;
export const answerFrame = 0xc0;
export const epochMask = 0x3f;

/** The sorts of control frame. */
export const welcomeSort = 0;
export const entitiesSort = 1;
export const periodSort = 2;

/** The size of what comes before a snapshot's replication message. */
export const snapshotHead = 3;

/** Reports whether an epoch is yet to come for a side that is at `now`. */
export function isLater(epoch: number, now: number): boolean {
  const ahead = (epoch - now) & epochMask;
  return ahead > 0 && ahead <= epochMask / 2;
}

/** All that a client needs to know of the scene that it has entered. Times are in milliseconds. */
export interface Welcome {
  room: bigint;
  /** For the ids of what its inputs spawn. */
  salt: bigint;
  /** Whether inputs should say what was drawn. */
  rewinds: boolean;
  /** Whether the player has had this seat before. */
  back: boolean;
  /** Without dilation. */
  period: number;
  hold: number;
  interval: number;
  maxEntities: number;
  name: string;
}

/** Reads a period, which travels in nanoseconds. */
export function readPeriod(r: VarintReader): number {
  const period = r.number() / 1e6;
  if (!isPeriod(period)) {
    r.fail();
  }
  return period;
}

/** Reads a welcome, and ignores what a later release may add at its end. */
export function readWelcome(r: VarintReader): Welcome {
  const room = r.bigint();
  const salt = r.bigint();
  const flags = r.bigint();
  return {
    room,
    salt,
    rewinds: (flags & 1n) > 0n,
    back: (flags & 2n) > 0n,
    period: readPeriod(r),
    hold: r.number() / 1e6,
    interval: r.number(64),
    maxEntities: r.number(2 ** 20) || 4096,
    name: new TextDecoder().decode(r.bytes(r.number(255))),
  };
}

/** Reads a snapshot's word on the inputs, given the number of one that is known to have been applied. */
export function readSnapshotAck(data: Uint8Array, applied: number): InputAck {
  const head = data[0] | (data[1] << 8) | (data[2] << 16);
  return { applied: applied + (((head >> 6) - applied) & 0x7f), queued: (head >> 13) & 0x1f, wait: 4 * (head >> 18) };
}

/** The field that a scene puts before each kind's own: how often the entity has jumped, and when it was removed. */
export const markField = { name: "scene", bits: 12 };
const removalTicks = 255;

/** Returns a mark's count of teleports. */
export function jumpsOf(mark: number): number {
  return mark & 0xf;
}

/** Returns the tick of an entity's removal, or 0, from the mark of its state at some tick. */
export function removalOf(mark: number, tick: number): number {
  const end = mark >> 4;
  return end && Math.max(tick - ((tick + removalTicks - (end - 1)) % removalTicks), 1);
}

/** Returns the id of an entity that an input spawns, which both sides work out from these numbers. */
export function spawnedId(salt: bigint, ...numbers: number[]): number {
  let hash = salt;
  for (const number of numbers) {
    // The step of SplitMix64.
    hash = BigInt.asUintN(64, hash + BigInt(number) + 0x9e3779b97f4a7c15n);
    hash = BigInt.asUintN(64, (hash ^ (hash >> 30n)) * 0xbf58476d1ce4e5b9n);
    hash = BigInt.asUintN(64, (hash ^ (hash >> 27n)) * 0x94d049bb133111ebn);
    hash ^= hash >> 31n;
  }
  return 2 ** 40 + Number(BigInt.asUintN(40, hash));
}
