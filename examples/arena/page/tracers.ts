import type { Vec2 } from "gamewire";
import { Outcome, type Shot } from "./gamewire_gen.ts";

/** How long a shot stays in view, in milliseconds. */
export const tracerLife = 400;
/** Bounds the list while no frames are drawn, as in a hidden tab. */
const mostTracers = 128;

export type TracerKind = "flash" | "miss" | "hit" | "repair";

export interface Tracer {
  from: Vec2;
  to: Vec2;
  kind: TracerKind;
  at: number;
}

const kinds: Record<Outcome, TracerKind> = { [Outcome.Miss]: "miss", [Outcome.Hit]: "hit", [Outcome.Repair]: "repair" };

/** The shots of the last moments. */
export class Tracers {
  #all: Tracer[] = [];

  add(from: Vec2, to: Vec2, kind: TracerKind): void {
    if (this.#all.push({ from, to, kind, at: performance.now() }) > mostTracers) {
      this.#all.shift();
    }
  }

  hear({ from, to, outcome }: Shot): void {
    this.add(from, to, kinds[outcome]);
  }

  /** Returns those that have yet to fade. */
  current(now: number): readonly Tracer[] {
    this.#all = this.#all.filter(({ at }) => now - at < tracerLife);
    return this.#all;
  }
}
