import { bytesToHex } from "@noble/hashes/utils.js";
import { describe, expect, test } from "vitest";
import { Channels } from "../../src/transport/channels.ts";
import { newTicket, parseServerKey, parseTicket } from "../../src/transport/keys.ts";
import type { ConnectionOptions } from "../../src/transport/options.ts";
import { Packet } from "../../src/transport/packet.ts";
import { resolve } from "../../src/transport/settings.ts";
import { golden, hex, Stage } from "./golden.ts";

const hasAck = 0x02;
const askSoon = 0x08;
const askNow = 0x10;

function payloads(stage: Stage): string[] {
  return stage
    .take()
    .map(({ payload }) => payload)
    .filter((payload) => payload !== "");
}

function sendNow(stage: Stage, channel: number, digits: string, tag?: number): void {
  expect(stage.session.send(channel, hex(digits), tag)).toBe("queued");
  stage.session.flush();
}

describe("options", () => {
  test("keys and tickets are read in either case, amid white space", () => {
    const digits = bytesToHex(golden["server-public"]).toUpperCase();
    expect(parseServerKey(`\ufeff gw1-public-${digits}\r\n`)).toEqual(golden["server-public"]);
    expect(parseTicket(newTicket())).toHaveLength(16);
    expect(newTicket()).not.toBe(newTicket());
  });

  test("a secret given as the key is not quoted", () => {
    expect(() => parseServerKey(`gw1-secret-${"ab".repeat(32)}`)).toThrow(/^serverKey must be gw1-public- and then 64 hexadecimal digits$/);
  });

  test.each<[unknown, RegExp]>([
    [{ serverKey: "" }, /serverKey/],
    [{ protocol: "é".repeat(33) }, /protocol/],
    [{ channels: [] }, /channels/],
    [{ channels: [{ mode: "ordered" }] }, /channels\[0\].mode/],
    [{ channels: [{ mode: "unreliable", urgent: true, bulk: true }] }, /exclude/],
    [{ channels: [{ mode: "reliable-latest", lifetime: 5 }] }, /lifetime/],
    [{ channels: [{ mode: "unreliable", window: 10 }] }, /window/],
    [{ token: "AQID" }, /token must be a Uint8Array/],
    [{ token: new Uint8Array(555) }, /token/],
    [{ data: new Uint8Array(33) }, /data/],
    [{ timeout: Number.NaN }, /timeout/],
  ])("bad options are refused: case %#", (options, message) => {
    expect(() => resolve(options as ConnectionOptions)).toThrow(message);
  });
});

describe("the handshake", () => {
  test("one bad reply is only a hint", () => {
    const stage = new Stage();
    stage.session.receive(golden.reply.with(60, 0));
    stage.advance(2000);
    stage.session.receive(golden.reply);
    stage.session.receive(golden.response.with(50, 0));
    stage.session.receive(golden.response);
    expect(stage.session.state).toBe("open");
  });

  test("another version is named", () => {
    const stage = new Stage();
    stage.session.receive(golden.reply.with(53, 2));
    stage.advance(1000);
    stage.session.receive(golden.reply.with(53, 2));
    expect(stage.session.error?.code).toBe("version");
  });

  test("after four inits it asks for a new cookie, until the timeout", () => {
    const stage = new Stage();
    stage.session.receive(golden.reply);
    stage.advance(1000);
    expect(stage.written.map((datagram) => datagram[0])).toEqual([1, 2, 2, 2, 2, 1]);
    stage.advance(9000);
    expect(stage.events()).toMatchObject([{ type: "closed", at: 10_000, error: { code: "timeout" } }]);
    expect(stage.wake).toBe(Infinity);
  });
});

