import { ConnectionError } from "../transport/errors.ts";

const longestOffer = 16 << 10;

/** Where a server takes WebTransport sessions. */
export interface WebTransportOffer {
  /** Any of them may be the one that works. */
  urls: string[];
  options: WebTransportOptions;
}

/** Asks a web address for its WebTransport. It throws if there is none, or if the answer makes no sense. */
export async function fetchOffer(address: URL, signal: AbortSignal): Promise<WebTransportOffer> {
  // A redirect could lead away from the TLS that vouches for the certificates' hashes.
  const response = await fetch(address, { signal, cache: "no-store", redirect: "error" });
  const { gamewire, refused, webTransport } = JSON.parse(await readText(response));
  if (gamewire === 1 && refused === "origin") {
    throw new ConnectionError("origin", { remote: true });
  }
  if (gamewire !== 1 || !Number.isInteger(webTransport?.port)) {
    throw new Error("the server does not offer WebTransport");
  }
  const hashes: string[] | undefined = webTransport.hashes;
  // A browser tries only one of the addresses of localhost, where the server may not listen. Hashes vouch for it under any name.
  const hosts = hashes && address.hostname === "localhost" ? ["127.0.0.1", "[::1]"] : [address.hostname];
  return {
    urls: hosts.map((host) => `https://${host}:${webTransport.port}${address.pathname}${address.search}`),
    options: {
      congestionControl: "low-latency",
      requireUnreliable: true,
      serverCertificateHashes: hashes?.map((hash) => ({ algorithm: "sha-256", value: Uint8Array.from(atob(hash), (c) => c.charCodeAt(0)) })),
    },
  };
}

async function readText(response: Response): Promise<string> {
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  while (text.length <= longestOffer) {
    const { done, value } = await reader.read();
    if (done) {
      return text;
    }
    text += value;
  }
  throw new Error("the answer is too long for a Gamewire server's");
}
