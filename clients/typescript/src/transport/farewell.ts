import { type Reader, Writer } from "./bytes.ts";
import { type CloseCode, ConnectionError } from "./errors.ts";

// By their numbers on the wire.
const causes: CloseCode[] = [
  "game",
  "shutdown",
  "replaced",
  "violation",
  "timeout",
  "server-full",
  "draining",
  "protocol",
  "channel-mismatch",
  "token-missing",
  "token-invalid",
  "token-expired",
  "token-server",
  "game",
  "address-limit",
  "user-limit",
  "memory",
  "path-mtu",
];
const abortedCause = 13;
const maxReason = 255;

/** Reads why the server refuses or ends a connection. */
export function readFarewell(reader: Reader): ConnectionError {
  const code = causes[reader.uint(1)] ?? "game";
  const gameCode = reader.varint(0, 2 ** 32 - 1);
  const reason = new TextDecoder().decode(reader.sized(maxReason));
  return new ConnectionError(code, { gameCode, reason, remote: true });
}

/** Encodes why we end a connection. Only a close that has waited for its messages is `graceful`. */
export function encodeFarewell(error: ConnectionError, graceful: boolean): Uint8Array {
  const named = graceful || error.code === "violation" || error.code === "timeout";
  const reason = new Uint8Array(maxReason);
  const { written } = new TextEncoder().encodeInto(error.code === "game" || named ? error.reason : error.message, reason);
  return new Writer()
    .uint(named ? causes.indexOf(error.code) : abortedCause)
    .varint(error.gameCode)
    .sized(reason.subarray(0, written))
    .written();
}
