// docs/demo-format.md has all of these bytes.
import { crc32 } from "../replica/crc32.ts";
import { VarintReader } from "../timeline/varint.ts";
import type { Arrival } from "./inbox.ts";

/** What is wrong with a demo. docs/demos.md says what plays in each case. */
export type DemoFault = "format" | "schema" | "cut" | "damaged" | "too-large";

/** Why a demo cannot be played, or ends before its match did. */
export class DemoError extends Error {
  override readonly name = "DemoError";
  readonly code: DemoFault;

  constructor(code: DemoFault, message: string) {
    super(`the demo ${message}`);
    this.code = code;
  }
}

/** What a demo says of itself. Times are in milliseconds. */
export interface DemoInfo {
  room: string;
  roomId: bigint;
  /** When the room opened, by the server's clock. */
  began: Date;
  period: number;
  /** The tick of time zero. */
  firstTick: number;
  schemaVersion: number;
  /** Whether it has private fields, and messages to single players. */
  private: boolean;
  direct: boolean;
  /** How many frames were dropped for a slow disk. */
  lost: number;
  /** Why it ends before its match did, if it does. */
  fault?: DemoError;
}

/** One snapshot, and the messages since the last. */
export interface DemoFrame {
  tick: number;
  /** Whether its snapshot is the first of a new replica. */
  key: boolean;
  /** How many frames are missing just before it. */
  lost: number;
  snapshot: Uint8Array;
  /** For `messagesOf`. */
  messages: Uint8Array;
}

/** A place between blocks, and the tick of the frame before it. */
interface Place {
  offset: number;
  previous: number;
}

const magic = [0x89, 0x47, 0x57, 0x44, 0x0d, 0x0a, 0x1a, 0x0a];
const endBytes = [0x04, 0x00, 0xfb, 0xd7, 0xb5, 0x25];
const headerBlock = 1;
const keyBlock = 2;
const frameBlock = 3;
const endBlock = 4;
const maxCountBytes = 5;
const checksumBytes = 4;
/** In the index. Leaving some out only makes seeks slower. */
const maxKeys = 2 ** 16;

/** A demo that has been read through once, and can be read from any key. */
export class DemoFile {
  readonly info: DemoInfo;
  readonly history: number;
  /** Of its schema, in 16 hex digits. */
  readonly fingerprint: string;
  lastTick = 0;
  readonly #bytes: Uint8Array;
  readonly #interval: number;
  readonly #keys: (Place & { tick: number })[] = [];
  #place: Place = { offset: magic.length + 1, previous: 0 };

