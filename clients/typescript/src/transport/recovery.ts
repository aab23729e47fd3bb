import type { Ack } from "./acks.ts";
import { check } from "./bytes.ts";
import { Congestion, type Flight } from "./congestion.ts";
import { askFlags, askNow, missing, type Packet, type Part } from "./packet.ts";
import { Queue } from "./queue.ts";

// RFC 9002, section 6.1: a packet is lost once it is this far behind one that is acknowledged, in packets or round trips.
const packetThreshold = 3;
const timeThreshold = 9 / 8;

const leastProbeWait = 15;
const longestProbeWait = 400;
const leastGiveUpWait = 1000;
// A lossless carrier has stalled when an ack is this late, beyond the round trip that TCP needs to mend a loss.
const stallMargin = 100;
// The loss rate is of about so many packets.
const lossMemory = 256;
// A server that acknowledges nothing cannot make us remember more packets than this.
const mostRemembered = 16_384;

interface Sent {
  at: number;
  asks: boolean;
  parts?: Part[];
  flight?: Flight;
  fate?: number;
}

/** Learns what becomes of each packet sent, and from that the round trip, the loss rate and the congestion window. */
export class Recovery {
  congestion: Congestion;
  rtt: number;
  jitter: number;
  loss = 0;
  packetsLost = 0;
  largestAcknowledged = 0;
  /** How many packets that asked for an ack have an unknown fate. */
  asking = 0;
  /** Since when an ack has been owed, with none arriving. */
  waitingSince = Infinity;
  /** When a packet last asked for an ack. */
  askedAt = -Infinity;
  /** Whether the carrier delivers all that it is given, in order. What is late is then never taken for lost. */
  lossless = false;

  readonly #sent = new Queue<Sent>(1);
  readonly #maxDatagram: number;
  readonly #ackDelay: number;
  #sampled = false;
  #judged = 0;
  // The last packet counted as lost because of a later one, and the extra wait once that has proved hasty.
  #lastLost = 0;
  #reorderWait = 0;
  #lossDeadline = Infinity;
  #askedNow = false;
  #probes = 0;
  // When the waits for a probe and for giving up began.
  #probeFrom = 0;
  #giveUpFrom = 0;
  // Packets below this left by an earlier carrier.
  #firstOnPath = 1;

  /** `ackDelay` is the server's. */
  constructor(maxDatagram: number, ackDelay: number, handshakeRtt: number) {
    this.congestion = new Congestion(maxDatagram);
    this.rtt = Math.min(handshakeRtt, 500);
    this.jitter = this.rtt / 2;
    this.#maxDatagram = maxDatagram;
    this.#ackDelay = ackDelay;
  }

  get nextNumber(): number {
    return this.#sent.end;
  }

