// The header of every message, and the body of a failure. docs/schema-format.md gives their bytes.
import { uint } from "../codec/integers.ts";
import type { BitReader } from "../codec/reader.ts";
import { BitWriter } from "../codec/writer.ts";
import { type DropCause, RequestError } from "./errors.ts";

// Both are in the order of their numbers on the wire.
const kinds = ["plain", "request", "reply", "failure"] as const;
const causes = ["game", "unhandled", "malformed", "direction", "not-in-schema"] as const;

const MAX_REASON_BYTES = 1024;
const gameCodes = uint(32, "varint");

/** What precedes a body. */
export interface Header {
  kind: (typeof kinds)[number];
  /** That of the body's type or, in a failure, of the request's. */
  id: number;
  /** Pairs a request with its answer. */
  serial: bigint;
}

/** Reads a header, unless it is damaged. */
export function readHeader(r: BitReader): Header | undefined {
  const first = Number(r.uvarint(34));
  const kind = kinds[first % 4];
  const serial = kind === "plain" ? 0n : r.uvarint();
  return r.error === undefined ? { kind, id: Math.floor(first / 4), serial } : undefined;
}

/** Returns a writer that holds a header. */
export function begin({ kind, id, serial }: Header, version?: number): BitWriter {
  const w = new BitWriter(version);
  w.uvarint(BigInt(4 * id + kinds.indexOf(kind)));
  if (kind !== "plain") {
    w.uvarint(serial);
  }
  return w;
}

/** Returns the message that refuses a request, because it was dropped or with the game's error. */
export function encodeFailure(request: Header, why: DropCause | RequestError): Uint8Array {
  const w = begin({ ...request, kind: "failure" });
  w.bits(causes.indexOf(typeof why === "string" ? why : "game"), 8);
  if (typeof why !== "string") {
    const reason = new Uint8Array(MAX_REASON_BYTES);
    gameCodes.write(w, why.gameCode);
    w.raw(reason.subarray(0, new TextEncoder().encodeInto(why.reason, reason).written));
  }
  return w.finish();
}

/** Reads the body of a failure. The result means nothing if the reader fails. */
export function readFailure(r: BitReader): RequestError {
  const cause = causes[r.bits(8)] ?? "unhandled";
  if (cause !== "game") {
    return new RequestError(cause);
  }
  const gameCode = gameCodes.read(r);
  if (r.remaining > 8 * MAX_REASON_BYTES) {
    r.fail("a failure's text exceeds 1,024 bytes");
  }
  const reason = new TextDecoder("utf-8", { ignoreBOM: true }).decode(r.raw(r.remaining / 8));
  return new RequestError(cause, { gameCode, reason });
}
