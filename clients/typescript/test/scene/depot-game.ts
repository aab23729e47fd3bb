// The client's side of the game in clients/interop, as DepotGame.cs is in C#. It notes what it hears.
import { ConnectionError, type EntityType, type RequestError, type SceneClient, type SceneEvent } from "../../src/index.ts";
import { Boom, Buy, Controls, Player, Rocket, Say, Spark, Truck } from "./depot/gamewire_gen.ts";

const walk = 0.25;
const flies = 2;

/** A call of one of the game's handlers, as the Go test's `note` has it. */
export interface Note {
  what: string;
  room?: string;
  text?: string;
  id?: number;
  tick?: number;
  gone?: boolean;
  serial?: number;
  pos?: number[];
}

/** What the game's own code throws. */
export class GameFault extends Error {}

export const kinds = [Player, Rocket, Truck] as EntityType<unknown>[];

/** Spells a name as Go and C# do. */
export function capitals(name: string): string {
  return name.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase());
}

export function flat(type: EntityType<unknown>, entity: unknown): number[] {
  const { x, y } = type.position!(entity);
  return [x, y];
}

export class DepotGame {
  held = Controls.create();
  notes: Note[] = [];
  /** Has each input walk the way that the room is named, and say that name. */
  followsSigns = false;
  /** Has every handler and step throw, once it has done its work. */
  throws = false;
  readonly #client: SceneClient;

  constructor(client: SceneClient) {
    this.#client = client;
    client.predict(Player, Controls, () => this.#read(), (player, input) => this.#step(player, input));
    client.predictMotion(Rocket, (rocket) => (rocket.pos.x += flies));
    for (const type of kinds) {
      client.onSpawn(type, (id, entity) => this.#add({ what: "spawn", id, pos: flat(type, entity) }));
      client.onLeave(type, (id, entity) => this.#add({ what: "leave", id, pos: flat(type, entity) }));
    }
    client.on(Boom, (boom, event) => this.#hear("boom", event, boom.serial, client.get(Rocket, boom.target?.id) ? "target shown" : ""));
    client.on(Spark, (spark, event) => this.#hear("spark", event, spark.serial, ""));
    client.on(Say, (say, event) => this.#hear("say", event, event.addressee ?? 0, say.text));
    client.onRoom((text) => this.#add({ what: "room", text }));
    client.onAway(() => this.#add({ what: "away" }));
    client.onBack(() => this.#add({ what: "back" }));
    client.onEnd((cause) => this.#add({ what: "ended", text: describe(cause) }));
  }

  say(text: string): void {
    const result = this.#client.send(Say, { text });
    if (result !== "queued") {
      this.#add({ what: "refused", text: capitals(result) });
    }
  }

  async buy(): Promise<void> {
    try {
      const bought = await this.#client.call(Buy, { item: 3 });
      this.#add({ what: "bought", serial: bought.count });
    } catch (error) {
      this.#add({ what: "bought", text: capitals((error as RequestError).code) });
    }
  }

  #hear(what: string, { id, gone, tick }: SceneEvent, serial: number, text: string): void {
    this.#add({ what, id, gone, tick, serial, text });
  }

  #add(note: Note): void {
    this.notes.push({ ...note, room: this.#client.room });
    if (this.throws) {
      throw new GameFault(note.what);
    }
  }

  #read(): Controls {
    const input = Controls.copy(this.held);
    this.held.launch = false;
    if (this.followsSigns) {
      input.move.x = this.#client.room === "east" ? 1 : -1;
      this.say(this.#client.room);
    }
    return input;
  }

  #step(player: Player, input: Controls): void {
    // As Go's float32 sums are rounded, since the rocket goes on from these.
    player.pos.x = Math.fround(player.pos.x + walk * input.move.x);
    player.pos.y = Math.fround(player.pos.y + walk * input.move.y);
    if (input.launch && player.ammo > 0) {
      player.ammo--;
      player.bag.set(1, (player.bag.get(1) ?? 0) + 1);
      this.#client.spawn(Rocket, { pos: player.pos });
    }
    input.move.x = 0; // which must not reach a replay
    if (this.throws) {
      throw new GameFault("step");
    }
  }
}

/** Words an end as the C# client does. */
function describe(cause: Error): string {
  if (cause instanceof ConnectionError && cause.code === "game") {
    return `Game ${cause.gameCode} ${JSON.stringify(cause.reason)}`;
  }
  return cause instanceof ConnectionError && cause.code === "seat-lost" ? "SeatLost" : cause.message;
}
