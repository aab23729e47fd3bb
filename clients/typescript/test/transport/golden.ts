import { readFileSync } from "node:fs";
import { chacha20poly1305 } from "@noble/ciphers/chacha.js";
import { bytesToHex, concatBytes, hexToBytes } from "@noble/hashes/utils.js";
import type { ConnectionEvent } from "../../src/transport/connection.ts";
import type { ChannelMode, ConnectionOptions } from "../../src/transport/options.ts";
import { type Host, Session } from "../../src/transport/session.ts";
import { resolve, type Settings } from "../../src/transport/settings.ts";

const file = new URL("../../../../reliable/internal/conformance/testdata/golden.txt", import.meta.url);

/** The lines of the golden conversation, by name. */
export const golden: Record<string, Uint8Array> = {};
for (const line of readFileSync(file, "utf8").split("\n")) {
  const [name, digits = ""] = line.trim().split(" ");
  if (name !== "" && name !== "#") {
    golden[name] = hexToBytes(digits);
  }
}

const modes: ChannelMode[] = ["reliable-ordered", "reliable-unordered", "reliable-latest", "unreliable", "unreliable-sequenced"];

/** Returns the bytes of hexadecimal digits, which may have spaces among them. */
export function hex(digits: string): Uint8Array {
  return hexToBytes(digits.replaceAll(" ", ""));
}

/** Returns the golden client's settings, with any changes. */
export function goldenSettings(changes: ConnectionOptions = {}): Settings {
  const settings = resolve({
    protocol: "arena/3",
    channels: modes.map((mode) => ({ mode, maxMessage: 2000, window: 4000, windowMessages: 8 })),
    serverKey: `gw1-public-${bytesToHex(golden["server-public"])}`,
    token: golden.token,
    ackDelay: 25,
    ...changes,
  });
  return { ...settings, maxDatagram: 512 };
}

/** Returns a datagram from the golden server. */
export function sealAsServer(number: number, flags: number, payload: Uint8Array): Uint8Array {
  const header = Uint8Array.of(0xc0 | flags, number, number >> 8);
  return concatBytes(header, chacha20poly1305(golden["key-to-client"], nonce(number), header).encrypt(payload));
}

/** A packet from the client. */
export interface Written {
  flags: number;
  payload: string;
}

/** The golden conversation's client on a virtual clock, for a test that plays its server. Its F is 464. */
export class Stage implements Host {
  readonly session: Session;
  busy = false;
  punctual = true;
  time = 0;
  wake = Infinity;
  written: Uint8Array[] = [];
  #number = 0;

  constructor(options: ConnectionOptions = {}, lossless = false) {
    this.session = new Session(goldenSettings(options), this, (size) => new Uint8Array(size).fill(2));
    this.session.attach(lossless);
  }

  /** Returns a client whose first packet has been acknowledged, after a round trip of 50 ms. */
  static connected(lossless = false): Stage {
    const stage = new Stage({}, lossless);
    stage.session.receive(golden.reply);
    stage.advance(50);
    stage.session.receive(golden.response);
    stage.advance(50);
    stage.send("0100 00 01", 0x02);
    stage.written = [];
    stage.events();
    return stage;
  }

  now(): number {
    return this.time;
  }

  write(datagram: Uint8Array): void {
    this.written.push(datagram);
  }

  schedule(at: number): void {
    this.wake = at;
  }

  advance(duration: number): void {
    const end = this.time + duration;
    while (this.wake <= end) {
      this.time = Math.max(this.time, this.wake);
      this.session.run();
      if (this.wake <= this.time) {
        throw new Error("a session that has been run has work left");
      }
    }
    this.time = end;
  }

  events(): ConnectionEvent[] {
    const events: ConnectionEvent[] = [];
    for (let event; (event = this.session.poll()); ) {
      events.push(event);
    }
    return events;
  }

  /** Gives the client a packet from the server, by default its next. */
  send(payload: string | Uint8Array, flags = 0, number = ++this.#number): void {
    this.session.receive(sealAsServer(number, flags, typeof payload === "string" ? hex(payload) : payload));
  }

  /** Returns the packets that the client has sent since the last call. */
  take(): Written[] {
    return this.written.splice(0).map((datagram) => {
      const cipher = chacha20poly1305(golden["key-to-server"], nonce(datagram[5] + 256 * datagram[6]), datagram.subarray(0, 7));
      return { flags: datagram[0] & 0x1f, payload: bytesToHex(cipher.decrypt(datagram.subarray(7))) };
    });
  }
}

function nonce(number: number): Uint8Array {
  return Uint8Array.of(0, 0, 0, 0, number, number >> 8, 0, 0, 0, 0, 0, 0);
}
