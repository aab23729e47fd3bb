import type { Ref } from "../codec/types.ts";
import { Bits, type Refusal, Refused, check } from "./bits.ts";
import { crc32 } from "./crc32.ts";
import { Decoder, type Edit, checkSlots, codeBytes, leaveOp, spawnOp } from "./decoder.ts";
import { type Header, type Position, ackAdvice, readHeader } from "./header.ts";
import { type Int, narrow } from "./int64.ts";
import { type Layout, type ReplicaOptions, makeLayout } from "./layout.ts";
import { type Model, plainModel, readModel } from "./model.ts";
import { type Parcel, Parcels, blockBytes, readPiece } from "./parcels.ts";
import { type EntityState, type Lists, Slot, type Version, sameEntity, sameState } from "./slot.ts";

/**
 * What became of a message. With any but "taken" the entities are as they were. "skipped" is no fault: the message
 * builds on one that was lost, and the server will notice. Nor is "stale", if the server's acks come from `Replica.tag`.
 */
export type DecodeResult = "taken" | "skipped" | Refusal;

/** Something that has happened to an entity in the client's view. One that has "left" is removed, or no longer seen. */
export interface EntityChange {
  readonly event: "spawned" | "changed" | "left";
  readonly id: Int;
  readonly kind: number;
}

/** What a version counts for against maxStateBytes, besides its fields. */
const versionBytes = 160;

/** The client's copy of its view of the server's `replicate.World`. No message makes it throw, and it keeps none. */
export class Replica implements Iterable<EntityState> {
  /** A number below 2^48 that stands for the last message. Without receipts, send it to the server after each decode. */
  tag = 0;
  /** Whether this is exactly the client's view at `tick`: all of that tick's messages have come, and they left nothing out. */
  complete = false;
  /** What the last decode did. When an id is used again, its "left" comes before its "spawned". */
  changes: EntityChange[] = [];
  /** Why the last decode refused its message, or "". */
  fault = "";

  readonly #layout: Layout;
  readonly #slots: (Slot | undefined)[] = [];
  readonly #byId = new Map<Int, Slot>();
  readonly #parcels = new Parcels();
  readonly #decoder: Decoder;
  readonly #plain: Model;
  #model: Model;
  #odd = 0;
  /** The bytes so far of the next model's description. */
  #lesson: number[] = [];
  #position: Position = { tick: 0, part: 0 };
  /** Whether the tick's messages so far have left nothing out. */
  #gapless = false;
  #listBytes = 0;
  #stateBytes = 0;

  /** Makes an empty replica at tick 0. It throws a RangeError if the options make no sense. */
  constructor(options: ReplicaOptions) {
    this.#layout = makeLayout(options);
    this.#decoder = new Decoder(this.#layout, this.#slots);
    this.#plain = plainModel(this.#layout.kinds);
    this.#model = this.#plain;
  }

  /** The server's tick of the last message, or 0 before the first. */
  get tick(): number {
    return this.#position.tick;
  }

  /** The number of entities. */
  get size(): number {
    return this.#byId.size;
  }

  /** Returns the entity that has an id. */
  get(id: Int): EntityState | undefined {
    return this.#byId.get(narrow(id));
  }

  /** Returns the entity that a reference refers to, if the replica has that very one. */
  resolve(ref: Ref | null): EntityState | undefined {
    const slot = ref ? this.#byId.get(narrow(ref.id)) : undefined;
    return slot?.life === ref?.life ? slot : undefined;
  }

  /** Returns a reference to the entity that has an id now, or null if there is none, or the schema has no reference to its kind. */
  refTo<T>(id: Int): Ref<T> | null {
    const life = this.#byId.get(narrow(id))?.life;
    return life ? { id: narrow(id), life } : null;
  }

  /** Yields the entities, in an order that depends only on the messages. */
  [Symbol.iterator](): Iterator<EntityState> {
    return this.#slots.filter((slot): slot is Slot => slot?.present === true).values();
  }

