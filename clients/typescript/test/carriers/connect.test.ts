import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { afterEach, expect, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { isVouchedFor, parseAddress } from "../../src/carriers/address.ts";
import { connect, dial } from "../../src/carriers/connect.ts";
import { fetchOffer } from "../../src/carriers/offer.ts";

let server: Server | undefined;

/** Serves one answer on loopback, and returns the address. */
async function serve(status: number, body: string): Promise<string> {
  const made = createServer((_, response) => response.writeHead(status).end(body));
  server = made;
  await new Promise<void>((listening) => made.listen(0, "127.0.0.1", listening));
  return `http://127.0.0.1:${(made.address() as AddressInfo).port}`;
}

afterEach(() => {
  server?.closeAllConnections();
  server?.close();
  vi.unstubAllGlobals();
});

test.each([
  ["https://play.example.com", "https://play.example.com/gamewire", true],
  ["WSS://play.example.com:8443/a?b#c", "https://play.example.com:8443/a?b", true],
  ["ws://localhost:80/", "http://localhost/gamewire", true],
  ["http://[::1]:1", "http://[::1]:1/gamewire", true],
  ["http://127.0.0.1.example.com", "http://127.0.0.1.example.com/gamewire", false],
  ["/play", "http://page.example.com/play", false],
])("%s means %s", (text, href, vouched) => {
  vi.stubGlobal("location", { href: "http://page.example.com/index.html" });
  expect([parseAddress(text).href, isVouchedFor(parseAddress(text))]).toEqual([href, vouched]);
});

test.each(["", "example.com", "localhost:8080", "/gamewire", "ftp://example.com", "https://a:b@example.com"])("%j is no address", (text) => {
  expect(() => parseAddress(text)).toThrow(/must be an http or https URL/);
});

test("a key is needed where nothing vouches for the server, and a carrier must exist", async () => {
  const address = await serve(404, "");
  // The missing carrier keeps this from ever reaching the network.
  await expect(connect("http://play.invalid", { carrier: "udp" as never })).rejects.toThrow(/serverKey, or use https/);
  await expect(connect(address, { carrier: "udp" as never })).rejects.toThrow(/carrier must be/);
});

test("a server that is not Gamewire's is unreachable", async () => {
  await expect(connect(await serve(404, ""))).rejects.toMatchObject({ code: "unreachable", reason: expect.stringContaining("404") });
});

test("a close code names the refusal, and what comes before it does no harm", async () => {
  const address = await serve(404, "");
  new WebSocketServer({ server }).on("connection", (socket) => {
    socket.send("text");
    socket.send(new Uint8Array());
    socket.send(new Uint8Array(1452).fill(0x82));
    socket.close(4403);
  });
  await expect(connect(address)).rejects.toMatchObject({ code: "origin", remote: true });
});

test("a signal cancels a connect", async () => {
  const address = await serve(404, "");
  const cancel = new AbortController();
  const closed = new Promise((done) => {
    new WebSocketServer({ server }).on("connection", (socket) => {
      socket.on("close", done);
      cancel.abort("enough");
    });
  });
  await expect(connect(address, { signal: cancel.signal })).rejects.toBe("enough");
  await closed;
  expect(() => dial(address, { signal: cancel.signal })).toThrow("enough");
});

test("an offer gives WebTransport's address and hashes", async () => {
  const address = parseAddress(await serve(200, '{"gamewire": 1, "webTransport": {"port": 9, "hashes": ["AQI="]}, "more": 0}'));
  expect(await fetchOffer(address, new AbortController().signal)).toMatchObject({
    urls: ["https://127.0.0.1:9/gamewire"],
    options: { serverCertificateHashes: [{ algorithm: "sha-256", value: Uint8Array.of(1, 2) }] },
  });
});

test.each([
  [403, '{"gamewire": 1, "refused": "origin"}', /origin/],
  [200, '{"gamewire": 1}', /does not offer/],
  [200, '{"gamewire": 1, "webTransport": {"port": "9@other.invalid"}}', /does not offer/],
  [200, " ".repeat(100_000), /too long/],
])("answer %# is no offer", async (status, body, message) => {
  await expect(fetchOffer(parseAddress(await serve(status, body)), new AbortController().signal)).rejects.toThrow(message);
});
