import type { EntityType } from "../codec/types.ts";
import type { EntityState } from "../replica/slot.ts";
import { Ticks } from "../timeline/track.ts";
import { jumpsOf, removalOf } from "./frames.ts";
import type { Prediction } from "./prediction.ts";

/** How long a correction takes to fade. */
const smoothingTime = 150;

/** Hears of an entity that has come or gone. */
export type EntityHandler<T = unknown> = (id: number, entity: T) => void;

/** What a client keeps for a type of entity. */
export interface Kind {
  readonly type: EntityType<unknown>;
  readonly index: number;
  /** Those that are drawn in this frame, oldest first. */
  readonly shown: Map<number, unknown>;
  readonly onSpawn: Set<EntityHandler>;
  readonly onLeave: Set<EntityHandler>;
  /** Values that later states may overwrite. */
  readonly spare: unknown[];
  /** For one that the player controls. */
  step?: (entity: unknown, input: unknown) => void;
  /** For one that the player has spawned. */
  move?: (entity: unknown) => void;
  extrapolated: boolean;
}

/** The times at which entities were last drawn. */
export interface Frame {
  /** The local time, or NaN before the first frame. */
  at: number;
  /** The tick, for those that are interpolated. */
  moment: number;
  /** The tick that the server is thought to be at, for those that are extrapolated, and how many ticks they may be guessed for. */
  present: number;
  longestGuess: number;
  /** Of the way from the last input but one to the last, for those that are predicted. */
  fraction: number;
}

/** An entity as it was from some tick on. */
interface State {
  tick: number;
  /** The last tick at which it was known to have the state before, or 0 after a jump. */
  before: number;
  /** The tick after which it is gone or out of view, or 0. */
  end: number;
  jumps: number;
  value: unknown;
}

/** An entity on a client: what the server has said of it, and what is drawn. */
export class Entity {
  readonly id: number;
  readonly kind: Kind;
  /** What is drawn. It is one object for as long as the client knows of the entity. */
  readonly value: unknown;
  /** At which its state is known, and between which it is drawn. */
  readonly ticks = new Ticks();
  /** The newest of those. */
  knownAt = 0;
  visible = false;
  prediction: Prediction | undefined;
  /** Whether it was predicted, and is to leave at once. */
  over = false;
  /** The difference between what was drawn and what should have been, which fades. */
  offset: { from: unknown; to: unknown; since: number } | undefined;

  readonly #frame: Frame;
  /** One for each change, from the one that is being drawn. */
  readonly #states: State[] = [];
  #removed = false;
  /** Whether it has been drawn at the end of its first state. */
  #ended = false;
  /** The tick of the state that the value is a plain copy of, or 0. */
  #copied = 0;

  constructor(id: number, kind: Kind, frame: Frame) {
    this.id = id;
    this.kind = kind;
    this.value = kind.type.create();
    this.#frame = frame;
  }

  /** The server's last word, which it lacks only while it is a predicted spawn. */
  get newest(): State | undefined {
    return this.#states.at(-1);
  }

  /** Whether the server's last word is that it is in view. */
  get present(): boolean {
    return this.newest?.end === 0;
  }

