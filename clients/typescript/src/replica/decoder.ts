import { type Bits, check } from "./bits.ts";
import { type Header, ackAdvice } from "./header.ts";
import { type Int, subtract } from "./int64.ts";
import { type Layout, type Shape, mostCodes } from "./layout.ts";
import { type Model, idSymbols, modes, runSymbols } from "./model.ts";
import { readPatch } from "./patch.ts";
import { RowReader } from "./row.ts";
import { type Lists, type Slot, type Version, sameCodes, sameEntity } from "./slot.ts";
import { readSymbol } from "./table.ts";

/** What a run says of its slots. */
export const endOp = 0;
const stopOp = 1;
const sameOp = 2;
const unknownOp = 3;
const updateOp = 4;
export const spawnOp = 6;
export const leaveOp = 7;

/** How a record relates to its baseline. */
const freshMode = 0;
const returnMode = 1;
const updateMode = 2;

const runClasses = 25;
/** The ticks over which a trend counts. */
const trendReach = 32;
/** What a list's code counts for against maxListBytes. */
export const codeBytes = 8;

/** A run that changes its slots, or one slot's new version. */
export interface Edit {
  op: number;
  slot: number;
  count: number;
  version: Version | undefined;
  born: Int;
  /** The tick of the first version to keep. */
  keep: number;
}

/** Refuses a message that speaks of more slots than there may be. */
export function checkSlots(count: number, layout: Layout): void {
  check(count <= layout.maxEntities, "it has too many entities; raise maxEntities on both sides", "too-many-entities");
}

/** Reads runs and records into edits, and changes no slot. Its work is bounded by the message's size and the room for lists. */
export class Decoder {
  edits: Edit[] = [];
  /** Whether anything was left out, and whether the last run was `end`. */
  gaps = false;
  ended = false;
  readonly #layout: Layout;
  readonly #slots: readonly (Slot | undefined)[];
  readonly #rows = new RowReader();
  #header!: Header;
  #room = 0;

  constructor(layout: Layout, slots: readonly (Slot | undefined)[]) {
    this.#layout = layout;
    this.#slots = slots;
  }

  /** Begins a message, whose lists may take so many more bytes. */
  begin(header: Header, room: number): void {
    this.#header = header;
    this.#room = room;
    this.edits = [];
    this.gaps = header.parcel === 1;
    this.ended = false;
  }

  /** Reads the rest of the message. */
  readRuns(bits: Bits, model: Model): void {
    let slot = this.#header.first;
    let op = endOp;
    do {
      const symbol = readSymbol(bits, model.runs[op], runSymbols);
      op = symbol <= stopOp ? symbol : sameOp + Math.floor((symbol - sameOp) / runClasses);
      const count = symbol <= stopOp ? 0 : 1 + (bits.number((symbol - sameOp) % runClasses) as number);
      checkSlots(slot + count, this.#layout);
      this.gaps ||= op === unknownOp;
      if (op === endOp || op === sameOp || op === leaveOp) {
        this.edits.push({ op, slot, count: op === endOp ? Infinity : count, version: undefined, born: 0, keep: 0 });
      }
      slot = op >= updateOp && op <= spawnOp ? this.#readRecords(bits, model, op, slot, count) : slot + count;
    } while (op > stopOp);
    this.ended = op === endOp;
    bits.end(8);
  }

  /** Reads one slot's new version. */
  readRecord(bits: Bits, model: Model, op: number, index: number, tick: number): void {
    const edit: Edit = { op, slot: index, count: 1, version: undefined, born: 0, keep: 0 };
    const slot = this.#slots[index];
    let mode = updateMode;
    if (op === spawnOp) {
      edit.born = subtract(tick, bits.natural());
      mode = bits.flag() ? returnMode : freshMode;
    }
    let base: Version | undefined;
    if (mode !== freshMode) {
      base = slot?.baseline(tick, op === updateOp ? this.#header.age : bits.natural());
      check(base && (mode === returnMode || sameEntity(base, slot!.last)), "it needs a baseline that is not held" + ackAdvice);
      // In a chain the server may yet go back to an older one.
      edit.keep = this.#header.chained ? 0 : base.tick;
    }
    const { kinds } = this.#layout;
    const kind = base?.kind ?? kinds[bits.index(kinds.length)];
    const id = !base || (mode === returnMode && !bits.flag()) ? bits.number(readSymbol(bits, model.ids, idSymbols)) : base.id;

    const plan = model.plans[kind.index * modes + mode];
    const older = base?.open ?? kind.open.defaults;
    const gap = base && mode === updateMode ? tick - base.tick : 0;
    const trend = mode === updateMode && gap <= trendReach && base!.gap >= 1 && base!.gap <= trendReach ? base : undefined;
    const age = mode === updateMode ? Math.min(gap, trendReach) : 1;
    const open = this.#rows.read(bits, kind.open, plan, older, trend?.older, age, trend?.gap);
    const openLists = this.#readLists(bits, edit, tick, kind.open, base?.openLists, slot?.last.openLists);

    const owned = op === updateOp ? base!.owned : kind.form.hasPrivate && bits.flag() === 1;
    let hidden = kind.hidden.defaults;
    let hiddenLists = kind.hidden.empty;
    if (owned) {
      hidden = this.#rows.read(bits, kind.hidden, kind.hidden.plain, base?.hidden ?? hidden);
      hiddenLists = this.#readLists(bits, edit, tick, kind.hidden, base?.hiddenLists, slot?.last.hiddenLists);
    }
    edit.version = { tick, id, kind, owned, open, openLists, hidden, hiddenLists, older, gap };
    this.edits.push(edit);
  }

  /** Returns the slot after the last record. */
  #readRecords(bits: Bits, model: Model, op: number, slot: number, count: number): number {
    for (; count > 0; slot++) {
      // An update steps over empty slots. Past the last, it is refused for want of a baseline.
      if (op === spawnOp || slot >= this.#slots.length || this.#slots[slot]?.present) {
        this.readRecord(bits, model, op, slot, this.#header.tick);
        count--;
      }
    }
    return slot;
  }

  #readLists(bits: Bits, edit: Edit, tick: number, shape: Shape, old = shape.empty, last?: Lists): Lists {
    if (shape.lists.members.length === 0 || !bits.flag()) {
      return old;
    }
    if (bits.flag()) {
      edit.keep = Math.max(tick - Number(bits.gamma()), 0);
    }
    const codes = readPatch(bits, shape.lists, old.codes, Math.min(this.#room / codeBytes, mostCodes));
    // A change is repeated until it is acknowledged.
    if (last && sameCodes(last.codes, codes)) {
      return last;
    }
    this.#room -= codes.length * codeBytes;
    return { codes, holders: 0 };
  }
}
