import { clamp } from "./schedule.ts";

/** The most by which a slew runs fast or slow. */
const maxSlew = 0.08;

/**
 * Follows a moving target without ever going back. It closes a small gap by changing speed.
 * Across a large one it jumps forward, or else waits until the target has caught up.
 */
export class Slew {
  value = 0;
  started = false;
  #waiting = false;

  /** Moves on by about `step`. A gap of more than `large` is not closed gradually. */
  follow(target: number, step: number, large: number): void {
    const gap = target - (this.value + step);
    if (!this.started || gap > large) {
      this.value = target;
      this.started = true;
      this.#waiting = false;
    } else if (gap < -large || this.#waiting) {
      this.#waiting = target < this.value;
      this.value = Math.max(this.value, target);
    } else {
      this.value += step + clamp(gap, -maxSlew * step, maxSlew * step);
    }
  }
}
