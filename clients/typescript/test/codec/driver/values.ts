import { BitReader, BitWriter, type EntityField, type wire } from "gamewire";
import { load, type Shape, spellValue } from "./mirror.ts";
import { spell, type Words, written } from "./words.ts";

/** A generated struct. The script asks of each only what it has. */
export type AnyType = wire.Entity<unknown> & wire.Message<unknown>;

/** Verbs for one generated struct. It holds a value, the one before it as a baseline, and a target that is overwritten. */
export class ValueVerbs {
  readonly #type: AnyType;
  readonly #shape: Shape;
  readonly #target: unknown;
  #value: unknown;
  #baseline: unknown;
  #version: number | undefined;

  constructor(type: AnyType, shape: Shape) {
    this.#type = type;
    this.#shape = shape;
    this.#target = type.create();
    this.#value = type.create();
  }

  run(verb: string, a: Words): string {
    const type = this.#type;
    switch (verb) {
      case "value":
        this.#baseline = this.#value;
        this.#value = load(this.#shape, a);
        return spell(type.equal(this.#value, this.#baseline));
      case "version":
        this.#version = a.int() || undefined;
        return spell(this.#version ?? 0);
      case "new":
        return spellValue(this.#shape, type.create());
      case "encode":
        return this.#write((w) => type.write(w, this.#value));
      case "delta":
        return this.#write((w) => type.writeDelta(w, this.#value, this.#baseline));
      case "decode":
        return this.#read(a, (r) => type.read(r));
      case "apply":
        return this.#read(a, (r) => type.readDelta(r, this.#baseline));
      case "update":
        return this.#read(a, (r) => type.readDelta(r, type.copy(this.#baseline, this.#target)));
      case "round":
        return spellValue(this.#shape, type.round(type.copy(this.#value, this.#target)));
      case "blend":
        return this.#write((w) => type.write(w, type.blend(this.#baseline, this.#value, a.float(64), this.#target)));
      case "route":
        return [type.name, spell(type.id), spell(type.channel), type.to, spell(type.maxBytes), type.reply?.name ?? "none"].join(" ");
      case "entity":
        return [type.name, ...type.fields.flatMap(describe)].join(" ");
      case "codes":
        return type.toCodes(this.#value).map(spell).join(" ");
      case "setcodes": {
        const codes = Array.from({ length: a.int() }, () => a.code());
        type.fromCodes([0, ...codes], this.#target, 1);
        return `${spell(codes.length)} ${spellValue(this.#shape, this.#target)}`;
      }
      default:
        throw new Error(verb);
    }
  }

  #write(write: (w: BitWriter) => void): string {
    const w = new BitWriter(this.#version);
    write(w);
    return written(w);
  }

  #read(a: Words, read: (r: BitReader) => unknown): string {
    const r = new BitReader(a.bytes(), this.#version);
    const value = read(r);
    return r.error === undefined ? `${spell(r.position)} ${spellValue(this.#shape, value)}` : "failed";
  }
}

function describe(field: EntityField): string[] {
  const numbers = [field.bits, field.float, field.default, field.private, field.life].map((value) => spell(value ?? 0));
  const items = field.items ? [spell(field.max ?? 0), spell(field.items.length), ...field.items.flatMap(describe)] : [];
  return [field.name, ...numbers, `=${field.meaning ?? ""}`, ...items];
}
