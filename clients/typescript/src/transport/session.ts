import { randomBytes } from "@noble/hashes/utils.js";
import { Channels } from "./channels.ts";
import type { Connection, ConnectionEvent, ConnectionState, ConnectionStats, SendResult } from "./connection.ts";
import { ConnectionError } from "./errors.ts";
import { Exchange } from "./exchange.ts";
import { encodeFarewell } from "./farewell.ts";
import { type Agreement, Handshake } from "./handshake.ts";
import { ReliableSender } from "./reliable-sender.ts";
import { integer, requireBytes, type Settings } from "./settings.ts";

// A datagram's room for headers, beside a whole message or a fragment.
const headroom = 48;
const autoFlush = 100;
// How long a close frame is repeated, or acknowledged, after the game has been told of the end.
const linger = 3000;
// A page that was frozen has yet to read what arrived meanwhile. If a run is this late, it gets as long to do so.
const wakeGrace = 500;

/** What a {@link Session} needs of the world. None of it may call back into the session. */
export interface Host {
  /** Reads a steady clock, in milliseconds. */
  now(): number;
  /** Sends a datagram, and may keep it. */
  write(datagram: Uint8Array): void;
  /** Asks for a call of {@link Session.run} at this time, in place of any asked for before. It may be Infinity. */
  schedule(at: number): void;
  /** Whether the socket is missing, or has a backlog that more data would only wait behind. */
  readonly busy: boolean;
  /** Whether scheduled calls come on time. */
  readonly punctual: boolean;
}

/** A whole client connection, with no socket or timer of its own. It sends nothing until {@link attach}. */
export class Session implements Connection {
  readonly protocol: string;
  state: ConnectionState = "connecting";
  /** Why it ended, once it has. */
  error?: ConnectionError;
  /** Whether there is nothing more to send or to receive. */
  finished = false;

  readonly #settings: Settings;
  readonly #host: Host;
  readonly #channels: Channels;
  #handshake?: Handshake;
  #exchange?: Exchange;
  #attached = false;
  #lossless = false;
  #scheduled = Infinity;
  #flushAt = Infinity;
  // When the connect, the wait for a close's progress, or the lingering is over.
  #limit: number;
  #graceUntil = 0;
  // What the game gave to close.
  #closing?: ConnectionError;
  #progress = 0;

  /** With no `serverKey` in the settings, it trusts whoever answers. */
  constructor(settings: Settings, host: Host, random: (size: number) => Uint8Array = randomBytes) {
    this.protocol = settings.protocol;
    this.#settings = settings;
    this.#host = host;
    this.#channels = new Channels(settings.channels);
    this.#handshake = new Handshake(settings, random);
    this.#limit = host.now() + settings.timeout;
  }

  get rtt(): number {
    return this.#exchange?.recovery.rtt ?? 0;
  }

  get fragmentSize(): number {
    return this.#channels.fragmentSize;
  }

  /** Whether there has been a "connected" event. */
  get accepted(): boolean {
    return this.fragmentSize > 0;
  }

  /** How many events there have been, polled or not. */
  get eventCount(): number {
    return this.#channels.events.end;
  }