  /** Whether it has left, and has no future. */
  get finished(): boolean {
    return this.over || (!this.visible && this.#ended && !this.present && this.#stateAt(this.ticks.from) === this.newest);
  }

  /** The id of what it is drawn riding on, or 0. */
  get parent(): number {
    return Number(this.kind.type.parent?.(this.value)?.id ?? 0);
  }

  /** Adds a state that differs from the last. */
  change({ tick, codes }: EntityState): void {
    if (this.#removed || tick <= this.knownAt) {
      return;
    }
    const mark = codes[0] as number;
    const removedAt = removalOf(mark, tick);
    const glides = this.present && this.newest?.jumps === jumpsOf(mark);
    const before = glides ? this.knownAt : 0;
    const value = this.kind.type.fromCodes(codes, this.kind.spare.pop(), 1);
    this.knownAt = removedAt ? Math.max(removedAt, this.knownAt + 1) : tick;
    this.ticks.add(this.knownAt, !glides);
    this.#states.push({ tick: this.knownAt, before, end: 0, jumps: jumpsOf(mark), value });
    if (removedAt) {
      this.#removed = true;
      this.end();
    }
    if (glides && this.#extrapolates()) {
      this.smooth();
    }
  }

  /** Notes that it still had its newest state at a tick. */
  rest(tick: number): void {
    if (tick <= this.knownAt || !this.present) {
      return;
    }
    const stops = this.#extrapolates() && this.knownAt === this.newest?.tick;
    this.ticks.add(tick);
    this.knownAt = tick;
    if (stops) {
      this.smooth();
    }
  }

  /** Notes that it is gone after the last tick at which it was known. */
  end(): void {
    if (this.present) {
      this.newest!.end = this.knownAt;
    }
    this.over = this.prediction !== undefined;
  }

  /** Moves its past up to the frame, and works out whether and how it is seen. One that ends is drawn for a frame at its end. */
  draw(interpolating: boolean): void {
    const begun = this.ticks.seek(this.#frame.moment);
    // One that is no longer predicted stays in sight, though its past may begin a little later.
    let visible = this.visible;
    if (begun) {
      const { end } = this.#forgetPassed();
      const atEnd = end !== 0 && this.#frame.moment >= end;
      // Without interpolation the newest snapshot is shown, which is without it.
      visible = !atEnd || (!this.#ended && (interpolating || this.#removed));
      this.#ended = atEnd;
    }
    this.visible = !this.over && (visible || this.prediction !== undefined);
    if (this.visible) {
      this.#believe(this.value);
      this.#fade();
    }
  }

  /** Follows a change in what is believed of it. The difference from what the last frame drew is carried on, and fades. */
  smooth(): void {
    if (!this.visible || this.over) {
      return;
    }
    const { type } = this.kind;
    const from = this.offset?.from ?? type.create();
    const to = type.copy(this.value, this.offset?.to);
    this.#believe(from);
    this.offset = this.#sameParent(from, to) ? { from, to, since: this.#frame.at } : undefined;
  }

  #extrapolates(): boolean {
    return this.kind.extrapolated && !this.prediction;
  }

  /** Returns the state that it had at a tick, or else the oldest. */
  #stateAt(tick: number): State {
    const states = this.#states;
    let i = 0;
    while (i + 1 < states.length && states[i + 1].tick <= tick) {
      i++;
    }
    return states[i];
  }

  /** Drops what lies before the span that is drawn, and returns the state at its start. */
  #forgetPassed(): State {
    const states = this.#states;
    const { from } = this.ticks;
    // Extrapolation needs the last two.
    const kept = this.kind.extrapolated ? 2 : 1;
    this.ticks.forget(from);
    while (states.length > kept && states[1].tick <= from) {
      this.kind.spare.push(states.shift()!.value);
    }
    return this.#stateAt(from);
  }

  #fade(): void {
    const { offset } = this;
    if (!offset) {
      return;
    }
    const passed = (this.#frame.at - offset.since) / smoothingTime;
    if (passed < 1 && this.#sameParent(offset.to, this.value)) {
      // A cubic that starts and ends at rest, so that the entity's speed does not jump.
      this.kind.type.advance(this.value, offset.from, offset.to, (1 - passed) * (1 - passed) * (1 + 2 * passed));
      this.#copied = 0;
    } else {
      this.offset = undefined;
    }
  }

  /** Overwrites a value with the entity as it is thought to be in the frame. */
  #believe(into: unknown): void {
    if (this.prediction) {
      this.#blend(into, this.prediction.previous, this.prediction.state, this.#frame.fraction);
    } else if (this.kind.extrapolated) {
      this.#extrapolate(into);
    } else {
      this.#interpolate(into);
    }
  }

  #interpolate(into: unknown): void {
    const from = this.#stateAt(this.ticks.from);
    const to = this.#stateAt(this.ticks.to);
    if (from !== to) {
      this.#blend(into, from.value, to.value, this.ticks.fraction);
    } else if (into !== this.value) {
      this.kind.type.copy(from.value, into);
    } else if (this.#copied !== from.tick) {
      // Most entities rest most of the time, and are not copied again.
      this.kind.type.copy(from.value, into);
      this.#copied = from.tick;
    }
  }

  #extrapolate(into: unknown): void {
    const { tick, before, end, value } = this.newest!;
    const older = this.#states.at(-2);
    if (!older || before === 0 || end !== 0 || this.knownAt > tick) {
      this.#blend(into, value, value, 0);
      return;
    }
    const guessed = Math.min(Math.max(this.#frame.present, tick), tick + this.#frame.longestGuess);
    this.#blend(into, older.value, value, (guessed - before) / (tick - before));
  }

  /** Does not mix offsets from two parents. */
  #blend(into: unknown, from: unknown, to: unknown, t: number): void {
    this.#copied = 0;
    if (this.#sameParent(from, to)) {
      this.kind.type.blend(from, to, t, into);
    } else {
      this.kind.type.copy(t < 1 ? from : to, into);
    }
  }

  #sameParent(a: unknown, b: unknown): boolean {
    const { type } = this.kind;
    return type.parent?.(a)?.id === type.parent?.(b)?.id;
  }
}
