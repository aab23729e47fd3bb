// The test plays the server, with the bytes of docs/schema-format.md. Each message begins with id << 2 | kind.
import { describe, expect, test, vi } from "vitest";
import { CodecError, type ConnectionEvent, ConnectionError, type MessageResult, RequestError, Router, type RouterOptions, Schema, wire } from "../../src/index.ts";
import { damage, seeded } from "../codec/random.ts";
import { Bought, Buy, Haggle, Offer, Pulse, Said, Say, schema, Score } from "./gamewire_gen.ts";

class Server {
  protocol = schema.protocol("duel");
  time = 0;
  result: MessageResult = "queued";
  readonly events: ConnectionEvent[] = [];
  /** Each message that the client sent, after its channel. */
  readonly got: number[][] = [];
  readonly logged: string[] = [];
  readonly router: Router;

  constructor(options: RouterOptions = {}) {
    this.router = new Router(this, schema, { log: (line) => this.logged.push(line), ...options });
  }

  now(): number {
    return this.time;
  }

  poll(): ConnectionEvent | undefined {
    return this.events.shift();
  }

  send(channel: number, data: Uint8Array): MessageResult {
    this.got.push([channel, ...data]);
    return this.result;
  }

  queue(...bytes: number[]): void {
    this.events.push({ type: "message", at: this.time, channel: 0, data: Uint8Array.from(bytes) });
  }

  tell(...bytes: number[]): void {
    this.queue(...bytes);
    this.router.poll();
  }
}

describe("messages", () => {
  test("go on their channel, after their id", () => {
    const { router, got } = new Server();
    expect(router.send(Say, { text: "a" })).toBe("queued");
    router.send(Pulse, { count: 258 });
    expect(got).toEqual([[0, 1 << 2, 0x41, 0x18], [1, 7 << 2, 2, 1, 0, 0]]);
  });

  test("reach each handler in order, as a value of its own", () => {
    const server = new Server();
    const seen: Score[] = [];
    const stop = server.router.on(Score, (score) => seen.push(Object.assign(score, { hits: 0 })));
    server.router.on(Score, (score) => seen.push(score));
    const score = [0xb0, 0x09, 5, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0x80];
    server.tell(...score);
    stop();
    server.tell(...score);
    expect(seen).toEqual([0, 5, 5].map((hits) => ({ hits, epoch: 1n - 2n ** 63n })));
  });

  test("skip a handler that another removes or adds meanwhile", () => {
    const server = new Server();
    const other = vi.fn<() => void>();
    server.router.on(Said, () => {
      stop();
      server.router.on(Said, other);
    });
    const stop = server.router.on(Said, other);
    server.tell(2 << 2, 0);
    expect(other).not.toHaveBeenCalled();
  });

  test("go on after a handler throws, and leave other events to the game", () => {
    const server = new Server();
    const handler = vi.fn<() => void>().mockImplementationOnce(() => JSON.parse(""));
    const raw: ConnectionEvent = { type: "message", at: 0, channel: 2, data: Uint8Array.of(2 << 2, 0) };
    server.router.on(Said, handler);
    server.queue(2 << 2, 0);
    server.queue(2 << 2, 0);
    server.events.push(raw);
    expect(() => server.router.poll()).toThrow(SyntaxError);
    expect([server.router.poll(), server.router.poll()]).toEqual([raw, undefined]);
    expect(handler).toHaveBeenCalledTimes(2);
  });

  test("that the game may not send or handle throw, and nothing is sent", async () => {
    const { router, got } = new Server();
    expect(() => router.send(Said, { text: "" })).toThrow("only the server may send Said");
    expect(() => router.on(Say, () => {})).toThrow("only the client may send Say");
    expect(() => router.send(Buy, { item: 1 })).toThrow("send it with call");
    expect(() => router.send({ ...Say }, { text: "" })).toThrow("not a message of the router's schema");
    expect(() => router.send(Say, { text: "é".repeat(21) })).toThrow("Say: text: 42 bytes exceed the limit of 40");
    await expect(router.call(Buy, { item: 256 })).rejects.toThrow(CodecError);
    await expect(router.call(Buy, { item: 1 }, { timeout: NaN })).rejects.toThrow(RangeError);
    expect(got).toEqual([]);
  });

  test("of a newer version are not sent to an older server, nor are newer fields", () => {
    const fields = { old: wire.uint(8), added: wire.withDefault(wire.uint(8), 7) };
    const body = wire.struct<{ old: number; added: number }>({ name: "Price", maxBytes: 3, fields, since: { added: 2 } });
    const Price = wire.message(body, { id: 0, channel: 0, to: "both" });
    const Sale = wire.message(body, { id: 1, channel: 1, to: "both", since: 2 });
    const both = new Schema({ fingerprints: ["01", "02"], messages: [Price, Sale], kinds: [], inputs: [] });
    const server = Object.assign(new Server(), { protocol: both.protocols("shop")[0] });
    const router = new Router(server, both);
    const handler = vi.fn<() => void>();
    router.on(Price, handler);
    router.dispatch(0, Uint8Array.of(0, 3));
    expect(handler).toHaveBeenCalledWith({ old: 3, added: 7 });
    expect([router.send(Price, { old: 1, added: 2 }), router.send(Sale, Sale.create())]).toEqual(["queued", "not-in-schema"]);
    expect(server.got).toEqual([[0, 0, 1]]);
    expect(router.dispatch(1, Uint8Array.of(1 << 2, 0))).toBe(false);
  });
});

