import type { Game } from "./game.ts";
import { Truth, type Vehicle } from "./gamewire_gen.ts";
import { Tracers } from "./tracers.ts";

/** In milliseconds. */
const reopenAfter = 1000;

/**
 * The server's latest tick of the player's battle, which no real game would give away. It comes past the simulated network,
 * on a WebSocket: a browser allows a server only six HTTP connections, so a stream for each tab would starve the seventh.
 */
export class TruthFeed {
  vehicles: ReadonlyMap<number, Vehicle> = new Map();
  readonly tracers = new Tracers();
  readonly #game: Game;
  #socket: WebSocket | undefined;

  constructor(game: Game) {
    this.#game = game;
    game.client.onRoom(() => (this.vehicles = new Map()));
    game.signal.addEventListener("abort", () => this.#socket?.close());
    this.#open();
  }

  #open(): void {
    if (this.#game.signal.aborted) {
      return;
    }
    const address = new URL(`/truth?name=${encodeURIComponent(this.#game.name)}`, location.origin.replace("http", "ws"));
    this.#socket = new WebSocket(address);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.addEventListener("message", (event: MessageEvent<ArrayBuffer>) => {
      const truth = Truth.decode(new Uint8Array(event.data));
      this.vehicles = truth.vehicles;
      truth.shots.forEach((shot) => this.tracers.hear(shot));
    });
    this.#socket.addEventListener("close", () => setTimeout(() => this.#open(), reopenAfter));
  }
}
