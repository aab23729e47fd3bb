import type { Controls } from "./controls.ts";
import type { Game } from "./game.ts";
import { Input, Shot, Vehicle } from "./gamewire_gen.ts";
import { along, bearing, drive, pickTarget } from "./rules.ts";
import type { Settings } from "./settings.ts";
import { Tracers } from "./tracers.ts";

/** In metres. */
const flashLength = 8;

/** Turns the controls into inputs, with the turret on the nearest target, and predicts what they do. */
export class Driver {
  readonly tracers = new Tracers();
  /** What the turret is on, as it is drawn. */
  target: Vehicle | undefined;
  readonly #game: Game;
  readonly #controls: Controls;
  readonly #settings: Settings;

  constructor(game: Game, controls: Controls, settings: Settings) {
    this.#game = game;
    this.#controls = controls;
    this.#settings = settings;
    game.client.predict(Vehicle, Input, () => this.#decide(), (vehicle, input) => this.#step(vehicle, input));
    game.client.aimsWhen(Input, (input) => input.rewind);
    game.client.on(Shot, (shot) => this.tracers.hear(shot));
  }

  #decide(): Input {
    const { client, world, tuning, me: drawn } = this.#game;
    const latest = client.latest(Vehicle, client.controlled);
    const intent = this.#controls.take(latest?.heading ?? 0);
    this.target = undefined;
    if (!latest || !tuning || latest.health === 0) {
      return Input.create();
    }
    const me = Vehicle.copy(latest);
    const others = [...client.shown(Vehicle).values()].filter((vehicle) => vehicle !== drawn);
    // Only prediction knows the reload in time to hold fire, which saves sending what was drawn with each input.
    const fire = intent.fire && (me.reload <= 1 || !client.prediction);
    const input = Input.create({ ...intent, fire, rewind: fire && this.#settings.rewind, aim: me.heading });
    this.target = pickTarget(world, tuning.classes, me, others);
    if (this.target) {
      if (client.prediction) {
        drive(world, tuning.classes[me.class], me, input); // the shot leaves from where this input takes us
      }
      input.aim = bearing(me.position, this.target.position);
      input.onTarget = fire;
    }
    return input;
  }

  #step(vehicle: Vehicle, input: Input): void {
    const { client, world, tuning } = this.#game;
    const fired = tuning && drive(world, tuning.classes[vehicle.class], vehicle, input);
    if (fired && !client.replaying) {
      this.tracers.add({ ...vehicle.position }, along(vehicle.position, input.aim, flashLength), "flash");
    }
  }
}
