import { Schedule, checkPeriod, isPeriod } from "./schedule.ts";
import { Slew } from "./slew.ts";
import { VarintReader, pushVarint } from "./varint.ts";

const quickPing = 50;
const steadyPing = 250;
/** The largest error that a Clock slews away. */
const largestSlew = 200;
/** How many round trips the offset is learnt from. */
const tripWindow = 64;
const maxMicros = 2 ** 50 - 1;
/** Of a pong's echo, sent, held, tick, age and period. */
const pongLimits = [maxMicros, maxMicros, maxMicros, 2 ** 40 - 1, maxMicros, Infinity];

/**
 * Estimates the server's clock and tick from round trips to its `timeline.Beacon`. Times are in
 * milliseconds. Its readings never run backwards, until `reset`, and are zero until a pong has come.
 */
export class Clock {
  /** Local times count from the first ping's. */
  #epoch: number | undefined;
  /** Echoes, in microseconds: of the last ping, the first since a reset, and the one that gave the schedule. */
  #lastPing = -1;
  #oldest = 0;
  #newest = 0;
  /** The least and the most that each recent trip allows the offset to be, newest first. */
  #trips: [number, number][] = [];
  /** The server's clock less ours. */
  #offset = 0;
  #schedule: Schedule | undefined;
  #read = 0;
  #time = new Slew();
  #ticks = new Slew();

  /** Whether a pong has come. */
  get synced(): boolean {
    return this.#schedule !== undefined;
  }

  /** The time between the server's ticks. */
  get period(): number {
    return this.#schedule?.period ?? 0;
  }

  /** Returns a ping if one is due. Call it every frame, and send the ping at once on an unreliable channel. */
  ping(now: number): Uint8Array | undefined {
    this.#epoch ??= now;
    const micros = Math.round(this.#local(now) * 1000);
    const interval = this.#trips.length < tripWindow ? quickPing : steadyPing;
    if (this.#lastPing >= 0 && micros - this.#lastPing < interval * 1000) {
      return undefined;
    }
    this.#lastPing = micros;
    const ping: number[] = [];
    pushVarint(ping, micros);
    return new Uint8Array(ping);
  }

  /** Takes the server's answer, and returns false if it is malformed. Pongs may be lost, repeated and reordered. */
  pong(data: Uint8Array, arrived: number): boolean {
    const reader = new VarintReader(data);
    const fields = pongLimits.map((most) => reader.number(most));
    const [echo, sent, held, tick, age, nanos] = fields;
    const shortest: number[] = [];
    fields.forEach((field) => pushVarint(shortest, field));
    if (reader.failed || shortest.length !== data.length || !isPeriod(nanos / 1e6)) {
      return false;
    }
    if (echo < this.#oldest || echo > this.#lastPing) {
      return true;
    }
    this.#addTrip(sent / 1000 - this.#local(arrived), (sent - held - echo) / 1000);
    if (!this.#schedule || (echo >= this.#newest && tick >= this.#schedule.tick)) {
      this.#newest = echo;
      this.#schedule = new Schedule(tick, (sent - age) / 1000, nanos / 1e6);
    }
    return true;
  }

  /** Returns the server's clock. */
  time(now: number): number {
    this.#advance(now);
    return this.#time.value;
  }

  /** Returns the tick that the server has reached, with its fraction. */
  tick(now: number): number {
    this.#advance(now);
    return this.#ticks.value;
  }

  /** Returns how long ago a tick began on the server, which is the age that a Reckoner wants. */
  since(now: number, tick: number): number {
    return this.#schedule ? this.#local(now) + this.#offset - this.#schedule.timeOf(tick) : 0;
  }

  /** Says that ticks are a new period apart from the given one on. Pongs say so too, but later. */
  setPeriod(tick: number, period: number): void {
    checkPeriod(period);
    this.#schedule?.setPeriod(tick, period);
  }

  /** Forgets the server, for a room whose ticks count afresh. Pongs that are on their way will be ignored. */
  reset(): void {
    this.#trips = [];
    this.#schedule = undefined;
    this.#time = new Slew();
    this.#ticks = new Slew();
    this.#oldest = this.#lastPing + 1;
  }

  #local(time: number): number {
    return time - (this.#epoch ?? time);
  }

  /** No packet arrives before it left, so each trip bounds the offset. The estimate is the middle of what all allow. */
  #addTrip(a: number, b: number): void {
    let least = Math.min(a, b);
    let most = Math.max(a, b);
    if (this.#trips.unshift([least, most]) > tripWindow) {
      this.#trips.pop();
    }
    for (const [low, high] of this.#trips) {
      if (low > most || high < least) {
        break; // a clock has drifted or slept since
      }
      least = Math.max(least, low);
      most = Math.min(most, high);
    }
    this.#offset = (least + most) / 2;
  }

  #advance(now: number): void {
    const schedule = this.#schedule;
    const local = this.#local(now);
    if (!schedule || (this.#ticks.started && local <= this.#read)) {
      return;
    }
    const step = local - this.#read;
    const server = local + this.#offset;
    this.#read = local;
    this.#time.follow(Math.max(server, 0), step, largestSlew);
    this.#ticks.follow(Math.max(schedule.tickAt(server), 0), step / schedule.period, largestSlew / schedule.period);
  }
}
