import { x25519 as readyMade } from "@noble/curves/ed25519.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { expect, test } from "vitest";
import { x25519 } from "../../src/transport/x25519.ts";
import { golden } from "./golden.ts";

test("the curve agrees with RFC 7748's key pair, and with Noble's own", () => {
  expect(x25519.getPublicKey(golden["server-secret"])).toEqual(golden["server-public"]);
  for (let seed = 0; seed < 16; seed++) {
    const secret = sha256(Uint8Array.of(seed));
    const point = sha256(secret);
    expect(x25519.getSharedSecret(secret, point)).toEqual(readyMade.getSharedSecret(secret, point));
    expect(secret).toEqual(sha256(Uint8Array.of(seed)));
  }
});

test("a point of low order is refused", () => {
  expect(() => x25519.getSharedSecret(golden["server-secret"], new Uint8Array(32))).toThrow();
});
