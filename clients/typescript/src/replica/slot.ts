import { floatCode } from "./floats.ts";
import type { Int } from "./int64.ts";
import { type Form, type Kind, skipValue } from "./layout.ts";
import type { Row } from "./row.ts";

/** A value of a kind's public or private lists. It never changes, so the versions of an entity that only moves share it. */
export interface Lists {
  readonly codes: readonly Int[];
  /** How many versions in slots have it. */
  holders: number;
}

/** An entity's state as it arrived. */
export interface Version {
  tick: number;
  id: Int;
  kind: Kind;
  owned: boolean;
  open: Row;
  openLists: Lists;
  hidden: Row;
  hiddenLists: Lists;
  /** The public row that it was coded against, and how many ticks older that is, or 0. */
  older: Row;
  gap: number;
}

/** One entity as the client has it. It is the replica's own, and good until that next decodes. */
export interface EntityState {
  /** The server's id for it, which is a bigint only above 2^53 - 1. */
  readonly id: Int;
  /** Its index in the options' kinds. */
  readonly kind: number;
  /** The newest tick at which it is known to have had this state. */
  readonly tick: number;
  /** Whether it has private fields, and they are known. */
  readonly owned: boolean;
  /** One for each field, and after a list's count its items'. Each is a bigint only above 2^53 - 1. */
  readonly codes: readonly Int[];
}

/** Reports whether two rows or values are equal. */
export function sameCodes(a: readonly Int[], b: readonly Int[]): boolean {
  return a === b || (a.length === b.length && a.every((code, i) => code === b[i]));
}

/** Reports whether two versions are of one entity. */
export function sameEntity(a: Version, b: Version): boolean {
  return a.id === b.id && a.kind === b.kind;
}

/** Reports whether two versions of one entity say the same. */
export function sameState(a: Version, b: Version): boolean {
  const sameRows = a.owned === b.owned && sameCodes(a.open, b.open) && sameCodes(a.hidden, b.hidden);
  return sameRows && sameCodes(a.openLists.codes, b.openLists.codes) && sameCodes(a.hiddenLists.codes, b.hiddenLists.codes);
}

/** A place for an entity. Even when it is empty it keeps the versions that may yet be baselines. */
export class Slot implements EntityState {
  /** Oldest first. */
  readonly versions: Version[] = [];
  last: Version;
  present = false;
  born: Int = 0;
  tick = 0;
  #codes: readonly Int[] | undefined;

  constructor(first: Version) {
    this.last = first;
  }

  get id(): Int {
    return this.last.id;
  }

  get kind(): number {
    return this.last.kind.listed;
  }

  get owned(): boolean {
    return this.last.owned;
  }

  /** Tells the users of one id apart. It is 0 for a kind that cannot be referred to. */
  get life(): number {
    return this.last.kind.form.members.at(-1)?.life ? (this.last.open.at(-1) as number) : 0;
  }

  get codes(): readonly Int[] {
    this.#codes ??= codesOf(this.last);
    return this.#codes;
  }

  /** Makes a version the entity's state. */
  append(version: Version): void {
    this.versions.push(version);
    this.last = version;
    this.tick = version.tick;
    this.#codes = undefined;
  }

  /** Finds the version of some age at a tick, the newest if there are several. An age of 0 names the last. */
  baseline(tick: number, age: Int): Version | undefined {
    for (let i = this.versions.length - 1; i >= 0; i--) {
      if (age === 0 || tick - this.versions[i].tick === age) {
        return this.versions[i];
      }
    }
    return undefined;
  }
}

/** Returns a version's codes, as our schema has them. */
function codesOf(version: Version): Int[] {
  const { kind } = version;
  const codes = joinCodes(version);
  if (!kind.newest) {
    return codes;
  }
  const wider: Int[] = [];
  widen(kind.newest, kind.version, codes.values(), wider);
  return wider;
}

/** Puts a version's rows and lists in the order of its kind's fields. */
function joinCodes(version: Version): Int[] {
  const codes: Int[] = [];
  let openColumn = 0;
  let hiddenColumn = 0;
  let openAt = 0;
  let hiddenAt = 0;
  for (const member of version.kind.form.members) {
    if (!member.item) {
      const number = member.private ? version.hidden[hiddenColumn++] : version.open[openColumn++];
      codes.push(member.float ? floatCode(number as number) : number);
      continue;
    }
    const own = member.private || (member.item.hasPrivate && version.owned);
    const from = own ? version.hiddenLists.codes : version.openLists.codes;
    let at = own ? hiddenAt : openAt;
    if (!member.private) {
      openAt = skipValue(member, version.openLists.codes, openAt);
    }
    if (member.private || member.item.hasPrivate) {
      hiddenAt = skipValue(member, version.hiddenLists.codes, hiddenAt);
    }
    for (const end = own ? hiddenAt : openAt; at < end; at++) {
      codes.push(from[at]);
    }
  }
  return codes;
}

/** Copies a value of an older version of the schema, with defaults for the fields that it lacks. */
function widen(form: Form, version: number, codes: Iterator<Int>, into: Int[]): void {
  for (const member of form.members) {
    const code: Int = member.since > version ? member.default : codes.next().value;
    into.push(code);
    for (let i = 0; member.item && i < code; i++) {
      widen(member.item, version, codes, into);
    }
  }
}
