import type { EntityField } from "../codec/types.ts";
import { pushVarint } from "../timeline/varint.ts";
import { crc32 } from "./crc32.ts";
import { floatNumber } from "./floats.ts";
import { type Int, narrow } from "./int64.ts";
import { type Plan, plainPlan } from "./model.ts";
import type { Row } from "./row.ts";
import type { Lists } from "./slot.ts";

/** A kind of entity. A generated EntityType is one. */
export interface EntityLayout {
  /** That of the Go type, or "" if the server's layout is given as `Fields`. */
  readonly name: string;
  readonly fields: readonly EntityField[];
  /** The version of the schema that added it. */
  readonly entitySince?: number;
}

/** Describes a world, as the server's `replicate.Config` does. */
export interface ReplicaOptions {
  /** In the server's order, as a generated schema's `kinds` are. */
  kinds: readonly EntityLayout[];
  /** How many states of an entity are kept as baselines: 64 by default, and at most 1,024. It must equal the server's. */
  history?: number;
  /** The most entities in view: 4,096 by default, and at most 1,048,576. */
  maxEntities?: number;
  /** Bounds the lists that a server can make the replica hold, at 8 bytes a code: 64 MiB by default. */
  maxListBytes?: number;
  /** Bounds the rest of the entities' states. By default only `maxEntities` and `history` do. */
  maxStateBytes?: number;
  /** The connection's version of the schema, if it is not the newest. Newer fields then read as their defaults. */
  version?: number;
}

/** The most entities in any view, and the most codes in one value. */
export const mostEntities = 2 ** 20;
export const mostCodes = 2 ** 20;
const formatVersion = 3;

/** One field of a form, with nothing left out. */
export interface Member extends Required<Omit<EntityField, "items">> {
  /** Absent for a number. */
  item: Form | undefined;
}

/** The fields of an entity or of a list's item. A value of it is a code for each number, and for each list a count and that many items. */
export interface Form {
  members: readonly Member[];
  /** A value, whose lists are empty. */
  defaults: readonly Int[];
  hasLists: boolean;
  /** Whether any field is private, here or in an item. */
  hasPrivate: boolean;
}

/** A field as it travels: an unsigned number of some width. */
export interface Column {
  width: number;
  float: boolean;
}

/** A kind's public fields, or its private ones. */
export interface Shape {
  columns: readonly Column[];
  defaults: Row;
  plain: Plan;
  lists: Form;
  empty: Lists;
}

/** A kind, as the connection's version of the schema has it. */
export interface Kind {
  name: string;
  /** Its number in messages, and its index in the options. */
  index: number;
  listed: number;
  form: Form;
  open: Shape;
  hidden: Shape;
  version: number;
  /** The form of our own version, if that may have more. */
  newest: Form | undefined;
}

/** Options that have been checked. */
export interface Layout {
  kinds: readonly Kind[];
  history: number;
  maxEntities: number;
  maxListBytes: number;
  maxStateBytes: number;
  hasLists: boolean;
  fingerprint: number;
}

/** Checks and completes a replica's options. */
export function makeLayout(options: ReplicaOptions): Layout {
  const { history = 64, maxEntities = 4096, maxListBytes = 64 << 20, maxStateBytes = Infinity, version = Infinity } = options;
  checkRange("history", history, 1, 1024);
  checkRange("maxEntities", maxEntities, 1, mostEntities);
  const known = options.kinds.filter((kind) => (kind.entitySince ?? 0) <= version);
  const kinds = (known.length > 0 ? known : [{ name: "", fields: [] }]).map((kind, index): Kind => {
    const form = formOf(kind.fields, version);
    const newest = version === Infinity ? undefined : formOf(kind.fields, Infinity);
    const listed = Math.max(options.kinds.indexOf(kind), 0);
    return { name: kind.name, index, listed, form, open: shapeOf(form, false), hidden: shapeOf(form, true), version, newest };
  });

  const described = [formatVersion];
  pushVarint(described, history);
  for (const kind of kinds) {
    pushText(described, kind.name);
    pushForm(described, kind.form);
  }
  const hasLists = kinds.some((kind) => kind.form.hasLists);
  return { kinds, history, maxEntities, maxListBytes, maxStateBytes, hasLists, fingerprint: crc32(described) };
}

/** Returns the index after the member's value that begins at `at`. */
export function skipValue(member: Member, codes: readonly Int[], at: number): number {
  return member.item ? skipItems(member.item, codes, at + 1, codes[at] as number) : at + 1;
}

/** Returns the index after some values of a form that begin at `at`. */
export function skipItems(form: Form, codes: readonly Int[], at: number, count: number): number {
  if (!form.hasLists) {
    return at + count * form.members.length;
  }
  for (; count > 0; count--) {
    for (const member of form.members) {
      at = skipValue(member, codes, at);
    }
  }
  return at;
}

function checkRange(name: string, value: number, least: number, most: number): void {
  if (!(Number.isInteger(value) && value >= least && value <= most)) {
    throw new RangeError(`${name} is ${value}, outside ${least}..${most}`);
  }
}

function formOf(fields: readonly EntityField[], version: number): Form {
  const members = fields.map(({ items, ...field }): Member => {
    checkRange(`the width of ${field.name}`, field.bits, items ? 0 : field.float ? 32 : 1, field.float ? 32 : 64);
    checkRange(`the max of ${field.name}`, field.max ?? 0, 0, mostCodes);
    const absent = { float: false, private: false, life: false, meaning: "", since: 0, max: 0 };
    return Object.assign(absent, field, { default: narrow(field.default ?? 0), item: items && formOf(items, version) });
  });
  return formWith(members.filter((member) => member.since <= version));
}

function formWith(members: readonly Member[]): Form {
  return {
    members,
    defaults: members.map((member) => member.default),
    hasLists: members.some((member) => member.item),
    hasPrivate: members.some((member) => member.private || member.item?.hasPrivate),
  };
}

function shapeOf(form: Form, hidden: boolean): Shape {
  const numbers = form.members.filter((member) => !member.item && member.private === hidden);
  // A list whose items have private fields is in both shapes: without them, and whole.
  const lists = formWith(form.members.filter((member) => member.item && (hidden ? member.private || member.item.hasPrivate : !member.private)));
  return {
    columns: numbers.map(({ bits, float }) => ({ width: float ? 33 : bits, float })),
    defaults: numbers.map((member) => (member.float ? floatNumber(member.default as number) : member.default)),
    plain: plainPlan(numbers.length),
    lists,
    empty: { codes: lists.defaults, holders: 1 },
  };
}

function pushText(bytes: number[], text: string): void {
  const utf8 = new TextEncoder().encode(text);
  pushVarint(bytes, utf8.length);
  bytes.push(...utf8);
}

function pushForm(bytes: number[], form: Form): void {
  pushVarint(bytes, form.members.length);
  for (const member of form.members) {
    pushText(bytes, member.name);
    bytes.push(member.bits, (member.float ? 1 : 0) | (member.private ? 2 : 0) | (member.item ? 4 : 0) | (member.life ? 8 : 0));
    pushVarint(bytes, member.default);
    pushText(bytes, member.meaning);
    if (member.item) {
      pushVarint(bytes, member.max);
      pushForm(bytes, member.item);
    }
  }
}