  /** Applies a message. Give it every one that arrives, since the server builds on those that were delivered. */
  decode(message: Uint8Array): DecodeResult {
    this.changes = [];
    this.fault = "";
    try {
      const bits = new Bits(message);
      const header = readHeader(bits, this.#layout, this.#position);
      if (!header) {
        return "skipped";
      }
      this.#read(bits, header);
      this.#apply(header);
      this.tag = (header.tick % 2 ** 16) * 2 ** 32 + (header.part % 2 ** 8) * 2 ** 24 + (crc32(message) >>> 8);
      return "taken";
    } catch (error) {
      if (!(error instanceof Refused)) {
        throw error;
      }
      this.fault = error.message;
      return error.code;
    }
  }

  /** Reads the rest of a message, and only then takes up its model, its lesson and its parcel. */
  #read(bits: Bits, header: Header): void {
    const layout = this.#layout;
    const flips = header.odd !== this.#odd;
    const model = flips ? readModel(new Bits(new Uint8Array(this.#lesson)), layout.kinds, this.#model) : this.#model;
    const lesson = flips ? [] : this.#lesson;
    check(header.offset <= lesson.length, "a piece of the model is missing" + ackAdvice);
    const taught = bits.bytes(header.size);

    const room = layout.maxListBytes - this.#listBytes - this.#parcels.held;
    let piece: Parcel | undefined;
    this.#decoder.begin(header, room);
    if (header.parcel) {
      piece = this.#readParcel(bits, header, room);
    } else {
      this.#decoder.readRuns(bits, model);
    }
    const growth = this.#decoder.edits.reduce((sum, { version }) => sum + (version ? sizeOf(version) : 0), 0);
    check(this.#stateBytes + growth <= layout.maxStateBytes, "the entities' states are too large", "too-large");

    this.#model = model;
    this.#odd = header.odd;
    this.#lesson = lesson;
    taught.forEach((byte, i) => (lesson[header.offset + i] = byte));
    if (piece) {
      this.#parcels.keep(header.first, piece);
    }
  }

  /** Returns the piece if it is to be kept. One that completes its parcel is read as a record. */
  #readParcel(bits: Bits, header: Header, room: number): Parcel | undefined {
    const slot = header.first;
    const piece = readPiece(bits, header);
    bits.end(8);
    checkSlots(slot + 1, this.#layout);
    if ((this.#slots[slot]?.last.tick ?? 0) >= piece.tick) {
      return undefined; // the ack of its first copy was lost
    }
    const whole = this.#parcels.join(slot, piece);
    if (!whole) {
      check(this.#parcels.growth(slot, piece) <= room, "an entity is too large; raise maxListBytes", "too-large");
      return piece;
    }
    const record = new Bits(whole);
    this.#decoder.readRecord(record, this.#plain, spawnOp, slot, piece.tick);
    record.end(8 * blockBytes);
    return undefined;
  }

  #apply(header: Header): void {
    const { edits, gaps, ended } = this.#decoder;
    for (const edit of edits) {
      this.#parcels.forget(edit.slot, edit.count);
      if (edit.version) {
        this.#applyRecord(edit, edit.version);
      } else {
        this.#applyRun(edit, header.tick);
      }
    }
    const follows = header.tick === this.#position.tick && header.part === this.#position.part + 1;
    this.#gapless = !gaps && (header.part === 0 || (this.#gapless && follows));
    this.complete = this.#gapless && ended;
    this.#position = header;
  }

  #applyRun(edit: Edit, tick: number): void {
    const end = Math.min(edit.slot + edit.count, this.#slots.length);
    for (let i = edit.slot; i < end; i++) {
      const slot = this.#slots[i];
      if (slot && edit.op === leaveOp) {
        this.#empty(slot);
      } else if (slot) {
        slot.tick = tick;
      }
    }
  }

  #applyRecord(edit: Edit, version: Version): void {
    while (this.#slots.length <= edit.slot) {
      this.#slots.push(undefined);
    }
    const slot = (this.#slots[edit.slot] ??= new Slot(version));
    // A spawn is repeated until it is acknowledged, so one that matches is not a new entity.
    if (edit.op === spawnOp && (edit.born !== slot.born || !sameEntity(version, slot.last))) {
      this.#empty(slot);
      slot.born = edit.born;
    }
    if (!slot.present) {
      this.#empty(this.#byId.get(version.id)); // if the news of that slot was lost
      this.#byId.set(version.id, slot);
      slot.present = true;
      this.#report("spawned", version);
    } else if (!sameState(version, slot.last)) {
      this.#report("changed", version);
    }
    slot.append(version);
    this.#count(version, 1);
    while (slot.versions.length > this.#layout.history || slot.versions[0].tick < edit.keep) {
      this.#count(slot.versions.shift()!, -1);
    }
  }

  /** Counts a version in, with a sign of 1, or out, with -1. */
  #count(version: Version, sign: number): void {
    this.#stateBytes += sign * sizeOf(version);
    this.#countLists(version.openLists, sign);
    this.#countLists(version.hiddenLists, sign);
  }

  #countLists(lists: Lists, sign: number): void {
    const wasHeld = lists.holders > 0;
    lists.holders += sign;
    if (wasHeld !== lists.holders > 0) {
      this.#listBytes += sign * lists.codes.length * codeBytes;
    }
  }

  #empty(slot: Slot | undefined): void {
    if (slot?.present) {
      slot.present = false;
      this.#byId.delete(slot.id);
      this.#report("left", slot.last);
    }
  }

  #report(event: EntityChange["event"], { id, kind }: Version): void {
    this.changes.push({ event, id, kind: kind.listed });
  }
}

function sizeOf(version: Version): number {
  return versionBytes + version.kind.form.members.length * codeBytes;
}