  /** Throws a DemoError only if not one frame can be read. Call `rewind` next. */
  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    if (bytes.length === 0 || bytes.subarray(0, magic.length).some((byte, i) => byte !== magic[i])) {
      throw new DemoError("format", "does not begin as Gamewire's do");
    }
    if (bytes.length > magic.length && bytes[magic.length] !== 1) {
      throw laterRelease();
    }
    const [type, r] = this.#readBlock();
    this.#check(type === headerBlock && r.left <= 2 ** 22);
    if (r.number() !== 3) {
      throw laterRelease();
    }
    this.history = r.number(1024);
    this.fingerprint = r.bigint().toString(16).padStart(16, "0");
    const schemaVersion = r.number();
    const period = r.number(60e9) / 1e6;
    this.#interval = r.number(64);
    const began = new Date(r.number());
    const flags = r.number();
    const roomId = r.bigint();
    const room = new TextDecoder().decode(r.bytes(r.number()));
    this.#check(!r.failed && Math.min(this.history, schemaVersion, period, this.#interval) >= 1);
    this.info = { room, roomId, began, period, firstTick: 0, schemaVersion, private: (flags & 1) > 0, direct: (flags & 2) > 0, lost: 0 };
    this.#index();
  }

  /** Has `next` begin from a key that is no later than a tick, or else from the first. */
  rewind(tick: number): void {
    this.#place = this.#keys.reduce((best, key) => (key.tick <= tick ? key : best));
  }

  /** Returns the next frame, or undefined at the end of a whole file. */
  next(): DemoFrame | undefined {
    for (;;) {
      const [type, payload] = this.#readBlock();
      this.#check(type !== headerBlock);
      if (type === endBlock) {
        this.#check(this.#place.offset === this.#bytes.length);
        return undefined;
      }
      // A later release may have more types.
      if (type === keyBlock || type === frameBlock) {
        return this.#readFrame(payload, type === keyBlock);
      }
    }
  }

  #index(): void {
    const keys = this.#keys;
    try {
      for (let place = this.#place, frame; (frame = this.next()); place = this.#place) {
        if (frame.key && place.offset - (keys.at(-1)?.offset ?? -Infinity) > this.#bytes.length / maxKeys) {
          keys.push({ ...place, tick: frame.tick });
        }
        this.lastTick = frame.tick;
        this.info.lost += frame.lost;
      }
    } catch (error) {
      if (keys.length === 0 || !(error instanceof DemoError)) {
        throw error;
      }
      this.info.fault = error;
    }
    this.#check(keys.length > 0);
    this.info.firstTick = keys[0].tick;
  }

  #readBlock(): [type: number, payload: VarintReader] {
    const { offset, previous } = this.#place;
    const rest = this.#bytes.subarray(offset);
    const counted = rest.subarray(1, 1 + maxCountBytes);
    const head = 2 + counted.findIndex((byte) => byte < 0x80);
    const count = new VarintReader(counted);
    const end = head + count.number(2 ** 25);
    const countIsCut = head < 2 && counted.length < maxCountBytes;
    this.#check(countIsCut || !count.failed);
    if (countIsCut || end + checksumBytes > rest.length) {
      // A file that has its end was not cut short.
      this.#check(endBytes.some((byte, i) => rest.at(i - endBytes.length) !== byte));
      throw new DemoError("cut", `is cut short at byte ${this.#bytes.length}`);
    }
    this.#check(crc32(rest.subarray(0, end)) === new DataView(rest.buffer, rest.byteOffset).getUint32(end, true));
    this.#place = { offset: offset + end + checksumBytes, previous };
    return [rest[0], new VarintReader(rest.subarray(head, end))];
  }

  #readFrame(r: VarintReader, key: boolean): DemoFrame {
    const { offset, previous } = this.#place;
    const tick = r.number(Math.min(2 ** 44 - 1, 2 ** 62 / 1e6 / this.info.period));
    const frame = { tick, key, lost: key ? r.number() : 0, snapshot: r.bytes(r.number()), messages: r.bytes() };
    const rise = tick - previous;
    const follows = frame.lost > 0 ? frame.lost <= rise : rise <= this.#interval;
    this.#check(!r.failed && rise > 0 && (previous > 0 ? follows : key && frame.lost === 0) && (!key || frame.snapshot.length > 0));
    let oldest = previous + 1;
    for (const message of messagesOf(frame)) {
      this.#check(message.tick >= oldest);
      oldest = message.tick;
    }
    this.#place = { offset, previous: tick };
    return frame;
  }

  #check(holds: boolean): void {
    if (!holds) {
      throw new DemoError("damaged", `is damaged near byte ${this.#place.offset}`);
    }
  }
}

function laterRelease(): DemoError {
  return new DemoError("format", "is of a later release; upgrade Gamewire");
}

/** Yields a frame's messages, in order of tick. One that breaks the format has a tick below 1. */
export function* messagesOf(frame: DemoFrame): Generator<Arrival> {
  const r = new VarintReader(frame.messages);
  while (r.left > 0) {
    const first = r.number(32 * 4 - 1);
    const audience = first % 4;
    const tick = frame.tick - r.number(63);
    const id = audience > 0 ? r.number() : 0;
    const data = r.bytes(r.number());
    const addressee = audience === 2 ? id : undefined;
    yield { epoch: 1, tick: r.failed || audience > 2 ? 0 : tick, id: audience === 1 ? id : 0, addressee, channel: first >> 2, data };
  }
}
