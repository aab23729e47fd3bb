import { check, Reader, Writer } from "./bytes.ts";
import type { ConnectionError } from "./errors.ts";
import { readFarewell } from "./farewell.ts";
import type { Limits, Settings } from "./settings.ts";

const protocolId = 1;
const channelsId = 2;
const maxDatagramId = 3;
const ackDelayId = 4;
const timeoutId = 5;
const tokenId = 6;
const instanceId = 7;
const connectionIdId = 8;
const resetTokenId = 9;
const refusalId = 10;
const ticketId = 13;
const dataId = 14;

/** What a server that accepts us says of itself. */
export interface ServerParameters {
  channels: Limits[];
  maxDatagram: number;
  ackDelay: number;
  timeout: number;
  connectionId: number;
  resetToken: Uint8Array;
}

/** Encodes a client's parameters. They have no ceiling, so the connection is fixed: QUIC and TCP follow the path's size for it. */
export function encodeParameters(settings: Settings, instance: Uint8Array): Uint8Array {
  const channels = new Writer();
  for (const { inbound } of settings.channels) {
    channels.uint(inbound.mode).varint(inbound.maxMessage).varint(inbound.window).varint(inbound.windowMessages);
  }
  const list = new Writer();
  const add = (id: number, value: Uint8Array | undefined): unknown => value && list.varint(id).sized(value);
  add(protocolId, new TextEncoder().encode(settings.protocol));
  add(channelsId, channels.written());
  add(maxDatagramId, new Writer().varint(settings.maxDatagram).written());
  add(ackDelayId, new Writer().varint(settings.ackDelay).written());
  add(timeoutId, new Writer().varint(settings.timeout).written());
  add(tokenId, settings.token);
  add(instanceId, instance);
  add(ticketId, settings.ticket);
  add(dataId, settings.data);
  return list.written();
}

/** Reads a server's parameters, or its refusal. It throws if they are malformed. */
export function readParameters(bytes: Uint8Array): ServerParameters | ConnectionError {
  const values = new Map<number, Uint8Array>();
  for (const list = new Reader(bytes); list.left > 0; ) {
    const id = list.varint();
    check(!values.has(id) || id < protocolId || id > dataId);
    values.set(id, list.sized());
  }
  const read = <T>(id: number, parse: (value: Reader) => T): T => {
    const value = values.get(id);
    check(value);
    const reader = new Reader(value);
    const parsed = parse(reader);
    check(reader.left === 0);
    return parsed;
  };
  if (values.has(refusalId)) {
    return read(refusalId, readFarewell);
  }
  read(protocolId, (value) => value.bytes(Math.min(value.left, 64)));
  return {
    channels: read(channelsId, readChannels),
    maxDatagram: read(maxDatagramId, (value) => value.varint(512, 65_535)),
    ackDelay: read(ackDelayId, (value) => value.varint(0, 150)),
    timeout: read(timeoutId, (value) => value.varint(100, 86_400_000)),
    connectionId: read(connectionIdId, (value) => value.uint(4)),
    resetToken: read(resetTokenId, (value) => value.bytes(16)),
  };
}

function readChannels(reader: Reader): Limits[] {
  const channels: Limits[] = [];
  do {
    const mode = reader.uint(1);
    const maxMessage = reader.varint(0, 1 << 30);
    channels.push({ mode, maxMessage, window: reader.varint(maxMessage, 2 ** 31 - 1), windowMessages: reader.varint(1, 65_536) });
  } while (reader.left > 0 && channels.length < 32);
  return channels;
}
