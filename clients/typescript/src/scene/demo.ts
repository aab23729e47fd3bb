import type { Schema } from "../codec/schema.ts";
import { Router, type RouterOptions } from "../messages/router.ts";
import { clamp } from "../timeline/schedule.ts";
import { ConnectionError } from "../transport/errors.ts";
import { SceneClient } from "./client.ts";
import { DemoError, DemoFile, type DemoInfo } from "./demo-file.ts";
import { Reel } from "./reel.ts";
import { Stage } from "./stage.ts";

/** Says how a demo is played. */
export interface DemoOptions {
  /** The clock that playback follows, in milliseconds: `performance.now` by default. */
  now?: () => number;
  /** About the most bytes that the entities may take, of which each counts for at least 4 KiB: 1 GiB by default. */
  maxMemory?: number;
  /** Says who hears of messages that are dropped. */
  messages?: RouterOptions;
}

/**
 * Returns a client that plays a demo, which was recorded with this version of the schema or an older one. The bytes
 * must not change. It throws a DemoError if not one frame can be played.
 */
export function openDemo(bytes: Uint8Array | ArrayBuffer, schema: Schema, options: DemoOptions = {}): DemoClient {
  const file = new DemoFile(ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes));
  const version = file.info.schemaVersion;
  const protocol = `#${file.fingerprint}`;
  if (schema.protocols("")[version - 1] !== protocol) {
    throw new DemoError("schema", `is of the schema ${protocol} at version ${version}, and this build has ${schema.protocol("")} at version ${schema.version}`);
  }
  const { now = (): number => performance.now(), maxMemory = 2 ** 30 } = options;
  const stage = new Stage(schema, new Router({ protocol, now, send: () => "closed" }, schema, options.messages));
  return new DemoClient(stage, new Reel(stage, file, maxMemory), file.info, now);
}

/**
 * The client of a live game, playing a demo. It controls nothing, and draws every entity between two recorded states. `update` returns
 * false while the last frame is shown. The controls take effect in the next frame, and handlers may use them. Times count from the first frame.
 */
export class DemoClient extends SceneClient<undefined> {
  /** What the demo says of itself. */
  readonly info: Readonly<DemoInfo>;
  readonly #reel: Reel;
  readonly #now: () => number;
  #speed = 1;
  #paused = false;
  /** Up to when the clock's time is in the goal. The clock starts after the first frame, and after that of each seek. */
  #counted: number | undefined;

  /** For `openDemo`. */
  constructor(stage: Stage, reel: Reel, info: DemoInfo, now: () => number) {
    super(stage, {
      update: () => this.#update(stage),
      serverTick: () => stage.drawn?.frame.moment,
      close: () => stage.end(new ConnectionError("game")),
    });
    this.info = info;
    this.#reel = reel;
    this.#now = now;
  }

  /** The time of the last frame. */
  get duration(): number {
    return this.#reel.length;
  }

  /** The time that is drawn, or that has been sought. */
  get time(): number {
    return this.#reel.position;
  }

  /** Jumps to a time, forwards or back. Every entity leaves and spawns anew, within one frame. The messages in between are not handled. */
  seek(time: number): void {
    const reel = this.#reel;
    reel.position = clamp(time || 0, 0, reel.length);
    reel.goal = reel.position;
    reel.seeking = true;
    this.#counted = undefined;
  }

  /** Plays on by some time at once, even while paused. Every spawn, leave and message on the way is handled, in order. */
  step(time: number): void {
    const reel = this.#reel;
    reel.goal = clamp(reel.goal + (time || 0), reel.goal, reel.length);
  }

  /** How many times faster than the clock it plays. A speed that is not above zero stands still. */
  get speed(): number {
    return this.#speed;
  }

  set speed(speed: number) {
    this.#followClock();
    this.#speed = speed > 0 ? speed : 0;
  }

  /** Whether time is stopped. */
  get paused(): boolean {
    return this.#paused;
  }

  set paused(paused: boolean) {
    this.#followClock();
    this.#paused = paused;
  }

  #followClock(): void {
    if (this.#counted !== undefined) {
      const now = this.#now();
      this.step(this.#paused ? 0 : (now - this.#counted) * this.#speed);
      this.#counted = now;
    }
  }

  #update(stage: Stage): boolean {
    const reel = this.#reel;
    stage.frame(() => {
      this.#followClock();
      reel.update();
      if (!reel.seeking) {
        this.#counted ??= this.#now();
      }
    });
    return !stage.error && (reel.seeking || reel.position < reel.length);
  }
}
