import { RequestError } from "../messages/errors.ts";
import type { MessageResult } from "../messages/router.ts";
import { Clock } from "../timeline/clock.ts";
import { VarintReader } from "../timeline/varint.ts";
import type { Connection, ConnectionEvent } from "../transport/connection.ts";
import { type CloseCode, ConnectionError } from "../transport/errors.ts";
import type { Source } from "./client.ts";
import { answerFrame, controlFrame, entitiesSort, eventFrame, messageFrame, periodSort, welcomeSort } from "./frames.ts";
import { clockChannel, controlChannel, epochMask, snapshotHead, tickChannel } from "./frames.ts";
import { type Welcome, isLater, readPeriod, readWelcome } from "./frames.ts";
import type { Stage } from "./stage.ts";
import { Visit } from "./visit.ts";

/** The pause before a redial doubles from the first to the longest. */
const firstPause = 100;
const longestPause = 2000;
/** A game that has asked for no frame for so long is taken to be hidden. */
const hiddenAfter = 500;
/** The ends that are the network's fault. */
const mendable: readonly CloseCode[] = ["timeout", "reset", "path-mtu", "unreachable"];
const malformed = "a message breaks the scene's format; is the server a scene?";

/** A client's tie to its server. It reads the connection's events, sends inputs, and dials again when the connection is lost. It has no timer. */
export class Link implements Source {
  /** The latest. */
  connection: Connection;
  readonly #stage: Stage;
  readonly #redial: () => Connection;
  readonly #release: () => void;
  readonly #clock = new Clock();
  #pinging = false;
  #updated: number;
  /** That snapshots belong to, and that is drawn, as the stage's views. */
  #visit: Visit | undefined;
  #drawn: Visit | undefined;
  /** How long the last scene holds a seat. */
  #hold = 0;
  /** While the client is away. */
  #outage: { cause: ConnectionError; giveUp: number; pause: number; retryAt: number } | undefined;

  /** `redial` begins another connection with the same ticket, and `release` is called when the player gives up its seat. */
  constructor(stage: Stage, connection: Connection, redial: () => Connection, release: () => void) {
    this.#stage = stage;
    this.connection = connection;
    this.#redial = redial;
    this.#release = release;
    this.#updated = connection.now();
  }

  get away(): boolean {
    return this.#outage !== undefined;
  }

  /** Whether {@link idle} has no more to do, unless the game acts. */
  get dormant(): boolean {
    return this.#stage.error !== undefined || (!this.#stage.attended && this.connection.state === "closed");
  }

  update(): boolean {
    this.#updated = this.connection.now();
    this.#stage.frame(() => this.#frame(true));
    return !this.#stage.error;
  }

  /**
   * Runs a frame without inputs, if the game has stopped asking for them. That keeps the seat, bounds what is held, and
   * loses no message. Until the game has handlers, events wait in the connection instead, which bounds them.
   */
  idle(): void {
    const stage = this.#stage;
    if (stage.attended && !stage.error && this.connection.now() - this.#updated >= hiddenAfter) {
      stage.frame(() => this.#frame(false));
    }
  }

  /** Sends a message of the router's, on one of the schema's channels. */
  send(channel: number, data: Uint8Array): MessageResult {
    if (this.#stage.error || this.away) {
      return this.#stage.error ? "closed" : "away";
    }
    const frame = new Uint8Array(1 + data.length);
    frame[0] = messageFrame | this.#stage.epoch;
    frame.set(data, 1);
    return this.connection.send(controlChannel + channel, frame);
  }

  serverTick(): number | undefined {
    this.#pinging = true;
    return this.#clock.synced ? this.#clock.tick(this.connection.now()) : undefined;
  }

  close(): void {
    this.connection.close();
    this.#release();
    this.#end(new ConnectionError("game"));
  }

  #frame(makesInputs: boolean): void {
    const stage = this.#stage;
    for (let event; !stage.error && (event = this.connection.poll()); ) {
      const fault = this.#handle(event);
      if (fault) {
        this.connection.abort(0, fault);
        this.#end(new ConnectionError("violation", { reason: fault }));
      }
    }
    const now = this.connection.now();
    this.#retry(now);
    const visit = this.#visit;
    if (visit && visit === this.#drawn) {
      // The player chose these by what the last frame showed.
      if (makesInputs) {
        this.#sendInputs(visit, now);
      }
      const ping = this.#pinging && this.#clock.ping(now);
      if (ping) {
        this.connection.send(clockChannel, ping);
      }
    }
    this.#drawn?.draw(now, this.connection.rtt);
    stage.deliverDue();
    stage.router.expire();
    this.connection.flush();
  }

