import { bytesToHex, hexToBytes, randomBytes } from "@noble/hashes/utils.js";

const ticketPrefix = "gw1-ticket-";
const ticketSize = 16;

/** Returns a random ticket, as text. A server learns it, so use another for each server. */
export function newTicket(): string {
  return ticketPrefix + bytesToHex(randomBytes(ticketSize));
}

/** Returns a ticket's bytes, or throws a TypeError. */
export function parseTicket(text: string): Uint8Array {
  return parse("ticket", text, ticketPrefix, ticketSize);
}

/** Returns a server's public key as bytes, or throws a TypeError. */
export function parseServerKey(text: string): Uint8Array {
  return parse("serverKey", text, "gw1-public-", 32);
}

// The error never quotes the text, which may be a secret.
function parse(name: string, text: string, prefix: string, size: number): Uint8Array {
  // \s takes in a byte order mark.
  const match = new RegExp(`^\\s*${prefix}([0-9a-fA-F]{${2 * size}})\\s*$`).exec(text);
  if (!match) {
    throw new TypeError(`${name} must be ${prefix} and then ${2 * size} hexadecimal digits`);
  }
  return hexToBytes(match[1]);
}
