import type { Replica } from "../replica/replica.ts";
import { clamp } from "../timeline/schedule.ts";
import { DemoError, type DemoFile, type DemoFrame, messagesOf } from "./demo-file.ts";
import type { Stage } from "./stage.ts";
import { View } from "./view.ts";

/** What an entity counts for against a demo's memory: a slot, and what is kept to draw it. */
const entityBytes = 4096;
/** Numbers may take one part in so many of the memory, and so may lists. */
const stateShare = 4;

/** Plays a demo's frames to a client. That has had one frame beyond the moment that it draws, so that there is something to blend towards. */
export class Reel {
  /** The time that is drawn, and the one that the next frame draws. */
  position = 0;
  goal = 0;
  /** Whether it gets there by a jump. */
  seeking = true;
  readonly #stage: Stage;
  readonly #file: DemoFile;
  readonly #memory: number;
  /** Read, and not yet decoded. */
  #next: DemoFrame | undefined;
  /** The ticks of the last two frames that the client has had. */
  #behind = 0;
  #ahead = 0;
  /** Messages of earlier ticks were jumped over. */
  #from = 0;

  constructor(stage: Stage, file: DemoFile, memory: number) {
    this.#stage = stage;
    this.#file = file;
    this.#memory = memory;
  }

  /** The time of the last frame. */
  get length(): number {
    return this.#timeOf(this.#file.lastTick);
  }

  /** Draws the goal. A frame that cannot be decoded ends the client. */
  update(): void {
    try {
      if (this.seeking) {
        this.#seek();
      }
      this.#play();
    } catch (error) {
      if (!(error instanceof DemoError)) {
        throw error;
      }
      this.#stage.end(error);
    }
  }

  /** Reports whether no handler has sought, or closed the client. */
  #goesOn(): boolean {
    return !this.seeking && !this.#stage.error;
  }

  #timeOf(tick: number): number {
    return (tick - this.#file.info.firstTick) * this.#file.info.period;
  }

  #momentOf(time: number): number {
    // In whole nanoseconds, so that the time of a tick gives exactly that tick.
    return this.#file.info.firstTick + Math.round(time * 1e6) / Math.round(this.#file.info.period * 1e6);
  }

  #peek(): DemoFrame | undefined {
    if (this.#ahead < this.#file.lastTick) {
      this.#next ??= this.#file.next();
    }
    return this.#next;
  }

  /** Takes the frame that was peeked at, and returns the replica that has it. */
  #decode({ tick, key, snapshot }: DemoFrame, last?: Replica): Replica {
    this.#next = undefined;
    this.#behind = this.#ahead;
    this.#ahead = tick;
    const replica = last && !key ? last : this.#newReplica();
    if (snapshot.length === 0) {
      return replica;
    }
    const result = replica.decode(snapshot);
    if (result === "too-large" || result === "too-many-entities") {
      throw new DemoError("too-large", `needs more than a maxMemory of ${this.#memory} at tick ${tick}`);
    }
    if (result !== "taken" || replica.tick !== tick || !replica.complete) {
      throw new DemoError("damaged", `is damaged at tick ${tick}`);
    }
    return replica;
  }

  #newReplica(): Replica {
    const { history, info } = this.#file;
    const maxEntities = clamp(Math.floor(this.#memory / entityBytes), 1, 2 ** 20);
    const share = this.#memory / stateShare;
    return this.#stage.newReplica({ history, version: info.schemaVersion, maxEntities, maxListBytes: share, maxStateBytes: share });
  }

  /** Decodes from a key to the position, and shows none of the way. */
  #seek(): void {
    const moment = this.#momentOf(this.position);
    this.seeking = false;
    this.#file.rewind(moment);
    this.#next = undefined;
    this.#ahead = 0;
    this.#from = moment;
    this.#stage.inbox.clear();
    let replica: Replica | undefined;
    for (let frame = this.#peek(); frame && (!replica || frame.tick <= moment); frame = this.#peek()) {
      replica = this.#decode(frame, replica);
      if (frame.tick === moment) {
        this.#hold(frame);
      }
    }
    this.#begin(replica!);
  }

  /** Has everything leave, and starts again from what a replica has. */
  #begin(replica: Replica): void {
    const stage = this.#stage;
    const { room, period } = this.#file.info;
    const view = new View(stage, room, period, replica);
    view.frame.moment = this.#ahead;
    view.whole.push(this.#ahead);
    for (const state of replica) {
      view.take(state);
    }
    this.#behind = this.#ahead;
    const entering = !stage.drawn;
    stage.current = view;
    stage.show(view);
    if (entering) {
      stage.emit(stage.onRoom, room);
    }
  }

  /** Moves on to the goal. If that passes several frames it draws each, so that the handlers find the entities as they were at the time. */
  #play(): void {
    let { goal } = this;
    while (this.#goesOn() && this.#ahead <= this.#momentOf(goal)) {
      const frame = this.#peek();
      if (!frame || (frame.lost > 0 && this.#ahead === this.#momentOf(goal))) {
        break;
      }
      if (frame.lost === 0) {
        this.#feed(frame);
        if (this.#ahead <= this.#momentOf(goal)) {
          this.#draw(Math.max(this.#behind, this.#from));
        }
        continue;
      }
      // Nobody knows what lay in the frames that were lost, so jump to the key after them.
      this.#draw(this.#ahead);
      if (this.#goesOn()) {
        goal = Math.max(goal, this.#timeOf(frame.tick));
        this.goal = Math.max(this.goal, goal);
        this.#begin(this.#decode(frame));
        this.#hold(frame);
      }
    }
    if (this.#goesOn()) {
      const moment = this.#momentOf(goal);
      this.position = goal;
      this.#draw(this.#stage.interpolation || moment >= this.#ahead ? moment : this.#behind);
    }
  }

  /** Gives the client the next frame. */
  #feed(frame: DemoFrame): void {
    const view = this.#stage.drawn!;
    view.replica = this.#decode(frame, view.replica);
    view.whole.push(frame.tick);
    if (frame.snapshot.length > 0) {
      this.#stage.stats.snapshots++;
      view.record();
    }
    // A new replica does not say what has left.
    if (frame.key) {
      [...view.byId.values()].filter(({ id }) => !view.replica.get(id)).forEach((entity) => entity.end());
    }
    this.#hold(frame);
  }

  /** Keeps a frame's messages until their ticks are drawn. */
  #hold(frame: DemoFrame): void {
    for (const message of messagesOf(frame)) {
      if (Math.max(message.tick, this.#file.info.firstTick) >= this.#from && this.#goesOn()) {
        this.#stage.hold(message);
      }
    }
  }

  #draw(moment: number): void {
    const view = this.#stage.drawn!;
    view.frame.moment = Math.max(view.frame.moment, moment);
    view.draw();
    this.#stage.deliverDue(() => !this.seeking);
  }
}
