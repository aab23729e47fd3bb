import { type Codec, codec } from "./codec.ts";
import type { BitReader } from "./reader.ts";
import type { BitWriter } from "./writer.ts";

/** What a union holds, unless it holds null. */
interface Variant {
  kind: string;
  value: unknown;
}

/** The codec of each variant of a union U, by its kind. */
type Variants<U> = { [V in Extract<U, Variant> as V["kind"]]: Codec<V["value"]> };

/** One of some structs, or null. `since` has the version that added a variant. Those come last, in order. */
export function union<U extends Variant | null>(variants: Variants<U>, since: Partial<Record<string, number>> = {}): Codec<U> {
  const types = variants as Record<string, Codec<unknown>>;
  const kinds = Object.keys(types);
  const knows = (version: number, kind: string): boolean => (since[kind] ?? 1) <= version;
  const countIn = (version: number): number => kinds.filter((kind) => knows(version, kind)).length;

  function write(w: BitWriter, held: Variant | null, base?: Variant | null): void {
    if (held !== null && !kinds.includes(held.kind)) {
      w.fail(`${held.kind} is not a variant of the union`);
      return;
    }
    if (held === null || !knows(w.version, held.kind)) {
      w.range(0, countIn(w.version));
      return;
    }
    w.range(kinds.indexOf(held.kind) + 1, countIn(w.version));
    if (base?.kind === held.kind) {
      types[held.kind].writeDelta(w, held.value, base.value);
    } else {
      types[held.kind].write(w, held.value);
    }
  }

  function read(r: BitReader, base?: Variant | null): Variant | null {
    const tag = r.range(countIn(r.version));
    if (tag === 0) {
      return null;
    }
    const kind = kinds[tag - 1];
    return { kind, value: base?.kind === kind ? types[kind].readDelta(r, base.value) : types[kind].read(r) };
  }

  return codec<Variant | null>({
    create: () => null,
    write,
    read,
    writeDelta: write,
    readDelta: read,
    equal: (a, b) => (a === null || b === null ? a === b : a.kind === b.kind && types[a.kind].equal(a.value, b.value)),
    copy(from, into, version = Infinity) {
      if (from === null || !knows(version, from.kind)) {
        return null;
      }
      const held = reuse(from.kind, into);
      held.value = types[held.kind].copy(from.value, held.value, version);
      return held;
    },
    round(held) {
      if (held !== null) {
        types[held.kind].round(held.value);
      }
      return held;
    },
    // In an entity each variant is an optional, and the last that is present counts.
    putCodes(codes, held) {
      for (const kind of kinds) {
        codes.push(held?.kind === kind ? 1 : 0);
        if (held?.kind === kind) {
          types[kind].putCodes(codes, held.value);
        }
      }
    },
    takeCodes(codes, into) {
      let held = null;
      for (const kind of kinds) {
        if (codes.upTo(1) === 1) {
          held = reuse(kind, into);
          held.value = types[kind].takeCodes(codes, held.value);
        }
      }
      return held;
    },
  }) as Codec<U>;
}

function reuse(kind: string, old?: Variant | null): Variant {
  return old?.kind === kind ? old : { kind, value: undefined };
}
