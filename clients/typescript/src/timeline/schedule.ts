/** Keeps a number within two bounds. */
export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** Reports whether a server's ticks may be so many milliseconds apart: from a microsecond to a minute. */
export function isPeriod(period: number): boolean {
  return period >= 0.001 && period <= 60_000;
}

/** Returns the period, or throws a RangeError if no server may have it. */
export function checkPeriod(period: number): number {
  if (!isPeriod(period)) {
    throw new RangeError(`a tick period of ${period} ms is outside 0.001..60000`);
  }
  return period;
}

/** Converts between ticks and the milliseconds of some clock. */
export class Schedule {
  tick: number;
  period: number;
  #began: number;

  /** The tick began at the given time, and the others are a period apart. */
  constructor(tick: number, began: number, period: number) {
    this.tick = tick;
    this.#began = began;
    this.period = period;
  }

  tickAt(time: number): number {
    // In whole nanoseconds, so that the time of a tick gives exactly that tick.
    return this.tick + Math.round((time - this.#began) * 1e6) / Math.round(this.period * 1e6);
  }

  timeOf(tick: number): number {
    return this.#began + (tick - this.tick) * this.period;
  }

  /** Changes the period from a tick on. It ignores news older than the schedule. */
  setPeriod(tick: number, period: number): void {
    if (tick >= this.tick) {
      this.#began = this.timeOf(tick);
      this.tick = tick;
      this.period = period;
    }
  }
}
