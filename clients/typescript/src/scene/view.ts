import type { Replica } from "../replica/replica.ts";
import type { EntityState } from "../replica/slot.ts";
import { Entity, type Frame, type Kind } from "./entity.ts";
import { removalOf } from "./frames.ts";
import type { Stage } from "./stage.ts";

/** How much later than its tick a message is handled at most, if the snapshots that would place it keep being incomplete. */
const longestWait = 1000;

/** The entities of one stay in a scene, or of a demo from one seek to the next, and how they are drawn. */
export class View {
  readonly name: string;
  /** The time between the scene's ticks when it is not overloaded, and just now. */
  readonly period: number;
  dilated: number;
  replica: Replica;
  readonly frame: Frame = { at: NaN, moment: 0, present: 0, longestGuess: 0, fraction: 0 };
  readonly byId = new Map<number, Entity>();
  /** Oldest first. */
  readonly byKind: Set<Entity>[];
  /** The ids that the player's inputs act on, oldest first. */
  controlled: readonly number[] = [];
  /** Those that are predicted, in the order that they began to be. */
  readonly predicted = new Set<Entity>();
  /** The ticks of whole snapshots that have yet to be drawn. */
  readonly whole: number[] = [];
  /** The newest that has been. */
  #drawnWhole = 0;
  readonly #stage: Stage;

  constructor(stage: Stage, name: string, period: number, replica: Replica) {
    this.#stage = stage;
    this.name = name;
    this.period = period;
    this.dilated = period;
    this.replica = replica;
    this.byKind = stage.kinds.map(() => new Set());
  }

  /** Returns an entity if it is shown. */
  shown(id: number): Entity | undefined {
    const entity = this.byId.get(id);
    return entity?.visible ? entity : undefined;
  }

  /** Makes an entity that has no state yet. */
  add(id: number, kind: Kind): Entity {
    const entity = new Entity(id, kind, this.frame);
    this.byId.set(id, entity);
    this.byKind[kind.index].add(entity);
    return entity;
  }

  /** Adds what the replica has just learned to each entity's past. */
  record(): void {
    for (const { event, id } of this.replica.changes) {
      if (event === "left") {
        this.byId.get(Number(id))?.end();
      } else {
        this.take(this.replica.get(id));
      }
    }
    for (const { id, tick } of this.replica) {
      this.byId.get(Number(id))?.rest(tick);
    }
  }

  /** Adds a state that is new to the replica. */
  take(state: EntityState | undefined): void {
    // A state without codes is of the one kind that stands in for none.
    if (!state?.codes.length) {
      return;
    }
    const id = Number(state.id);
    const kind = this.#stage.kinds[state.kind];
    const entity = this.byId.get(id) ?? (removalOf(state.codes[0] as number, state.tick) ? undefined : this.add(id, kind));
    if (entity?.kind === kind) {
      entity.change(state);
    }
  }

  /** Works out the frame, and then reports what has come and gone in it. */
  draw(): void {
    while (this.whole.length > 0 && this.whole[0] <= this.frame.moment) {
      this.#drawnWhole = this.whole.shift()!;
    }
    const left: Entity[] = [];
    const entered: Entity[] = [];
    const finished: Entity[] = [];
    for (const entities of this.byKind) {
      for (const entity of entities) {
        const was = entity.visible;
        entity.draw(this.#stage.interpolation);
        if (entity.visible !== was) {
          (was ? left : entered).push(entity);
        }
        if (entity.finished) {
          finished.push(entity);
        }
      }
    }
    finished.forEach((entity) => this.#forget(entity));
    this.#report(left, entered);
  }

  /** Has every entity leave. */
  clear(): void {
    const left = this.byKind.flatMap((entities) => [...entities].filter((entity) => entity.visible));
    for (const entity of left) {
      entity.visible = false;
    }
    this.#report(left, []);
  }

  /**
   * Reports whether a message's time has come. That is its tick, if its entity is shown.
   * Otherwise it waits for a whole snapshot that is no older, which has what it may name.
   */
  hasDrawn(tick: number, id: number): boolean {
    const late = this.frame.moment - tick;
    return late >= 0 && (this.shown(id) !== undefined || this.#drawnWhole >= tick || late > longestWait / this.dilated);
  }

  /** Stops predicting an entity. */
  dropPrediction(entity: Entity): void {
    entity.prediction = undefined;
    this.predicted.delete(entity);
  }

  #forget(entity: Entity): void {
    this.dropPrediction(entity);
    entity.over = false;
    // It may have come back into view within the frame.
    if (!entity.present) {
      this.byId.delete(entity.id);
      this.byKind[entity.kind.index].delete(entity);
    }
  }

  /** Calls the game's handlers, once the whole frame is there for them to look at. */
  #report(left: readonly Entity[], entered: readonly Entity[]): void {
    if (left.length + entered.length === 0) {
      return;
    }
    left.forEach(({ kind, id }) => kind.shown.delete(id));
    for (const { shown, index } of new Set(entered.map((entity) => entity.kind))) {
      shown.clear();
      for (const { id, value, visible } of this.byKind[index]) {
        if (visible) {
          shown.set(id, value);
        }
      }
    }
    left.forEach(({ kind, id, value }) => this.#stage.emit(kind.onLeave, id, value));
    entered.forEach(({ kind, id, value }) => this.#stage.emit(kind.onSpawn, id, value));
  }
}
