import type { EntityType, MessageType, ValueType } from "./types.ts";

/** What generated code says of its schema. */
export interface SchemaParts {
  /** A hash of all that matters on the wire, in 16 hex digits, for each version from 1. */
  readonly fingerprints: readonly string[];
  readonly messages: readonly MessageType<unknown>[];
  readonly kinds: readonly EntityType<unknown>[];
  readonly inputs: readonly ValueType<unknown>[];
}

/** The types of one build of a game. `gamewire gen --typescript` exports one, named `schema`. */
export class Schema {
  /** The highest N that the schema marks with `since=N`, or 1. */
  readonly version: number;
  readonly messages: readonly MessageType<unknown>[];
  /** Its entities, in the order that the server's schema has. */
  readonly kinds: readonly EntityType<unknown>[];
  /** Its inputs, in the order that the server's schema has. */
  readonly inputs: readonly ValueType<unknown>[];
  readonly #fingerprints: readonly string[];
  readonly #byId: Map<number, MessageType<unknown>>;

  constructor(parts: SchemaParts) {
    this.version = parts.fingerprints.length;
    this.messages = parts.messages;
    this.kinds = parts.kinds;
    this.inputs = parts.inputs;
    this.#fingerprints = parts.fingerprints;
    this.#byId = new Map(parts.messages.map((type) => [type.id, type]));
  }

  /** Returns the protocol to connect with. A server that was built from another schema then refuses the client by name. */
  protocol(game: string): string {
    return `${game}#${this.#fingerprints[this.version - 1]}`;
  }

  /** Returns the protocol of each version, from 1. With an older one, a client plays on a server of that version. */
  protocols(game: string): string[] {
    return this.#fingerprints.map((fingerprint) => `${game}#${fingerprint}`);
  }

  /** Returns the version that a protocol names: the newest, unless it has the fingerprint of an older. */
  versionOf(protocol: string): number {
    return this.protocols("").findIndex((suffix) => protocol.endsWith(suffix)) + 1 || this.version;
  }

  /** Returns the message type with an id. */
  find(id: number): MessageType<unknown> | undefined {
    return this.#byId.get(id);
  }
}