describe("sending", () => {
  test("each refusal is named, and a receipt holds its place until it is polled", () => {
    const stage = new Stage({ channels: [{ mode: "reliable-latest", maxMessage: 100, sendQueue: 150 }] });
    const { session } = stage;
    expect(() => session.send(0, "text" as never)).toThrow(TypeError);
    expect(session.send(1, hex("00"))).toBe("no-channel");
    expect(session.send(0, new Uint8Array(101))).toBe("too-large");
    sendNow(stage, 0, "01", 1);
    sendNow(stage, 0, "02", 2);
    expect(session.send(0, hex("03"))).toBe("queue-full");
    expect(stage.events()).toMatchObject([{ type: "lost", tag: 1 }]);
    expect(session.send(0, hex("03"))).toBe("queued");
    session.abort();
    expect(session.send(0, hex("04"))).toBe("closed");
    expect(stage.events()).toMatchObject([{ type: "lost", tag: 2 }, { type: "closed", error: { undelivered: true } }]);
  });

  test("a copy of what is left unflushed leaves after 100 ms", () => {
    const stage = Stage.connected();
    const data = hex("aa");
    stage.session.send(3, data);
    data.fill(0);
    stage.advance(99);
    expect(payloads(stage)).toEqual([]);
    stage.advance(1);
    expect(payloads(stage)).toEqual(["0100c4014301aa"]);
  });

  test("priority goes first, then urgency, and bulk data waits apart", () => {
    const channels = new Channels(
      resolve({
        channels: [
          { mode: "unreliable", bulk: true, priority: 9 },
          { mode: "unreliable" },
          { mode: "unreliable", urgent: true },
          { mode: "unreliable", priority: 1 },
        ],
      }).channels,
    );
    channels.connect(
      channels.senders.map(({ settings }) => settings.inbound),
      464,
    );
    for (const sender of channels.senders) {
      sender.send(hex(""), undefined, 0);
      sender.flush();
    }
    const packet = new Packet();
    packet.begin(1, false, 512);
    channels.write(packet, false, 0, 0);
    expect(packet.written()).toEqual(hex("4300 4200 4100"));
  });

  test("a discarded packet loses an unreliable message, but not a reliable one", () => {
    const stage = Stage.connected();
    stage.session.send(0, hex("aa"), 1);
    sendNow(stage, 3, "bb", 2);
    stage.send("0200 00 c1 00", hasAck);
    expect(stage.events()).toMatchObject([
      { type: "delivered", tag: 1 },
      { type: "lost", tag: 2 },
    ]);
  });

  test("a reason is cut between characters", () => {
    const stage = Stage.connected();
    stage.session.close(1, "é".repeat(200));
    expect(payloads(stage)[0]).toMatch(/050001fe01(c3a9){127}$/);
  });
});

describe("a lossless carrier", () => {
  test("resends nothing that is late, until the socket is replaced", () => {
    const stage = Stage.connected(true);
    sendNow(stage, 0, "aa");
    stage.take();
    stage.advance(5000);
    expect(payloads(stage)).toEqual([]);
    stage.session.attach(true);
    expect(payloads(stage)).toEqual(["8000000001aa"]);
  });

  test("holds state back in a stall, and then sends only what is fresh", () => {
    const stage = Stage.connected(true);
    for (let tick = 0; tick < 100; tick++) {
      stage.advance(20);
      sendNow(stage, 3, bytesToHex(Uint8Array.of(tick)));
    }
    const stalled = stage.take();
    expect(stalled.filter(({ payload }) => payload !== "").length).toBeLessThan(20);
    stage.send(Uint8Array.of(stalled.length + 1, 0, 255, stalled.length), hasAck);
    expect(payloads(stage)).toEqual([expect.stringMatching(/^.{8}43015f430160430161430162430163$/)]);
  });

  test("keeps data out of a busy socket, but not acks", () => {
    const stage = Stage.connected(true);
    stage.busy = true;
    sendNow(stage, 3, "01");
    stage.advance(100);
    sendNow(stage, 3, "02");
    stage.send("", askNow);
    expect(payloads(stage)).toEqual(["02000002"]);
    stage.busy = false;
    stage.advance(10);
    expect(payloads(stage)).toEqual(["430102"]);
  });
});

