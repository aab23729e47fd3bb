import { equalBytes } from "@noble/ciphers/utils.js";
import { x25519 } from "@noble/curves/ed25519.js";
import { check, Reader, Writer } from "./bytes.ts";
import { ConnectionError } from "./errors.ts";
import { type Initiator, initiate, type Keys } from "./noise.ts";
import { encodeParameters, readParameters, type ServerParameters } from "./parameters.ts";
import type { Settings } from "./settings.ts";

const helloType = 0x01;
const initType = 0x02;
const replyType = 0x81;
const responseType = 0x82;
const helloSize = 128;
const version = 1;

const resendInterval = 250;
// A lossless carrier loses nothing, but a crowded server may ignore a handshake.
const losslessResendInterval = 1000;
// After this many the cookie may be at fault, so a new one is asked for.
const initsPerCookie = 4;
// A reply is not authenticated, so a bad one is believed only if it comes twice and no good one does for this long.
const doubtPeriod = 1000;

/** What a handshake that succeeds leads to. */
export interface Agreement {
  server: ServerParameters;
  keys: Keys;
  /** The round trip that it took. */
  rtt: number;
}

/** The client's side of the handshake. */
export class Handshake {
  /** When {@link transmit} next has a datagram. */
  deadline = 0;
  /** Since when the server has owed an answer. */
  waitingSince = Infinity;
  /** What bad replies suggest, which is a likelier reason than silence for a connect to time out. */
  doubt?: ConnectionError;

  readonly #secret: Uint8Array;
  readonly #ephemeral: Uint8Array;
  readonly #parameters: Uint8Array;
  #serverKey?: Uint8Array;
  #noise?: Initiator;
  #cookie?: Uint8Array;
  #inits = 0;
  #sentAt = 0;
  #doubtSince = Infinity;

  constructor(settings: Settings, random: (size: number) => Uint8Array) {
    this.#secret = random(32);
    this.#ephemeral = x25519.getPublicKey(this.#secret);
    this.#parameters = encodeParameters(settings, random(8));
    this.#serverKey = settings.serverKey;
  }

  /** Goes back to hellos, since a cookie is good from one address only. */
  moved(): void {
    this.#cookie = undefined;
    this.deadline = 0;
    this.waitingSince = Infinity;
  }

  /** Returns a hello or an init, if one is due. */
  transmit(now: number, lossless: boolean): Uint8Array | undefined {
    if (now < this.deadline) {
      return undefined;
    }
    this.deadline = now + (lossless ? losslessResendInterval : resendInterval);
    this.waitingSince = Math.min(this.waitingSince, now);
    const writer = new Writer();
    if (this.#noise && this.#cookie && this.#inits < initsPerCookie) {
      if (this.#inits++ === 0) {
        this.#sentAt = now;
      }
      writer.uint(initType).uint(version).uint(version).uint(version);
      return writer.bytes(this.#cookie).bytes(this.#ephemeral).bytes(this.#noise.sealed).written();
    }
    this.#cookie = undefined;
    writer.uint(helloType).bytes(magic()).uint(version).uint(version).bytes(this.#ephemeral);
    writer.length = helloSize;
    return writer.written();
  }

  /** Takes any datagram, and returns the outcome if it decides one. */
  receive(datagram: Uint8Array, now: number): Agreement | ConnectionError | undefined {
    try {
      const reader = new Reader(datagram);
      const type = reader.uint(1);
      if (type === replyType) {
        return this.#receiveReply(reader, now);
      }
      check(type === responseType && this.#noise && equalBytes(reader.bytes(8), this.#ephemeral.subarray(0, 8)));
      const { payload, keys } = this.#noise.finish(reader.bytes(32), reader.bytes(reader.left));
      const server = readParameters(payload);
      return server instanceof ConnectionError ? server : { server, keys, rtt: now - this.#sentAt };
    } catch {
      // It is malformed or forged, and so is dropped.
      return undefined;
    }
  }

  #receiveReply(reader: Reader, now: number): ConnectionError | undefined {
    check(equalBytes(reader.bytes(32), this.#ephemeral));
    const cookie = reader.bytes(20);
    const chosen = reader.uint(1);
    const key = new Uint8Array(reader.bytes(32));
    check(reader.left === 0 && !this.#cookie);
    if (chosen !== version || !equalBytes(key, this.#serverKey ?? key)) {
      if (this.#noise) {
        return undefined;
      }
      this.waitingSince = Infinity;
      this.doubt = new ConnectionError(chosen === version ? "server-key" : "version");
      this.#doubtSince = Math.min(this.#doubtSince, now);
      return now - this.#doubtSince >= doubtPeriod ? this.doubt : undefined;
    }
    const prologue = new Writer().bytes(magic()).uint(version).uint(version).uint(version).written();
    this.#noise ??= initiate(prologue, key, this.#secret, this.#ephemeral, this.#parameters);
    this.#serverKey = key;
    this.#cookie = new Uint8Array(cookie);
    // A carrier that drops every init must not look sound because it answers hellos.
    if (this.#inits === 0) {
      this.waitingSince = Infinity;
    }
    this.#inits = 0;
    this.deadline = 0;
    this.doubt = undefined;
    return undefined;
  }
}

function magic(): Uint8Array {
  return new TextEncoder().encode("gamewire");
}
