import { parseServerKey, parseTicket } from "./keys.ts";
import type { ChannelMode, ChannelOptions, ConnectionOptions } from "./options.ts";

/** The modes' numbers on the wire. */
export const ordered = 1;
export const latest = 3;
export const sequenced = 5;

const modes: ChannelMode[] = ["reliable-ordered", "reliable-unordered", "reliable-latest", "unreliable", "unreliable-sequenced"];
const day = 86_400_000;

/** What one side will receive on a channel. */
export interface Limits {
  mode: number;
  maxMessage: number;
  window: number;
  windowMessages: number;
}

/** A channel's options, checked and with the defaults filled in. */
export interface ChannelSettings {
  inbound: Limits;
  reliable: boolean;
  urgent: boolean;
  bulk: boolean;
  priority: number;
  maxMessage: number;
  sendQueue: number;
  /** 0 means the default rule. */
  lifetime: number;
}

/** A connection's options, checked, copied and with the defaults filled in. */
export interface Settings {
  protocol: string;
  channels: ChannelSettings[];
  /** Without one, whoever answers is trusted. */
  serverKey?: Uint8Array;
  token?: Uint8Array;
  ticket?: Uint8Array;
  data?: Uint8Array;
  timeout: number;
  ackDelay: number;
  maxDatagram: number;
}

/** Returns the settings that options mean, or throws a TypeError or a RangeError that names the one at fault. */
export function resolve(options: ConnectionOptions): Settings {
  const { protocol = "", channels = [{ mode: "reliable-ordered" }, { mode: "unreliable" }], serverKey, ticket } = options;
  integer("protocol's length in bytes", new TextEncoder().encode(protocol).length, 0, 64);
  integer("the number of channels", channels.length, 1, 32);
  return {
    protocol,
    channels: channels.map(resolveChannel),
    serverKey: serverKey === undefined ? undefined : parseServerKey(serverKey),
    token: copy("token", options.token, 554),
    ticket: ticket === undefined ? undefined : parseTicket(ticket),
    data: copy("data", options.data, 32),
    timeout: integer("timeout", options.timeout ?? 10_000, 100, day),
    ackDelay: integer("ackDelay", options.ackDelay ?? 60, 0, 150),
    // Every browser's WebTransport carries this much, and a connection may move there at any time.
    maxDatagram: 1024,
  };
}

function resolveChannel(options: ChannelOptions, index: number): ChannelSettings {
  const name = `channels[${index}].`;
  const mode = modes.indexOf(options.mode) + 1;
  const reliable = mode <= latest;
  const { urgent = false, bulk = false } = options;
  if (mode === 0) {
    throw new TypeError(`${name}mode must be one of ${modes.join(", ")}`);
  }
  if (urgent && bulk) {
    throw new TypeError(`${name}urgent and bulk exclude each other`);
  }
  if (reliable && options.lifetime) {
    throw new TypeError(`${name}lifetime is for unreliable modes only`);
  }
  const field = (key: keyof ChannelOptions, usual: number, least: number, most = 2 ** 31 - 1): number =>
    integer(name + key, options[key] ?? Math.min(usual, most), least, most);
  const maxMessage = field("maxMessage", reliable ? 1 << 20 : 64 << 10, 1, 1 << 30);
  const maxInbound = field("maxInbound", maxMessage, 1, 1 << 30);
  return {
    inbound: {
      mode,
      maxMessage: maxInbound,
      window: field("window", Math.max(2 * maxInbound, 256 << 10), maxInbound),
      windowMessages: field("windowMessages", 4096, 1, 65_536),
    },
    reliable,
    urgent,
    bulk,
    priority: field("priority", 0, -(2 ** 31)),
    maxMessage,
    sendQueue: field("sendQueue", 2 * maxMessage + (2 << 20), 1),
    lifetime: field("lifetime", 0, 0, day),
  };
}

/** Returns a whole number in a range, or throws a RangeError. */
export function integer(name: string, value: unknown, least: number, most: number): number {
  if (typeof value !== "number" || !Number.isInteger(value) || value < least || value > most) {
    throw new RangeError(`${name} is ${value}; use a whole number from ${least} to ${most}`);
  }
  return value;
}

/** Throws a TypeError unless a value is bytes. Text or an ArrayBuffer would otherwise be sent as something else. */
export function requireBytes(name: string, value: unknown): void {
  // Unlike instanceof, this accepts an array from another frame.
  if (!ArrayBuffer.isView(value) || (value as Uint8Array).BYTES_PER_ELEMENT !== 1) {
    throw new TypeError(`${name} must be a Uint8Array`);
  }
}

function copy(name: string, bytes: Uint8Array | undefined, most: number): Uint8Array | undefined {
  if (bytes === undefined) {
    return undefined;
  }
  requireBytes(name, bytes);
  integer(`${name}'s length`, bytes.length, 0, most);
  return bytes.length > 0 ? new Uint8Array(bytes) : undefined;
}

/** Returns what a message counts for in a reliable channel's window. */
export function cost(limits: Limits, size: number, fragmentSize: number): number {
  return limits.mode === latest ? Math.max(size, Math.min(fragmentSize, limits.maxMessage)) : size;
}
