import { check, type Reader } from "./bytes.ts";
import type { ConnectionEvent } from "./connection.ts";
import type { CloseCode } from "./errors.ts";
import { creditFrame, type Packet, reliableFragmentFrame, reliableFrame, skipFrame, unreliableFragmentFrame, unreliableFrame } from "./packet.ts";
import { Queue } from "./queue.ts";
import { ReliableReceiver } from "./reliable-receiver.ts";
import { ReliableSender } from "./reliable-sender.ts";
import type { Receipt, Sender } from "./sender.ts";
import type { ChannelSettings, Limits } from "./settings.ts";
import { UnreliableReceiver } from "./unreliable-receiver.ts";
import { UnreliableSender } from "./unreliable-sender.ts";

// Added to a whole message's frame if its data runs to the end of the payload.
const lastFlag = 0x20;

/** A connection's channels: it hands frames to them, lets them take turns to write, and queues their events. */
export class Channels {
  readonly events = new Queue<ConnectionEvent>();
  /** The time that new events get. */
  now = 0;
  /** By channel. Once connected, there are only those that the server has too. */
  senders: Sender[];
  fragmentSize = 0;

  readonly #receivers: (ReliableReceiver | UnreliableReceiver)[] = [];
  // In the order that they write.
  #byRank: Sender[] = [];

  constructor(settings: ChannelSettings[]) {
    this.senders = settings.map((each, channel) => {
      const receipt: Receipt = (tag, delivered) => this.events.push({ type: delivered ? "delivered" : "lost", at: this.now, channel, tag });
      return new (each.reliable ? ReliableSender : UnreliableSender)(channel, each, receipt);
    });
  }

  /** Takes on the server's limits, or returns why the connection cannot go on. */
  connect(peers: Limits[], fragmentSize: number): CloseCode | undefined {
    const shared = this.senders.slice(0, peers.length);
    if (this.senders.slice(peers.length).some((sender) => !sender.drained)) {
      return "no-channel";
    }
    for (const sender of shared) {
      const { channel, settings } = sender;
      if (peers[channel].mode !== settings.inbound.mode) {
        return "channel-mismatch";
      }
      if (!sender.connect(peers[channel], fragmentSize)) {
        return "too-large";
      }
      const handOver = (data: Uint8Array): void => this.events.push({ type: "message", at: this.now, channel, data });
      this.#receivers.push(
        settings.reliable ? new ReliableReceiver(settings.inbound, fragmentSize, handOver) : new UnreliableReceiver(settings.inbound, handOver),
      );
    }
    this.senders = shared;
    this.fragmentSize = fragmentSize;
    this.#byRank = [...shared];
    return undefined;
  }

  /** Takes the next event, and frees the room that it held. */
  poll(): ConnectionEvent | undefined {
    const event = this.events.shift();
    if (event?.type === "message") {
      this.#receivers[event.channel].release(event.data.length);
    } else if (event && "tag" in event) {
      this.senders[event.channel]?.release();
    }
    return event;
  }

  /** Returns a channel's receiver, if it is a reliable one. */
  reliableReceiver(channel: number): ReliableReceiver | undefined {
    const receiver = this.#receivers[channel];
    return receiver instanceof ReliableReceiver ? receiver : undefined;
  }

  /** Reads the rest of a channel's frame, and returns false if it is discarded. It throws on a violation. */
  receive(type: number, reader: Reader, packetNumber: number): boolean {
    if (type === creditFrame) {
      const sender = this.senders[reader.varint()];
      check(sender instanceof ReliableSender);
      sender.credit(reader.varint(), reader.varint());
      return true;
    }
    if (type === skipFrame) {
      const receiver = this.reliableReceiver(reader.varint());
      check(receiver);
      return receiver.receive(reader.uint(3), reader.varint(), 0);
    }
    check(type >= unreliableFrame);
    const { fragmentSize } = this;
    const receiver = this.#receivers[type & 31];
    const fragment = type >= unreliableFragmentFrame;
    const reliable = type >= (fragment ? reliableFragmentFrame : reliableFrame);
    check(receiver instanceof (reliable ? ReliableReceiver : UnreliableReceiver));
    const idOrPosition = reliable ? reader.uint(3) : packetNumber - (fragment ? reader.varint(0, 2 ** 31 - 1) : 0);
    const size = !fragment && type & lastFlag ? reader.left : reader.varint();
    check(fragment === size > fragmentSize);
    const offset = fragment ? fragmentSize * reader.varint(0, (size - 1) / fragmentSize) : 0;
    return receiver.receive(idOrPosition, size, offset, reader.bytes(Math.min(fragmentSize, size - offset)));
  }

  /** Reports whether a bulk channel, or another, has something to write. */
  isReady(bulk: boolean): boolean {
    return this.senders.some((sender) => sender.settings.bulk === bulk && sender.ready);
  }

  writeCredit(packet: Packet): void {
    for (let channel = 0; channel < this.#receivers.length; channel++) {
      this.reliableReceiver(channel)?.writeCredit(packet, channel);
    }
  }

  /** Fills a packet from the bulk channels, or from the others. */
  write(packet: Packet, bulk: boolean, loss: number, now: number): void {
    if (!this.isReady(bulk)) {
      return;
    }
    this.#byRank.sort(compareRank);
    for (const sender of this.#byRank) {
      const start = packet.length;
      if (sender.settings.bulk === bulk) {
        sender.write(packet, loss, now);
      }
      if (packet.length > start) {
        sender.turn = packet.number;
      }
    }
  }

  /** Adds early copies of urgent messages, if the packet `leaves` anyway or they are overdue. */
  writeCopies(packet: Packet, leaves: boolean, now: number): void {
    for (const sender of this.senders) {
      if (sender instanceof ReliableSender) {
        sender.writeCopies(packet, leaves, now);
      }
    }
  }

  /** Counts the reliable pieces acknowledged. */
  get progress(): number {
    return this.senders.reduce((sum, sender) => sum + (sender instanceof ReliableSender ? sender.progress : 0), 0);
  }
}

function compareRank(a: Sender, b: Sender): number {
  return b.settings.priority - a.settings.priority || Number(b.settings.urgent) - Number(a.settings.urgent) || a.turn - b.turn;
}
