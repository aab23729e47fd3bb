import { vectorOf } from "./blend.ts";
import { clamp } from "./schedule.ts";
import { type Correction, type Motion, Smoother, type SmoothingPolicy } from "./smoother.ts";

/** Shows an entity where it should be by now, if it has kept its last velocity, and corrects that guess as reports come. */
export class Reckoner {
  readonly #smoother: Smoother;
  readonly #limit: number;
  #report: Motion | undefined;
  /** When the report was true. */
  #made = 0;

  /** `limit` is the age in milliseconds at which a report is no longer carried forward, and the entity stops. */
  constructor(policy?: SmoothingPolicy, limit = 250) {
    this.#smoother = new Smoother(policy);
    this.#limit = limit;
  }

  /** Gives the entity's motion as it was an age before now, and returns the correction that it began. Give reports in order. */
  report(now: number, age: number, motion: Motion): Correction {
    const was = this.#report && this.#reckon(this.#report, now);
    this.#report = motion;
    this.#made = now - age;
    return was ? this.#smoother.correct(now, was, this.#reckon(motion, now)) : "snap";
  }

  /** Returns the motion to show, or undefined before the first report. */
  at(now: number): Motion | undefined {
    return this.#report && this.#smoother.at(now, this.#reckon(this.#report, now));
  }

  #reckon({ position, velocity }: Motion, now: number): Motion {
    const age = clamp(now - this.#made, 0, this.#limit);
    return {
      position: vectorOf((axis) => position[axis] + (velocity[axis] * age) / 1000),
      velocity: age < this.#limit ? velocity : vectorOf(() => 0),
    };
  }
}
