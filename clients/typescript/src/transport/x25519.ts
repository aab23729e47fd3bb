import { pow } from "@noble/curves/abstract/modular.js";
import { montgomery, type MontgomeryECDH } from "@noble/curves/abstract/montgomery.js";

const prime = 2n ** 255n - 19n;

/**
 * Noble's Montgomery ladder, with the parameters of RFC 7748. Its ready-made `x25519` also brings in the Edwards curve, to make
 * many keys faster, which a page would download in order to make one.
 */
export const x25519: MontgomeryECDH = /* @__PURE__ */ montgomery({
  P: prime,
  type: "x25519",
  powPminus2: (x) => pow(x, prime - 2n, prime),
  // Section 5, decodeScalar25519.
  adjustScalarBytes(bytes) {
    bytes[0] &= 248;
    bytes[31] = (bytes[31] & 127) | 64;
    return bytes as Uint8Array<ArrayBuffer>;
  },
});
