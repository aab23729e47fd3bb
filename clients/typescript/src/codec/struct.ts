import { CodecError } from "./bits.ts";
import { type Codec, CodeReader, readChange, writeChange } from "./codec.ts";
import type { Compression } from "./compress.ts";
import { BitReader } from "./reader.ts";
import type { Code, EntityType, MessageType, RequestType, ValueType } from "./types.ts";
import { BitWriter } from "./writer.ts";

/** A generated struct. Its Codec is for the structs that hold it. */
export type Struct<T> = ValueType<T> & Codec<T>;
/** A generated entity. */
export type Entity<T> = EntityType<T> & Codec<T>;
/** A generated message. */
export type Message<T> = MessageType<T> & Codec<T>;
/** A generated request, whose reply is an R. */
export type Request<T, R> = RequestType<T, R> & Codec<T>;
/** The value of a struct with no fields. */
export type Empty = Record<string, never>;

/** What generated code says of a struct. */
export interface StructParts<T> {
  name: string;
  maxBytes: number;
  /** In the order in which they are sent. */
  fields: { [K in keyof T]-?: Codec<T[K]> };
  /** The version that added a field. */
  since?: { [K in keyof T]?: number };
  /** The fields that blend other than in steps. */
  continuous?: (keyof T)[];
  compression?: Compression;
}

type Fields = Record<string, unknown>;

/** Describes a struct, whose values are objects with a property for each field. */
export function struct<T>(parts: StructParts<T>): Struct<T> {
  return untyped(parts as StructParts<Fields>) as Struct<T>;
}

function untyped(parts: StructParts<Fields>): Struct<Fields> {
  const { name, maxBytes } = parts;
  const fields = Object.entries(parts.fields).map(([key, type]) => ({ key, type, since: parts.since?.[key] ?? 1 }));
  const continuous = fields.filter((field) => parts.continuous?.includes(field.key));

  /** Returns an object to fill in. As a copy of a literal it has a fast layout, which adding many properties would not give. */
  function allocate(): Fields {
    return { ...parts.fields };
  }

  function writeFields(w: BitWriter, value: Fields, base?: Fields): void {
    for (const { key, type, since } of fields) {
      if (since > w.version || w.error !== undefined) {
        continue;
      }
      if (base === undefined) {
        type.write(w, value[key]);
      } else {
        writeChange(w, type, value[key], base[key]);
      }
      w.blame(key);
    }
  }

  function readFields(r: BitReader, base?: Fields): Fields {
    const value = allocate();
    for (const { key, type, since } of fields) {
      if (since > r.version) {
        value[key] = type.create();
      } else {
        value[key] = base === undefined ? type.read(r) : readChange(r, type, base[key]);
      }
    }
    return value;
  }

  const body = { write: (w: BitWriter, value: Fields) => writeFields(w, value), read: (r: BitReader) => readFields(r) };
  const { write, read } = parts.compression?.(body) ?? body;

  return {
    name,
    maxBytes,
    write,
    read,
    writeDelta: writeFields,
    readDelta: readFields,
    create(given?: Fields) {
      const value = allocate();
      for (const { key, type } of fields) {
        value[key] = given?.[key] === undefined ? type.create() : given[key];
      }
      return value;
    },
    encode(value, version) {
      const w = new BitWriter(version);
      write(w, value);
      w.blame(name);
      return w.finish();
    },
    decode(bytes, version) {
      const r = new BitReader(bytes, version);
      const value = read(r);
      if (r.finish() !== undefined) {
        throw new CodecError(`${name}: ${r.error}`);
      }
      return value;
    },
    equal(a, b) {
      for (const { key, type } of fields) {
        if (!type.equal(a[key], b[key])) {
          return false;
        }
      }
      return true;
    },
    copy(from, into, version: number = Infinity) {
      const value = into ?? allocate();
      for (const { key, type, since } of fields) {
        value[key] = since > version ? type.create() : type.copy(from[key], into?.[key], version);
      }
      return value;
    },
    round(value) {
      for (const { key, type } of fields) {
        value[key] = type.round(value[key]);
      }
      return value;
    },
    advance(value, from, to, t) {
      for (const { key, type } of continuous) {
        value[key] = type.advance(value[key], from[key], to[key], t);
      }
      return value;
    },
    putCodes(codes, value) {
      for (const { key, type } of fields) {
        type.putCodes(codes, value[key]);
      }
    },
    takeCodes(codes, into) {
      const value = into ?? allocate();
      for (const { key, type } of fields) {
        value[key] = type.takeCodes(codes, into?.[key]);
      }
      return value;
    },
  };
}

/** Makes a struct an entity. */
export function entity<T>(type: Struct<T>, parts: Pick<EntityType<T>, "entitySince" | "fields" | "position" | "rotation" | "parent">): Entity<T> {
  return {
    ...type,
    ...parts,
    toCodes(value) {
      const codes: Code[] = [];
      type.putCodes(codes, value);
      return codes;
    },
    fromCodes: (codes, into, at = 0) => type.takeCodes(new CodeReader(codes, at), into),
    // It starts from the state whose steps hold, so both ends are exact.
    blend: (from, to, t, into) => type.advance(type.copy(t < 1 ? from : to, into), from, to, t < 1 ? t : t - 1),
  };
}

/** How a message travels. */
type Route = Pick<MessageType, "id" | "channel" | "to" | "since">;

/** Makes a struct a message. */
export function message<S>(type: S, route: Route): S & Route {
  return { ...type, ...route };
}

/** Makes a struct a request. Its reply is looked up late, since that may hold the request and so be declared after it. */
export function request<S, R>(type: S, route: Route, reply: () => MessageType<R>): S & Route & { readonly reply: MessageType<R> } {
  return {
    ...message(type, route),
    get reply() {
      return reply();
    },
  };
}
