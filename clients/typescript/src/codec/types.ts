import type { BitReader } from "./reader.ts";
import type { BitWriter } from "./writer.ts";

/** A point or a direction in a plane. Each part is sent as a float32. */
export interface Vec2 {
  x: number;
  y: number;
}

/** A point or a direction in space. Each part is sent as a float32. */
export interface Vec3 extends Vec2 {
  z: number;
}

/** A rotation, as a quaternion. */
export interface Quat extends Vec3 {
  w: number;
}

/** An instant, exact to the nanosecond, as Go's time.Time is. */
export interface Timestamp {
  /** Whole seconds since the start of 1970, in UTC. */
  readonly seconds: number;
  /** The nanoseconds after those, 0 to 999,999,999. */
  readonly nanos: number;
}

/** A reference to an entity of type T, which never resolves to a later user of its id. A field with none holds null. */
export interface Ref<T = unknown> {
  /** The entity's id: a number, unless it is above 2^53 - 1. */
  readonly id: number | bigint;
  /** Tells the users of one id apart. */
  readonly life: number;
  /** Is never set. It lets the compiler tell what the reference refers to. */
  readonly target?: T;
}

/** One integer of an entity's flat form: a number, unless it is above 2^53 - 1. */
export type Code = number | bigint;

/** A struct of a generated schema. Its values are plain objects of type T. */
export interface ValueType<T = object> {
  readonly name: string;
  /** The most bytes that a value encodes to. */
  readonly maxBytes: number;
  /** Returns a new value. A field that is not given has its default, or else is empty or as near to zero as it can be. */
  create(fields?: Partial<T>): T;
  /** Returns a value's bytes, for a peer with a version of the schema. It throws a CodecError if the schema forbids the value. */
  encode(value: T, version?: number): Uint8Array<ArrayBuffer>;
  /** Undoes encode. It throws a CodecError if the bytes are anything but one value. */
  decode(bytes: Uint8Array, version?: number): T;
  /** Appends a value, or fails the writer. */
  write(w: BitWriter, value: T): void;
  /** Reads a new value, or fails the reader. */
  read(r: BitReader): T;
  /** Appends how a value differs from one that the reader holds too. */
  writeDelta(w: BitWriter, value: T, base: T): void;
  /** Reads what writeDelta wrote, as a new value that shares nothing with base. */
  readDelta(r: BitReader, base: T): T;
  /** Reports whether two values encode alike. */
  equal(a: T, b: T): boolean;
  /** Returns a deep copy. If `into` is given, that is overwritten and returned. */
  copy(from: T, into?: T): T;
  /** Changes a value, in place, to what a peer would decode, and returns it. */
  round(value: T): T;
}

/** A struct that can be sent by itself. */
export interface MessageType<T = object> extends ValueType<T> {
  /** Its number on the wire, unique in its schema. */
  readonly id: number;
  readonly channel: number;
  /** Who may receive it. */
  readonly to: "both" | "server" | "client";
  /** The version of the schema that added it. Absent means the first. */
  readonly since?: number;
  /** The type that answers it, if it is a request. */
  readonly reply?: MessageType<unknown>;
}

/** A message that is answered by one of type R. */
export interface RequestType<T = object, R = object> extends MessageType<T> {
  readonly reply: MessageType<R>;
}

/** One code or one list of an entity, as replicate.Field describes it in Go. What is absent is zero, false or empty. */
export interface EntityField {
  /** Such as "Position.x". */
  readonly name: string;
  /** The width of its codes, from 1 to 64, or 0 for a list. */
  readonly bits: number;
  /** Whether a code is the bit pattern of a float32. */
  readonly float?: boolean;
  /** The code that costs nothing when an entity first appears. */
  readonly default?: Code;
  /** Whether only the entity's owner gets it. */
  readonly private?: boolean;
  /** A text that changes when the same code comes to stand for another value. */
  readonly meaning?: string;
  /** The version of the schema that added it. */
  readonly since?: number;
  /** The most items of a list. */
  readonly max?: number;
  /** The fields of each item, if it is a list. */
  readonly items?: readonly EntityField[];
  /** Whether it is the last field, which tells the users of one id apart. toCodes and fromCodes leave it out. */
  readonly life?: boolean;
}

/** A struct that can be replicated. */
export interface EntityType<T = object> extends ValueType<T> {
  /** The version of the schema that made it an entity. Absent means the first. */
  readonly entitySince?: number;
  /** Its codes, in order. */
  readonly fields: readonly EntityField[];
  /** Returns a code for each field, and after a list's count those of its items. Numbers out of range clamp. */
  toCodes(value: T): Code[];
  /** Undoes toCodes, from index `at`. Any codes give a valid value. If `into` is given, that is overwritten and returned. */
  fromCodes(codes: ArrayLike<Code>, into?: T, at?: number): T;
  /** Adds t × (to − from) to a value's continuous fields, in place. Angles, directions and rotations turn the short way. */
  advance(value: T, from: T, to: T, t: number): T;
  /**
   * Returns the state a fraction t of the way between two others. Beyond 1 it extrapolates. A field that is not continuous is
   * that of `from` until t reaches 1. If `into` is given, which must be neither of the two, that is overwritten and returned.
   */
  blend(from: T, to: T, t: number, into?: T): T;
  /** Returns the field that is tagged `position`, not a copy. */
  position?(value: T): Vec2 | Vec3;
  /** Returns the first field that is tagged `rotation`, not a copy. */
  rotation?(value: T): Quat;
  /** Returns the field that is tagged `parent`. */
  parent?(value: T): Ref | null;
}
