import { type Bits, check } from "./bits.ts";
import type { Header } from "./header.ts";

/** The size of a parcel's blocks. */
export const blockBytes = 16;
/** What a block counts for against maxListBytes. */
const heldBlockBytes = 32;

/** Some of a record that is too large for a message. It grows with what has arrived, whatever size the server claims. */
export interface Parcel {
  tick: number;
  /** In blocks. */
  size: number;
  /** By index. Each is a string of 16 char codes, which takes a fraction of the memory of a typed array. */
  blocks: Map<number, string>;
}

/** Reads the piece that a message has in place of runs. */
export function readPiece(bits: Bits, header: Header): Parcel {
  check(header.age <= header.tick, "its parcel is from before the first tick");
  const size = 1 + bits.count(2 ** 22 - 1);
  const start = bits.index(size);
  const end = start + 1 + bits.count(size - start - 1);
  const blocks = new Map<number, string>();
  for (let i = start; i < end; i++) {
    blocks.set(i, String.fromCharCode(...bits.bytes(blockBytes)));
  }
  return { tick: header.tick - Number(header.age) + 1, size, blocks };
}

/** The parcels that are arriving, by slot. */
export class Parcels {
  /** The bytes that they count for. */
  held = 0;
  readonly #bySlot = new Map<number, Parcel>();

  /** Returns what keeping a piece would add to `held`. */
  growth(slot: number, piece: Parcel): number {
    const known = this.#known(slot, piece);
    return [...piece.blocks.keys()].filter((i) => !known?.has(i)).length * heldBlockBytes;
  }

  /** Returns the whole parcel, if a piece is all that it lacks. */
  join(slot: number, piece: Parcel): Uint8Array | undefined {
    const known = this.#known(slot, piece);
    if ((known?.size ?? 0) + this.growth(slot, piece) / heldBlockBytes < piece.size) {
      return undefined;
    }
    return new Uint8Array(piece.size * blockBytes).map((_, at) => {
      const i = Math.floor(at / blockBytes);
      return (piece.blocks.get(i) ?? known!.get(i)!).charCodeAt(at % blockBytes);
    });
  }

  /** Keeps a piece that does not complete its parcel. */
  keep(slot: number, piece: Parcel): void {
    const known = this.#known(slot, piece);
    this.held += this.growth(slot, piece);
    if (known) {
      piece.blocks.forEach((block, i) => known.set(i, block));
    } else {
      this.#drop(slot);
      this.#bySlot.set(slot, piece);
    }
  }

  /** Forgets the parcels of some slots, since the server has said something else of those. */
  forget(start: number, count: number): void {
    if (count <= this.#bySlot.size) {
      for (let slot = start; slot < start + count; slot++) {
        this.#drop(slot);
      }
    } else if (this.held > 0) {
      [...this.#bySlot.keys()].filter((slot) => slot >= start && slot < start + count).forEach((slot) => this.#drop(slot));
    }
  }

  #drop(slot: number): void {
    this.held -= (this.#bySlot.get(slot)?.blocks.size ?? 0) * heldBlockBytes;
    this.#bySlot.delete(slot);
  }

  #known(slot: number, piece: Parcel): Map<number, string> | undefined {
    const parcel = this.#bySlot.get(slot);
    return parcel?.tick === piece.tick && parcel.size === piece.size ? parcel.blocks : undefined;
  }
}