  /** When {@link expire} next has work. */
  get deadline(): number {
    return Math.min(this.#lossDeadline, this.#probeAt, this.#giveUpAt);
  }

  /** Reports whether a lossless carrier has stopped moving, so that whatever is written to it would only grow stale. */
  isStalled(now: number): boolean {
    return this.lossless && now - this.waitingSince > 2 * this.rtt + this.#ackDelay + stallMargin;
  }

  /** Notes a packet as it leaves. Only one with data counts for congestion control. */
  sent(packet: Packet, data: boolean, bulk: boolean, now: number): void {
    const asks = (packet.flags & askFlags) !== 0;
    if (asks) {
      if (this.asking++ === 0) {
        this.#probeFrom = now;
        this.#giveUpFrom = now;
      }
      this.askedAt = now;
      this.#askedNow = (packet.flags & askNow) !== 0;
      this.waitingSince = Math.min(this.waitingSince, now);
    }
    const flight = data ? this.congestion.sent(packet.size, bulk, this.rtt, now) : undefined;
    this.#sent.push({ at: now, asks, parts: packet.parts, flight, fate: undefined });
    if (this.#sent.length > mostRemembered) {
      this.#giveUpBelow(this.#sent.first + 1);
    }
  }

  /** Applies an ack, or throws if it is a violation. */
  acknowledge({ largest, hold, runs }: Ack, now: number): void {
    check(largest < this.#sent.end && runs.reduce((sum, run) => sum + (run & 63), 0) <= largest);
    const newest = this.#sent.get(largest);
    if (newest && !newest.fate && hold <= now - newest.at) {
      this.#sample(now - newest.at - hold, newest, now);
    }
    let top = largest;
    for (const run of runs) {
      const fate = run & ~63;
      const below = top - (run & 63);
      if (fate !== missing) {
        if (this.#lastLost > below && this.#lastLost <= top) {
          this.#lastLost = 0;
          this.#reorderWait = Math.min(this.#reorderWait + Math.max(this.rtt / 4, 5), Math.max(this.rtt, 20));
        }
        for (let number = Math.max(below + 1, this.#sent.first); number <= top; number++) {
          this.#settle(number, fate, true);
        }
      }
      top = below;
    }
    const progress = largest > this.largestAcknowledged;
    this.largestAcknowledged = largest;
    this.#findLosses(now);
    if (progress) {
      this.#probes = 0;
      this.#probeFrom = now;
      this.#giveUpFrom = now;
      this.waitingSince = this.asking > 0 ? now : Infinity;
    }
  }

  /** Runs the timers, and reports whether a probe must leave: a packet that asks for an ack now. */
  expire(now: number): boolean {
    if (now >= this.#lossDeadline) {
      this.#findLosses(now);
    }
    if (now >= this.#giveUpAt) {
      this.#giveUpBelow(this.#sent.end);
      this.congestion.silence();
      return true;
    }
    if (now < this.#probeAt) {
      return false;
    }
    this.#probes++;
    this.#probeFrom = now;
    if (!this.lossless) {
      this.#resendOldest();
    }
    return true;
  }

  /** Counts all in flight as lost, and forgets the path: another socket has taken over. */
  moved(): void {
    this.#giveUpBelow(this.#sent.end);
    this.congestion = new Congestion(this.#maxDatagram);
    this.waitingSince = Infinity;
    this.loss = 0;
    this.#judged = 0;
    this.#probes = 0;
    this.#sampled = false;
    this.#firstOnPath = this.#sent.end;
  }

  /** Whether the server has acknowledged a packet that left by the present socket. */
  get confirmed(): boolean {
    return this.largestAcknowledged >= this.#firstOnPath;
  }

  get #probeWait(): number {
    return Math.max(this.rtt + Math.max(4 * this.jitter, 2), leastProbeWait) + (this.#askedNow ? 0 : this.#ackDelay);
  }

  get #probeAt(): number {
    const wait = this.#probeWait;
    const backedOff = Math.min(wait * 2 ** this.#probes, Math.max(wait, longestProbeWait));
    return this.asking > 0 ? this.#probeFrom + backedOff : Infinity;
  }

  get #giveUpAt(): number {
    return this.asking > 0 && !this.lossless ? this.#giveUpFrom + Math.max(3 * this.#probeWait, leastGiveUpWait) : Infinity;
  }

  // RFC 9002, section 5.3.
  #sample(rtt: number, packet: Sent, now: number): void {
    this.jitter = this.#sampled ? this.jitter + (Math.abs(rtt - this.rtt) - this.jitter) / 4 : rtt / 2;
    this.rtt = this.#sampled ? this.rtt + (rtt - this.rtt) / 8 : rtt;
    this.#sampled = true;
    this.congestion.sample(rtt, packet.flight, this.lossless, now);
  }

  #findLosses(now: number): void {
    this.#lossDeadline = Infinity;
    for (let packet; (packet = this.#sent.get()); this.#sent.shift()) {
      const number = this.#sent.first;
      const behind = this.largestAcknowledged - number;
      if (packet.fate) {
        continue;
      }
      if (behind < 0) {
        return;
      }
      const lostAt = packet.at + timeThreshold * this.rtt + this.#reorderWait;
      if (now < lostAt && (behind < packetThreshold || this.#reorderWait > 0)) {
        this.#lossDeadline = lostAt;
        return;
      }
      this.#lastLost = number;
      this.#settle(number, missing, true);
    }
  }

  #giveUpBelow(end: number): void {
    for (; this.#sent.first < end; this.#sent.shift()) {
      this.#settle(this.#sent.first, missing, false);
    }
  }

  #resendOldest(): void {
    let found = false;
    for (let number = this.#sent.first; number < this.#sent.end && !found; number++) {
      for (const part of this.#sent.get(number)?.parts ?? []) {
        found = part.probe?.() || found;
      }
    }
  }

  // An outage says nothing of the usual loss, so only what an ack has `judged` counts towards that.
  #settle(number: number, fate: number, judged: boolean): void {
    const packet = this.#sent.get(number);
    if (!packet || packet.fate) {
      return;
    }
    const lost = fate === missing;
    packet.fate = fate;
    this.asking -= Number(packet.asks);
    this.packetsLost += Number(lost);
    if (judged) {
      this.loss += (Number(lost) - this.loss) / Math.min(++this.#judged, lossMemory);
    }
    if (packet.flight && lost) {
      this.congestion.lost(packet.flight);
    } else if (packet.flight) {
      this.congestion.acknowledged(packet.flight);
    }
    packet.parts?.forEach((part) => part.learn(fate));
    packet.parts = undefined;
  }
}
