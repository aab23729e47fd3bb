// A measure for each switch, of what the player would notice. Times are in milliseconds.
import type { Controls } from "./controls.ts";
import { Outcome, type Shot, type Vehicle } from "./gamewire_gen.ts";

/** The share of the last second's frames that drew the same moment of the game as the one before. */
export class FrozenFrames {
  #frames: { at: number; frozen: boolean }[] = [];
  #moment = NaN;

  get percent(): number | undefined {
    return share(this.#frames.map(({ frozen }) => frozen));
  }

  observe(moment: number, now: number): void {
    this.#frames = this.#frames.filter(({ at }) => now - at < 1000);
    this.#frames.push({ at: now, frozen: moment === this.#moment });
    this.#moment = moment;
  }
}

interface Timing {
  calm: number;
  /** When a control that has changed since the last frame did so. */
  pressedAt: number;
  now: number;
}

/** Times how long one control takes to change one drawn figure. */
class Stopwatch {
  #control = 0;
  #drawn = NaN;
  /** When either last changed. */
  #stirred = 0;
  #started: number | undefined;

  /** Returns the time, in the frame that ends one. It starts only after `calm` without a change, so that an earlier press cannot stop it. */
  observe(control: number, drawn: number, { calm, pressedAt, now }: Timing): number | undefined {
    const pressed = control !== this.#control;
    const moved = drawn !== this.#drawn;
    if (pressed && now - this.#stirred > calm) {
      this.#started = pressedAt;
    }
    const started = this.#started;
    if (pressed || moved) {
      this.#stirred = now;
    }
    if (moved) {
      this.#started = undefined;
    }
    this.#control = control;
    this.#drawn = drawn;
    return moved && started !== undefined ? now - started : undefined;
  }
}

/** How long the drawn vehicle last took to answer the throttle or the steering. */
export class ControlDelay {
  latest: number | undefined;
  #throttle = new Stopwatch();
  #steer = new Stopwatch();
  #lastFrame = 0;

  /** Call it in each frame, with the round trip. */
  observe(controls: Controls, me: Vehicle | undefined, rtt: number, now: number): void {
    const pressedAt = Math.max(controls.lastPress, this.#lastFrame);
    this.#lastFrame = now;
    if (!me || me.health === 0) {
      this.#throttle = new Stopwatch();
      this.#steer = new Stopwatch();
      return;
    }
    // Besides the round trip, an input waits for a tick at each end, and its effect for the interpolation.
    const timing = { calm: rtt + 250, pressedAt, now };
    const intent = controls.peek(me.heading);
    this.latest = this.#throttle.observe(intent.throttle, me.speed, timing) ?? this.latest;
    this.latest = this.#steer.observe(intent.steer, me.heading, timing) ?? this.latest;
  }
}

/** How many of the player's last shots at a target landed. Shots at nothing do not count. */
export class HitRate {
  static readonly window = 20;
  readonly #landed: boolean[] = [];

  get percent(): number | undefined {
    return share(this.#landed);
  }

  get shots(): number {
    return this.#landed.length;
  }

  observe(shot: Shot): void {
    if (shot.yours && shot.onTarget && this.#landed.push(shot.outcome !== Outcome.Miss) > HitRate.window) {
      this.#landed.shift();
    }
  }
}

function share(flags: readonly boolean[]): number | undefined {
  return flags.length > 0 ? (100 * flags.filter(Boolean).length) / flags.length : undefined;
}
