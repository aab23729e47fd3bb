import { type Codec, codec } from "./codec.ts";

/** A value, or undefined. */
export function optional<T>(inner: Codec<T>): Codec<T | undefined> {
  return codec<T | undefined>({
    create: () => undefined,
    write(w, value) {
      w.bool(value !== undefined);
      if (value !== undefined) {
        inner.write(w, value);
      }
    },
    read: (r) => (r.bool() ? inner.read(r) : undefined),
    writeDelta(w, value, base) {
      w.bool(value !== undefined);
      if (value !== undefined && base !== undefined) {
        inner.writeDelta(w, value, base);
      } else if (value !== undefined) {
        inner.write(w, value);
      }
    },
    readDelta(r, base) {
      if (!r.bool()) {
        return undefined;
      }
      return base === undefined ? inner.read(r) : inner.readDelta(r, base);
    },
    equal: (a, b) => (a === undefined || b === undefined ? a === b : inner.equal(a, b)),
    copy: (from, into, version) => (from === undefined ? from : inner.copy(from, into, version)),
    round: (value) => (value === undefined ? value : inner.round(value)),
    advance: (value, from, to, t) => (value === undefined || from === undefined || to === undefined ? value : inner.advance(value, from, to, t)),
    putCodes(codes, value) {
      codes.push(value === undefined ? 0 : 1);
      if (value !== undefined) {
        inner.putCodes(codes, value);
      }
    },
    takeCodes: (codes, into) => (codes.upTo(1) === 0 ? undefined : inner.takeCodes(codes, into)),
  });
}

/** A field that is sent as if it were optional, and absent when it has its default. */
export function withDefault<T>(inner: Codec<T>, initial: NoInfer<T>): Codec<T> {
  const create = (): T => inner.copy(initial);
  if (typeof initial === "boolean") {
    return { ...inner, create }; // it is one bit either way
  }
  const wrapper = optional(inner);
  const unlessDefault = (value: T): T | undefined => (inner.equal(value, initial) ? undefined : value);
  const field: Codec<T> = {
    ...inner,
    create,
    write: (w, value) => wrapper.write(w, unlessDefault(value)),
    read: (r) => wrapper.read(r) ?? create(),
  };
  // In an entity, a number's code has a default of its own. A text is a list, which has none.
  if (typeof initial === "string") {
    field.putCodes = (codes, value) => wrapper.putCodes(codes, unlessDefault(value));
    field.takeCodes = (codes, into) => wrapper.takeCodes(codes, into) ?? initial;
  }
  return field;
}
