import { equalBytes } from "@noble/ciphers/utils.js";
import { Acker, readAck } from "./acks.ts";
import { Malformed } from "./bytes.ts";
import type { Channels } from "./channels.ts";
import { ConnectionError } from "./errors.ts";
import { readFarewell } from "./farewell.ts";
import type { Agreement } from "./handshake.ts";
import { Liveness } from "./liveness.ts";
import {
  ackFlag,
  arrived,
  askFlags,
  askNow,
  askSoon,
  challengeFrame,
  closeFrame,
  discarded,
  type Opened,
  Packet,
  PacketCipher,
  proofFrame,
} from "./packet.ts";
import { Recovery } from "./recovery.ts";
import type { Settings } from "./settings.ts";

const resetType = 0x83;
// Any server with the same key can make a reset, so it takes this many, over this long, with no authentic packet among them.
const resetsToEnd = 3;
const resetPeriod = 500;

const wideFrom = 32_768;
const mostChallenges = 4;
// A packet asks for an ack at least so often: in packets, and in milliseconds while data flows.
const askEvery = 32;
const askInterval = 100;
// No event tells when a busy socket has room again.
const busyRetry = 4;

/** The data packets of a connection that the server has accepted. */
export class Exchange {
  readonly recovery: Recovery;
  readonly liveness: Liveness;
  readonly maxDatagram: number;
  readonly counts = { packetsSent: 0, packetsReceived: 0, packetsDropped: 0, bytesSent: 0, bytesReceived: 0 };
  /** How many resets have come since the last authentic packet. */
  resets = 0;
  /** Set once the game has been told of the end. No message is acknowledged after that, since the game will not see it. */
  ended = false;

  readonly #settings: Settings;
  readonly #channels: Channels;
  readonly #cipher: PacketCipher;
  readonly #resetToken: Uint8Array;
  readonly #acker = new Acker();
  readonly #packet = new Packet();
  #challenges: Uint8Array[] = [];
  #lastAckCarrier = 0;
  #firstResetAt = 0;
  #packetsSinceAsk = 0;
  // The next packet asks for an ack now, and may carry data beyond the window.
  #probing = false;
  // When waiting data may leave, if that takes no ack.
  #resumeAt = Infinity;
  #farewell?: Uint8Array;
  #farewellAt = Infinity;
  #firstFarewell = Infinity;

  constructor(settings: Settings, channels: Channels, { server, keys, rtt }: Agreement, now: number) {
    this.maxDatagram = Math.min(settings.maxDatagram, server.maxDatagram);
    this.recovery = new Recovery(this.maxDatagram, server.ackDelay, rtt);
    this.liveness = new Liveness(settings.timeout, server.timeout, now);
    this.#settings = settings;
    this.#channels = channels;
    this.#cipher = new PacketCipher(keys, server.connectionId);
    this.#resetToken = server.resetToken;
  }

  /** Whether our close frame has left, or is about to. */
  get closing(): boolean {
    return this.#farewell !== undefined;
  }

  /** Whether the server has our close frame. Every packet from the first with it on has it too. */
  get closeAcknowledged(): boolean {
    return this.recovery.largestAcknowledged >= this.#firstFarewell;
  }