  #sendInputs(visit: Visit, now: number): void {
    const { controls, epoch } = this.#stage;
    if (!controls) {
      return;
    }
    for (let due = visit.inputs.due(now); due > 0; due--) {
      this.#stage.guard(() => visit.makeInput(controls));
    }
    if (visit.inputs.ready) {
      this.connection.send(tickChannel, visit.inputs.message(epoch));
    }
  }

  /** Returns what is wrong with the server, or "", as do the methods that it calls. */
  #handle(event: ConnectionEvent): string {
    if (event.type === "closed") {
      this.#lose(event.error, event.at);
    }
    if (event.type !== "message") {
      return "";
    }
    const { channel, data, at } = event;
    if (channel === clockChannel) {
      return this.#clock.pong(data, at) ? "" : malformed;
    }
    return channel === tickChannel ? this.#receiveSnapshot(data, at) : this.#receiveFrame(channel - controlChannel, data);
  }

  #receiveSnapshot(data: Uint8Array, at: number): string {
    const visit = this.#visit;
    if (visit && data.length < snapshotHead) {
      return malformed;
    }
    if (!visit || (data[0] & epochMask) !== this.#stage.epoch) {
      return "";
    }
    const fault = visit.receive(data, at);
    if (this.#stage.drawn === visit.view) {
      this.#drawn = visit;
    }
    return fault;
  }

  #receiveFrame(channel: number, data: Uint8Array): string {
    const stage = this.#stage;
    const r = new VarintReader(data);
    const first = r.bytes(1)[0];
    const kind = first & ~epochMask;
    if (kind === controlFrame) {
      this.#receiveControl(first & epochMask, r);
      return r.failed ? malformed : "";
    }
    const epoch = kind === answerFrame ? stage.epoch : first & epochMask;
    const tick = r.number();
    const id = kind === eventFrame ? r.number() : 0;
    // The ticks of another room mean nothing here.
    const elsewhere = kind === answerFrame && r.bigint() !== this.#visit?.welcome.room;
    // A copy, since the bytes may be a view of a larger buffer.
    const arrival = { epoch, tick, id, channel, data: new Uint8Array(r.bytes()) };
    if (r.failed) {
      return malformed;
    }
    if (elsewhere) {
      stage.dispatch(arrival);
    } else if ((epoch === stage.epoch || isLater(epoch, stage.epoch)) && !stage.hold(arrival)) {
      return "too many messages wait for scenes that the player has yet to enter";
    }
    return "";
  }

  /** Fails the reader if the frame is malformed. A later release may have more sorts. */
  #receiveControl(epoch: number, r: VarintReader): void {
    const visit = this.#visit;
    const sort = r.number();
    if (sort === welcomeSort) {
      const welcome = readWelcome(r);
      if (!r.failed) {
        this.#enter(epoch, welcome);
      }
    } else if (!visit || epoch !== this.#stage.epoch) {
      r.fail(); // control frames come in order
    } else if (sort === entitiesSort) {
      const tick = r.number();
      const ids = Array.from({ length: r.number(r.left) }, () => r.number());
      visit.predictions.control(tick, ids);
    } else if (sort === periodSort) {
      const tick = r.number(2 ** 44);
      const period = readPeriod(r);
      if (!r.failed) {
        visit.setPeriod(tick, period);
        this.#clock.setPeriod(tick, period);
      }
    }
  }

  /** Begins an epoch. */
  #enter(epoch: number, welcome: Welcome): void {
    const stage = this.#stage;
    stage.deliverAll();
    const back = welcome.back && welcome.room === this.#drawn?.welcome.room;
    if (!back) {
      stage.show(undefined);
      this.#drawn = undefined;
    }
    if (stage.error) {
      return; // a handler has closed the client
    }
    this.#visit = new Visit(stage, welcome);
    stage.current = this.#visit.view;
    stage.epoch = epoch;
    this.#clock.reset();
    this.#hold = welcome.hold;
    this.#outage = undefined;
    this.connection.send(controlChannel, Uint8Array.of(controlFrame | epoch));
    if (back) {
      stage.emit(stage.onBack);
    } else {
      stage.emit(stage.onRoom, welcome.name);
    }
  }

  /** Takes the end of a connection. */
  #lose(cause: ConnectionError, at: number): void {
    const stage = this.#stage;
    stage.deliverAll();
    stage.inbox.clear();
    if (stage.error || !mendable.includes(cause.code) || this.#hold === 0) {
      this.#end(cause);
      return;
    }
    const wasPlaying = !this.#outage;
    this.#leave("away", cause);
    // The server notices at about the same time, so its hold counts from now.
    const outage = (this.#outage ??= { cause, giveUp: at + this.#hold, pause: 0, retryAt: 0 });
    // Chance spreads the clients that one outage has cut off.
    outage.retryAt = at + outage.pause + Math.random() * firstPause;
    outage.pause = Math.min(Math.max(2 * outage.pause, firstPause), longestPause);
    if (wasPlaying) {
      stage.emit(stage.onAway, cause);
    }
  }

  #retry(now: number): void {
    const outage = this.#outage;
    if (!outage || now < outage.retryAt || this.#stage.error) {
      return;
    }
    if (now > outage.giveUp) {
      this.#end(new ConnectionError("seat-lost", { reason: outage.cause.message }));
      return;
    }
    outage.retryAt = Infinity;
    this.#stage.stats.redials++;
    this.#stage.epoch = 1;
    this.connection = this.#redial();
  }

  /** Gives up the visit, and fails its requests. */
  #leave(code: "away" | "closed", cause: ConnectionError): void {
    this.#visit = undefined;
    this.#stage.current = undefined;
    this.#stage.router.failAll(new RequestError(code, { cause }));
  }

  #end(cause: ConnectionError): void {
    this.#leave("closed", cause);
    this.#stage.end(cause);
  }
}
