import type { Vec3 } from "../codec/types.ts";
import { vectorOf } from "./blend.ts";

/** A position, and a velocity in its units a second. */
export interface Motion {
  position: Vec3;
  velocity: Vec3;
}

/**
 * A way from what is shown to what is now believed. "snap" jumps there. "hermite" follows a cubic that joins the
 * new path after exactly the policy's duration. "second-order" changes only the acceleration, as a damped spring would.
 */
export type Correction = "snap" | "hermite" | "second-order";

/** Picks a correction by the size of the error, in the game's units of distance. An empty one always snaps. */
export interface SmoothingPolicy {
  /** The error below which "second-order" is used. */
  secondOrderBelow?: number;
  /** The error below which "hermite" is used otherwise. A larger one is taken for a teleport. */
  hermiteBelow?: number;
  /** How many milliseconds a correction takes: 150 by default. */
  duration?: number;
}

/** Hides the jumps in a path. It keeps the difference between what was shown and what is believed, and lets that die away. */
export class Smoother {
  readonly #policy: SmoothingPolicy;
  #correction: Correction = "snap";
  #began = 0;
  /** Shown less believed, when the correction began. */
  #offset: Motion = { position: vectorOf(() => 0), velocity: vectorOf(() => 0) };

  constructor(policy: SmoothingPolicy = {}) {
    this.#policy = policy;
  }

  /** Says that the motion believed for now has changed, and returns the correction that it began. */
  correct(now: number, was: Motion, is: Motion): Correction {
    const shown = this.at(now, was);
    const position = vectorOf((axis) => shown.position[axis] - is.position[axis]);
    const velocity = vectorOf((axis) => shown.velocity[axis] - is.velocity[axis]);
    const error = Number.isFinite(velocity.x + velocity.y + velocity.z) ? Math.hypot(position.x, position.y, position.z) : Infinity;
    const { secondOrderBelow = 0, hermiteBelow = 0 } = this.#policy;
    this.#offset = { position, velocity };
    this.#began = now;
    this.#correction = error < hermiteBelow ? "hermite" : "snap";
    if (error < secondOrderBelow) {
      this.#correction = "second-order";
    }
    return this.#correction;
  }

  /** Returns the motion to show in place of the one believed for now. Once a correction is over, the two are equal. */
  at(now: number, believed: Motion): Motion {
    const seconds = Math.max(now - this.#began, 0) / 1000;
    const left = (axis: keyof Vec3): number[] => this.#decay(this.#offset.position[axis], this.#offset.velocity[axis], seconds);
    return {
      position: vectorOf((axis) => believed.position[axis] + left(axis)[0]),
      velocity: vectorOf((axis) => believed.velocity[axis] + left(axis)[1]),
    };
  }

  /** Returns what is left after t seconds of an error e that was growing at v a second, and how fast that grows. */
  #decay(e: number, v: number, t: number): [number, number] {
    const d = (this.#policy.duration || 150) / 1000;
    if (this.#correction === "hermite" && t < d) {
      const s = t / d;
      return [(1 - s) * (1 - s) * (e * (1 + 2 * s) + v * t), (1 - s) * (v * (1 - 3 * s) - (6 * e * s) / d)];
    }
    // After five durations, under a ten-millionth is left.
    if (this.#correction === "second-order" && t < 5 * d) {
      const w = 4 / d;
      const b = v + w * e;
      const fade = Math.exp(-w * t);
      return [(e + b * t) * fade, (v - w * b * t) * fade];
    }
    return [0, 0];
  }
}