  /** When {@link transmit} next has work, if it has just returned nothing. */
  get deadline(): number {
    if (this.ended || this.closing) {
      return Math.min(this.#acker.deadline, this.#farewellAt);
    }
    let deadline = Math.min(this.#acker.deadline, this.recovery.deadline, this.#keepAliveAt, this.#resumeAt);
    for (const sender of this.#channels.senders) {
      deadline = Math.min(deadline, sender.deadline);
    }
    return deadline;
  }

  /** From now on, sends only a close frame with this farewell, and acks. */
  close(farewell: Uint8Array): void {
    this.#farewell ??= farewell;
    this.#farewellAt = 0;
  }

  /**
   * Takes any datagram, and returns the reason if it ends the connection. An ack that it asks for may wait for a ride
   * only if timers are `punctual`.
   */
  receive(datagram: Uint8Array, punctual: boolean, now: number): ConnectionError | undefined {
    if (datagram[0] === resetType && equalBytes(datagram.subarray(1), this.#resetToken)) {
      return this.#receiveReset(now);
    }
    const packet = datagram.length <= this.#settings.maxDatagram ? this.#cipher.open(datagram, this.#acker.largest) : undefined;
    if (!packet || !this.#acker.isFresh(packet.number)) {
      this.counts.packetsDropped++;
      return undefined;
    }
    this.counts.packetsReceived++;
    this.counts.bytesReceived += datagram.length;
    this.liveness.heard(now);
    this.resets = 0;
    try {
      // Timers run a little late.
      return this.#receivePayload(packet, punctual ? 0.9 * this.#settings.ackDelay : 0, now);
    } catch (error) {
      if (error instanceof Malformed) {
        return new ConnectionError("violation", { reason: `in the server's packet ${packet.number}` });
      }
      throw error;
    }
  }

  /** Returns the next datagram to send, if there is one. While the socket is `busy`, data stays in its queues. */
  transmit(busy: boolean, now: number): Uint8Array | undefined {
    const { recovery } = this;
    const packet = this.#packet;
    const open = !this.ended && !this.closing;
    if (open && (recovery.expire(now) || now >= this.#keepAliveAt)) {
      this.#probing = true;
    }
    packet.begin(recovery.nextNumber, recovery.nextNumber - recovery.largestAcknowledged >= wideFrom, this.maxDatagram);
    if (this.#acker.hasNews) {
      this.#acker.write(packet, now);
    }
    const ackSize = packet.length;
    for (let challenge; (challenge = this.#challenges.pop()); ) {
      packet.uint(proofFrame).bytes(challenge).ask(askNow);
    }
    const due = now >= this.#acker.deadline || packet.length > ackSize;
    if (open) {
      return this.#transmitData(due, busy, now);
    }
    if (!due && now < this.#farewellAt) {
      return undefined;
    }
    if (this.#farewell) {
      packet.uint(closeFrame).bytes(this.#farewell).ask(askNow);
      this.#firstFarewell = Math.min(this.#firstFarewell, packet.number);
      this.#farewellAt = now + (recovery.lossless ? 400 : Math.min(Math.max(recovery.rtt, 25), 400));
    }
    return this.#seal(false, false, now);
  }

  // Until the server acknowledges a packet, it may not know of the connection or of its new address.
  // A full window also needs an ack, though nothing in it may have asked for one.
  get #keepAliveAt(): number {
    const { asking, confirmed, congestion } = this.recovery;
    if (asking > 0) {
      return Infinity;
    }
    return confirmed && congestion.inFlight < congestion.window ? this.liveness.keepAliveAt : 0;
  }

  #transmitData(due: boolean, busy: boolean, now: number): Uint8Array | undefined {
    const { recovery } = this;
    const packet = this.#packet;
    const channels = this.#channels;
    const liveAt = this.#nextData(false, busy, now);
    const bulkAt = this.#nextData(true, busy, now);
    for (const sender of channels.senders) {
      sender.expire(now, now < (sender.settings.bulk ? bulkAt : liveAt));
    }

    const creditStart = packet.length;
    channels.writeCredit(packet);
    const liveStart = packet.length;
    const loss = recovery.lossless ? 0 : recovery.loss;
    if (now >= liveAt) {
      channels.write(packet, false, loss, now);
      channels.writeCopies(packet, due || this.#probing || packet.length > creditStart, now);
    }
    const bulkStart = packet.length;
    if (now >= bulkAt) {
      channels.write(packet, true, loss, now);
    }

    const data = packet.length > liveStart;
    if (data) {
      this.#askToKeepFlowing(now);
    } else {
      this.#resumeAt = Math.min(channels.isReady(false) ? liveAt : Infinity, channels.isReady(true) ? bulkAt : Infinity);
      // A long ack can leave no room for a fragment, and then goes ahead alone.
      const crowdedOut = this.#resumeAt <= now && packet.length > 0;
      if (!due && !this.#probing && !crowdedOut && packet.length === creditStart) {
        return undefined;
      }
    }
    if (this.#probing) {
      packet.ask(askNow);
    } else if (this.#packetsSinceAsk >= askEvery - 1 || this.resets > 0) {
      packet.ask(askSoon);
    }
    this.#probing = false;
    return this.#seal(data, bulkStart === liveStart, now);
  }

  // Returns when bulk data, or other data, may next leave.
  #nextData(bulk: boolean, busy: boolean, now: number): number {
    const { recovery } = this;
    if (recovery.isStalled(now)) {
      return Infinity;
    }
    if (busy) {
      return now + busyRetry;
    }
    return this.#probing && !recovery.lossless ? now : recovery.congestion.next(bulk, recovery.rtt);
  }

  // A sender that uses much of its window cannot wait for acks to find a ride.
  #askToKeepFlowing(now: number): void {
    const { congestion, askedAt } = this.recovery;
    const packet = this.#packet;
    const used = (congestion.inFlight + packet.size) / congestion.window;
    if (used >= 1 || (used >= 1 / 2 && packet.number % 2 === 0)) {
      packet.ask(askNow);
    } else if (used >= 1 / 4 || now - askedAt >= askInterval) {
      packet.ask(askSoon);
    }
  }

  #seal(data: boolean, bulk: boolean, now: number): Uint8Array {
    const packet = this.#packet;
    this.#packetsSinceAsk++;
    if (packet.flags & askFlags) {
      this.#packetsSinceAsk = 0;
      this.liveness.asked(now);
    }
    if (packet.flags & ackFlag) {
      this.#acker.sent();
    }
    this.recovery.sent(packet, data, bulk, now);
    this.counts.packetsSent++;
    this.counts.bytesSent += packet.size;
    return this.#cipher.seal(packet);
  }

  #receiveReset(now: number): ConnectionError | undefined {
    if (this.resets++ === 0) {
      this.#firstResetAt = now;
      this.#probing = true;
    }
    const sure = this.resets >= resetsToEnd && now - this.#firstResetAt >= Math.max(resetPeriod, 2 * this.recovery.rtt);
    return sure ? new ConnectionError("reset", { remote: true }) : undefined;
  }

  #receivePayload({ number, flags, payload }: Opened, ackDelay: number, now: number): ConnectionError | undefined {
    if (flags & ackFlag) {
      const ack = readAck(payload, flags, this.recovery.largestAcknowledged);
      if (number > this.#lastAckCarrier) {
        this.#lastAckCarrier = number;
        this.recovery.acknowledge(ack, now);
      }
    }
    let fate = arrived;
    let end: ConnectionError | undefined;
    while (payload.left > 0 && !end) {
      const type = payload.uint(1);
      if (type === closeFrame) {
        end = readFarewell(payload);
      } else if (type === challengeFrame) {
        this.#challenges = [payload.bytes(8), ...this.#challenges].slice(0, mostChallenges);
      } else if (type === proofFrame) {
        payload.bytes(8);
      } else if (this.ended) {
        return undefined;
      } else {
        this.liveness.messageAt = now;
        if (!this.#channels.receive(type, payload, number) && flags & askFlags) {
          fate = discarded;
        }
      }
    }
    this.#acker.record(number, flags, fate, now, ackDelay);
    return end;
  }
}
