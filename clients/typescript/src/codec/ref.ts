import { narrow } from "./bits.ts";
import { type Codec, codec } from "./codec.ts";
import { uint, uint64 } from "./integers.ts";
import type { Code, Ref } from "./types.ts";

const ids = uint64("varint");
const lives = uint(32, "varint");

/** On the wire, an id and a life that are both zero refer to no entity. */
function refers<T>(value: Ref<T> | null): value is Ref<T> {
  return value !== null && (Number(value.id) !== 0 || value.life !== 0);
}

function sameId(a: Code, b: Code): boolean {
  return typeof a === typeof b ? a === b : String(a) === String(b);
}

function make<T>(id: Code, life: number): Ref<T> | null {
  const value = { id: typeof id === "bigint" ? narrow(id) : id, life };
  return refers<T>(value) ? value : null;
}

/** A reference to an entity of type T, or null. */
export function ref<T>(): Codec<Ref<T> | null> {
  return codec<Ref<T> | null>({
    create: () => null,
    write(w, value) {
      w.bool(refers(value));
      if (refers(value)) {
        // A number that is not exact stays one, which the codec of bigints refuses.
        ids.write(w, Number.isSafeInteger(value.id) ? BigInt(value.id) : (value.id as bigint));
        lives.write(w, value.life);
      }
    },
    read: (r) => (r.bool() ? make(ids.read(r), lives.read(r)) : null),
    equal: (a, b) => (refers(a) && refers(b) ? sameId(a.id, b.id) && a.life === b.life : refers(a) === refers(b)),
    putCodes(codes, value) {
      if (refers(value)) {
        codes.push(1, narrow(BigInt(value.id)), value.life);
      } else {
        codes.push(0);
      }
    },
    takeCodes(codes, old) {
      if (codes.upTo(1) === 0) {
        return null;
      }
      const id = codes.next();
      const life = codes.low();
      return old?.id === id && old.life === life ? old : make(id, life);
    },
  });
}