describe("a dropped message", () => {
  test.each([
    ["with no header", [], "", "malformed", []],
    ["that is not in the schema", [9 << 2], "", "not-in-schema", []],
    ["that only a client sends", [1 << 2, 0], "Say", "direction", []],
    ["with a byte too many", [2 << 2, 0, 0], "Said", "malformed", []],
    ["that should be a request", [6 << 2, 1], "Offer", "malformed", []],
    ["on the wrong channel", [7 << 2, 0, 0, 0, 0], "Pulse", "malformed", []],
    ["that nothing handles", [4 << 2, 0, 0], "Bought", "unhandled", []],
    ["that is a request which nothing serves", [(5 << 2) | 1, 8], "Haggle", "unhandled", [[0, (5 << 2) | 3, 8, 1]]],
    ["that should be no request", [(2 << 2) | 1, 8, 0], "Said", "malformed", [[0, (2 << 2) | 3, 8, 2]]],
    ["that is a client's request", [(3 << 2) | 1, 8, 0], "Buy", "direction", [[0, (3 << 2) | 3, 8, 3]]],
    ["that is an unknown request", [(9 << 2) | 1, 8], "", "not-in-schema", [[0, (9 << 2) | 3, 8, 4]]],
  ])("%s is counted, and refused if it asks", (_, bytes, name, cause, answers) => {
    const onDrop = vi.fn<() => void>();
    const handler = vi.fn<() => void>();
    const server = new Server({ onDrop });
    server.router.on(Said, handler);
    server.router.on(Pulse, handler);
    server.tell(...bytes);
    expect(server.router.stats().dropped).toEqual([{ name, cause, count: 1 }]);
    expect(onDrop.mock.calls).toEqual([[cause, schema.messages.find((type) => type.name === name)]]);
    expect(server.got).toEqual(answers);
    expect(handler).not.toHaveBeenCalled();
  });

  test("is logged at first, and then once in ten seconds", () => {
    const server = new Server();
    for (; server.time <= 10_000; server.time += 1000) {
      server.tell(2 << 2, 0);
    }
    expect(server.logged).toEqual([1, 11].map((count) => `Gamewire dropped Said, ${count} in all: nothing handles the message`));
  });

  test("never throws, whatever its bytes, and each call still ends", async () => {
    const random = seeded(1);
    const server = new Server();
    const samples = [[2 << 2, 0x41, 0x18], [(6 << 2) | 1, 1, 1], [(4 << 2) | 2, 3, 70, 0], [(3 << 2) | 3, 5, 0, 9, 0x61]];
    const calls = Promise.allSettled(Array.from({ length: 200 }, () => server.router.call(Buy, { item: 1 })));
    server.router.on(Said, () => {});
    server.router.serve(Offer, () => ({ gold: 1 }));
    for (; server.time <= 10_000; server.time++) {
      server.tell(...damage(Uint8Array.from(samples[random(samples.length)]), random));
    }
    const errors = (await calls).flatMap((call) => (call.status === "rejected" ? [call.reason.name] : []));
    expect(new Set(errors)).toEqual(new Set(["RequestError"]));
    expect(server.router.stats().dropped.length).toBeLessThanOrEqual(4 * (schema.messages.length + 1));
  });
});

