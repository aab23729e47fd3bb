import { byId, setText } from "./dom.ts";
import type { Game, Panel } from "./game.ts";
import { Retreat } from "./gamewire_gen.ts";

/** Lets the player leave a battle, once it has been told the price. */
export function showLeave(game: Game): Panel {
  const { client, world, signal } = game;
  const button = byId("leave", HTMLButtonElement);
  const dialog = byId("leaving", HTMLDialogElement);
  setText("leaving-cost", `Leaving before the end costs you ${world.leavingCost} rating.`);
  button.addEventListener("click", () => dialog.showModal(), { signal });
  byId("leave-now", HTMLElement).addEventListener("click", () => client.send(Retreat, {}), { signal });
  // A dialog gives the focus back to its button, where Space would open it again.
  dialog.addEventListener("close", () => byId("view", HTMLElement).focus(), { signal });
  return () => {
    button.disabled = client.state !== "playing" || !game.inBattle;
    if (button.disabled) {
      dialog.close();
    }
  };
}
