import { createPrivateKey, createPublicKey, diffieHellman, hash } from "node:crypto";
import { expect, test } from "vitest";
import { x25519 } from "../../src/transport/x25519.ts";

// What DER puts before a raw key.
const privatePrefix = Buffer.from("302e020100300506032b656e04220420", "hex");
const publicPrefix = Buffer.from("302a300506032b656e032100", "hex");

test("keys and shared secrets equal OpenSSL's, whatever bits are set", () => {
  for (let i = 0; i < 24; i++) {
    const secret = hash("sha256", `secret ${i}`, "buffer");
    const peer = hash("sha256", `peer ${i}`, "buffer");
    const privateKey = createPrivateKey({ key: Buffer.concat([privatePrefix, secret]), format: "der", type: "pkcs8" });
    const publicKey = createPublicKey({ key: Buffer.concat([publicPrefix, peer]), format: "der", type: "spki" });
    const ours = createPublicKey(privateKey).export({ format: "der", type: "spki" }).subarray(publicPrefix.length);
    expect(Buffer.from(x25519.getPublicKey(secret))).toEqual(ours);
    expect(Buffer.from(x25519.getSharedSecret(secret, peer))).toEqual(diffieHellman({ privateKey, publicKey }));
  }
});

test.each([0, 1])("the point %i, whose secret anyone knows, is refused", (u) => {
  expect(() => x25519.getSharedSecret(new Uint8Array(32).fill(7), new Uint8Array(32).fill(u, 0, 1))).toThrow();
});
