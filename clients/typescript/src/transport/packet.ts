import { chacha20poly1305 } from "@noble/ciphers/chacha.js";
import { check, nearest, Reader, Writer } from "./bytes.ts";
import type { Keys } from "./noise.ts";

/** The flags of a data packet. */
export const wideFlag = 0x01;
export const ackFlag = 0x02;
export const wideAckFlag = 0x04;
export const askSoon = 0x08;
export const askNow = 0x10;
export const askFlags = 0x18;
const dataFlag = 0x40;
const serverFlag = 0x80;

/** The first bytes of frames. A channel is added to those of messages and fragments. */
export const creditFrame = 0x01;
export const skipFrame = 0x02;
export const challengeFrame = 0x03;
export const proofFrame = 0x04;
export const closeFrame = 0x05;
export const unreliableFrame = 0x40;
export const reliableFrame = 0x80;
export const unreliableFragmentFrame = 0xc0;
export const reliableFragmentFrame = 0xe0;

/** What became of a packet, as the kinds of an ack's runs. */
export const arrived = 0x40;
export const missing = 0x80;
export const discarded = 0xc0;

const tagSize = 16;

/** Something in a packet whose sender wants to know what became of it. */
export interface Part {
  /** Hears the packet's fate, once. */
  learn(fate: number): void;
  /** Queues it again though it is not known to be lost, and reports whether that was of use. */
  probe?(): boolean;
}

/** The payload of a packet that is being put together. One is used over and over. */
export class Packet extends Writer {
  number = 0;
  flags = 0;
  parts?: Part[];
  #maxDatagram = 0;

  /** The size of the datagram, were it sealed now. */
  get size(): number {
    return headerSize(this.flags) + this.length + tagSize;
  }

  begin(number: number, wide: boolean, maxDatagram: number): void {
    this.number = number;
    this.flags = wide ? wideFlag : 0;
    this.parts = undefined;
    this.length = 0;
    this.#maxDatagram = maxDatagram;
  }

  /** Asks for an ack, unless a sooner one has been asked for. */
  ask(flag: number): void {
    this.flags = (this.flags & ~askFlags) | Math.max(this.flags & askFlags, flag);
  }

  /** Ends the frame that began at `start` with data. If it does not fit, this takes the frame back and returns false. */
  endFrame(start: number, data?: Uint8Array): boolean {
    if (this.size + (data?.length ?? 0) > this.#maxDatagram) {
      this.length = start;
      return false;
    }
    if (data) {
      this.bytes(data);
    }
    return true;
  }

  /** Notes a part of the packet, which then asks for an ack. */
  track(part: Part): void {
    (this.parts ??= []).push(part);
    this.ask(askSoon);
  }
}

/** An authentic packet from the server. */
export interface Opened {
  number: number;
  flags: number;
  payload: Reader;
}

/** Seals a client's data packets, and opens a server's. */
export class PacketCipher {
  readonly #keys: Keys;
  readonly #connectionId: number;
  readonly #header = new Writer();
  readonly #nonce = new Uint8Array(12);
  readonly #nonceView = new DataView(this.#nonce.buffer);

  constructor(keys: Keys, connectionId: number) {
    this.#keys = keys;
    this.#connectionId = connectionId;
  }

  /** Returns a packet's datagram, in a buffer of its own. */
  seal(packet: Packet): Uint8Array {
    const { flags, number } = packet;
    this.#header.length = 0;
    const header = this.#header.uint(dataFlag | flags).uint(this.#connectionId, 4).uint(number, numberSize(flags)).written();
    const datagram = new Uint8Array(packet.size);
    datagram.set(header);
    datagram.set(chacha20poly1305(this.#keys.toServer, this.#nonceOf(number), header).encrypt(packet.written()), header.length);
    return datagram;
  }

  /** Returns the packet in a datagram, unless it is malformed or forged. */
  open(datagram: Uint8Array, largestReceived: number): Opened | undefined {
    try {
      const reader = new Reader(datagram);
      const flags = reader.uint(1);
      check((flags & 0xe0) === (serverFlag | dataFlag));
      check((flags & askFlags) !== askFlags && (flags & (ackFlag | wideAckFlag)) !== wideAckFlag);
      const size = numberSize(flags);
      const number = nearest(largestReceived + 1, reader.uint(size), 8 * size);
      const cipher = chacha20poly1305(this.#keys.toClient, this.#nonceOf(number), datagram.subarray(0, 1 + size));
      return { number, flags, payload: new Reader(cipher.decrypt(reader.bytes(reader.left))) };
    } catch {
      return undefined;
    }
  }

  #nonceOf(number: number): Uint8Array {
    this.#nonceView.setUint32(4, number, true);
    this.#nonceView.setUint32(8, number / 2 ** 32, true);
    return this.#nonce;
  }
}

function numberSize(flags: number): number {
  return flags & wideFlag ? 4 : 2;
}

function headerSize(flags: number): number {
  return 5 + numberSize(flags);
}
