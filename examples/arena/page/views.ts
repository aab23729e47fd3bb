import { byId } from "./dom.ts";
import type { Driver } from "./driver.ts";
import { drawField } from "./field.ts";
import type { Game, Panel } from "./game.ts";
import { Vehicle } from "./gamewire_gen.ts";
import { TruthFeed } from "./truth.ts";

/** Draws the client's view of a battle and, on the server's machine, the truth beside it. */
export function showViews(game: Game, driver: Driver): Panel {
  const viewCanvas = byId("view", HTMLCanvasElement);
  const truthCanvas = byId("truth", HTMLCanvasElement);
  const truth = game.world.local ? new TruthFeed(game) : undefined;
  return (now) => {
    if (!game.inBattle) {
      return;
    }
    const vehicles = game.client.shown(Vehicle);
    const outlines = [...vehicles.keys()].flatMap((id) => truth?.vehicles.get(id) ?? []);
    drawField(viewCanvas, game, { vehicles, outlines, tracers: driver.tracers.current(now), target: driver.target }, now);
    if (truth) {
      drawField(truthCanvas, game, { vehicles: truth.vehicles, tracers: truth.tracers.current(now) }, now);
    }
  };
}
