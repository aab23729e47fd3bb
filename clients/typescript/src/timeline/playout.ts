import { Schedule, checkPeriod } from "./schedule.ts";
import { Slew } from "./slew.ts";
import { type Span, Ticks } from "./track.ts";

/** How many snapshots the margin is learnt from. */
const needWindow = 128;
/** How many the path's delay and the interval are learnt from. */
const recentWindow = 16;

/** Sets up a Playout. Times are in milliseconds. */
export interface PlayoutOptions {
  /** The time between the server's ticks. */
  period: number;
  /** The ticks between snapshots, if the server announces that. By default it is measured. */
  interval?: number;
  /** The most that jitter and loss may add to the delay: 250 by default. */
  maxMargin?: number;
}

/** A snapshot's timing. Its times are local ones less that of a tick, so they share a constant, which cancels. */
interface Arrival {
  /** Ticks since the snapshot before. */
  gap: number;
  /** Its arrival, less the time of its own tick. */
  transit: number;
  /** Its arrival, less the time of the tick before: a view that lagged less ran dry. */
  need: number;
}

/**
 * Chooses the moment to draw: late enough that the snapshot after it has nearly always arrived, and no later.
 * The moment never runs backwards, and at most 8% fast or slow. Make a new one for a room whose ticks count afresh.
 */
export class Playout {
  /** How long a snapshot that meets no jitter waits to be shown. */
  delay = 0;
  readonly #interval: number;
  readonly #maxMargin: number;
  readonly #ticks = new Ticks();
  readonly #view = new Slew();
  /** Newest first. */
  readonly #arrivals: Arrival[] = [];
  #schedule: Schedule;
  #newest = 0;
  #arrived = 0;
  /** Local time less the time of the moment to draw. */
  #lag = 0;
  #read = 0;
  /** Whether the view has run too far past the newest snapshot. */
  #stopped = false;

  constructor(options: PlayoutOptions) {
    this.#schedule = new Schedule(0, 0, checkPeriod(options.period));
    this.#interval = options.interval ?? 0;
    this.#maxMargin = options.maxMargin ?? 250;
  }

  /** The snapshots between which `tick` last fell. */
  get span(): Span {
    return this.#ticks;
  }

  /** Says that the snapshot of a tick has arrived. One that is no newer than the newest teaches it nothing. */
  arrived(tick: number, at: number): void {
    this.#ticks.add(tick);
    if (this.#arrivals.length === 0) {
      this.#schedule = new Schedule(tick, at, this.#schedule.period);
      this.#newest = tick;
      this.#arrived = at;
    } else if (tick <= this.#newest) {
      return;
    }
    const schedule = this.#schedule;
    // On the heels of the one before, whose need says it all.
    const bunched = at - this.#arrived < schedule.period / 4;
    const need = bunched ? -Infinity : at - schedule.timeOf(this.#newest);
    if (this.#arrivals.unshift({ gap: tick - this.#newest, transit: at - schedule.timeOf(tick), need }) > needWindow) {
      this.#arrivals.pop();
    }
    this.#newest = tick;
    this.#arrived = at;
    this.#learn();
  }

  /** Returns the moment to draw, which is zero until the first snapshot. Call it once a frame, after `arrived`. */
  tick(now: number): number {
    const view = this.#view;
    if (this.#arrivals.length === 0 || (view.started && now <= this.#read)) {
      return view.value;
    }
    const period = this.#schedule.period;
    const before = view.value;
    const target = Math.max(this.#schedule.tickAt(now - this.#lag), 0);
    const reach = this.#maxMargin / period;
    // A picture that is frozen has no smoothness to keep.
    const frozen = this.#stopped || before > Math.max(this.#newest, target);
    view.follow(target, (now - this.#read) / period, frozen ? 0 : reach + 1);
    this.#read = now;

    const limit = Math.max(this.#newest + reach, before);
    this.#stopped = view.value > limit;
    view.value = Math.min(view.value, limit);
    this.#ticks.seek(view.value);
    this.#ticks.forget(this.#ticks.from);
    return view.value;
  }

  /** Says that ticks are a new period apart from the given one on. */
  setPeriod(tick: number, period: number): void {
    // The first snapshot may overtake the news of a change before it.
    this.#schedule.setPeriod(Math.max(tick, this.#schedule.tick), checkPeriod(period));
  }

  #learn(): void {
    let transit = this.#arrivals[0].transit;
    let gap = Infinity;
    for (const arrival of this.#arrivals.slice(0, recentWindow)) {
      if (arrival.transit < transit - this.#maxMargin) {
        break; // a leap, such as a stall of the server leaves
      }
      transit = Math.min(transit, arrival.transit);
      gap = Math.min(gap, arrival.gap || Infinity);
    }
    const least = transit + Math.max(gap === Infinity ? 1 : gap, this.#interval) * this.#schedule.period;

    // The lag is the second greatest need: one mishap is chance, and two are a pattern.
    // A need beyond the margin is a stall, which no bearable lag would hide.
    let greatest = least;
    this.#lag = least;
    for (const { need } of this.#arrivals) {
      if (need > this.#lag && need <= least + this.#maxMargin) {
        this.#lag = Math.min(greatest, need);
        greatest = Math.max(greatest, need);
      }
    }
    this.delay = this.#lag - transit;
  }
}
