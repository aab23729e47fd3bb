import { chacha20poly1305 } from "@noble/ciphers/chacha.js";
import { x25519 } from "@noble/curves/ed25519.js";
import { hkdf } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes } from "@noble/hashes/utils.js";

/** The keys of a connection's two directions. */
export interface Keys {
  toServer: Uint8Array;
  toClient: Uint8Array;
}

/** The client's half of Noise NK, after its first message. */
export interface Initiator {
  /** The first message's payload, sealed. */
  sealed: Uint8Array;
  /** Opens the second message. It throws if that fails, and can then be given another. */
  finish(serverEphemeral: Uint8Array, sealed: Uint8Array): { payload: Uint8Array; keys: Keys };
}

/** Begins a handshake with the holder of `serverKey`. It throws if that is not a usable key. */
export function initiate(prologue: Uint8Array, serverKey: Uint8Array, secret: Uint8Array, ephemeral: Uint8Array, payload: Uint8Array): Initiator {
  const name = new TextEncoder().encode("Noise_NK_25519_ChaChaPoly_SHA256");
  const nonce = new Uint8Array(12);
  const hash = mix(mix(mix(name, prologue), serverKey), ephemeral);
  const [chain, key] = derive(name, x25519.getSharedSecret(secret, serverKey));
  const sealed = chacha20poly1305(key, nonce, hash).encrypt(payload);
  return {
    sealed,
    finish(serverEphemeral, response) {
      const [lastChain, lastKey] = derive(chain, x25519.getSharedSecret(secret, serverEphemeral));
      const opened = chacha20poly1305(lastKey, nonce, mix(mix(hash, sealed), serverEphemeral)).decrypt(response);
      const [toServer, toClient] = derive(lastChain, new Uint8Array());
      return { payload: opened, keys: { toServer, toClient } };
    },
  };
}

function mix(hash: Uint8Array, bytes: Uint8Array): Uint8Array {
  return sha256(concatBytes(hash, bytes));
}

function derive(chain: Uint8Array, secret: Uint8Array): [Uint8Array, Uint8Array] {
  const both = hkdf(sha256, secret, chain, undefined, 64);
  return [both.slice(0, 32), both.slice(32)];
}
