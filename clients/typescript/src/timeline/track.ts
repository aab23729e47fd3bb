/** What is shown: the state of tick `from`, blended towards that of tick `to` by a fraction from 0 to 1. */
export interface Span {
  readonly from: number;
  readonly to: number;
  readonly fraction: number;
}

/** Covers a second of snapshots at 64 Hz. */
const maxSamples = 64;

/**
 * The ticks at which something's state is known, and the span among them that was last sought. It never
 * guesses: past its newest tick it rests there, and when another comes it sets off from where it rests.
 */
export class Ticks implements Span {
  from = 0;
  to = 0;
  fraction = 0;
  /** In order. A tick that is not to be blended into has a half added. */
  readonly #samples: number[] = [];
  /** Whether the first sample is not the entity's first. */
  #trimmed = false;
  #moment = 0;
  #step = 0;
  #resting = false;
  /** The moment at which the last rest ended. */
  #setOff = 0;

  /** The first tick that is held, or NaN. */
  get oldest(): number {
    return Math.floor(this.#samples[0]);
  }

  /** Notes a tick. Ticks may be missed, repeated and reordered. */
  add(tick: number, teleport = false): void {
    const samples = this.#samples;
    const sample = teleport ? tick + 0.5 : tick;
    let i = samples.length;
    while (i > 0 && samples[i - 1] >= tick) {
      i--;
    }
    if (i === samples.length) {
      samples.push(sample);
    } else if (samples[i] >= tick + 1) {
      samples.splice(i, 0, sample);
    }
    if (samples.length > maxSamples) {
      samples.shift();
      this.#trimmed ||= i > 0;
    }
  }

  /** Finds the span of a moment. It returns false if that is before the entity's first tick. */
  seek(moment: number): boolean {
    const samples = this.#samples;
    if (samples.length === 0) {
      return false;
    }
    let next = samples.length;
    while (next > 0 && Math.floor(samples[next - 1]) > moment) {
      next--;
    }
    this.#visit(moment, next === samples.length);
    this.from = Math.floor(samples[Math.max(next - 1, 0)]);
    this.to = this.from;
    this.fraction = 0;
    if (next > 0 && next < samples.length && Number.isInteger(samples[next])) {
      const start = this.#setOff > this.from && this.#setOff <= moment ? this.#setOff : this.from;
      this.to = samples[next];
      this.fraction = (moment - start) / (this.to - start);
    }
    return next > 0 || this.#trimmed;
  }

  /** Drops the ticks before one. */
  forget(before: number): void {
    while (this.#samples.length > 0 && this.#samples[0] < before) {
      this.#samples.shift();
      this.#trimmed = true;
    }
  }

  /** Notes where a rest ends: a frame ago, even if the moment has leapt since. */
  #visit(moment: number, resting: boolean): void {
    if (moment < this.#moment) {
      return;
    }
    if (this.#resting && !resting) {
      this.#setOff = Math.max(this.#moment, moment - this.#step);
    }
    if (moment > this.#moment) {
      this.#step = moment - this.#moment;
    }
    this.#moment = moment;
    this.#resting = resting;
  }
}

/** Holds one entity's last 64 states, which must not change, and interpolates between them. */
export class Track<T> {
  readonly #blend: (a: T, b: T, fraction: number) => T;
  readonly #ticks = new Ticks();
  readonly #states = new Map<number, T>();

  /** `blend` returns the state that lies a fraction of the way from a to b, as `lerp` and `slerp` do. */
  constructor(blend: (a: T, b: T, fraction: number) => T) {
    this.#blend = blend;
  }

  /** What the last state of `at` was made from. */
  get span(): Span {
    return this.#ticks;
  }

  /** Records the state at a tick, which keeps the first that it is given. A teleport is not blended into. */
  add(tick: number, state: T, teleport = false): void {
    const states = this.#states;
    const oldest = this.#ticks.oldest;
    if (states.has(tick)) {
      return;
    }
    states.set(tick, state);
    this.#ticks.add(tick, teleport);
    if (states.size > maxSamples) {
      states.delete(Math.min(tick, oldest));
    }
  }

  /** Returns the state to show at a moment, or undefined before the entity's first tick. Call it each frame. */
  at(moment: number): T | undefined {
    if (!this.#ticks.seek(moment)) {
      return undefined;
    }
    const { from, to, fraction } = this.#ticks;
    const state = this.#states.get(from) as T;
    return from === to ? state : this.#blend(state, this.#states.get(to) as T, fraction);
  }
}
