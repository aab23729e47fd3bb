import type { SceneClient, WebConnection } from "gamewire";
import { Garage, Locker, OpenLocker, Scoreboard, Tuning, Vehicle, type Score } from "./gamewire_gen.ts";
import type { Seat } from "./seat.ts";
import type { World } from "./world.ts";

/** Shows one part of a game. It is called again and again, with the time in milliseconds. */
export type Panel = (now: number) => void;

/** One player's game, for as long as its client lasts: what the server has said, for the panels to show. */
export class Game {
  readonly name: string;
  readonly world: World;
  readonly client: SceneClient<WebConnection>;
  /** Is aborted when the client ends, which removes the panels' listeners. */
  readonly signal: AbortSignal;

  /** The latest of each. The last two are kept from one room until the next has its own. */
  garage: Garage | undefined;
  board: Scoreboard | undefined;
  tuning: Tuning | undefined;
  locker: Locker | undefined;

  constructor({ name, world, client }: Seat) {
    const ended = new AbortController();
    this.name = name;
    this.world = world;
    this.client = client;
    this.signal = ended.signal;
    client.onEnd((cause) => ended.abort(cause));
    client.on(Garage, (garage) => (this.garage = garage));
    client.on(Scoreboard, (board) => (this.board = board));
    client.onRoom(() => {
      // Only the board of a battle that was played to its end is worth keeping, and only for the garage.
      if (this.inBattle || !this.board?.over) {
        this.board = undefined;
      }
      this.garage = undefined;
      client.send(OpenLocker, {});
    });
    client.onBack(() => client.send(OpenLocker, {}));
  }

  get inBattle(): boolean {
    return this.client.room === "battle";
  }

  /** The player's vehicle as it is drawn. */
  get me(): Vehicle | undefined {
    return this.client.get(Vehicle, this.client.controlled);
  }

  get score(): Score | undefined {
    return this.board?.scores.find((score) => score.name === this.name);
  }

  /** Runs the client's frame. */
  update(): void {
    const { client } = this;
    client.update();
    for (const id of client.shown(Tuning).keys()) {
      // The server drives by its newest figures, and not by those of the moment that is drawn.
      this.tuning = Tuning.copy(client.latest(Tuning, id)!, this.tuning);
    }
    for (const locker of client.shown(Locker).values()) {
      // Other players' lockers look empty, since their fields are private.
      if (locker.owned.length > 0) {
        this.locker = Locker.copy(locker, this.locker);
      }
    }
  }
}
