import { pow } from "@noble/curves/abstract/modular.js";
import { montgomery } from "@noble/curves/abstract/montgomery.js";

const P = 2n ** 255n - 19n;

/**
 * X25519, as the library's ladder with the constants of RFC 7748, section 5. The library's ready-made one brings all of
 * Ed25519 with it, to speed up the making of many keys. A client makes one.
 */
export const x25519 = /* @__PURE__ */ montgomery({
  P,
  type: "x25519",
  powPminus2: (x) => pow(x, P - 2n, P),
  adjustScalarBytes(scalar) {
    scalar[0] &= 248;
    scalar[31] &= 127;
    scalar[31] |= 64;
    return scalar as Uint8Array<ArrayBuffer>;
  },
});
