// Numbers are 64 bits in hexadecimal, floats are their bit patterns, and bytes are "x" and two digits each.
import { Buffer } from "node:buffer";
import type { BitWriter } from "gamewire";

const view = new DataView(new ArrayBuffer(8));

/** The words of a line. */
export class Words {
  readonly #words: string[];
  #at = 0;

  constructor(line: string) {
    this.#words = line.split(" ");
  }

  next(): string {
    return this.#words[this.#at++];
  }

  /** Takes the next word only if it is the given one. */
  skip(word: string): boolean {
    return this.#words[this.#at] === word && this.next() === word;
  }

  unsigned(): bigint {
    return BigInt(`0x${this.next()}`);
  }

  signed(): bigint {
    return BigInt.asIntN(64, this.unsigned());
  }

  int(): number {
    return this.#words[this.#at].length < 14 ? parseInt(this.next(), 16) : Number(this.signed());
  }

  /** Takes an unsigned number, as a bigint only if it needs one. */
  code(): number | bigint {
    const code = this.unsigned();
    return code < 2 ** 53 ? Number(code) : code;
  }

  float(width: number): number {
    if (width === 32) {
      view.setUint32(0, this.int());
      return view.getFloat32(0);
    }
    view.setBigUint64(0, this.unsigned());
    return view.getFloat64(0);
  }

  bytes(): Buffer {
    return Buffer.from(this.next().slice(1), "hex");
  }
}

/** Spells an integer or a boolean. It does not hide a -0, which no integer should be. */
export function spell(value: number | bigint | boolean): string {
  if (typeof value === "boolean") {
    return value ? "1" : "0";
  }
  if (Object.is(value, -0)) {
    return "-0";
  }
  return (value < 0 ? BigInt.asUintN(64, BigInt(value)) : value).toString(16);
}

/** Spells a float. JavaScript does not tell NaNs apart, and a float32 must have been rounded to one. */
export function spellFloat(x: number, width: number): string {
  if (Number.isNaN(x)) {
    return "nan";
  }
  if (width === 32) {
    view.setFloat32(0, x);
    return Math.fround(x) === x ? view.getUint32(0).toString(16) : "unrounded";
  }
  view.setFloat64(0, x);
  return view.getBigUint64(0).toString(16);
}

export function spellBytes(data: Uint8Array | string): string {
  return `x${Buffer.from(data).toString("hex")}`;
}

export function written(w: BitWriter): string {
  return w.error === undefined ? spellBytes(w.finish()) : "failed";
}
