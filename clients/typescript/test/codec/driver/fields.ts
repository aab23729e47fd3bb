import { BitReader, BitWriter, wire } from "gamewire";
import { spell, spellBytes, spellFloat, type Words, written } from "./words.ts";

/** Verbs that call one method of a writer, a reader or a codec. */
export class FieldVerbs {
  #w = new BitWriter();
  #r = new BitReader(new Uint8Array());
  #float = wire.float64;
  #angle = wire.float64;
  #unit = wire.unit(8);
  #rotation = wire.rotation(8);

  run(verb: string, a: Words): string {
    switch (verb) {
      case "take": {
        const answer = written(this.#w);
        this.#w = new BitWriter();
        return answer;
      }
      case "load":
        this.#r = new BitReader(a.bytes()); // a small Buffer lies amid others
        return "";
      case "float":
        this.#float = wire.quantized(a.float(64), a.float(64), a.float(64), 64);
        return spell(levelsOf(this.#float));
      case "angle":
        this.#angle = wire.angle(a.float(64), a.int(), 64);
        return spell(bitsOf(this.#angle));
      case "unit":
        this.#unit = wire.unit(a.int());
        return spell(bitsOf(this.#unit));
      case "rotation":
        this.#rotation = wire.rotation(a.int());
        return spell(bitsOf(this.#rotation));
      case "write":
        this.#write(a.next(), a);
        return "";
      case "read": {
        const answer = this.#read(a.next(), a);
        return this.#r.error === undefined ? answer : "failed";
      }
      default:
        throw new Error(verb);
    }
  }

  #write(kind: string, a: Words): void {
    const w = this.#w;
    switch (kind) {
      case "bits":
        return w.bigBits(a.unsigned(), a.int());
      case "signed":
      case "varint":
      case "uvarint": {
        const value = a.int();
        return integer(kind, a.int()).write(w, value);
      }
      case "string": {
        const text = a.bytes().toString();
        return wire.string(a.int()).write(w, text);
      }
      case "utf16":
        return wire.string(255).write(w, String.fromCharCode(a.int(), a.int()));
      case "float":
        return this.#float.write(w, a.float(64));
      case "angle":
        return this.#angle.write(w, a.float(64));
      case "unit":
        return this.#unit.write(w, { x: a.float(32), y: a.float(32), z: a.float(32) });
      case "rotation":
        return this.#rotation.write(w, { x: a.float(32), y: a.float(32), z: a.float(32), w: a.float(32) });
      default:
        throw new Error(kind);
    }
  }

  #read(kind: string, a: Words): string {
    const r = this.#r;
    switch (kind) {
      case "bits":
        return spell(r.bigBits(a.int()));
      case "varint":
      case "uvarint":
        return spell(integer(kind, a.int()).read(r));
      case "count":
        return spell(r.count(a.int(), a.int()));
      case "bytes":
        return spellBytes(r.bytes(a.int()));
      case "string":
        return spellBytes(wire.string(a.int()).read(r));
      case "float":
        return spellFloat(this.#float.read(r), 64);
      case "angle":
        return spellFloat(this.#angle.read(r), 64);
      case "unit":
        return spellParts(this.#unit.read(r));
      case "rotation":
        return spellParts(this.#rotation.read(r));
      default:
        throw new Error(kind);
    }
  }
}

function integer(kind: string, bits: number): wire.Codec<number> {
  return kind === "uvarint" ? wire.uint(bits, "varint") : wire.int(bits, kind === "varint" ? kind : undefined);
}

function spellParts(v: wire.Vec3): string {
  return Object.values(v).map((part) => spellFloat(part, 32)).join(" ");
}

function levelsOf(type: wire.Codec<number>): number {
  const codes: number[] = [];
  type.putCodes(codes, Infinity);
  return codes[0] + 1;
}

function bitsOf<T>(type: wire.Codec<T>): number {
  const w = new BitWriter();
  type.write(w, type.create());
  return w.length;
}