describe("receiving", () => {
  test("an ack waits for a ride only while timers are punctual", () => {
    const stage = Stage.connected();
    stage.send("", askSoon);
    expect(stage.take()).toEqual([]);
    stage.advance(25);
    expect(stage.take()).toHaveLength(1);
    stage.punctual = false;
    stage.send("", askSoon);
    expect(stage.take()).toHaveLength(1);
  });

  test("acks tell of gaps and discards, and a repeat is dropped", () => {
    const stage = Stage.connected();
    stage.send("64 aa", 0, 4);
    stage.send("64 aa", 0, 4);
    stage.send("64 bb", askSoon, 3);
    expect(payloads(stage)).toEqual(["04000041c18101"]);
    expect(stage.events()).toMatchObject([{ type: "message", at: 100, data: hex("aa") }]);
    expect(stage.session.stats().packetsDropped).toBe(1);
  });

  test("what the game does not poll is bounded by the window", () => {
    const stage = Stage.connected();
    for (let i = 0; i < 100; i++) {
      stage.send("63 aa");
    }
    expect(stage.events()).toHaveLength(8);
  });

  test("an unfinished message shows its progress", () => {
    const stage = Stage.connected();
    stage.send("e0 000000 d203 01 d5d6");
    expect(stage.session.receiving(0)).toEqual({ done: 2, size: 466 });
  });

  test("a page that was frozen reads what has arrived before it times out", () => {
    const stage = Stage.connected();
    stage.time += 60_000;
    stage.session.flush();
    stage.advance(100);
    stage.send("");
    stage.advance(2000);
    expect(stage.session.state).toBe("open");
    stage.time += 60_000;
    stage.advance(1000);
    expect(stage.session.error?.code).toBe("timeout");
  });

  test("it takes three resets, over half a second", () => {
    const stage = Stage.connected();
    for (const pause of [0, 0, 0, 499]) {
      stage.advance(pause);
      stage.session.receive(golden.reset);
    }
    stage.advance(1);
    stage.session.receive(golden.reset.with(1, 0));
    expect(stage.session.state).toBe("open");
    stage.session.receive(golden.reset);
    expect(stage.session.error?.code).toBe("reset");
  });

  test.each<[string, string, number?]>([
    ["an ack of what was never sent", "0900 00 01", hasAck],
    ["an ack that reaches below 1", "0100 00 02", hasAck],
    ["an ack that begins with a gap", "0100 00 81 00", hasAck],
    ["an ack with no end", `0100 00 41 ${"40".repeat(47)} 00`, hasAck],
    ["a timestamp", "0100 00 01 07 0000", hasAck],
    ["padding", "06"],
    ["a frame cut short", "43 05 aa"],
    ["a channel that is missing", "65 aa"],
    ["an unreliable message on a reliable channel", "60 aa"],
    ["a skip on an unreliable channel", "02 03 000000 01"],
    ["a whole message above F", `63 ${"00".repeat(465)}`],
    ["a fragment of a small message", "c3 00 01 00 aa"],
    ["a fragment past the end", "e0 000000 a007 02"],
    ["a fragment from before packet 1", "c3 02 d103 01 aa"],
    ["fragments of two sizes", "e0 000000 d103 01 aa  e0 000000 d203 01 aaaa"],
    ["a message above the limit", "02 00 000000 d10f"],
    ["an id beyond the window", "a0 080000"],
    ["more than the window", "e0 000000 c10e 04 aa  e0 010000 c10e 04 aa  e0 020000 c10e 04 aa"],
    ["credit for what was never sent", "01 00 01 00"],
    ["a varint above 64 bits", "01 00 80808080808080808002 00"],
  ])("%s is a violation", (_, payload, flags) => {
    const stage = Stage.connected();
    stage.send(payload, flags);
    expect(stage.session.error?.code).toBe("violation");
    expect(payloads(stage)[0]).toMatch(/^.{8}0503/);
  });
});
