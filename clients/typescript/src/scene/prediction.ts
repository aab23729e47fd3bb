import { Predictor } from "../predict/predictor.ts";
import type { Entity, Kind } from "./entity.ts";
import { spawnedId } from "./frames.ts";
import type { Stage } from "./stage.ts";
import type { View } from "./view.ts";

/** How long a predicted spawn outlasts its input's ack, while no snapshot is whole. */
const longestDoubt = 1000;

/** Runs one entity ahead of the server. */
export class Prediction extends Predictor<unknown, void> {
  /** Whether the player's inputs act on it. If not, it is one that they have spawned. */
  steered = false;
  /** The state before the newest. */
  previous: unknown;
  /** The input that spawned it, until the server has it. */
  spawnedBy = 0;
  /** The tick and the count of teleports of the state that it was last checked against. */
  checkedAt = 0;
  jumps = 0;
}

/** Predicts the entities that the player controls and spawns, and checks them against each snapshot. */
export class Predictions {
  /** The numbers of the last input that was made, and of the last that the server has applied. */
  made = 0;
  applied = 0;
  readonly #stage: Stage;
  readonly #view: View;
  readonly #salt: bigint;
  readonly #input: (number: number) => unknown;
  /** The list of controlled entities that takes over at a tick. */
  #next: { tick: number; ids: number[] } | undefined;

  /** `input` returns a new copy of a recent input, as the server reads it. */
  constructor(stage: Stage, view: View, salt: bigint, input: (number: number) => unknown) {
    this.#stage = stage;
    this.#view = view;
    this.#salt = salt;
    this.#input = input;
  }

  /** Says which entities the player's inputs act on, from the snapshot of a tick on. */
  control(tick: number, ids: number[]): void {
    this.#next = { tick, ids };
  }

  /** Predicts a new input. */
  apply(number: number): void {
    this.made = number;
    // Those that a step spawns have had this input already.
    for (const entity of Array.from(this.#view.predicted)) {
      entity.prediction?.apply(number);
    }
  }

  /** Checks each prediction against the snapshot that has just come. */
  reconcile(): void {
    const view = this.#view;
    const { tick } = view.replica;
    this.#followControl(tick);
    // A replay may spawn more, which have nothing to be checked against yet.
    for (const entity of Array.from(view.predicted)) {
      const prediction = entity.prediction!;
      if (entity.over) {
        continue;
      }
      if (entity.present && entity.knownAt === tick && prediction.checkedAt < tick) {
        this.#correct(entity, prediction);
      } else if (!entity.newest && prediction.spawnedBy <= this.applied) {
        this.#doubt(entity, prediction, tick);
      }
    }
  }

  /** Predicts what the player's inputs are to move at once, and hands the rest back to interpolation. */
  #followControl(tick: number): void {
    const view = this.#view;
    if (this.#next && this.#next.tick <= tick) {
      view.controlled = this.#next.ids;
      this.#next = undefined;
    }
    const steered = this.#stage.prediction ? view.controlled : [];
    for (const entity of view.predicted) {
      if (entity.prediction?.steered && entity.present && !steered.includes(entity.id)) {
        view.dropPrediction(entity);
        entity.smooth();
      }
    }
    for (const id of steered) {
      const entity = view.byId.get(id);
      if (entity?.kind.step && entity.present && entity.knownAt === tick && !entity.prediction?.steered) {
        const { value, jumps } = entity.newest!;
        const prediction = this.#start(entity, entity.kind.type.copy(value), this.applied, true);
        prediction.checkedAt = tick;
        prediction.jumps = jumps;
        entity.smooth();
      }
    }
  }

  /** Begins from the entity's state after some input, and catches up with the later ones. */
  #start(entity: Entity, from: unknown, input: number, steered: boolean): Prediction {
    const prediction = new Prediction(from, {
      step: (before, _, number) => this.#step(entity, before, number),
      agree: (a, b) => entity.kind.type.equal(a, b),
    });
    prediction.steered = steered;
    prediction.previous = from;
    prediction.reconcile(input, from);
    this.#view.dropPrediction(entity);
    this.#view.predicted.add(entity);
    entity.prediction = prediction;

    const { replaying } = this.#stage;
    this.#stage.replaying = true;
    for (let number = input + 1; number <= this.made; number++) {
      prediction.apply(number);
    }
    this.#stage.replaying = replaying;
    return prediction;
  }

  /** Returns an entity's state after an input, rounded as the server's will be. */
  #step({ id, kind, prediction }: Entity, before: unknown, number: number): unknown {
    const stage = this.#stage;
    const after = kind.type.copy(before);
    if (prediction!.steered) {
      const counts = stage.kinds.map(() => 0);
      stage.spawn = (of, value) => this.#spawn(spawnedId(this.#salt, number, id, of.index, counts[of.index]++), of, value, number);
      stage.guard(kind.step, after, this.#input(number));
      stage.spawn = undefined;
    } else {
      stage.guard(kind.move, after);
    }
    prediction!.previous = before;
    return kind.type.round(after);
  }

  #spawn(id: number, kind: Kind, value: unknown, input: number): number {
    const stage = this.#stage;
    // On a replay it is there already.
    if (!this.#view.byId.has(id)) {
      const { spawn } = stage;
      stage.spawn = undefined;
      // The server's OnTick will move it too, after the input.
      stage.guard(kind.move, value);
      this.#start(this.#view.add(id, kind), kind.type.round(value), input, false).spawnedBy = input;
      stage.spawn = spawn;
    }
    return id;
  }

  #correct(entity: Entity, prediction: Prediction): void {
    const { value, jumps } = entity.newest!;
    const jumped = prediction.spawnedBy === 0 && jumps !== prediction.jumps;
    const { previous } = prediction;
    const actual = entity.kind.type.copy(value);
    prediction.spawnedBy = 0;
    prediction.checkedAt = entity.knownAt;
    prediction.jumps = jumps;
    prediction.previous = actual; // unless a replay follows

    this.#stage.replaying = true;
    const corrected = prediction.reconcile(this.applied, actual);
    this.#stage.replaying = false;
    if (!corrected) {
      prediction.previous = previous;
      return;
    }
    this.#stage.stats.corrections++;
    if (jumped) {
      entity.offset = undefined;
    } else {
      entity.smooth();
    }
  }

  /** Withdraws a predicted spawn, once it is clear that the server's input made none. */
  #doubt(entity: Entity, prediction: Prediction, tick: number): void {
    prediction.checkedAt ||= tick - 1;
    if (this.#view.replica.complete || tick - prediction.checkedAt > longestDoubt / this.#view.dilated) {
      entity.over = true;
      this.#stage.stats.withdrawn++;
    }
  }
}