describe("a call", () => {
  test("gets the reply with its number, once", async () => {
    const server = new Server();
    const calls = [server.router.call(Buy, { item: 7 }), server.router.call(Haggle, {})];
    expect(server.got).toEqual([[0, (3 << 2) | 1, 1, 7], [0, (5 << 2) | 1, 2]]);
    server.tell((4 << 2) | 2, 2, 20, 0);
    server.tell((4 << 2) | 2, 1, 10, 0);
    server.tell((4 << 2) | 2, 1, 30, 0);
    expect(await Promise.all(calls)).toEqual([{ gold: 10 }, { gold: 20 }]);
    expect(server.router.stats()).toEqual({ dropped: [], late: 1 });
  });

  const failure = [(3 << 2) | 3, 1];
  test.each([
    [[...failure, 0, 0x92, 3, 0x61, 10], { code: "game", gameCode: 402, reason: "a\n", message: 'the game refused the request (code 402): "a\\n"' }],
    [[...failure, 1], { code: "unhandled" }],
    [[...failure, 2], { code: "malformed" }],
    [[...failure, 3], { code: "direction" }],
    [[...failure, 4], { code: "not-in-schema" }],
    [[...failure, 99], { code: "unhandled" }],
    [failure, { code: "malformed" }],
    [[...failure, 0, 1, ...new Uint8Array(1025)], { code: "malformed" }],
    [[(5 << 2) | 3, 1, 1], { code: "malformed" }], // of another request
    [[(2 << 2) | 2, 1, 0], { code: "malformed" }], // of another reply
    [[(4 << 2) | 2, 1, 255, 3], { code: "malformed" }], // more gold than there can be
  ])("fails by name (%#)", async (bytes, error) => {
    const server = new Server();
    const call = server.router.call(Buy, { item: 1 });
    server.tell(...bytes);
    await expect(call).rejects.toMatchObject({ name: "RequestError", ...error });
  });

  test("times out after ten seconds, or its own time", async () => {
    const server = new Server();
    const ended: unknown[] = [];
    for (const options of [{}, { timeout: 500 }]) {
      server.router.call(Haggle, {}, options).catch((error) => ended.push(error.code, server.time));
    }
    for (server.time of [499, 500, 9999, 10_000]) {
      server.router.poll();
      await new Promise(setImmediate);
    }
    expect(ended).toEqual(["timeout", 500, "timeout", 10_000]);
  });

  test("ends with its signal, and frees its place among the 256", async () => {
    const server = new Server();
    const controller = new AbortController();
    const { signal } = controller;
    const first = server.router.call(Haggle, {}, { signal });
    for (let i = 1; i < 256; i++) {
      void server.router.call(Haggle, {});
    }
    await expect(server.router.call(Haggle, {})).rejects.toMatchObject({ code: "busy" });
    controller.abort("enough");
    await expect(first).rejects.toBe("enough");
    await expect(server.router.call(Haggle, {}, { signal })).rejects.toBe("enough");
    expect(server.got).toHaveLength(256);
    void server.router.call(Haggle, {});
    expect(server.got).toHaveLength(257);
  });

  test("fails when the connection ends, or refuses it", async () => {
    const server = new Server();
    const call = server.router.call(Haggle, {});
    const closed: ConnectionEvent = { type: "closed", at: 0, error: new ConnectionError("shutdown") };
    server.events.push(closed);
    expect(server.router.poll()).toBe(closed);
    await expect(call).rejects.toMatchObject({ code: "closed", cause: closed.error });
    server.result = "queue-full";
    await expect(server.router.call(Haggle, {})).rejects.toMatchObject({ code: "queue-full" });
  });
});

describe("a request of the server's", () => {
  const serial = [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1]; // all 64 bits
  const offer = [(6 << 2) | 1, ...serial, 3];
  const refusal = [0, (6 << 2) | 3, ...serial];

  test.each([
    ["at once", ({ item }: Offer): Bought => ({ gold: 10 * item })],
    ["later", async ({ item }: Offer): Promise<Bought> => ({ gold: 10 * item })],
  ])("is answered %s", async (_, answer) => {
    const server = new Server();
    server.router.serve(Offer, answer);
    server.tell(...offer);
    await new Promise(setImmediate);
    expect(server.got).toEqual([[0, (4 << 2) | 2, ...serial, 30, 0]]);
  });

  test("is refused with a code, and a text that is cut between characters", async () => {
    const server = new Server();
    server.router.serve(Offer, () => Promise.reject(new RequestError("game", { gameCode: 410, reason: `x${"é".repeat(600)}` })));
    server.tell(...offer);
    await new Promise(setImmediate);
    expect(server.got).toEqual([[...refusal, 0, 0x9a, 3, ...new TextEncoder().encode(`x${"é".repeat(511)}`)]]);
  });

  test("fails as unhandled if its server has a fault, which the game then sees", () => {
    const server = new Server();
    server.router.serve(Offer, () => Bought.create({ gold: 1001 }));
    expect(() => server.tell(...offer)).toThrow(CodecError);
    expect(server.got).toEqual([[...refusal, 1]]);
  });

  test("has one server at a time", () => {
    const server = new Server();
    const stop = server.router.serve(Offer, () => ({ gold: 1 }));
    expect(() => server.router.serve(Offer, () => ({ gold: 2 }))).toThrow("served already");
    stop();
    server.router.serve(Offer, () => ({ gold: 3 }));
    stop();
    server.tell(...offer);
    expect(server.got).toEqual([[0, (4 << 2) | 2, ...serial, 3, 0]]);
  });

  test("is not answered on a later connection", async () => {
    const server = new Server();
    server.router.serve(Offer, async () => ({ gold: 1 }));
    server.tell(...offer);
    server.router.failAll(new RequestError("away"));
    await new Promise(setImmediate);
    expect(server.got).toEqual([]);
  });
});
