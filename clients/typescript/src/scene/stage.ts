import type { Schema } from "../codec/schema.ts";
import type { EntityType, ValueType } from "../codec/types.ts";
import type { Router } from "../messages/router.ts";
import type { ReplicaOptions } from "../replica/layout.ts";
import { Replica } from "../replica/replica.ts";
import type { Kind } from "./entity.ts";
import { isLater, markField } from "./frames.ts";
import { type Arrival, Inbox } from "./inbox.ts";
import type { View } from "./view.ts";

/** A client's totals. */
export interface SceneStats {
  /** Inputs that were made. */
  inputs: number;
  /** Messages of state that were taken. */
  snapshots: number;
  /** Times that a prediction was wrong. */
  corrections: number;
  /** Predicted spawns that the server did not make. */
  withdrawn: number;
  redials: number;
}

/** Says what a message is about, and when it happened. */
export interface SceneEvent {
  /** The entity that it was emitted for. It is 0 for a message that was sent or broadcast, and for an event that was only heard. */
  id: number;
  /** Whether that entity is not shown: it has left, or came and went unseen. */
  gone: boolean;
  /** The server's. */
  tick: number;
  /** In a demo, if the message was for one player: the entity that this player controlled, or 0. */
  addressee?: number;
}

/** How a client makes inputs. */
export interface Controls {
  type: ValueType<unknown>;
  read: () => unknown;
}

/** What the parts of a client share, live or in a demo: the game's handlers and settings, what is drawn, and the messages that wait for it. */
export class Stage {
  readonly kinds: readonly Kind[];
  readonly router: Router;
  readonly inbox = new Inbox();
  readonly stats: SceneStats = { inputs: 0, snapshots: 0, corrections: 0, withdrawn: 0, redials: 0 };
  readonly onRoom = new Set<(name: string) => void>();
  readonly onAway = new Set<(cause: Error) => void>();
  readonly onBack = new Set<() => void>();
  readonly onEnd = new Set<(cause: Error) => void>();
  /** Whether the game has said how to handle anything, or has asked for a frame. */
  attended = false;
  controls: Controls | undefined;
  aims: (input: unknown) => boolean = () => true;
  prediction = true;
  interpolation = true;

  /** Of the connection. */
  epoch = 1;
  /** The view that snapshots belong to. There is none before the first welcome, and while away. */
  current: View | undefined;
  /** The one that is shown, which after a drop-out is the last until the next has a snapshot. */
  drawn: View | undefined;
  /** Why the client has ended for good. */
  error: Error | undefined;

  /** Of the message that is being handled. */
  event: SceneEvent = { id: 0, gone: false, tick: 0 };
  /** Whether a step that runs has had its input before, and how it spawns. */
  replaying = false;
  spawn: ((kind: Kind, value: unknown) => number) | undefined;
  /** What the game has thrown in the frame that is under way, if one is. */
  #thrown: unknown[] | undefined;

  constructor(schema: Schema, router: Router) {
    this.router = router;
    this.kinds = schema.kinds.map((type, index) => ({ type, index, shown: new Map(), onSpawn: new Set(), onLeave: new Set(), spare: [], extrapolated: false }));
  }

  /** The entity that the player has controlled longest, of those that are shown, or 0. */
  get controlled(): number {
    return this.drawn?.controlled.find((id) => this.drawn?.shown(id)) ?? 0;
  }

  /** Returns what is kept for a type, which must be one of the schema's entities. */
  kindOf<T>(type: EntityType<T>): Kind {
    for (const kind of this.kinds) {
      if (kind.type === type) {
        return kind;
      }
    }
    throw new TypeError(`${type.name} is not an entity of the schema`);
  }

  /** Makes a replica for the scene's layout. */
  newReplica(options: Omit<ReplicaOptions, "kinds">): Replica {
    const kinds = this.kinds.map(({ type }) => ({ name: type.name, entitySince: type.entitySince, fields: [markField, ...type.fields] }));
    return new Replica({ ...options, kinds });
  }

  /** Has everything leave that was shown, and makes way for another view's entities. */
  show(view: View | undefined): void {
    this.drawn?.clear();
    this.drawn = view;
  }

  /** Runs a frame to its end, and only then throws what the game's code threw in it, so that one fault loses nothing else. */
  frame(run: () => void): void {
    if (this.#thrown) {
      throw new Error("update was called from a handler");
    }
    const thrown: unknown[] = [];
    this.#thrown = thrown;
    this.guard(run);
    this.#thrown = undefined;
    if (thrown.length > 0) {
      throw thrown.length === 1 ? thrown[0] : new AggregateError(thrown, `${thrown[0]}, and ${thrown.length - 1} more in this frame`);
    }
  }

  /** Calls the game's code. Within a frame, what that throws is kept for the frame's end. */
  guard<A extends unknown[]>(call: ((...args: A) => void) | undefined, ...args: A): void {
    try {
      call?.(...args);
    } catch (error) {
      if (!this.#thrown) {
        throw error;
      }
      this.#thrown.push(error);
    }
  }

  /** Calls each of some handlers. */
  emit<A extends unknown[]>(handlers: Set<(...args: A) => void>, ...args: A): void {
    for (const handler of handlers) {
      this.guard(handler, ...args);
    }
  }

  /** Hands over the messages of the ticks that have been drawn, while `goesOn` says so. */
  deliverDue(goesOn = (): boolean => true): void {
    const view = this.current;
    if (view && view === this.drawn) {
      this.#deliver(({ tick, id }) => goesOn() && view.hasDrawn(tick, id));
    }
  }

  /** Hands over all that is left of an epoch. */
  deliverAll(): void {
    if (this.current) {
      this.#deliver(() => true);
    }
  }

  /** Keeps a message until it is due. It returns false if so much waits for later epochs that the server must be broken. */
  hold(arrival: Arrival): boolean {
    this.inbox.add(arrival);
    if (this.inbox.overflows) {
      this.deliverAll();
    }
    return !this.inbox.overflows;
  }

  /** Gives a message to its handlers. */
  dispatch({ id, tick, addressee, channel, data }: Arrival): void {
    this.event = { id, gone: id !== 0 && !this.drawn?.shown(id), tick, addressee };
    this.guard(() => this.router.dispatch(channel, data));
  }

  /** Ends the client for good. */
  end(cause: Error): void {
    if (!this.error) {
      this.error = cause;
      this.current = undefined;
      this.emit(this.onEnd, cause);
    }
  }

  #deliver(due: (arrival: Arrival) => boolean): void {
    this.inbox.drain((arrival) => {
      const ours = arrival.epoch === this.epoch;
      if (this.error || (ours ? !due(arrival) : isLater(arrival.epoch, this.epoch))) {
        return false;
      }
      if (ours) {
        this.dispatch(arrival);
      }
      return true;
    });
  }
}