  /** Since when the server has owed an answer on the present socket, or Infinity. */
  get waitingSince(): number {
    return (this.#handshake ?? this.#exchange?.recovery)?.waitingSince ?? Infinity;
  }

  now(): number {
    return this.#host.now();
  }

  poll(): ConnectionEvent | undefined {
    const event = this.#channels.poll();
    if (event?.type === "message" && this.#channels.reliableReceiver(event.channel)?.creditDue) {
      this.#runBy(this.now());
    }
    return event;
  }

  send(channel: number, data: Uint8Array, tag?: number): SendResult {
    requireBytes("data", data);
    if (this.#closing || this.error) {
      return "closed";
    }
    const now = this.now();
    const result = this.#channels.senders[channel]?.send(data, tag, now) ?? "no-channel";
    this.#flushAt = Math.min(this.#flushAt, now + autoFlush);
    this.#runBy(this.#flushAt);
    return result;
  }

  cancel(channel: number, tag: number): boolean {
    const now = this.#tick();
    const sender = this.#channels.senders[channel];
    // Untagged messages must not match a tag that was left out.
    const cancelled = tag !== undefined && sender instanceof ReliableSender && sender.cancel(tag);
    this.#runBy(now);
    return cancelled;
  }

  flush(): void {
    this.#flushAt = 0;
    this.run();
  }

  maxMessage(channel: number): number {
    return this.#channels.senders[channel]?.maxMessage ?? 0;
  }

  receiving(channel: number): { done: number; size: number } | undefined {
    return this.#channels.reliableReceiver(channel)?.receiving();
  }

  stats(): ConnectionStats {
    const exchange = this.#exchange;
    const recovery = exchange?.recovery;
    return {
      rtt: this.rtt,
      jitter: recovery?.jitter ?? 0,
      loss: recovery?.loss ?? 0,
      silence: exchange ? this.now() - exchange.liveness.heardAt : 0,
      window: Math.floor(recovery?.congestion.window ?? 0),
      inFlight: recovery?.congestion.inFlight ?? 0,
      queued: this.#channels.senders.reduce((sum, sender) => sum + sender.queued, 0),
      unread: this.#channels.events.length,
      packetsLost: recovery?.packetsLost ?? 0,
      ...(exchange?.counts ?? { packetsSent: 0, packetsReceived: 0, packetsDropped: 0, bytesSent: 0, bytesReceived: 0 }),
    };
  }

  close(code = 0, reason = ""): void {
    const error = gameError(code, reason);
    if (this.#closing || this.error) {
      return;
    }
    this.#closing = error;
    this.state = "closing";
    if (this.#exchange) {
      this.#limit = this.now() + this.#settings.timeout;
    }
    this.flush();
  }

  abort(code = 0, reason = ""): void {
    this.fail(gameError(code, reason));
  }

  /** Ends the connection at once, and tells the server if it can. */
  fail(error: ConnectionError): void {
    this.#abort(error, this.#tick());
    this.run();
  }

  /** Hears that the host writes to a new socket. What was in flight on the last one counts as lost. */
  attach(lossless: boolean): void {
    this.#tick();
    this.#attached = true;
    this.#lossless = lossless;
    this.#handshake?.moved();
    if (this.#exchange) {
      this.#exchange.recovery.moved();
      this.#exchange.recovery.lossless = lossless;
    }
    this.run();
  }

  /** Takes any datagram. */
  receive(datagram: Uint8Array): void {
    const now = this.#tick();
    if (this.finished) {
      return;
    }
    const outcome = this.#handshake?.receive(datagram, now) ?? this.#exchange?.receive(datagram, this.#host.punctual, now);
    if (outcome instanceof ConnectionError) {
      this.#receiveEnd(outcome, now);
    } else if (outcome) {
      this.#connect(outcome, now);
    }
    if (this.#exchange?.closeAcknowledged) {
      this.#end(this.#closing ?? this.error!, now);
      this.#limit = now;
    }
    this.run();
  }

  /** Runs the timers, and sends all that may leave. */
  run(): void {
    const now = this.#tick();
    if (this.finished) {
      return;
    }
    if (now >= this.#flushAt) {
      this.#flushAt = Infinity;
      this.#channels.senders.forEach((sender) => sender.flush());
    }
    this.#expire(now);
    for (let datagram; (datagram = this.#transmit(now)); ) {
      this.#host.write(datagram);
    }
    this.finished = this.error !== undefined && now >= this.#limit;
    const next = this.#attached ? (this.#handshake ?? this.#exchange)?.deadline : undefined;
    this.#scheduled = this.finished ? Infinity : Math.min(this.#endsAt, this.#flushAt, next ?? Infinity);
    this.#host.schedule(this.#scheduled);
  }

  get #endsAt(): number {
    if (this.error) {
      return this.#limit;
    }
    return Math.max(Math.min(this.#limit, this.#exchange?.liveness.timeoutAt ?? Infinity), this.#graceUntil);
  }

  // Reads the clock, for the events that follow.
  #tick(): number {
    this.#channels.now = this.now();
    return this.#channels.now;
  }

  #runBy(at: number): void {
    if (at < this.#scheduled && !this.finished) {
      this.#scheduled = at;
      this.#host.schedule(at);
    }
  }

  #transmit(now: number): Uint8Array | undefined {
    const exchange = this.#exchange;
    if (this.#closing && !this.error && !exchange?.closing && this.#channels.senders.every((sender) => sender.drained)) {
      if (exchange) {
        exchange.close(encodeFarewell(this.#closing, true));
      } else {
        this.#end(this.#closing, now);
      }
    }
    return this.#attached ? (this.#handshake?.transmit(now, this.#lossless) ?? exchange?.transmit(this.#host.busy, now)) : undefined;
  }

  #expire(now: number): void {
    if (this.#closing && !this.error && this.#channels.progress > this.#progress) {
      this.#progress = this.#channels.progress;
      this.#limit = now + this.#settings.timeout;
    }
    if (this.error || now < this.#endsAt) {
      return;
    }
    if (now - this.#scheduled > wakeGrace && this.#scheduled !== this.#graceUntil) {
      this.#graceUntil = now + wakeGrace;
      return;
    }
    const reset = (this.#exchange?.resets ?? 0) > 1;
    const error = this.#handshake?.doubt ?? new ConnectionError(reset ? "reset" : "timeout", { remote: reset });
    this.#exchange?.close(encodeFarewell(error, false));
    this.#end(error, now);
    this.#limit = now;
  }

  #connect(agreement: Agreement, now: number): void {
    const exchange = new Exchange(this.#settings, this.#channels, agreement, now);
    exchange.recovery.lossless = this.#lossless;
    this.#exchange = exchange;
    this.#handshake = undefined;
    this.#limit = this.#closing ? now + this.#settings.timeout : Infinity;
    const fault = this.#channels.connect(agreement.server.channels, exchange.maxDatagram - headroom);
    if (fault) {
      this.#abort(new ConnectionError(fault), now);
      return;
    }
    this.state = this.#closing ? "closing" : "open";
    this.#channels.events.push({ type: "connected", at: now });
  }

  #receiveEnd(error: ConnectionError, now: number): void {
    if (!error.remote) {
      this.#abort(error, now);
      return;
    }
    // If our close frame has left, we keep our own reason.
    this.#end((this.#exchange?.closing && this.#closing) || error, now);
    // A reset needs no ack, and on a lossless carrier one ack is enough.
    if (error.code === "reset" || this.#lossless) {
      this.#limit = now;
    }
  }

  #abort(error: ConnectionError, now: number): void {
    if (this.error) {
      return;
    }
    this.#end((this.#exchange?.closing && this.#closing) || error, now);
    this.#exchange?.close(encodeFarewell(error, false));
  }

  // Tells the game, once.
  #end(cause: ConnectionError, now: number): void {
    if (this.error) {
      return;
    }
    const { senders, events } = this.#channels;
    const undelivered = senders.some((sender) => sender.settings.reliable && !sender.drained);
    senders.forEach((sender) => sender.abandon());
    this.error = new ConnectionError(cause.code, { ...cause, undelivered });
    events.push({ type: "closed", at: now, error: this.error });
    this.state = "closed";
    this.#handshake = undefined;
    this.#limit = now;
    if (this.#exchange) {
      this.#exchange.ended = true;
      this.#limit += linger;
    }
  }
}

function gameError(code: number, reason: string): ConnectionError {
  return new ConnectionError("game", { gameCode: integer("code", code, 0, 2 ** 32 - 1), reason });
}
