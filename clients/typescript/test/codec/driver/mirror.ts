// Turns words into a value and back, by a shape that the Go test gives, so that the test owes nothing to the codecs.
// A value is its numbers in order. A list or a map begins with its length, a union with its case, and an optional
// with 0 or 1, except that an optional string is "none" or its bytes.
import { spell, spellBytes, spellFloat, type Words } from "./words.ts";

/** What docs/codecs.md says that a value of some type looks like. */
export interface Shape {
  kind: "bool" | "number" | "int64" | "uint64" | "float" | "time" | "ref" | "string" | "bytes" | "array" | "list" | "optional" | "map" | "struct" | "union";
  /** The width of a float, or the length of an array. */
  size: number;
  key: Shape;
  item: Shape;
  fields: { name: string; shape: Shape }[];
}

type Fields = Record<string, unknown>;

const YEAR_ONE = Date.parse("0001-01-01T00:00:00Z") / 1000;

function loadItems(item: Shape, length: number, words: Words): unknown[] {
  const items = [];
  while (items.length < length) {
    items.push(load(item, words));
  }
  return items;
}

function loadMap({ key, item }: Shape, words: Words): Map<unknown, unknown> {
  const entries: [unknown, unknown][] = [];
  for (let left = words.int(); left > 0; left--) {
    const k = key.kind === "array" ? loadItems(key.item, words.int(), words).join() : load(key, words);
    entries.unshift([k, load(item, words)]); // the codec must put them in order
  }
  return new Map(entries);
}

export function load(shape: Shape, words: Words): unknown {
  switch (shape.kind) {
    case "bool":
      return words.int() === 1;
    case "number":
      return words.int();
    case "int64":
      return words.signed();
    case "uint64":
      return words.unsigned();
    case "float":
      return words.float(shape.size);
    case "time":
      return { seconds: words.int() + YEAR_ONE, nanos: words.int() };
    case "ref": {
      const ref = { id: words.code(), life: words.int() };
      return ref.id === 0 && ref.life === 0 ? null : ref;
    }
    case "string":
      return words.bytes().toString();
    case "bytes":
      return Uint8Array.from({ length: words.int() }, () => words.int());
    case "array":
      return loadItems(shape.item, shape.size, words);
    case "list":
      return loadItems(shape.item, words.int(), words);
    case "optional":
      return (shape.item.kind === "string" ? words.skip("none") : words.int() === 0) ? undefined : load(shape.item, words);
    case "map":
      return loadMap(shape, words);
    case "union": {
      const variant = shape.fields[words.int() - 1];
      return variant ? { kind: variant.name, value: load(variant.shape, words) } : null;
    }
    case "struct":
      return Object.fromEntries(shape.fields.map((field) => [field.name, load(field.shape, words)]));
  }
}

/** Returns the parts by which Go orders a key. */
function partsOf(shape: Shape, key: unknown): bigint[] {
  if (shape.kind === "string") {
    return Array.from(new TextEncoder().encode(key as string), BigInt);
  }
  return String(key).split(",").map(BigInt);
}

function compare(a: bigint[], b: bigint[]): number {
  const i = a.findIndex((part, at) => at < b.length && part !== b[at]);
  return i < 0 ? a.length - b.length : Number(a[i] - b[i]);
}

function spellMap({ key, item }: Shape, entries: Map<unknown, unknown>, out: string[]): void {
  out.push(spell(entries.size));
  for (const k of [...entries.keys()].toSorted((a, b) => compare(partsOf(key, a), partsOf(key, b)))) {
    if (key.kind === "array") {
      out.push(spell(key.size), ...partsOf(key, k).map(spell));
    } else {
      spellInto(key, k, out);
    }
    spellInto(item, entries.get(k), out);
  }
}

const primitives: Record<string, string> = { bool: "boolean", number: "number", int64: "bigint", uint64: "bigint" };

function spellInto(shape: Shape, value: unknown, out: string[]): void {
  switch (shape.kind) {
    case "float":
      out.push(spellFloat(value as number, shape.size));
      break;
    case "time": {
      const time = value as { seconds: number; nanos: number };
      out.push(spell(time.seconds - YEAR_ONE), spell(time.nanos));
      break;
    }
    case "ref": {
      const ref = (value ?? { id: 0, life: 0 }) as { id: number | bigint; life: number };
      out.push(ref.id < 2 ** 53 === (typeof ref.id === "number") ? spell(ref.id) : "mistyped", spell(ref.life));
      break;
    }
    case "string":
      out.push(spellBytes(value as string));
      break;
    case "bytes":
      out.push(spell((value as Uint8Array).length), ...Array.from(value as Uint8Array, spell));
      break;
    case "array":
    case "list":
      if (shape.kind === "list") {
        out.push(spell((value as unknown[]).length));
      }
      (value as unknown[]).forEach((item) => spellInto(shape.item, item, out));
      break;
    case "optional":
      if (shape.item.kind !== "string") {
        out.push(spell(value !== undefined));
      } else if (value === undefined) {
        out.push("none");
      }
      if (value !== undefined) {
        spellInto(shape.item, value, out);
      }
      break;
    case "map":
      spellMap(shape, value as Map<unknown, unknown>, out);
      break;
    case "union": {
      const held = value as Fields | null;
      const at = shape.fields.findIndex((variant) => variant.name === held?.kind);
      out.push(spell(at + 1));
      if (held !== null) {
        spellInto(shape.fields[at].shape, held.value, out);
      }
      break;
    }
    case "struct":
      shape.fields.forEach((field) => spellInto(field.shape, (value as Fields)[field.name], out));
      break;
    default:
      out.push(typeof value === primitives[shape.kind] ? spell(value as number) : "mistyped");
  }
}

export function spellValue(shape: Shape, value: unknown): string {
  const out: string[] = [];
  spellInto(shape, value, out);
  return out.join(" ");
}
